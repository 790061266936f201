#!/usr/bin/env python3
"""Times each verb on an input of a usual size, beside itself at ten times that size.

usage: tests/benchmarks/scale.py BUILD [WORD]    Only the rows that have this word.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Words = list[str]


class Row(NamedTuple):
    title: str
    size: int
    status: int
    prepare: Callable[[int], Words]  # writes the inputs into the current folder


def understudy(words: Words, status: int) -> tuple[float, float]:
    """The seconds, and the peak megabytes of the largest process."""
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    run = subprocess.Popen([BUILD / "bin/understudy", *words], stdout=quiet, stderr=quiet)
    _, ending, usage = os.wait4(run.pid, 0)
    run.returncode = os.waitstatus_to_exitcode(ending)
    if run.returncode != status:
        sys.exit(f"understudy {' '.join(words)}: exit status {run.returncode}")
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def program(name: str, count: int) -> Words:
    return ["--", str(BUILD / "tests/benchmarks/scale_program"), name, str(count)]


def run_row(name: str, size: int, status: int = 0) -> Row:
    return Row(f"`run`: {size:,} {name}", size, status, lambda n: ["run", *program(name, n)])


def known_findings(option: str, count: int) -> Words:
    findings = program("distinct findings", count)
    understudy(["run", "--out", "base", "--expect", "known.toml", "--accept", *findings], 0)
    return ["run", option, "base" if option == "--base" else "known.toml", *findings]


def all_cases(count: int) -> Words:
    for index in range(count):
        Path(f"{index}.toml").write_text(f'format = 1\nname = "m{index}"\nextends = "pair"')
    return ["check", "--out", "out", *(f"--machine={index}.toml" for index in range(count))]


def made_up_case(index: int) -> dict[str, Any]:
    """A tenth fail, ten to a cause."""
    name = f"ur.many.Case{index}"
    case = {"name": name, "machine": "pair", "status": "pass", "replay": f"check --filter {name}"}
    if index % 10 != 0:
        return case | {"observations": {"pitch": "256"}}
    frame = {"function": f"make{index // 100}", "file": "event.cpp", "line": 42}
    finding = {"rule": "leak-event", "call": "hipEventCreate", "message": "m", "stack": [frame]}
    return case | {"status": "fail", "reason": "leak-event: m", "findings": [finding]}


def made_up_results(count: int) -> str:
    # Case by case, since a child begins with this process's peak memory as its own.
    with Path("results.json").open("w") as file:
        file.write('{"format": 1, "tier": "mock", "cases": [')
        file.writelines(("," if n else "") + json.dumps(made_up_case(n)) for n in range(count))
        file.write("]}")
    return "."


ROWS = [
    Row("`check`: every case, on one machine", 1, 0, all_cases),
    run_row("chained streams", 3000),
    run_row("threads", 200),
    run_row("pending copies", 10000),
    run_row("distinct findings", 1000, status=1),
    Row("`run --base`: 1,000 known causes", 1000, 0, lambda n: known_findings("--base", n)),
    Row("`run --expect`: 1,000 known causes", 1000, 0, lambda n: known_findings("--expect", n)),
    Row("`sweep`: 20 call sites", 20, 0, lambda n: ["sweep", *program("call sites", n)]),
    Row("`report`: 20,000 results", 20000, 1, lambda n: ["report", made_up_results(n)]),
    Row("`compare`: 20,000 results", 20000, 0, lambda n: ["compare", made_up_results(n), "."]),
]


def cost(row: Row, size: int) -> tuple[float, float]:
    """Medians of five."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        words = row.prepare(size)
        seconds, megabytes = zip(*(understudy(words, row.status) for _ in range(5)), strict=True)
    return statistics.median(seconds), statistics.median(megabytes)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    BUILD = Path(sys.argv[1]).resolve()
    for row in ROWS:
        if "".join(sys.argv[2:]) not in row.title:
            continue
        (small_s, small_mb), (large_s, large_mb) = cost(row, row.size), cost(row, 10 * row.size)
        print(
            f"| {row.title} | {small_s:.2f} s, {small_mb:.0f} MB "
            f"| {large_s / small_s:.1f} | {large_mb / small_mb:.1f} |",
            flush=True,
        )
