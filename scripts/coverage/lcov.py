"""Turns counters into tracefiles with lcov's geninfo, 1.16 or 2.x."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from counters import Measurement, Unit
from model import Trace
from refusal import Refusal
from scope import Scope
from tracefile import read_into

FILTER = Path(__file__).with_name("gcov_filter.py")
CLANG_VERSIONS = ("408*", "B11*")  # it writes the format of GCC 4.8 or 11.1


def version_text(command: list[str]) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run([*command, "--version"], capture_output=True, text=True).stdout


@cache
def lcov_options() -> list[str]:
    found = re.search(r"LCOV version (\d+)", version_text(["geninfo"]))
    if found is None:
        raise Refusal("lcov is not installed, or does not start")
    if found[1] == "1":
        return ["--rc", "lcov_branch_coverage=1"]
    # These are remarks on what compilers emit for lambdas and destructors; 1.16 makes none.
    return [
        "--branch-coverage",
        "--ignore-errors",
        "mismatch,inconsistent,empty,negative,unsupported",
    ]


@cache
def gcov_for(version: str) -> list[str]:
    """A gcov reads only what its own compiler wrote."""
    release = re.fullmatch(r"([A-Z])(\d)(\d).", version)
    major = (ord(release[1]) - ord("A")) * 10 + int(release[2]) if release else None
    for name in (f"gcov-{major}", "gcov"):
        if re.search(rf"\) {major}\.", version_text([name])):
            return [name]
    if version in CLANG_VERSIONS:
        for name in ("llvm-cov", *(f"llvm-cov-{number}" for number in range(30, 10, -1))):
            if shutil.which(name):
                return [name, "gcov"]
    compiler = "Clang" if version in CLANG_VERSIONS else f"GCC {major}"
    raise Refusal(f"the counters need the gcov of {compiler}; install it, or name it with --gcov")


def stage(units: list[Unit], folder: Path) -> None:
    """Under plain names, since lcov puts them into shell commands."""
    folder.mkdir()
    for index, unit in enumerate(units):
        shutil.copyfile(unit.notes, folder / f"unit{index}.gcno")
        if unit.counters:
            shutil.copyfile(unit.counters, folder / f"unit{index}.gcda")


def capture(units: list[Unit], plan: str, folder: Path) -> Path:
    stage(units, folder)
    (folder / "plan.json").write_text(plan)
    tool = folder / "gcov"
    words = [sys.executable, "-I", "-S", str(FILTER), str(folder / "plan.json")]
    tool.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'))
    tool.chmod(0o700)
    tracefile = folder / "lcov.info"
    command = ["geninfo", str(folder), "--quiet", *lcov_options()]
    command += ["--gcov-tool", str(tool), "--output-filename", str(tracefile)]
    if units[0].counters is None:
        command.append("--initial")
    run = subprocess.run(command, cwd=folder, capture_output=True)
    complaint = re.sub(r"Subroutine \w+ redefined.*", "", os.fsdecode(run.stderr))
    if run.returncode != 0 or "corrupted" in complaint:
        for index, unit in enumerate(units):
            complaint = complaint.replace(
                f"{folder}/unit{index}.", f"{unit.notes.with_suffix('')}."
            )
        raise Refusal("lcov could not read the counters: " + " ".join(complaint.split())[-600:])
    return tracefile


def batches(units: list[Unit], most: int) -> list[list[Unit]]:
    """One run of lcov takes one compiler's files, and either ones that ran or ones that did not."""
    kinds: dict[tuple[str, bool], list[Unit]] = {}
    for unit in units:
        kinds.setdefault((unit.version, unit.counters is None), []).append(unit)
    split = []
    for alike in kinds.values():
        count = min(most, len(alike) // 10 + 1)
        split += [alike[start::count] for start in range(count)]
    return split


def add_to(trace: Trace, run: Measurement, scope: Scope, gcov: str | None, scratch: Path) -> None:
    # lcov reads each source for its exclusion markers, and mishandles some names.
    (scratch / "sources").mkdir(parents=True)
    copies = {
        name: str(shutil.copyfile(scope.root / name, scratch / f"sources/file{index}.cpp"))
        for index, name in enumerate(set(run.names.values()))
        if (scope.root / name).exists()
    }

    def local_paths(unit: Unit) -> dict[str, str]:
        names = {os.path.normpath(word): run.names.get(path) for path, word in unit.sources.items()}
        return {word: copies[name] for word, name in names.items() if name and name in copies}

    def capture_batch(number: int, units: list[Unit]) -> Path:
        tool = shlex.split(gcov) if gcov else gcov_for(units[0].version)
        if not tool or not shutil.which(tool[0]):
            raise Refusal(f"there is no program {gcov}")
        paths = {f"unit{index}": local_paths(unit) for index, unit in enumerate(units)}
        plan = {"gcov": tool, "local_paths": paths}
        return capture(units, json.dumps(plan), scratch / f"batch{number}")

    processors = len(os.sched_getaffinity(0))
    work = batches(list(filter(local_paths, run.units)), processors)
    with ThreadPoolExecutor(processors) as pool:
        for tracefile in pool.map(capture_batch, range(len(work)), work):
            read_into(trace, tracefile, {copy: name for name, copy in copies.items()})
