"""What scripts/coverage/run counts, and which counters it refuses."""

import json
import re
import shutil
import subprocess
import tarfile
import unittest

from tiny_project import ADAPTER, BUILD, RUN, SOURCES, Scratch, rows_of

UNCALLED_AMONG_CALLED = """
int never_called() {
  return 1;
}
int once_called() {
  int result = getpid();
  if (result < 0) {
    const auto lambda = [&] {
      return result + 1;
    };
    result = lambda();
  }
  return result;
}
int before_a_lambda() {
  return 2;
}
const int started = [] {
  return once_called();
}();
"""


class BothTiers(Scratch):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run = cls.here.report("--results", "results", "--device", cls.archive)
        assert run.returncode == 0, run.stderr

    def page_of(self, name):
        link = re.search(f'href="([^"]*)">{name}<', self.here.output("index.html"))
        return self.here.output(link[1])

    def test_each_line_has_the_class_that_its_comment_gives(self):
        labels = {
            "both": "Both",
            "mock": "Mock only",
            "device": "Device only",
            "neither": "Neither",
        }
        seen = set()
        for name in SOURCES[:2]:
            for row in rows_of(self.page_of(name)):
                if marked := re.search(r"// (\w+)$", row[-1]):
                    self.assertEqual(row[1], labels.get(marked[1], ""), row)
                    seen.add(marked[1])
        self.assertLessEqual({*labels, "LCOV_EXCL_LINE"}, seen)

    def test_totals_are_right(self):
        row = "| `src` | 85.0% (17/20) | 66.6% (4/6) | 83.3% (5/6) | 6 | 9 | 2 | 3 |"
        self.assertIn(row, self.here.output("summary.md"))

    def test_test_and_system_code_is_left_out(self):
        files = re.findall("^SF:(.*)", self.here.output("merged.info"), re.MULTILINE)
        self.assertEqual(files, [str(self.here.root / name) for name in SOURCES[:2]])

    def test_lcov_reads_the_merged_tracefile(self):
        command = ["lcov", "--summary", self.here.build / "coverage/merged.info"]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(run.returncode, 0, run.stdout)
        self.assertIn("(17 of 20 lines)", run.stdout)

    def test_source_text_stays_text(self):
        self.assertNotIn("<script>", self.page_of("src/unused.cpp"))
        self.assertIn("&lt;script&gt;", self.page_of("src/unused.cpp"))

    def test_api_coverage_is_given_for_each_tier(self):
        rows = rows_of(self.here.output("index.html"))
        self.assertIn(["urQueueCreate", "UR_RESULT_SUCCESS", "not reached"], rows)
        self.assertIn(["UR_RESULT_ERROR_DEVICE_LOST", "not reached", "urQueueFinish"], rows)
        self.assertIn(["hipErrorOutOfMemory", "hipMalloc", "not reached"], rows)
        self.assertIn(["hipFree", "not reached", "not reached"], rows)

    def test_the_two_pages_link_to_each_other(self):
        self.assertIn('href="report.html"', self.here.output("index.html"))
        self.assertIn('"coverage":"index.html"', self.here.output("report.html"))


class Genhtml(Scratch):
    def test_it_accepts_functions_that_never_ran_among_lines_that_did(self):
        here = self.fresh()
        with (here.root / "src/tiny.cpp").open("a") as file:
            file.write(UNCALLED_AMONG_CALLED)
        here.compile()
        here.play("mock")
        self.assert_status(here.report(), 0)
        for options in ([], ["--demangle-cpp"]):
            command = [
                "genhtml",
                "--branch-coverage",
                *options,
                "-o",
                "html",
                "coverage/merged.info",
            ]
            run = subprocess.run(command, cwd=here.build, capture_output=True, text=True)
            self.assertEqual(run.returncode, 0, run.stderr)
        calls = re.findall(r"^FNDA:(\d+),_Z\d+(\w+_called)v$", here.output("merged.info"), re.M)
        self.assertEqual(calls, [("0", "never_called"), ("1", "once_called")])


