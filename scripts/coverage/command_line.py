"""The command line."""

import argparse
import os
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NoReturn

import project
from refusal import Refusal
from report import Threshold

DESCRIPTION = """Writes one coverage report over the mock and device tiers.

With no --build, it installs what is missing (with sudo, if a system package is), builds our
adapters with coverage and runs the mock tier on every machine.
Arguments after -- go to `understudy check` instead of `--machine all`."""

EXAMPLES = """examples:
  %(prog)s --device understudy-device.tar.gz
  %(prog)s --build build --adapter build/lib/libur_adapter_hip.so --fail-under 80
  %(prog)s --build build --adapter build/lib/libur_adapter_hip.so \\
    --base main/lib/libur_adapter_hip.so --diff origin/main --diff-fail-under 80

Exit status: 0 all is well, 1 a case failed or a threshold was missed, 2 it could not run or
results are missing."""

DIFF_THRESHOLD = "the least coverage of the changed lines (default: that of --fail-under)"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}; see --help")


def path(typed: str) -> Path:
    if not typed:
        raise argparse.ArgumentTypeError("it is empty")
    return Path(os.path.realpath(typed))


def existing(typed: str) -> Path:
    if not os.path.exists(path(typed)):
        raise argparse.ArgumentTypeError(f"there is no {typed}")
    return path(typed)


def percentage(typed: str) -> Fraction:
    value = Fraction(typed.removesuffix("%").replace("/", "?"))
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError(f"{typed} is not from 0 to 100")
    return value


def threshold(typed: str) -> Threshold:
    folder, _, percent = typed.rpartition("=")
    return Threshold(os.path.normpath(folder), percentage(percent))


def make_parser() -> Parser:
    parser = Parser(
        prog="coverage/run",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )

    def option(name: str, value: str, kind: Callable[[str], object], text: str) -> None:
        parser.add_argument(name, metavar=value, type=kind, help=text)

    def several(name: str, value: str, kind: Callable[[str], object], text: str) -> None:
        parser.add_argument(
            name, metavar=value, type=kind, help=text, action="extend", nargs="+", default=[]
        )

    several("--device", "ARCHIVE", existing, "merge in device runs")
    several("--mock", "ARCHIVE", existing, "merge in saved mock runs, and run none")
    option("--build", "DIR", existing, "a folder built with --coverage; its counters are read")
    option("--adapter", "LIB", existing, "with --build: count a fresh check of this adapter")
    several("--test", "PROGRAM", existing, "with --adapter: also run and count these test programs")
    option("--base", "LIB|DIR", existing, "judge the check against this build or these results")
    several("--results", "DIR", existing, "with --build: the results of its counters")
    option("--save", "ARCHIVE", path, "pack the run for --mock or --device, and write no report")
    option("--source", "DIR", existing, "the sources' root (default: the build's, or this folder)")
    several("--include", "FOLDER", str, "count only this, named from the root")
    several("--exclude", "GLOB", str, "do not count these files")
    several("--fail-under", "[FOLDER=]PERCENT", threshold, "the least line coverage")
    option("--diff", "REF", str, "also list the lines changed since REF that no case ran")
    several("--diff-fail-under", "[FOLDER=]PERCENT", threshold, DIFF_THRESHOLD)
    option("--out", "DIR", path, "where the report goes (default: coverage in the build folder)")
    option("--gcov", "COMMAND", str, "the compiler's gcov, such as 'llvm-cov gcov'")
    option("--understudy", "PROGRAM", existing, "the understudy program to use")
    return parser


def split(words: list[str]) -> tuple[list[str], list[str]]:
    """Ours, and the check's."""
    dashes = words.index("--") if "--" in words else len(words)
    return words[:dashes], words[dashes + 1 :]


def parse(words: list[str]) -> argparse.Namespace:
    parser = make_parser()
    own, check = split(words)
    options = parser.parse_args(own)
    options.check = check
    options.builds = not options.build and not options.mock
    options.runs = bool(options.builds or options.adapter or options.check)
    if options.builds and options.source:
        parser.error("--source needs --build or --mock")
    if (options.adapter or options.results) and not options.build:
        parser.error("--adapter and --results need --build")
    if options.runs and (options.results or options.mock):
        parser.error("--results and --mock are for earlier runs, so no check can be run with them")
    if options.test and not options.runs:
        parser.error("--test adds to a check, and none is run: give it with --adapter")
    if options.base and not options.runs:
        parser.error("--base is for a check, and none is run: give it with --adapter or --save")
    if options.diff == "":
        parser.error("argument --diff: it is empty")
    if options.diff_fail_under and not options.diff:
        parser.error("--diff-fail-under needs --diff")
    if options.save and (options.device or options.mock or options.fail_under or options.diff):
        parser.error("--save writes no report; leave out --device, --mock, --diff and --fail-under")
    # Other tools apply --fail-under to the changed lines, so it must not pass on the whole alone.
    options.diff_fail_under = options.diff_fail_under or options.fail_under
    return options


def paths_after(name: str, words: list[str]) -> list[Path]:
    """Also from a command line that `parse` refuses, whose earlier output must go all the same."""
    parser = Parser(add_help=False, allow_abbrev=False)
    parser.add_argument(name, dest="values", action="append", nargs="*", default=[])
    given = parser.parse_known_args(words)[0].values
    takes_several = name in ("--device", "--mock", "--results")
    return [
        path(each) for values in given for each in values[: None if takes_several else 1] if each
    ]


def out_folder(words: list[str]) -> Path:
    own = project.CHECKOUT / "build" if project.CHECKOUT else Path.cwd()
    defaults = [folder / "coverage" for folder in (own, *paths_after("--build", words))]
    return [*defaults, *paths_after("--out", words)][-1].resolve()
