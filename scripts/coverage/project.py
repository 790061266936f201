"""Finds, builds and runs Understudy itself."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from refusal import Refusal

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1] if (HERE.parents[1] / "CMakePresets.json").exists() else None
OWN_BUILD = "build-coverage"


def cache_entry(build: Path, name: str) -> str | None:
    cache = build / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    found = re.search(rf"^{name}:\w+=(.*)$", text, re.MULTILINE)
    return found[1] if found else None


def build(target: str) -> Path:
    """Progress goes to standard error, which keeps standard output for the verdict."""
    if CHECKOUT is None:
        raise Refusal("this is an installed Understudy; name your adapter's folder with --build")
    steps: list[list[str | Path]] = [
        [CHECKOUT / "scripts/setup", "--partial", "coverage"],
        ["cmake", "-S", CHECKOUT, "--preset", "coverage", "--log-level=NOTICE"],
        ["cmake", "--build", CHECKOUT / OWN_BUILD, "--target", target],
    ]
    for step in steps:
        if subprocess.run(step, stdout=sys.stderr).returncode != 0:
            raise Refusal(f"{OWN_BUILD} could not be built")
    return CHECKOUT / OWN_BUILD


def find_understudy(build_folder: Path | None) -> Path | None:
    installed = HERE.parents[2] if len(HERE.parents) > 2 else None
    for prefix in (build_folder, CHECKOUT / "build" if CHECKOUT else installed):
        if prefix and (prefix / "bin/understudy").is_file():
            return prefix / "bin/understudy"
    on_path = shutil.which("understudy")
    return Path(on_path) if on_path else None


def check(understudy: Path, arguments: list[str], results: Path, counters: Path) -> int:
    """The counters go to a folder of their own, so earlier ones neither count nor are lost."""
    environment = os.environ | {"GCOV_PREFIX": str(counters), "GCOV_PREFIX_STRIP": "0"}
    command = [str(understudy), "check", "--out", str(results), *arguments]
    status = subprocess.run(command, env=environment).returncode
    if status not in (0, 1):
        raise Refusal("`understudy check` could not run")
    return status


def report(understudy: Path, results: list[Path], out: Path) -> bool:
    """False if results are missing, as a shard's."""
    command: list[str | Path] = [understudy, "report", "--out", out / "report.html"]
    command += ["--markdown", out / "report.md", "--coverage", out, *results]
    return subprocess.run(command).returncode in (0, 1)