class OneTier(Scratch):
    def test_a_tier_without_counters_is_shown_as_not_run(self):
        self.assert_status(self.here.report("--fail-under=75"), 0)
        for name in ("summary.md", "index.html"):
            self.assertIn("Device tier: not run", self.here.output(name))
            self.assertNotIn("Mock only", self.here.output(name))

        idle = self.fresh()
        self.assert_status(idle.report(), 2, "no counters")
        self.assert_status(idle.report("--device", self.archive), 0)
        self.assertIn("Mock tier: not run", idle.output("summary.md"))

    def test_a_threshold_holds_for_its_own_folder(self):
        run = self.here.report("--fail-under=src/tiny.cpp=80", "--fail-under=src/=80")
        self.assert_status(run, 1, "src has 75.0% (15/20)")
        self.assertNotIn("tiny.cpp has", run.stderr)
        self.assertIn("**Failed:** `src`", self.here.output("summary.md"))
        self.assert_status(self.here.report("--fail-under=scr=10"), 2, "scr")

    def test_tests_count_when_they_are_asked_for(self):
        run = self.here.report("--include=tests", "--include=src", "--exclude=src/t*")
        self.assert_status(run, 0)
        files = re.findall("^SF:.*/(.*)", self.here.output("merged.info"), re.MULTILINE)
        self.assertEqual(files, ["unused.cpp", "main.cpp"])

    def test_shards_merge_and_a_missing_one_is_an_error(self):
        shards = []
        for index in (1, 2):
            self.here.play("mock", shard={"index": index, "count": 2})
            shards += ["--mock", self.here.save(self.scratch / f"{index}.tar.gz")]
        options = ("--source=.", "--out=build/coverage")
        self.assert_status(self.here.cover(*options, *shards), 0)
        self.assert_status(self.here.cover(*options, *shards[:2]), 2, "lacks shard 2/2")

    @unittest.skipUnless(ADAPTER.exists(), "needs Unified Runtime")
    def test_an_installed_script_checks_a_users_adapter(self):
        prefix = self.scratch / "prefix"
        scripts = shutil.copytree(RUN.parent, prefix / "share/understudy/coverage")
        (prefix / "bin").symlink_to(BUILD / "bin")
        link = ["g++", "-shared", "-fPIC", "../tests/adapter.cpp", "tiny.o", "-lgcov", "-oown.so"]
        link += ["-Wl,--no-as-needed", ADAPTER, f"-Wl,-rpath,{ADAPTER.parent}"]
        subprocess.run(link, cwd=self.here.build, check=True)
        earlier = (self.here.build / "tiny.gcda").read_bytes()

        command = [
            scripts / "run",
            "--build=build",
            "--adapter=build/own.so",
            "--include=src/tiny.cpp",
        ]
        command += ["--", "--filter=ur.platform.*"]
        self.assert_status(
            subprocess.run(command, cwd=self.here.root, capture_output=True, text=True), 0
        )
        counts = dict(re.findall(r"^DA:(\d+),(\d+)", self.here.output("merged.info"), re.MULTILINE))
        cases = json.loads(self.here.output("results/mock-1/results.json"))["cases"]
        self.assertGreaterEqual(int(counts["33"]), len(cases), "each case's counters are kept")
        self.assertEqual(counts["38"], "0", "earlier counters do not count")
        self.assertEqual((self.here.build / "tiny.gcda").read_bytes(), earlier)

    @unittest.skipUnless(ADAPTER.exists(), "needs Unified Runtime")
    def test_a_test_programs_lines_and_verdict_join_the_suites(self):
        here = self.fresh()
        link = ["g++", "tiny.o", "-lgcov", "-Wl,--no-as-needed", ADAPTER]
        link += [f"-Wl,-rpath,{ADAPTER.parent}"]
        for more in (["-shared", "-fPIC", "../tests/adapter.cpp", "-oown.so"], ["main.o", "-oown"]):
            subprocess.run([*link, *more], cwd=here.build, check=True)
        test = here.root / "test"
        options = ["--adapter=build/own.so", "--test=test", "--", "--filter=ur.platform.*"]
        for status in (0, 1):
            test.write_text(f"#!/bin/sh\nbuild/own other\nexit {status}\n")
            test.chmod(0o755)
            self.assert_status(here.report(*options), status)
            counts = dict(re.findall(r"^DA:(\d+),(\d+)", here.output("merged.info"), re.MULTILINE))
            self.assertGreater(int(counts["33"]), 0, "the suite's")
            self.assertEqual(counts["35"], "1", "the test's")

    def test_counters_of_other_sources_are_refused_by_name(self):
        edited = self.fresh()
        edited.play("mock")
        with (edited.root / "src/tiny.cpp").open("a") as file:
            file.write("// edited\n")
        self.assert_status(edited.report("--device", self.archive), 2, "another src/tiny.cpp")
        self.assert_status(edited.report(), 2, "src/tiny.cpp has changed")
        edited.compile("-O1")
        self.assert_status(edited.report(), 2, ".gcda was written by another build")
        self.assertFalse((edited.build / "coverage/merged.info").exists())

    def test_a_build_in_the_source_root_may_construct_globals(self):
        here = self.fresh()
        with (here.root / "src/tiny.cpp").open("a") as file:
            file.write("#include <cstdlib>\nint constructed = std::rand();\n")
        shutil.rmtree(here.build)
        build = ["g++", "--coverage", "src/tiny.cpp", "tests/main.cpp", "-o", "tiny"]
        subprocess.run(build, cwd=here.root, check=True)
        subprocess.run([here.root / "tiny", "mock"])
        self.assert_status(here.cover("--build", ".", "--source", "."), 0)

    def test_bad_archives_are_refused(self):
        cut = self.scratch / "cut.tar.gz"
        cut.write_bytes(self.archive.read_bytes()[:2000])
        self.assert_status(self.here.report("--device", cut), 2, "not a whole tar archive")
        for name, complaint in (("../escaped", "outside it"), ("other", "no sources.sha256")):
            with tarfile.open(cut, "w") as archive:
                archive.addfile(tarfile.TarInfo(name))
            self.assert_status(self.here.report("--device", cut), 2, complaint)
        self.assert_status(self.here.report("--mock", self.archive), 2, "of the device tier")


if __name__ == "__main__":
    unittest.main()
