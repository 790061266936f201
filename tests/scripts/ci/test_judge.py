"""The Action and the GitLab template, on pull requests to a made-up adapter."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from stand_in_runners import ROOT, ActionRun, Job
from stand_in_server import READ_TOKEN, TOKEN

BUILD = Path(os.environ["BUILD"])
SOURCE = "src/context.c"
PLACE = "  // The tests put their changes here.\n"
LINE = (Path(__file__).parent / "adapter" / SOURCE).read_text().splitlines(True).index(PLACE) + 1
LEAK = """  void* scratch = NULL;
  if (hipMalloc(&scratch, 64) != hipSuccess)
    return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
"""
FIX = LEAK + "  (void)hipFree(scratch);\n"
CHECK = "--filter 'ur.context.Holds*'"
# Stands in for the minutes that the real one takes.
BUILD_SUITE = f"""#!/bin/sh
echo "suite for $(cat "$1"/include/ur_api.h) with <$CXXFLAGS>"
mkdir -p "$2/libexec" && ln -s '{BUILD}/libexec/understudy' "$2/libexec"
"""


def write_tarball(file):
    """A build folder has the layout of an install, so links to it save packing one."""
    with tarfile.open(file, "w:gz") as archive:
        for name in ("bin", "lib"):
            link = tarfile.TarInfo(f"understudy/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, str(BUILD / name)
            archive.addfile(link)
        for name in ("ci", "coverage"):
            archive.add(ROOT / "scripts" / name, f"understudy/share/understudy/{name}")
        script = tarfile.TarInfo("understudy/libexec/understudy/build-suite")
        script.size, script.mode = len(BUILD_SUITE.encode()), 0o755
        archive.addfile(script, io.BytesIO(BUILD_SUITE.encode()))
    return file


class Repository(Job):
    def setUp(self):
        super().setUp()
        self.tarball = write_tarball(self.new_folder() / "understudy.tar.gz")
        self.origin = shutil.copytree(
            Path(__file__).parent / "adapter", self.new_folder() / "origin"
        )
        self.source = (self.origin / SOURCE).read_text()
        self.git("init", "-b", "main")
        self.base = self.commit()
        self.git("switch", "-c", "topic")

    def git(self, *words, folder=None):
        settings = ["user.name=test", "user.email=test@localhost", "protocol.file.allow=always"]
        command = ["git", *(word for each in settings for word in ("-c", each)), *words]
        run = subprocess.run(
            command, cwd=folder or self.origin, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout.strip()

    def commit(self, code=PLACE):
        (self.origin / SOURCE).write_text(self.source.replace(PLACE, code))
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "Change it")
        self.service.head["sha"] = self.git("rev-parse", "HEAD")
        return self.service.head["sha"]

    def start_from(self, code):
        self.git("switch", "main")
        self.base = self.commit(code)
        self.git("switch", "-C", "topic")

    def clone(self, branch="merge", depth=2):
        """As GitHub checks a pull request out: a shallow clone of its merge."""
        self.git("switch", "-C", "merge", "main")
        self.git("merge", "--no-ff", "topic")
        self.git("switch", "topic")
        self.workspace = self.new_folder() / "it's $here"
        options = ["--recurse-submodules", f"--depth={depth}", f"--branch={branch}"]
        self.git("clone", *options, self.origin.as_uri(), self.workspace)
        return self.workspace

    def act(self, workspace=None, name="pull_request", event=None, token=TOKEN, **inputs):
        given = {"build": "./build.sh", "adapter": "out/libmine.so", "check-options": CHECK}
        given |= {"tarball": str(self.tarball)}
        given |= {key.replace("_", "-"): value for key, value in inputs.items()}
        event = event or self.pull_request_event(self.base)
        run = ActionRun(self, workspace or self.clone(), name, event, given, token)
        self.assertNotIn("Traceback", run.log)
        return run

    def assert_verdict(self, run, verdict):
        self.assertEqual(
            (run.outputs["verdict"], run.failed), (verdict, verdict != "passed"), run.log
        )

    def assert_refused(self, run, words):
        self.assert_verdict(run, "incomplete")
        self.assertIn(words, run.log)
        self.assertEqual(len(run.annotations("error")), 1, run.log)
        self.assertIn("## Incomplete", run.summary)


class OnGitHub(Repository):
    def test_a_regression_is_red_and_its_fix_updates_the_same_comment(self):
        self.environment |= {"GITHUB_TOKEN": TOKEN, "GH_TOKEN": TOKEN}
        broken = self.commit(LEAK)
        run = self.act(build="echo '::error::said by the build'; ./build.sh")
        self.assert_verdict(run, "failed")
        ((place, message),) = run.annotations("error")
        self.assertEqual((place["file"], int(place["line"])), (SOURCE, LINE + 1))
        self.assertIn("Example: ur.context.Holds", message)
        self.assertIn("never freed", message)
        ((place, message),) = run.annotations("warning")
        self.assertEqual((place["file"], int(place["line"])), (SOURCE, LINE + 2))
        (comment,) = self.service.bodies()
        for text in (comment, run.summary):
            self.assertRegex(text, r"^<!-- understudy -->\n## Failed: 1 new cause")
            self.assertIn(f"{SOURCE}:{LINE + 1}", text)
            self.assertIn(f"Changed lines run, since {self.base[:10]}: 66.6% (2/3)", text)
        self.assertIn(broken, comment)
        self.assertIn(run.summary.split("\n", 1)[1].strip(), comment, "ours is inert already")
        self.assertTrue((self.stored / "understudy/report.html").exists())

        environment = (self.workspace / "out/environment").read_text()
        self.assertNotIn(TOKEN, environment + run.log)
        self.assertNotIn("GITHUB_OUTPUT", environment)
        self.assertEqual(self.git("status", "--short", folder=self.workspace), "")
        self.assertEqual(self.git("worktree", "list", folder=self.workspace).count("\n"), 0)

        fixed = self.commit(FIX)
        run = self.act()
        self.assert_verdict(run, "passed")
        self.assertEqual(run.annotations("error"), [])
        (comment,) = self.service.bodies()
        self.assertIn("\n## Passed", comment)
        self.assertIn(fixed, comment)

    def test_a_forks_verdict_needs_no_token_and_a_second_workflow_comments(self):
        self.from_a_fork()
        self.environment["GITHUB_TOKEN"] = READ_TOKEN
        # The subject leaks only if it has no token.
        self.commit(
            "  extern char* getenv(const char*);\n  void* scratch = NULL;\n"
            '  if (!getenv("GITHUB_TOKEN")) (void)hipMalloc(&scratch, 64);\n'
        )
        run = self.act(self.clone(depth=1), token=READ_TOKEN)
        self.assert_verdict(run, "failed")
        self.assertEqual(len(run.annotations("error")), 1)
        self.assertEqual(self.service.requests, [])
        self.assertFalse(self.relay("failure").failed)
        (comment,) = self.service.bodies()
        self.assertIn("\n## Failed: 1 new cause", comment)

    def test_the_bases_own_bug_passes_and_a_threshold_does_not(self):
        self.start_from(LEAK)
        self.commit(LEAK + "  if (count == 99)\n    return UR_RESULT_ERROR_UNKNOWN;\n")
        run = self.act(self.clone("topic", depth=1), token=READ_TOKEN)
        self.assert_verdict(run, "passed")
        ((_, message),) = run.annotations("error")
        self.assertIn("the token needs pull-requests: write", message)
        run = self.act(coverage_options="--diff-fail-under 80")
        self.assert_verdict(run, "failed")
        self.assertIn("50.0% (1/2) of its changed lines run, under 80%", self.service.bodies()[0])

    def test_counters_that_an_earlier_build_left_do_not_matter(self):
        self.commit(FIX)
        stale = 'for notes in out/*.gcno; do echo another build >"${notes%.gcno}.gcda"; done'
        self.assert_verdict(self.act(base="none", build=f"./build.sh\n{stale}"), "passed")

    def test_a_base_that_does_not_build_is_never_green(self):
        self.start_from("  this is not C;\n")
        self.commit()
        self.service.add_comment("github-actions[bot]", "<!-- understudy -->\n## Passed")
        self.assert_refused(self.act(), "the base does not build")
        (comment,) = self.service.bodies()
        self.assertRegex(comment, "## Incomplete.*\n\n`the base does not build")
        self.assert_verdict(self.act(base="none"), "passed")

    def test_a_base_is_never_built_from_the_change(self):
        self.commit(LEAK)
        self.environment["CHANGE"] = str(self.clone())
        run = self.act(self.workspace, build='./build.sh "$CHANGE"')
        self.assert_refused(run, "the base was built from the change's context.c")
        self.assert_verdict(self.act(build='./build.sh "$GITHUB_WORKSPACE"'), "failed")

    def test_annotations_of_an_adapter_in_a_subfolder_start_at_the_top(self):
        self.git("switch", "main")
        top, self.origin = self.origin, self.origin / "runtime"
        self.origin.mkdir()
        self.git("mv", "src", "build.sh", "runtime", folder=top)
        self.start_from(PLACE)
        self.commit(LEAK)
        self.origin = top
        run = self.act(working_directory="runtime")
        self.assert_verdict(run, "failed")
        places = [
            place["file"] for place, _ in run.annotations("error") + run.annotations("warning")
        ]
        self.assertEqual(places, [f"runtime/{SOURCE}"] * 2)

    def test_a_push_has_a_base_with_its_own_submodules_and_headers(self):
        module = self.new_folder()
        (module / "include").mkdir()
        self.git("init", folder=module)
        for version in ("old", "new"):
            (module / "include/ur_api.h").write_text(version)
            self.git("add", ".", folder=module)
            self.git("commit", "-m", "Change it", folder=module)
            if version == "old":
                self.git("submodule", "add", module.as_uri(), "ur")
                before = self.commit()
        self.git("submodule", "update", "--remote")
        self.commit("  // Further from the base than one more fetch reaches.\n")
        self.commit(LEAK)
        run = self.act(self.clone("topic", depth=1), "push", {"before": before}, ur_root="ur")
        self.assert_verdict(run, "failed")
        self.assertIn(f"since {before[:10]}", run.summary)
        self.assertRegex(run.log, r"(?s)suite for old with <>.*suite for new with <>")
        self.assertEqual(self.service.requests, [])

    def test_what_cannot_be_judged_is_never_green(self):
        self.commit(FIX)
        workspace = self.clone()
        for words, inputs in {
            "has the repository's secrets": {"name": "pull_request_target", "build": "touch ran"},
            "has no base": {"name": "push", "event": {"before": "0" * 40}},
            "neither the pull request's last commit": {"workspace": self.clone("main")},
            "lacks the base $(touch ran)": {"base": "$(touch ran)"},
            "adapter is not given": {"adapter": ""},
            "adapter must be a relative path": {"adapter": "../out/libmine.so"},
            "rocm is 4": {"rocm": "4"},
            "check-options cannot be split": {"check_options": "'"},
            "the change does not build": {"build": "false\ntrue"},
            "made no out/libmine.so": {"build": "true"},
            "the change made no .gcno": {"build": "mkdir -p out && touch out/libmine.so"},
            "the base could not be checked": {"check_options": "--filter nothing"},
            "there is no verdict": {"base": "none", "coverage_options": "--help"},
            "`understudy check` could not run": {"base": "none", "check_options": "--machine x"},
        }.items():
            with self.subTest(words):
                self.assert_refused(self.act(**{"workspace": workspace, **inputs}), words)
        self.assertFalse((workspace / "ran").exists())

    def test_a_tarball_is_downloaded_and_held_to_its_checksum(self):
        self.commit()
        data = self.service.files["/understudy.tar.gz"] = self.tarball.read_bytes()
        self.service.files["/cut.tar.gz"] = data[:1000]
        url, workspace = f"{self.service.url}/understudy.tar.gz", self.clone()
        run = self.act(
            workspace, tarball=url, sha256=hashlib.sha256(data).hexdigest(), build="false"
        )
        self.assert_refused(run, "the change does not build")
        for words, inputs in {
            "not the one that was given": {"tarball": url, "sha256": "0" * 64},
            "could not be downloaded": {"tarball": f"{url}.absent"},
            "not a whole .tar.gz": {"tarball": f"{self.service.url}/cut.tar.gz"},
            "neither a file nor": {"tarball": "absent.tar.gz"},
        }.items():
            run = self.act(workspace, **inputs)
            self.assert_verdict(run, "incomplete")
            self.assertIn(words, run.log)
            self.assertIn("the job ended before it wrote one", self.service.bodies()[0])

    def test_without_a_tarball_one_is_built_for_each_source(self):
        self.commit()
        action, tools = self.new_folder(), self.new_folder()
        for name in ("ci", "coverage"):
            shutil.copytree(ROOT / "scripts" / name, action / "scripts" / name)
        # This docker runs the container's script here, in an empty folder.
        for program, script in {
            tools / "docker": 'cd "$(mktemp -d -p "$RUNNER_TEMP")"; shift $(($# - 3)); exec "$@"',
            tools / "apt-get": "",
            action / "scripts/tarball": f"echo packing; mkdir $1; cp '{self.tarball}' $1",
        }.items():
            program.write_text(f"#!/bin/sh -e\n{script}\n")
            program.chmod(0o755)
        self.environment["PATH"] = f"{tools}:{self.environment['PATH']}"
        inputs, builds = {"build": "false", "adapter": "lib.so", "base": "none"}, []
        for version in ("one", "one", "two"):
            (action / "version").write_text(version)
            run = ActionRun(self, self.origin, "push", {}, inputs, action_path=action)
            self.assert_refused(run, "the change does not build")
            builds.append("packing" in run.log)
        self.assertEqual(builds, [True, False, True])


class OnGitLab(Repository):
    def pipeline(self, **more):
        self.service.files["/understudy.tar.gz"] = self.tarball.read_bytes()
        variables = {
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.base,
            "CI_JOB_TOKEN": READ_TOKEN,
            "UNDERSTUDY_CI_TARBALL": f"{self.service.url}/understudy.tar.gz",
            "UNDERSTUDY_CI_SHA256": hashlib.sha256(self.tarball.read_bytes()).hexdigest(),
            "UNDERSTUDY_CI_BUILD": "./build.sh",
            "UNDERSTUDY_CI_ADAPTER": "out/libmine.so",
            "UNDERSTUDY_CI_CHECK_OPTIONS": CHECK,
            "UNDERSTUDY_CI_TOKEN": TOKEN,
            **more,
        }
        run, reports = self.gitlab_job("understudy", self.clone("topic", depth=20), variables)
        self.commented = self.gitlab_job("understudy-comment", self.workspace, variables)[0]
        return run, reports

    def test_a_regression_is_red_and_its_fix_updates_the_same_note(self):
        self.commit(LEAK)
        run, reports = self.pipeline()
        self.assertEqual((run.returncode, self.commented.returncode), (1, 0), run.stdout)
        findings = json.loads(reports["codequality"][0].read_text())
        self.assertEqual(
            [(each["severity"], each["location"]) for each in findings],
            [
                ("critical", {"path": SOURCE, "lines": {"begin": LINE + 1}}),
                ("minor", {"path": SOURCE, "lines": {"begin": LINE + 2}}),
            ],
        )
        self.assertTrue(ElementTree.parse(reports["junit"][0]).findall(f"*[@file='{SOURCE}']/*"))
        self.assertIn("\n## Failed: 1 new cause", self.service.bodies()[0])
        self.assertNotIn("token-that", (self.workspace / "out/environment").read_text())

        self.commit(FIX)
        run, _ = self.pipeline()
        self.assertEqual(run.returncode, 0, run.stdout)
        (note,) = self.service.bodies()
        self.assertIn("\n## Passed", note)

    def test_what_cannot_be_judged_is_never_green(self):
        self.commit()
        for more in ({"UNDERSTUDY_CI_BUILD": "false"}, {"UNDERSTUDY_CI_SHA256": "0" * 64}):
            run, reports = self.pipeline(**more)
            self.assertNotEqual(run.returncode, 0)
            self.assertEqual(reports["codequality"], [])
        self.assertIn("\n## Incomplete", self.service.bodies()[0])


if __name__ == "__main__":
    unittest.main()
