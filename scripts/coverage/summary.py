"""The report's figures, and their Markdown for a pull request."""

from dataclasses import dataclass
from fractions import Fraction

from api import Api
from model import TIERS, Coverage, Share
from refusal import Refusal, printable

MOST_FILES = 10


@dataclass(frozen=True)
class Threshold:
    folder: str
    percent: Fraction


@dataclass
class Report:
    coverage: Coverage
    apis: list[Api]
    folders: list[str]
    thresholds: list[Threshold]

    def tiers(self) -> str:
        state = {tier: "measured" if tier in self.coverage.tiers else "missing" for tier in TIERS}
        return " ".join(f"{tier.capitalize()} tier: {state[tier]}." for tier in TIERS)

    def lines_under(self, folder: str) -> Share:
        return self.coverage.totals(self.coverage.under(folder)).lines

    def shortfalls(self) -> list[tuple[str, str]]:
        """Each folder that is under its threshold, and the rest of a sentence about it."""
        found = []
        for each in self.thresholds:
            lines = self.lines_under(each.folder)
            if lines.total == 0:
                raise Refusal(f"--fail-under names {each.folder}, where no line was measured")
            if Fraction(100 * lines.hit, lines.total) < each.percent:
                name = "the whole" if each.folder == "." else each.folder
                found.append(
                    (name, f"has {lines} of its lines run, under {float(each.percent):g}%")
                )
        return found

    def heading(self, first: str) -> list[str]:
        return [first, "Lines", "Functions", "Branches", *self.coverage.labels().values()]

    def figures(self, names: list[str]) -> list[str]:
        totals = self.coverage.totals(names)
        classes = (totals.classes[each] for each in self.coverage.labels())
        return list(map(str, (totals.lines, totals.functions, totals.branches, *classes)))

    def api_rows(self) -> list[list[str]]:
        rows = [[api.title, tier, *api.figures(tier)] for api in self.apis for tier in api.seen_by]
        return [["API", "Tier", "Entry points", "Error codes"], *rows]


def code(text: str) -> str:
    """A code span, in which nothing is markup. A table is split at bars before spans are read."""
    text = printable(text).replace("\\|", "\\x5c|").replace("|", "\\|")
    fence = "`"
    while fence in text:
        fence += "`"
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def table(heading: list[str], *rows: list[str]) -> str:
    rule = ["---", *["--:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))


def most_lines(report: Report, kind: str, title: str) -> list[str]:
    counts = {name: report.coverage.totals([name]).classes[kind] for name in report.coverage.merged}
    names = sorted(filter(counts.get, counts), key=lambda name: -counts[name])[:MOST_FILES]
    rows = [[code(name), *report.figures([name])] for name in names]
    return [f"### {title}", table(report.heading("File"), *rows)] if rows else []


def to_markdown(report: Report) -> str:
    coverage = report.coverage
    rows = [[code(each), *report.figures(coverage.under(each))] for each in report.folders]
    blocks = [
        f"## Coverage: {report.lines_under('.').percent()} of lines",
        *(f"**Failed:** {code(folder)} {rest}." for folder, rest in report.shortfalls()),
        report.tiers(),
        table(report.heading("Folder"), *rows, ["All", *report.figures(coverage.under("."))]),
        table(*report.api_rows()),
        *most_lines(report, "neither", "Most lines that were not run"),
    ]
    if len(coverage.tiers) > 1:
        blocks += most_lines(report, "device", "Most lines that only hardware runs")
    return "\n\n".join(blocks) + "\n"
