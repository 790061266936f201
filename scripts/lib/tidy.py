#!/usr/bin/env python3
"""Runs clang-tidy once on each file, although the build compiles some for several HIP ABIs."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def first_commands() -> dict[str, dict[str, str]]:
    """One compile command per file, from the main build or else from another configuration's."""
    commands: dict[str, dict[str, str]] = {}
    others = sorted(Path().glob("build-*/compile_commands.json"))
    for database in [Path("build/compile_commands.json"), *others]:
        for entry in json.loads(database.read_text()):
            commands.setdefault(entry["file"], entry)
    return commands


def main(clang_tidy: str, files: list[str]) -> int:
    commands = first_commands()
    paths = [str(Path(file).resolve()) for file in files]
    unbuilt = [path for path in paths if path not in commands]
    for path in unbuilt:
        print(f"{path}: no build compiles this file, so it cannot be checked", file=sys.stderr)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def passes(path: str) -> bool:
            # The flags are gcc's, and gcc has already judged the warnings.
            command = [clang_tidy, "--quiet", "-p", folder, "--extra-arg=-w", path]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout or result.stderr, file=sys.stderr, flush=True)
            return result.returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(passes, (path for path in paths if path in commands)))
    return 0 if all(results) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
