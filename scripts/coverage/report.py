"""The report's figures, and the verdict that follows from them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from api import Api
from changes import Changes
from model import TIERS, Coverage, Share
from refusal import Refusal
from verdict import Cases, Verdict


@dataclass(frozen=True)
class Threshold:
    folder: str
    percent: Fraction

    def shortfall(self, lines: Share, kind: str) -> list[tuple[str, str]]:
        """If it is missed: the folder, and the rest of a sentence about it."""
        if 100 * lines.hit >= self.percent * lines.total:
            return []
        name = "the whole" if self.folder == "." else self.folder
        return [(name, f"has {lines} of its {kind} run, under {float(self.percent):g}%")]


@dataclass
class Report:
    coverage: Coverage
    apis: list[Api]
    folders: list[str]
    thresholds: list[Threshold]
    cases: Cases | None  # none where only counters were given
    changes: Changes | None
    change_thresholds: list[Threshold]

    def tiers(self) -> str:
        state = {tier: "measured" if tier in self.coverage.tiers else "not run" for tier in TIERS}
        return " ".join(f"{tier.capitalize()} tier: {state[tier]}." for tier in TIERS)

    def lines_under(self, folder: str) -> Share:
        return self.coverage.totals(self.coverage.under(folder)).lines

    def measured_under(self, folder: str, option: str) -> Share:
        lines = self.lines_under(folder)
        if lines.total == 0:
            raise Refusal(f"{option} names {folder}, where no line was measured")
        return lines

    @cached_property
    def shortfalls(self) -> list[tuple[str, str]]:
        found = []
        for each in self.thresholds:
            found += each.shortfall(self.measured_under(each.folder, "--fail-under"), "lines")
        if self.changes:
            for each in self.change_thresholds:
                lines = self.changes.share_under(each.folder)
                if lines.total == 0:  # a mistyped folder must not pass as an unchanged one
                    self.measured_under(each.folder, "--diff-fail-under")
                found += each.shortfall(lines, "changed lines")
        return found

    @property
    def verdict(self) -> Verdict:
        own = Verdict.FAILED if self.shortfalls else Verdict.PASSED
        return max(own, self.cases.verdict) if self.cases else own

    @property
    def has_heading_of_cases(self) -> bool:
        return self.cases is not None and self.cases.heading.startswith(self.verdict.word)

    def headline(self) -> str:
        if self.cases and self.has_heading_of_cases:
            return self.cases.heading
        if self.verdict == Verdict.INCOMPLETE:
            return "Incomplete: results are missing"
        if self.shortfalls:
            return "Failed: coverage is under its threshold"
        if self.verdict == Verdict.FAILED:
            return "Failed: the check found trouble"
        return "Passed on coverage alone: no case's results were given"

    def gap(self) -> str:
        if self.cases is None or self.cases.verdict != Verdict.INCOMPLETE:
            return ""
        return f"results are missing, so these figures are not whole: {self.cases.gap}"

    def heading(self, first: str) -> list[str]:
        return [first, "Lines", "Functions", "Branches", *self.coverage.labels().values()]

    def figures(self, names: list[str]) -> list[str]:
        totals = self.coverage.totals(names)
        classes = (totals.classes[each] for each in self.coverage.labels())
        return list(map(str, (totals.lines, totals.functions, totals.branches, *classes)))

    def api_rows(self) -> list[list[str]]:
        rows = [[api.title, tier, *api.figures(tier)] for api in self.apis for tier in TIERS]
        return [["API", "Tier", "Entry points", "Error codes"], *rows]
