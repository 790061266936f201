"""Writes one coverage report over the mock and device tiers."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import api
import archive
import changes
import command_line
import lcov
import pages
import project
import report_folder
import summary
import tracefile
from counters import Measurement, measure_build
from model import TIERS, Coverage, Trace
from refusal import Refusal, printable, say
from report import Report
from scope import Scope
from verdict import Cases, Verdict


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


def program(options: argparse.Namespace) -> Path:
    if options.understudy is None:
        raise Refusal("there is no understudy program; build it, or name it with --understudy")
    return Path(options.understudy)


def measure_here(
    options: argparse.Namespace, scope: Scope, scratch: Path
) -> tuple[Measurement, Verdict]:
    """Also returns the verdict of the check, if one was run."""
    measurement = measure_build(
        options.build, scope, scratch / "counters" if options.runs else None
    )
    if not options.runs:
        measurement.results = options.results
        return measurement, Verdict.PASSED
    arguments = ["--adapter", str(options.adapter)] if options.adapter else []
    arguments += ["--base", str(options.base)] if options.base else []
    arguments += options.check or ["--machine", "all"]
    counters, results = scratch / "counters", [scratch / "results"]
    verdict = project.run_counted(program(options), "check", arguments, results[0], counters)
    measurement = measure_build(options.build, scope, counters)
    if not measurement.has_counters():
        raise Refusal(f"the check ran no code of {options.build}; is the adapter from that build?")
    for test in dict.fromkeys(options.test):
        results.append(scratch / f"results{len(results)}")
        ran = project.run_counted(program(options), "run", ["--", str(test)], results[-1], counters)
        verdict = max(verdict, ran)
    if options.test:
        measurement = measure_build(options.build, scope, counters)
    measurement.results = results
    return measurement, verdict


def judge_cases(
    options: argparse.Namespace, measurements: list[Measurement], checked: Verdict, staged: Path
) -> Cases | None:
    """Leaves the results and their page in `staged`."""
    folders = [(tier_of(each), folder) for each in measurements for folder in each.results]
    for number, (tier, folder) in enumerate(folders, 1):
        for file in [*folder.rglob("results.json"), *folder.rglob("junit.xml")]:
            copy = staged / f"results/{tier}-{number}" / file.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    if not folders:
        return None
    cases = project.report(program(options), staged)
    return replace(cases, verdict=max(cases.verdict, checked))


def count_lines(
    options: argparse.Namespace, scope: Scope, measurements: list[Measurement], scratch: Path
) -> Coverage:
    tiers: dict[str, Trace] = {}
    for index, measurement in enumerate(measurements):
        if measurement.has_counters():
            trace = tiers.setdefault(tier_of(measurement), {})
            lcov.add_to(trace, measurement, scope, options.gcov, scratch / f"capture{index}")
    coverage = Coverage(tiers)
    if not tiers:
        raise Refusal(f"{options.build} has no counters yet; run its tests, or give --adapter")
    if not coverage.merged:
        raise Refusal("lcov found no lines in the counters; is --gcov the compiler's own?")
    return coverage


def prepare(options: argparse.Namespace) -> None:
    """Builds what is needed and was not given."""
    if options.builds:
        options.build = project.build("understudy_check_parts")
    options.understudy = options.understudy or project.find_understudy(options.build)
    if options.understudy is None and options.mock:
        options.understudy = project.build("understudy") / "bin/understudy"


def make_report(options: argparse.Namespace, scratch: Path, staged: Path) -> Report:
    # A wrong commit or archive is refused before the build and the run, not after them.
    diff = changes.read_diff(scope_of(options), options.diff) if options.diff else None
    measurements = measure_archives(options, scope_of(options), scratch)
    prepare(options)
    scope = scope_of(options)
    checked = Verdict.PASSED
    if options.build:
        measurement, checked = measure_here(options, scope, scratch)
        measurements.insert(0, measurement)

    coverage = count_lines(options, scope, measurements, scratch)
    runs = [api.read_run(folder) for each in measurements for folder in each.results]
    folders = {*(scope.folders or coverage.top_folders()), *(e.folder for e in options.fail_under)}
    compiled = {name for each in measurements if each.has_counters() for name in each.compiled()}
    report = Report(
        coverage,
        api.reached_by(runs, options.understudy),
        sorted(folders - {"."}),
        options.fail_under,
        judge_cases(options, measurements, checked, staged),
        changes.classify(diff, coverage, compiled, scope.root) if diff else None,
        options.diff_fail_under,
    )
    # The name of a tracefile's test is its only place for a remark.
    test = "incomplete" if report.verdict == Verdict.INCOMPLETE else ""
    (staged / "merged.info").write_bytes(tracefile.to_bytes(coverage.merged, scope.root, test))
    (staged / "summary.md").write_text(summary.of_everything(report), "utf-8")
    (staged / "report.md").write_text(summary.of_verdict(report), "utf-8")
    if report.changes:
        (staged / "changes.json").write_text(changes.to_json(report.changes, scope.root))
    pages.write(report, scope.root, staged)
    return report


def print_report(report: Report, out: Path) -> None:
    if report.changes:
        for group in report.changes.groups():
            print(f"{group.title} ({group.count()}):")
            for name, numbers in group.lines.items():
                print(
                    *(printable(f"  {name}:{each}") for each in changes.ranges(numbers)), sep="\n"
                )
        print(report.changes.sentence())
    print(printable(f"Lines run: {report.lines_under('.')}. {report.tiers()}"), flush=True)
    for folder, rest in report.shortfalls:
        say(f"{folder} {rest}")
    if report.gap():
        say(report.gap())
    plain = re.sub(r"(`+) (.*?) \1", r"\2", report.headline())  # it has Markdown's code spans
    print(printable(f"{plain}. See {out}/index.html"))


def staged_without_report(reason: str, scratch: Path) -> Path:
    staged = Path(tempfile.mkdtemp(dir=scratch))
    for name in ("summary.md", "report.md"):
        (staged / name).write_text(summary.of_no_report(reason), "utf-8")
    (staged / "index.html").write_text(pages.page_of_no_report(reason), "utf-8")
    return staged


def write_report(words: list[str], scratch: Path) -> Verdict:
    own, check = command_line.split(words)
    out = command_line.out_folder(own)
    if not report_folder.has_report(out):
        command_line.parse(words)  # there is nothing to withdraw, so a typo makes no folder
    bases = command_line.paths_after("--base", own + check)
    results = command_line.paths_after("--results", own)
    inputs = [*bases, *(each for each in results if out / "results" in each.parents)]

    with report_folder.claim(out) as folder:
        # However this run ends, the last one's verdict must not pass for its own.
        folder.replace_with(staged_without_report("the run did not finish", scratch), inputs)
        staged = Path(tempfile.mkdtemp(dir=scratch))
        try:
            options = command_line.parse(words)
            for base in bases:
                if base.is_relative_to(out / "results") or out.is_relative_to(base):
                    raise Refusal(f"this run's results would go into its base, {base}; see --out")
            report = make_report(options, scratch, staged)
        except (Refusal, OSError) as error:
            folder.replace_with(staged_without_report(str(error), scratch), inputs)
            raise
        folder.replace_with(staged, [])
    print_report(report, out)
    return report.verdict


def save_archive(words: list[str], file: Path, scratch: Path) -> Verdict:
    if any(file in command_line.paths_after(f"--{tier}", words) for tier in TIERS):
        raise Refusal(f"{file} is an input, and --save would replace it")
    with archive.claim(file):
        options = command_line.parse(words)
        scope_of(options)  # a wrong --include is refused before the build
        prepare(options)
        scope = scope_of(options)
        measurement, verdict = measure_here(options, scope, scratch)
        archive.save(measurement, scope, file)
    return verdict


def main(words: list[str]) -> int:
    if {"-h", "--help"}.intersection(words):  # after "--" too, where it would first build
        command_line.make_parser().print_help()
        return 0
    try:
        with tempfile.TemporaryDirectory(prefix="understudy-coverage-") as name:
            scratch = Path(name).resolve()
            if saved := command_line.paths_after("--save", command_line.split(words)[0]):
                return save_archive(words, saved[-1], scratch)
            return write_report(words, scratch)
    except (Refusal, OSError) as error:
        say(str(error))
        return Verdict.INCOMPLETE
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
