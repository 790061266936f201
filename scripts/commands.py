#!/usr/bin/env python3
"""Rewrites docs/commands.md from the help of each verb."""

import argparse
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/commands.md"
OPENING = """# Commands

`understudy VERB --help` prints the same. The exit status is 0 if all is as expected,
1 for a failure or a finding, and 2 if the command could not do its job.

<!-- scripts/commands.py writes this page. -->
"""


def help_of(program: Path, *verb: str) -> str:
    command = [str(program), *verb, "--help"]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def section(verb: str, text: str) -> str:
    purpose, usage = text.splitlines()[:2]
    # A long option has its meaning on the next line.
    options = re.findall(r"^  (--\S+(?: \S+)??)(?: Excludes: \S+)?\s{2,}(\S.*)", text, re.M)
    cells = [[cell.replace("|", r"\|") for cell in option] for option in options]
    rows = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in cells)
    table = f"\n| Option | Meaning |\n|---|---|\n{rows}" if rows else ""
    return f"## {verb}\n\n{purpose}: `{usage.removeprefix('Usage: ')}`\n{table}"


def page_for(program: Path) -> str:
    listing = help_of(program).partition("Subcommands:\n")[2].partition("\n\n")[0]
    verbs = [line.split()[0] for line in listing.splitlines()]
    return "\n".join([OPENING, *(section(verb, help_of(program, verb)) for verb in verbs)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--check", action="store_true", help="only fail if the page is out of date")
    arguments = parser.parse_args()
    page = page_for(arguments.build / "bin/understudy")
    if not arguments.check:
        PAGE.write_text(page)
    elif PAGE.read_text() != page:
        raise SystemExit(f"{PAGE} is out of date. Run scripts/commands.py.")


if __name__ == "__main__":
    main()
