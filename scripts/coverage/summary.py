"""The Markdown for a pull request. Every list is bounded, so that the whole fits in a comment."""

import itertools
import re

from changes import Changes, ranges
from publishing import without_private_text
from refusal import printable
from report import Report

MARKER = "<!-- understudy -->"  # by which a job finds its earlier comment
MOST_ROWS = 10
LONGEST_NAME_BYTES = 160
LONGEST_MESSAGE_BYTES = 1000
LONGEST_CASES_BYTES = 24_000


def code(text: str, longest_bytes: int = LONGEST_NAME_BYTES) -> str:
    """A code span, in which nothing is markup."""
    whole = printable(text).encode()
    if len(whole) > longest_bytes:
        half = longest_bytes // 2
        whole = whole[:half] + b"..." + whole[-half:]
    text = whole.decode(errors="ignore")
    runs = set(re.findall("`+", text))
    fence = next("`" * count for count in itertools.count(1) if "`" * count not in runs)
    return f"{fence} {text} {fence}" if runs else f"`{text}`"


def message(text: str) -> str:
    return code(without_private_text(text), LONGEST_MESSAGE_BYTES)


def table(heading: list[str], *rows: list[str]) -> str:
    """A table is split at bars before its code spans are read."""
    rule = ["---", *["--:"] * (len(heading) - 1)]
    lines = (
        " | ".join(cell.replace("\\|", "\\x5c|").replace("|", "\\|") for cell in row)
        for row in (heading, rule, *rows)
    )
    return "\n".join(f"| {line} |" for line in lines)


def first_of(items: list[str]) -> list[str]:
    more = len(items) - MOST_ROWS
    return [*items[:MOST_ROWS], f"and {more} more"] if more > 0 else items


def shortened(markdown: str) -> str:
    if len(markdown.encode()) <= LONGEST_CASES_BYTES:
        return markdown
    kept = markdown.encode()[:LONGEST_CASES_BYTES].rpartition(b"\n")[0].decode()
    # A code block that is left open would swallow the rest.
    fences = list(re.finditer(r"^ *`{3,}[^`\n]*$", kept, re.MULTILINE))
    kept = kept[: fences[-1].start()] if len(fences) % 2 else kept
    return f"{kept}\n\nThe rest is in `report.html`."


def document(*blocks: str) -> str:
    return f"{MARKER}\n" + "\n\n".join(filter(None, blocks)) + "\n"


def verdict_blocks(report: Report) -> list[str]:
    shortfalls = [f"**Failed:** {code(folder)} {rest}." for folder, rest in report.shortfalls]
    blocks = [f"## {shortened(report.headline())}"]
    blocks += [f"**Incomplete:** {message(report.gap())}"] if report.gap() else []
    blocks += first_of(shortfalls)
    if report.cases:
        heading, text = report.cases.heading, report.cases.markdown
        if not report.has_heading_of_cases:
            text = f"The cases alone {heading[:1].lower()}{heading[1:]}\n\n{text}"
        blocks.append(shortened(text))
    return blocks


def changes_blocks(changes: Changes) -> list[str]:
    blocks = ["### Changed lines", changes.sentence()]
    for group in changes.groups():
        names = sorted(group.lines, key=lambda name: -len(group.lines[name]))
        items = [
            code(f"{name}:{spans[0]}") + "".join(f", {each}" for each in first_of(spans)[1:])
            for name in names
            if (spans := ranges(group.lines[name]))
        ]
        blocks.append(f"**{group.title}** ({group.count()}):")
        blocks.append("\n".join(f"- {item}" for item in first_of(items)))
    return blocks


def most_lines(report: Report, kind: str, title: str) -> list[str]:
    counts = {name: report.coverage.totals([name]).classes[kind] for name in report.coverage.merged}
    names = sorted(filter(counts.get, counts), key=lambda name: -counts[name])[:MOST_ROWS]
    rows = [[code(name), *report.figures([name])] for name in names]
    return [f"#### {title}", table(report.heading("File"), *rows)] if rows else []


def totals_blocks(report: Report) -> list[str]:
    coverage = report.coverage
    folders = report.folders[:MOST_ROWS]
    rows = [[code(each), *report.figures(coverage.under(each))] for each in folders]
    rows += [[more] for more in first_of(report.folders)[MOST_ROWS:]]
    blocks = [
        f"### Coverage: {report.lines_under('.').percent()} of lines",
        report.tiers(),
        table(report.heading("Folder"), *rows, ["All", *report.figures(coverage.under("."))]),
        table(*report.api_rows()),
        *most_lines(report, "neither", "Most lines that were not run"),
    ]
    if len(coverage.tiers) > 1:
        blocks += most_lines(report, "device", "Most lines that only hardware runs")
    return blocks


def of_verdict(report: Report) -> str:
    return document(*verdict_blocks(report))


def of_everything(report: Report) -> str:
    changes = changes_blocks(report.changes) if report.changes else []
    return document(*verdict_blocks(report), *changes, *totals_blocks(report))


def of_no_report(reason: str) -> str:
    return document("## Incomplete: there is no report", message(reason))
