"""Knows the files of the first release's reports, which had no manifest, by what they hold."""

import re
from pathlib import Path

PAGE = rb'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport"[^\n]*\n'
STYLE = rb"</title>\n<style>\n.*?\n\.neither, \.failed \{"
# By a pattern for the name, how the file starts.
STARTS = {
    r"index\.html": PAGE + rb"<title>Coverage: [\d.]+% of lines" + STYLE,
    r"source-pages/.*": PAGE + rb"<title>[^\n]*" + STYLE,
    r"summary\.md": rb"## Coverage: [\d.]+% of lines\n.*?\nMock tier: \w+\. Device tier: \w+\.\n",
    r"report\.md": rb"## (Passed|Failed|Incomplete|Nothing ran): .*?\n### Tiers\n",
    r"report\.html": rb'<!doctype html>\n<html lang="en">\n.{,400}<title>Understudy report</title>',
}
# These could be anyone's, so they count only beside a report. lcov orders a record otherwise.
STARTS_BESIDE_A_REPORT = {
    r"merged\.info": rb"TN:\nSF:[^\n]*\n(FN:[^\n]*\nFNDA:[^\n]*\n)*FNF:\d+\nFNH:\d+\n"
    rb"(BRDA:[^\n]*\n)*BRF:\d+\nBRH:\d+\nDA:",
    r"results/[^/]*/(results\.json|junit\.xml)": rb"",
}


def matches(starts: dict[str, bytes], folder: Path, name: str) -> bool:
    return (folder / name).is_file() and any(
        re.fullmatch(names, name) and re.match(start, (folder / name).read_bytes(), re.DOTALL)
        for names, start in starts.items()
    )


def has_report(folder: Path) -> bool:
    return any(matches(STARTS, folder, name) for name in ("index.html", "summary.md"))


def wrote(folder: Path, name: str) -> bool:
    return matches(STARTS, folder, name) or (
        matches(STARTS_BESIDE_A_REPORT, folder, name) and has_report(folder)
    )
