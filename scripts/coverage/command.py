"""Writes one coverage report over the mock and device tiers.

With no --build, it builds our adapters with coverage and runs the mock tier on every machine.
Arguments after -- go to `understudy check` instead of `--machine all`.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import api
import archive
import lcov
import pages
import project
import tracefile
from counters import Measurement, measure_build
from model import TIERS, Coverage, Trace
from refusal import Refusal, printable, say
from scope import Scope
from summary import Report, Threshold, to_markdown

EXAMPLES = """examples:
  %(prog)s --device understudy-device.tar.gz
  %(prog)s --build build --adapter build/lib/libur_adapter_hip.so --fail-under 80

Exit status: 0 all is well, 1 a case failed or a threshold was missed, 2 it could not run."""


def path(typed: str) -> Path:
    if not typed:
        raise argparse.ArgumentTypeError("it is empty")
    return Path(typed).resolve()


def existing(typed: str) -> Path:
    if not path(typed).exists():
        raise argparse.ArgumentTypeError(f"there is no {typed}")
    return path(typed)


def threshold(typed: str) -> Threshold:
    folder, _, percent = typed.rpartition("=")
    value = Fraction(percent.removesuffix("%").replace("/", "?"))
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError(f"{percent} is not from 0 to 100")
    return Threshold(os.path.normpath(folder), value)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/coverage/run",
        description=__doc__,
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
    several("--results", "DIR", existing, "with --build: the results of its counters")
    option("--save", "ARCHIVE", path, "pack the run for --mock or --device, and write no report")
    option("--source", "DIR", existing, "the sources' root (default: the build's, or this folder)")
    several("--include", "FOLDER", str, "count only this, named from the root")
    several("--exclude", "GLOB", str, "do not count these files")
    several("--fail-under", "[FOLDER=]PERCENT", threshold, "the least line coverage")
    option("--out", "DIR", path, "where the report goes (default: coverage in the build folder)")
    option("--gcov", "COMMAND", str, "the compiler's gcov, such as 'llvm-cov gcov'")
    option("--understudy", "PROGRAM", existing, "the understudy program to use")

    if {"-h", "--help"}.intersection(words):
        words = ["--help"]  # after "--" too, where it would first build
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:split])
    options.check = words[split + 1 :]
    options.builds = not options.build and not options.mock
    options.runs = bool(options.builds or options.adapter or options.check)
    if options.builds and options.source:
        parser.error("--source needs --build or --mock")
    if (options.adapter or options.results) and not options.build:
        parser.error("--adapter and --results need --build")
    if options.runs and (options.results or options.mock):
        parser.error("--results and --mock are for earlier runs, so no check can be run with them")
    if options.save and (options.device or options.mock or options.fail_under):
        parser.error("--save writes no report, so it takes no --device, --mock or --fail-under")
    return options


def scope_of(options: argparse.Namespace) -> Scope:
    if options.build:
        default = project.cache_entry(options.build, "CMAKE_HOME_DIRECTORY") or "."
    else:
        default = str(project.CHECKOUT or ".")
    root = options.source or Path(default).resolve()
    folders = tuple(os.path.relpath(root / folder, root) for folder in options.include)
    for folder in folders:
        if not (root / folder).exists():
            raise Refusal(f"--include names {folder}, which {root} does not have")
    return Scope(root, options.build, folders, tuple(options.exclude))


def measure_archives(options: argparse.Namespace, scope: Scope, scratch: Path) -> list[Measurement]:
    measurements = []
    for tier in TIERS:
        for index, file in enumerate(dict.fromkeys(getattr(options, tier))):
            folder = scratch / f"{tier}{index}"
            try:
                measurements.append(archive.measure_archive(file, scope, folder))
                if (found := tier_of(measurements[-1])) != tier:
                    raise Refusal(f"{file} is of the {found} tier, not the {tier} tier")
            except Refusal as refusal:
                raise Refusal(str(refusal).replace(f"{folder}/", f"{file}: ")) from refusal
    return measurements


def tier_of(measurement: Measurement) -> str:
    tiers = {api.read_run(folder).tier for folder in measurement.results} or {"mock"}
    if len(tiers) > 1 or not tiers.issubset(TIERS):
        raise Refusal(f"one folder's counters cannot be of the tiers {', '.join(sorted(tiers))}")
    return tiers.pop()


def measure_here(
    options: argparse.Namespace, scope: Scope, scratch: Path
) -> tuple[Measurement, int]:
    """Also returns the exit status of the check, if one was run."""
    measurement = measure_build(
        options.build, scope, scratch / "counters" if options.runs else None
    )
    if not options.runs:
        measurement.results = options.results
        return measurement, 0
    if options.understudy is None:
        raise Refusal("there is no understudy program; build it, or name it with --understudy")
    arguments = ["--adapter", str(options.adapter)] if options.adapter else []
    arguments += options.check or ["--machine", "all"]
    status = project.check(options.understudy, arguments, scratch / "results", scratch / "counters")
    measurement = measure_build(options.build, scope, scratch / "counters")
    if not any(unit.counters for unit in measurement.units):
        raise Refusal(f"the check ran no code of {options.build}; is the adapter from that build?")
    measurement.results = [scratch / "results"]
    return measurement, status


def keep_results(measurements: list[Measurement], out: Path) -> list[Path]:
    kept: list[Path] = []
    for measurement in measurements:
        for folder in measurement.results:
            if not folder.is_relative_to(out):
                copy = out / "results" / f"{tier_of(measurement)}-{len(kept) + 1}"
                folder = shutil.copytree(folder, copy, dirs_exist_ok=True)
            kept.append(folder)
    return kept


def write_report(
    options: argparse.Namespace, scope: Scope, measurements: list[Measurement], scratch: Path
) -> int:
    tiers: dict[str, Trace] = {}
    for index, measurement in enumerate(measurements):
        if any(unit.counters for unit in measurement.units):
            trace = tiers.setdefault(tier_of(measurement), {})
            lcov.add_to(trace, measurement, scope, options.gcov, scratch / f"capture{index}")
    coverage = Coverage(tiers)
    if not tiers:
        raise Refusal(f"{options.build} has no counters yet; run its tests, or give --adapter")
    if not coverage.merged:
        raise Refusal("lcov found no lines in the counters; is --gcov the compiler's own?")
    runs = [api.read_run(folder) for each in measurements for folder in each.results]
    folders = {*(scope.folders or coverage.top_folders()), *(e.folder for e in options.fail_under)}
    apis = api.survey(runs, options.understudy)
    report = Report(coverage, apis, sorted(folders - {"."}), options.fail_under)
    shortfalls = report.shortfalls()

    out = options.out
    out.mkdir(parents=True, exist_ok=True)
    (out / "merged.info").write_bytes(tracefile.to_bytes(coverage.merged, scope.root))
    (out / "summary.md").write_text(to_markdown(report), "utf-8")
    has_results = bool(runs and options.understudy)
    pages.write(report, scope.root, out, has_results)
    results = keep_results(measurements, out)
    is_whole = not has_results or project.report(options.understudy, results, out)

    print(printable(f"Lines run: {report.lines_under('.')}. {report.tiers()} See {out}/index.html"))
    for folder, rest in shortfalls:
        say(f"{folder} {rest}")
    if not is_whole:
        raise Refusal("results are missing, so these figures are not whole")
    return 1 if shortfalls else 0


def run(options: argparse.Namespace, scratch: Path) -> int:
    if options.out is None:
        own = project.CHECKOUT / "build" if project.CHECKOUT else Path.cwd()
        options.out = (options.build or own) / "coverage"
    # A wrong archive is refused before the build and the run, not after them.
    archives = measure_archives(options, scope_of(options), scratch)
    if options.builds:
        options.build = project.build("understudy_check_parts")
    options.understudy = options.understudy or project.find_understudy(options.build)
    if options.understudy is None and options.mock:
        # It is what notices a missing shard.
        options.understudy = project.build("understudy") / "bin/understudy"

    scope = scope_of(options)
    if options.build is None:
        return write_report(options, scope, archives, scratch)
    measurement, status = measure_here(options, scope, scratch)
    if options.save:
        archive.save(measurement, scope, options.save)
        return status
    return max(status, write_report(options, scope, [measurement, *archives], scratch))


def main() -> int:
    options = parse_arguments(sys.argv[1:])
    try:
        with tempfile.TemporaryDirectory(prefix="understudy-coverage-") as scratch:
            return run(options, Path(scratch).resolve())
    except (Refusal, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
