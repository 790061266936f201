"""lcov's tracefile format."""

import os
import re
from collections import Counter
from pathlib import Path

from model import Counts, Trace, taken


def number(text: str) -> int:
    """A branch that was never reached has "-", and threads can race a counter below zero."""
    return 0 if text == "-" else abs(int(float(text)))


def read_record(record: str, into: Counts) -> None:
    starts: dict[str, int] = {}  # by symbol, or from lcov 2.2 by index
    branches: dict[int, list[list[int]]] = {}
    for kind, values in re.findall(r"^([A-Z]+):(.*)$", record, re.MULTILINE):
        fields = values.split(",")
        if kind == "DA":
            into.add_line(int(fields[0]), number(fields[1]))
        elif kind == "FN":
            starts[fields[-1]] = int(fields[0])
        elif kind == "FNL":
            starts[fields[0]] = int(fields[1])
        elif kind == "FNDA" and fields[1] in starts:
            into.add_function(starts[fields[1]], fields[1], number(fields[0]))
        elif kind == "FNA":
            into.add_function(starts[fields[0]], fields[2], number(fields[1]))
        elif kind == "BRDA":
            # lcov 1.16 lists each instance of a template anew, from branch 0.
            instances = branches.setdefault(int(fields[0]), [[]])
            if fields[2] == "0" and instances[-1]:
                instances.append([])
            instances[-1].append(number(fields[-1]))
    for line, instances in branches.items():
        for counts in instances:
            into.add_branches(line, counts)


def read_into(trace: Trace, tracefile: Path, names: dict[str, str]) -> None:
    text = os.fsdecode(tracefile.read_bytes()) if tracefile.exists() else ""
    for path, record in re.findall(r"^SF:(.*?)\n(.*?)^end_of_record", text, re.M | re.S):
        if name := names.get(os.path.normpath(path)):
            read_record(record, trace.setdefault(name, Counts()))


def without_contradictions(file: Counts) -> Counts:
    """A line that ran can hold a lambda or a clean-up that did not, which lcov 2 refuses."""
    ran = {line for line, count in file.lines.items() if count}
    return Counts(
        file.lines,
        {line: each for line, each in file.functions.items() if each.calls or line not in ran},
        {line: each for line, each in file.branches.items() if any(each) or line not in ran},
    )


def record_of(test: str, path: Path, file: Counts) -> list[str]:
    lines = [f"TN:{test}", f"SF:{path}"]
    seen: Counter[str] = Counter()
    for line, function in sorted(file.functions.items()):
        # Two builds may each define it, on different lines.
        seen[function.symbol] += 1
        symbol = function.symbol + (f".{line}" if seen[function.symbol] > 1 else "")
        lines += [f"FN:{line},{symbol}", f"FNDA:{function.calls},{symbol}"]
    calls = [function.calls for function in file.functions.values()]
    lines += [f"FNF:{len(calls)}", f"FNH:{taken(calls)}"]
    for line, counts in sorted(file.branches.items()):
        for index, count in enumerate(counts):
            lines.append(f"BRDA:{line},0,{index},{count if file.lines.get(line) else '-'}")
    branches = [count for counts in file.branches.values() for count in counts]
    lines += [f"BRF:{len(branches)}", f"BRH:{taken(branches)}"]
    lines += [f"DA:{line},{count}" for line, count in sorted(file.lines.items())]
    return [*lines, f"LF:{len(file.lines)}", f"LH:{taken(file.lines.values())}", "end_of_record"]


def to_bytes(trace: Trace, root: Path, test: str) -> bytes:
    records = (
        record_of(test, root / name, without_contradictions(file)) for name, file in trace.items()
    )
    return os.fsencode("".join(f"{line}\n" for record in records for line in record))
