"""The gcov that lcov is given, so that lcov 1.16 and 2.x see the same.

It runs the real one, and edits what it wrote: files that do not count are dropped, the
others get their paths on this machine, and the hidden branches of exceptions go.
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def without_exceptions(branches: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A call that may throw is a pair of branches: it returns, or it throws."""
    kept: list[dict[str, Any]] = []
    for branch in branches:
        if not branch["throw"]:
            kept.append(branch)
        elif kept:
            kept.pop()
    return kept if len(kept) > 1 else []


def rewrite_json(output: Path, local_paths: dict[str, str]) -> None:
    report = json.loads(os.fsdecode(gzip.decompress(output.read_bytes())), strict=False)
    report["current_working_directory"] = "/"
    for file in report["files"]:
        file["file"] = local_paths.get(os.path.normpath(file["file"]))
    report["files"] = [file for file in report["files"] if file["file"]]
    for file in report["files"]:
        for line in file["lines"]:
            line["branches"] = without_exceptions(line["branches"])
    output.write_bytes(gzip.compress(json.dumps(report).encode(), compresslevel=0))


def rewrite_text(output: Path, local_paths: dict[str, str]) -> None:
    """llvm-cov's format, which does not tell the branches of exceptions from others."""
    records = ("\n" + os.fsdecode(output.read_bytes())).split("\nfile:")[1:]
    kept = []
    for name, _, rest in (record.strip("\n").partition("\n") for record in records):
        if path := local_paths.get(os.path.normpath(name)):
            kept.append(f"file:{path}\n{rest}\n")
    output.write_bytes(os.fsencode("".join(kept)))


def main() -> int:
    plan = json.loads(Path(sys.argv[1]).read_text())
    earlier = set(Path().glob("*.gcov*"))
    status = subprocess.run([*plan["gcov"], *sys.argv[2:]], check=False).returncode
    for output in set(Path().glob("*.gcov*")) - earlier:
        unit = next(Path(word).stem for word in sys.argv[2:] if word.endswith((".gcda", ".gcno")))
        rewrite = rewrite_json if output.suffix == ".gz" else rewrite_text
        rewrite(output, plan["local_paths"][unit])
    return status


if __name__ == "__main__":
    sys.exit(main())
