"""Counts for each tier, and what follows from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

TIERS = ("mock", "device")
CLASSES = ("both", "mock", "device", "neither")


@dataclass
class Function:
    symbol: str
    calls: int


@dataclass
class Counts:
    """One file's, by line number. All instances of a template are one function, and its symbol
    may differ between builds, as HIP's types do between platforms."""

    lines: dict[int, int] = field(default_factory=dict)
    functions: dict[int, Function] = field(default_factory=dict)
    branches: dict[int, list[int]] = field(default_factory=dict)

    def add_line(self, line: int, count: int) -> None:
        self.lines[line] = self.lines.get(line, 0) + count

    def add_function(self, line: int, symbol: str, calls: int) -> None:
        function = self.functions.setdefault(line, Function(symbol, 0))
        function.symbol = min(function.symbol, symbol)
        function.calls += calls

    def add_branches(self, line: int, counts: list[int]) -> None:
        known = self.branches.get(line)
        if known is None:
            self.branches[line] = counts
        elif len(known) == len(counts):
            self.branches[line] = [one + other for one, other in zip(known, counts, strict=True)]
        else:
            # The line was compiled to different code, so its branches cannot be paired.
            self.branches[line] = max(known, counts, key=lambda each: (taken(each), len(each)))

    def add(self, other: Counts) -> None:
        for line, count in other.lines.items():
            self.add_line(line, count)
        for line, function in other.functions.items():
            self.add_function(line, function.symbol, function.calls)
        for line, counts in other.branches.items():
            self.add_branches(line, counts)


Trace = dict[str, Counts]


def taken(counts: Iterable[int]) -> int:
    return sum(count > 0 for count in counts)


@dataclass(frozen=True)
class Share:
    hit: int
    total: int

    @classmethod
    def of(cls, counts: Iterable[int]) -> Share:
        every = list(counts)
        return cls(taken(every), len(every))

    def percent(self) -> str:
        """Rounded down, so that a miss never reads as the threshold or as 100%."""
        return f"{self.hit * 1000 // self.total / 10:.1f}%" if self.total else "none"

    def __str__(self) -> str:
        return f"{self.percent()} ({self.hit}/{self.total})" if self.total else "none"


@dataclass(frozen=True)
class Totals:
    lines: Share
    functions: Share
    branches: Share
    classes: Counter[str]


class Coverage:
    def __init__(self, tiers: dict[str, Trace]) -> None:
        self.tiers = tiers  # a tier that was not run has no entry
        names = {name for trace in tiers.values() for name, file in trace.items() if file.lines}
        self.merged: Trace = {name: Counts() for name in sorted(names)}
        for trace in tiers.values():
            for name in names & trace.keys():
                self.merged[name].add(trace[name])

    def count(self, tier: str, name: str, line: int) -> int | None:
        """None where that tier's build has no code for the line."""
        file = self.tiers.get(tier, {}).get(name)
        return file.lines.get(line) if file else None

    def class_of(self, name: str, line: int) -> str:
        ran = [tier for tier in TIERS if self.count(tier, name, line)]
        return "both" if len(ran) == len(TIERS) else ran[0] if ran else "neither"

    def labels(self) -> dict[str, str]:
        """The classes that can occur. Nothing is said of a tier that was not run."""
        if len(self.tiers) == 1:
            (tier,) = self.tiers
            return {tier: f"Run by {tier}", "neither": f"Not run by {tier}"}
        return dict(zip(CLASSES, ("Both", "Mock only", "Device only", "Neither"), strict=True))

    def under(self, folder: str) -> list[str]:
        return [name for name in self.merged if PurePosixPath(name).is_relative_to(folder)]

    def top_folders(self) -> list[str]:
        return sorted({name.split("/")[0] for name in self.merged if "/" in name})

    def totals(self, names: Iterable[str]) -> Totals:
        files = {name: self.merged[name] for name in names}
        counts = files.values()
        return Totals(
            Share.of(count for file in counts for count in file.lines.values()),
            Share.of(each.calls for file in counts for each in file.functions.values()),
            Share.of(count for file in counts for line in file.branches.values() for count in line),
            Counter(self.class_of(name, line) for name in files for line in files[name].lines),
        )
