"""The command line. A workflow gives each option as a variable, so that no shell reads it."""

import argparse
import os
from pathlib import Path

from command_line import Parser

VARIABLES = "UNDERSTUDY_CI_"
DESCRIPTION = f"""Judges a pull request on GitHub Actions or GitLab CI, and comments on it.
Each option can also be a variable: --ur-root is {VARIABLES}UR_ROOT. An empty one is not given."""
JUDGE = """Builds the change and its base, and writes the verdict, the changed lines' coverage and
annotations. Exit status: 0 passed, 1 failed, 2 there is no verdict."""
COMMENT = f"""Puts the report into the pull request's one comment, with the token in
{VARIABLES}TOKEN. Exit status: 0 done, or there is nothing to comment on; 2 it was refused."""


def add_option(
    verb: argparse.ArgumentParser, name: str, value: str, text: str, usual: str = ""
) -> None:
    given = os.environ.get(VARIABLES + name.upper().replace("-", "_"))
    text += f" (default: {usual})" if usual else ""
    verb.add_argument(f"--{name}", metavar=value, default=given or usual, help=text)


def parse(words: list[str]) -> argparse.Namespace:
    """Only splits them. Each verb checks its own, once it can leave a report of what is wrong."""
    parser = Parser(prog="ci/run", description=DESCRIPTION, allow_abbrev=False)
    verbs = parser.add_subparsers(dest="verb", required=True)

    judge = verbs.add_parser("judge", help="build, check and report", description=JUDGE)
    add_option(judge, "build", "COMMANDS", "builds the adapter; bash runs it in both checkouts")
    add_option(judge, "adapter", "LIB", "the library that it makes, from the current folder")
    add_option(judge, "build-folder", "DIR", "holds the objects (default: LIB's first folder)")
    add_option(judge, "base", "REF|none", "what to judge against (default: the event's base)")
    add_option(judge, "rocm", "MAJOR", "build on the headers of this ROCm release")
    add_option(judge, "ur-root", "DIR", "build the suite on this Unified Runtime's headers")
    add_option(judge, "check-options", "WORDS", "for `understudy check`", "--machine all")
    add_option(judge, "coverage-options", "WORDS", "for the coverage script")
    add_option(judge, "prefix", "DIR", "an installed Understudy (default: this script's)")

    comment = verbs.add_parser("comment", help="write or update the comment", description=COMMENT)
    add_option(comment, "name", "NAME", "each name has a comment of its own", "understudy")
    add_option(comment, "author", "LOGIN", "whose token it is, if a GitHub App's")

    for verb in (judge, comment):
        add_option(verb, "report", "DIR", "the report's folder", "understudy-report")
    options = parser.parse_args(words)
    options.report = Path(options.report).resolve()
    options.token = os.environ.get(VARIABLES + "TOKEN", "").strip()
    for name in [name for name in os.environ if name.startswith(VARIABLES)]:
        del os.environ[name]
    return options
