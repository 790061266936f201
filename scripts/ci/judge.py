"""Builds a change and its base, and has the coverage script judge one against the other."""

import argparse
import os
import shlex
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import base_commit
import builds
import command
import event
import git
import job_log
import line_notes
import report_folder
from refusal import Refusal
from verdict import Verdict

HERE = Path(__file__).resolve().parent
# These run with the repository's secrets, whoever wrote the code.
PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run")


def words_of(name: str, typed: str) -> list[str]:
    try:
        return shlex.split(typed)
    except ValueError as error:
        raise Refusal(f"{name} cannot be split into words: {error}") from error


def inside_checkout(name: str, typed: str) -> Path:
    path = Path(os.path.normpath(typed))
    if path.is_absolute() or ".." in path.parts:
        raise Refusal(f"{name} must be a relative path inside the checkout: the base has its own")
    return path


class Job:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        if event.github_name() in PRIVILEGED_EVENTS:
            raise Refusal("this event has the repository's secrets, so no change is built under it")
        for name in ("build", "adapter"):
            if not getattr(options, name).strip():
                raise Refusal(f"{name} is not given")
        self.options, self.scratch = options, scratch
        self.prefix = Path(options.prefix or HERE / "../../..").resolve()
        self.understudy = self.prefix / "bin/understudy"
        if not self.understudy.is_file():
            raise Refusal(f"{self.prefix} is not an installed Understudy; name one with --prefix")
        self.adapter = inside_checkout("adapter", options.adapter)
        first_folder = Path(*self.adapter.parent.parts[:1])
        self.build_folder = inside_checkout(
            "build-folder", options.build_folder or str(first_folder)
        )
        self.check_options = words_of("check-options", options.check_options)
        self.coverage_options = words_of("coverage-options", options.coverage_options)
        self.build_environment = builds.build_environment(self.prefix, options.rocm)
        # The annotations are made from the report, so the checks print none.
        self.check_environment = builds.without_credentials()
        self.check_environment.pop("GITHUB_ACTIONS", None)

    def check_words(self, folder: Path) -> list[str]:
        if not self.options.ur_root:
            return self.check_options
        suite = builds.suite_for(folder / self.options.ur_root, self.prefix, self.scratch)
        return [*self.check_options, "--suite", str(suite)]

    def check_base(self, top: Path, commit: str) -> Path:
        """By itself, since it may need another suite, and its counters must not count."""
        base_top, results = self.scratch / "base" / top.name, self.scratch / "base-results"
        folder = base_top / Path.cwd().relative_to(top)
        tracked = {top / name for name in git.files(top, "--cached", "--recurse-submodules")}
        with base_commit.checked_out(top, commit, base_top):
            if not folder.is_dir():
                raise Refusal(f"the base has no folder {folder.relative_to(base_top)}")
            environment = builds.moved(self.build_environment, top, base_top)
            builds.build("the base", self.options.build, folder, self.adapter, environment)
            builds.require_own_sources(folder / self.build_folder, tracked)
            job_log.say("checking the base")
            check = [str(self.understudy), "check", *self.check_words(folder)]
            check += ["--adapter", str(folder / self.adapter), "--out", str(results)]
            run = subprocess.run(check, env=self.check_environment, stdout=subprocess.DEVNULL)
        if run.returncode not in (Verdict.PASSED, Verdict.FAILED):
            raise Refusal("the base could not be checked; the job's log says why")
        return results

    def run(self) -> int:
        commit, top = "", Path.cwd()
        if self.options.base != "none":
            top = git.top_of(top)
            commit = base_commit.merge_base(top, self.options.base or base_commit.of_event(top))
        builds.build(
            "the change", self.options.build, Path.cwd(), self.adapter, self.build_environment
        )
        builds.require_coverage("the change", self.build_folder)
        # Ours come last, so that the user's options cannot replace them.
        words = [*self.coverage_options, "--understudy", str(self.understudy)]
        words += [f"--build={self.build_folder}", f"--adapter={self.adapter}"]
        words += ["--out", str(self.options.report)]
        if commit:
            words += ["--base", str(self.check_base(top, commit)), "--diff", commit]
        words += ["--", *self.check_words(Path.cwd())]
        job_log.say("checking the change")
        coverage = HERE.parent / "coverage/run"
        return subprocess.run([coverage, *words], env=self.check_environment).returncode


def leave_no_report(reason: str, report: Path, scratch: Path) -> None:
    with report_folder.claim(report) as folder:
        folder.replace_with(command.staged_without_report(reason, scratch), [])


def verdict_of(summary: str, status: int) -> Verdict:
    """Both must agree: a script that only printed its help also exits with 0."""
    is_agreed = status in list(Verdict) and f"\n## {Verdict(status).word}" in summary[:100]
    return Verdict(status) if is_agreed else Verdict.INCOMPLETE


def append_to(variable: str, text: str) -> None:
    if os.environ.get(variable):
        with open(os.environ[variable], "a", encoding="utf-8") as file:
            file.write(text)


def main(options: argparse.Namespace) -> Verdict:
    report, problem = options.report, "there is no verdict; the job's log and summary say why"
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="understudy-ci-")))
        stack.enter_context(job_log.commands_stopped())
        # However this ends, an earlier run's verdict must not pass for its own.
        leave_no_report("the run did not finish", report, scratch)
        (report / line_notes.CODE_QUALITY_FILE).unlink(missing_ok=True)
        try:
            status = Job(options, scratch.resolve()).run()
        except (Refusal, OSError) as error:
            status, problem = Verdict.INCOMPLETE, git.reason(error)
            leave_no_report(problem, report, scratch)

    summary = (report / "summary.md").read_text("utf-8")
    verdict, notes = verdict_of(summary, status), line_notes.read(report)
    if job_log.is_github():
        line_notes.annotate(notes)
        append_to("GITHUB_STEP_SUMMARY", summary)
        append_to("GITHUB_OUTPUT", f"verdict={verdict.name.lower()}\n")
    elif verdict != Verdict.INCOMPLETE:  # GitLab would take an empty list for a clean result
        (report / line_notes.CODE_QUALITY_FILE).write_text(line_notes.to_code_quality(notes))
    if verdict == Verdict.INCOMPLETE:
        job_log.error(problem)
    return verdict
