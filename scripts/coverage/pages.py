"""index.html, and a page for each source file. They have no scripts."""

import hashlib
import html
import os
from pathlib import Path

from api import SUCCESSES, Api
from changes import Changes, ranges
from model import TIERS, Share
from publishing import without_private_text
from refusal import printable
from report import Report
from verdict import Verdict

FILE_PAGES = "source-pages"
STYLE = Path(__file__).with_name("page.css")


class Markup(str):
    """Any other string is text, and is escaped."""


def tag(name: str, *children: str, **attributes: str) -> Markup:
    opening = "".join(
        f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items()
    )
    inner = "".join(
        each if isinstance(each, Markup) else html.escape(printable(each)) for each in children
    )
    return Markup(f"<{name}{opening}>{inner}</{name}>" + "\n" * (name == "tr"))


def page(title: str, *body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n<style>\n{STYLE.read_text()}</style>\n"
        f"{tag('body', *body)}\n</html>\n"
    )


def table(heading: list[str], *rows: list[str], class_: str = "figures") -> Markup:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in heading)))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head, *body, class_=class_), class_="scroller")


def page_of(name: str) -> str:
    return f"{FILE_PAGES}/{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.html"


def bar(report: Report, names: list[str]) -> Markup:
    classes = report.coverage.totals(names).classes
    parts = (
        tag("span", class_=kind, style=f"flex:{classes[kind]}", title=f"{label}: {classes[kind]}")
        for kind, label in report.coverage.labels().items()
    )
    return tag("div", *parts, class_="bar")


def figures_table(report: Report, first: str, rows: list[tuple[str, list[str]]]) -> Markup:
    heading = report.heading(first)
    keys = (
        tag("span", label, class_=f"key {kind}") for kind, label in report.coverage.labels().items()
    )
    return table(
        [first, "", *heading[1:4], *keys],
        *([label, bar(report, names), *report.figures(names)] for label, names in rows),
    )


def folded(title: str, content: str) -> Markup:
    return tag("details", tag("summary", title), content)


def api_details(api: Api) -> list[Markup]:
    tiers = [tier for tier in TIERS if tier in api.reached]
    if not tiers:
        return []

    def results(call: str, tier: str) -> str:
        codes = api.reached[tier].get(call)
        if codes is None:
            return tag("span", "not reached", class_="key neither")
        return (
            ", ".join(sorted(codes - {""}, key=lambda code: (code not in SUCCESSES, code)))
            or "reached"
        )

    def callers(error: str, tier: str) -> str:
        calls = sorted(call for call, codes in api.reached[tier].items() if error in codes)
        return ", ".join(calls) or tag("span", "not reached", class_="key neither")

    heading = [f"{tier.capitalize()} tier" for tier in tiers]
    calls = ([call, *(results(call, tier) for tier in tiers)] for call in sorted(api.calls))
    errors = ([error, *(callers(error, tier) for tier in tiers)] for error in sorted(api.errors))
    return [
        folded(
            f"{api.title} entry points", table(["Entry point", *heading], *calls, class_="names")
        ),
        folded(
            f"{api.title} error codes", table(["Error code", *heading], *errors, class_="names")
        ),
    ]


def verdict_banners(report: Report) -> list[Markup]:
    lines = [report.headline()]
    lines += [f"Incomplete: {without_private_text(report.gap())}"] if report.gap() else []
    lines += [f"Failed: {name} {rest}." for name, rest in report.shortfalls]
    kind = "passed" if report.verdict == Verdict.PASSED else "failed"
    return [tag("p", line, class_=kind) for line in lines]


def page_of_no_report(reason: str) -> str:
    title = "Incomplete: there is no report"
    return page(title, tag("h1", title), tag("p", without_private_text(reason), class_="failed"))


