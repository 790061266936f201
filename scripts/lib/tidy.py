#!/usr/bin/env python3
"""Runs clang-tidy once on each file, joined with its folder where the build joins them.

A file that has passed is not checked again until it, a header, its flags or the checks change.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = dict[str, str]

PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "understudy/tidy")


def sources_of(command: Command) -> list[str]:
    file = Path(command["file"])
    if file.parent.name != "Unity":
        return [str(file)]
    return re.findall(r'^#include "(.*)"$', file.read_text(), re.MULTILINE)


def first_commands() -> dict[str, Command]:
    """One compile command per file, from the main build or else from another configuration's."""
    commands: dict[str, Command] = {}
    others = sorted(Path().glob("build-*/compile_commands.json"))
    for database in [Path("build/compile_commands.json"), *others]:
        for entry in json.loads(database.read_text()):
            # clang refuses this flag of gcc's.
            entry["command"] = entry["command"].replace(" -fvect-cost-model=dynamic", "")
            for source in sources_of(entry):
                commands.setdefault(source, entry)
    return commands


def fingerprint(command: Command, checks: bytes) -> str:
    """Of all that clang-tidy will read, with comments and directives, in any checkout."""
    words = shlex.split(command["command"])
    words[words.index("-o") + 1] = "-"
    preprocess = [*words, "-E", "-C", "-dD", "-dI", "-w"]
    text = subprocess.run(preprocess, cwd=command["directory"], capture_output=True, check=False)
    everything = checks + command["command"].encode() + text.stdout + text.stderr
    return hashlib.sha256(everything.replace(bytes(Path.cwd()), b"")).hexdigest()


def passes(clang_tidy: str, database: str, command: Command, checks: bytes) -> bool:
    record = PASSED / fingerprint(command, checks)
    if record.exists():
        return True
    # The flags are gcc's, and gcc has already judged the warnings.
    arguments = [clang_tidy, "--quiet", "-p", database, "--extra-arg=-w", command["file"]]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, file=sys.stderr, flush=True)
        return False
    record.touch()
    return True


def main(clang_tidy: str, files: list[str]) -> int:
    commands = first_commands()
    paths = [str(Path(file).resolve()) for file in files]
    unbuilt = [path for path in paths if path not in commands]
    for path in unbuilt:
        print(f"{path}: no build compiles this file, so it cannot be checked", file=sys.stderr)

    PASSED.mkdir(parents=True, exist_ok=True)
    checks = subprocess.check_output([clang_tidy, "--version"]) + Path(".clang-tidy").read_bytes()
    built = list(
        {commands[path]["file"]: commands[path] for path in paths if path in commands}.values()
    )
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(built))
        results = list(pool.map(lambda each: passes(clang_tidy, folder, each, checks), built))
    return 0 if all(results) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