def changes_section(report: Report, changes: Changes) -> list[Markup]:
    def link(name: str, span: str) -> str:
        if name not in report.coverage.merged:
            return span
        return tag("a", span, href=f"{page_of(name)}#L{span.partition('-')[0]}")

    def links(name: str, numbers: list[int]) -> Markup:
        return tag(
            "span", *[part for each in ranges(numbers) for part in (", ", link(name, each))][1:]
        )

    def figure(name: str) -> list[str]:
        label = tag("a", name, href=page_of(name)) if name in report.coverage.merged else name
        return [label, str(changes.share_of([name]))]

    parts = [tag("h2", "Changed lines"), tag("p", changes.sentence())]
    for group in changes.groups():
        title = tag("span", f"{group.title} ({group.count()})", class_=f"key {group.kind}")
        rows = ([name, links(name, numbers)] for name, numbers in group.lines.items())
        parts.append(table([title, "Lines"], *rows, class_="names"))
    if changes.kinds:
        figures = table(["File", "Changed lines run"], *map(figure, changes.kinds))
        parts.append(folded("Each changed file", figures))
    return [*parts, tag("h2", "All lines")]


def index_page(report: Report) -> str:
    coverage = report.coverage
    title = f"Coverage: {report.lines_under('.').percent()} of lines"
    folders = [
        *((each, coverage.under(each)) for each in report.folders),
        ("All", coverage.under(".")),
    ]
    files: list[tuple[str, list[str]]] = [
        (tag("a", name, href=page_of(name)), [name]) for name in coverage.merged
    ]
    return page(
        f"{report.verdict.word}. {title}",
        tag("h1", title),
        *verdict_banners(report),
        tag(
            "p",
            report.tiers(),
            " ",
            tag("a", "The cases' results", href="report.html") if report.cases else "",
        ),
        *(changes_section(report, report.changes) if report.changes else []),
        figures_table(report, "Folder", folders),
        tag("h2", "API coverage"),
        table(*report.api_rows()),
        *(part for api in report.apis for part in api_details(api)),
        tag("h2", "Files"),
        figures_table(report, "File", files),
    )


def source_row(report: Report, name: str, line: int, text: str) -> Markup:
    coverage = report.coverage
    file = coverage.merged[name]
    kind = coverage.class_of(name, line) if line in file.lines else ""
    counts = (coverage.count(tier, name, line) for tier in TIERS if tier in coverage.tiers)
    branches = Share.of(file.branches.get(line, []))
    is_changed = report.changes and line in report.changes.kinds.get(name, {})
    return tag(
        "tr",
        tag(
            "td",
            tag("a", str(line), href=f"#L{line}"),
            tag("b", " +", title="changed") if is_changed else "",
        ),
        tag("td", coverage.labels().get(kind, "")),
        *(
            tag("td", "" if not kind else "not built" if each is None else str(each))
            for each in counts
        ),
        tag("td", f"{branches.hit}/{branches.total}" if branches.total else ""),
        tag("td", text),
        id=f"L{line}",
        class_=kind,
    )


def file_page(report: Report, name: str, root: Path) -> str:
    content = (root / name).read_bytes().removeprefix(b"\xef\xbb\xbf")
    lines = (line.decode(errors="surrogateescape") for line in content.splitlines())
    tiers = (tier.capitalize() for tier in TIERS if tier in report.coverage.tiers)
    heading = tag("tr", *(tag("th", cell) for cell in ("Line", "", *tiers, "Branches", "")))
    rows = (source_row(report, name, line, text) for line, text in enumerate(lines, 1))
    return page(
        name,
        tag("h1", name),
        *(verdict_banners(report) if report.gap() else []),
        tag("p", report.tiers(), " ", tag("a", "All files", href="../index.html")),
        figures_table(report, "", [("", [name])]),
        tag("table", tag("thead", heading), *rows, class_="source"),
    )


def write(report: Report, root: Path, out: Path) -> None:
    (out / FILE_PAGES).mkdir()
    for name in report.coverage.merged:
        (out / page_of(name)).write_text(file_page(report, name, root), "utf-8")
    (out / "index.html").write_text(index_page(report), "utf-8")
