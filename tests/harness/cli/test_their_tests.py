"""`run` and `sweep` give each test of a GoogleTest program its own verdict."""

import unittest
from xml.etree import ElementTree

from driver import SUBJECTS, Session, rules

TESTS = SUBJECTS / "unit_tests"
STATUSES = {"Makes": "pass", "Leaks": "fail", "Counts": "fail", "Skips": "skip"}


class TheirTests(Session):
    def run_tests(self, *options, status, program=(TESTS,), verb="run"):
        cases = self.cases(verb, *options, "--", *program, status=status)
        return {case["name"].split(".")[-1]: case for case in cases if ".Toy." in case["name"]}

    def assert_statuses(self, cases, **changes):
        self.assertEqual({name: case["status"] for name, case in cases.items()}, STATUSES | changes)

    def test_each_test_has_its_own_verdict_findings_and_replay(self):
        cases = self.run_tests(status=1)
        self.assert_statuses(cases)
        self.assertEqual([rules(case) for case in cases.values()], [[], ["leak-event"], [], []])
        self.assertEqual(cases["Counts"]["failures"][0]["message"], "count is 2, not 99")
        again = self.replay(cases["Leaks"], status=1)
        self.assertEqual([case["causes"] for case in again[1:]], [cases["Leaks"]["causes"]])
        junit = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual((junit.get("failures"), len(junit.findall(".//skipped"))), ("2", 1))

    def test_a_replay_has_one_filter(self):
        cases = self.run_tests(status=1, program=[TESTS, "--gtest_filter=Toy.*"])
        self.assertEqual(cases["Leaks"]["replay"].split("--gtest_filter=")[1:], ["Toy.Leaks"])

    def test_it_does_not_matter_what_the_program_prints_or_who_starts_it(self):
        self.environment["LD_BIND_NOW"] = "1"
        launcher = ["sh", "-c", '"$0" --gtest_brief=1 --gtest_output=xml:own.xml >/dev/null', TESTS]
        self.assert_statuses(self.run_tests(status=1, program=launcher))
        self.assertTrue((self.folder / "own.xml").exists())

    def test_a_crash_costs_one_test(self):
        self.environment["BREAK"] = "crash"
        self.assert_statuses(self.run_tests(status=134), Makes="crash")

    def test_a_death_test_is_neither_a_crash_nor_a_use_after_a_fork(self):
        self.understudy("run", "--out", "base", "--", TESTS, status=1)
        self.environment["BREAK"] = "death tests"
        for style in ("fast", "threadsafe"):
            self.environment["GTEST_DEATH_TEST_STYLE"] = style
            self.run_tests("--base", "base", status=0)

    def test_what_is_accepted_or_in_the_base_hides_nothing_else(self):
        self.understudy("run", "--out", "base", "--", TESTS, status=1)
        self.run_tests("--expect", "known.toml", "--accept", status=0)
        for known in (["--expect", "known.toml"], ["--base", "base"]):
            self.environment["BREAK"] = ""
            self.run_tests(*known, status=0)
            for how, test in (("check", "Leaks"), ("crash", "Makes")):
                with self.subTest(known=known, how=how):
                    self.environment["BREAK"] = how
                    self.run_tests(*known, status=1)
                    [new] = [each for each in self.results()["causes"] if each["standing"] == "new"]
                    self.assertEqual(new["cases"], [f"run.unit_tests.Toy.{test}"])

    def test_a_leak_that_nobody_looked_for_is_not_fixed(self):
        self.understudy("run", "--out", "base", "--expect", "known.toml", "--accept", "--", TESTS)
        self.environment["BREAK"] = "late crash"
        cases = self.run_tests("--base", "base", "--expect", "known.toml", status=1)
        self.assertEqual((cases["Leaks"]["status"], cases["Leaks"]["change"]), ("pass", "same"))
        self.assertIn("its leaks were not checked", self.last.err)

    def test_a_run_in_which_no_test_executes_is_no_pass(self):
        for verb in ("run", "sweep"):
            for selection in ("*Hardware*", "Toy.Skips"):
                said = self.understudy(verb, "--", TESTS, f"--gtest_filter={selection}", status=2)
                self.assertIn("no test executed", said.out + said.err)

    def test_tests_that_only_one_side_has_are_named(self):
        self.understudy("run", "--out", "base", "--expect", "known.toml", "--accept", "--", TESTS)
        only = [TESTS, "--gtest_filter=*.Makes"]
        self.run_tests("--base", "base", "--expect", "known.toml", status=0, program=only)
        self.assertRegex(self.last.err, "only in the base: (?s:.*)2 listed cases did not run")
        self.understudy("run", "--out", "other", "--", TESTS, "--gtest_filter=*.Counts", status=1)
        self.run_tests("--base", "other", status=2, program=only)

    def test_a_test_that_now_skips_is_worse(self):
        self.understudy("run", "--out", "base", "--", TESTS, status=1)
        self.environment["BREAK"] = "skip"
        self.assertEqual(self.run_tests("--base", "base", status=1)["Makes"]["change"], "broke")

    def test_the_base_may_be_a_program_or_one_of_its_libraries(self):
        changed = [SUBJECTS / "changed_unit_tests"]
        for base in (TESTS, SUBJECTS / "libtoy_adapter.so"):
            with self.subTest(base.name):
                self.run_tests("--base", base, status=0)
                cases = self.run_tests("--base", base, status=1, program=changed)
                self.assertEqual(cases["Makes"]["change"], "broke")
                self.assertIn("Failed: 1 new cause, in toy_release", self.last.err)

    def test_a_sweep_takes_the_same_options(self):
        program = [SUBJECTS / "program", "leak_on_error"]
        self.understudy("sweep", "--out", "base", "--", *program, status=1)
        self.understudy("sweep", "--expect", "known.toml", "--accept", "--", *program)
        for known in (["--expect", "known.toml"], ["--base", "base"]):
            self.cases("sweep", *known, "--", *program)
            self.cases("sweep", *known, "--", *program, "abort_on_error", status=1)
            self.assertIn("1 new cause, in toy_make_or_abort", self.last.out)
            self.assertTrue(ElementTree.parse(self.folder / "out/junit.xml").findall(".//error"))

    def test_a_sweep_of_tests_keeps_their_own_failures_apart(self):
        self.run_tests("--expect", "known.toml", "--accept", status=0, verb="sweep")
        self.assertEqual(len(self.results()["causes"]), 2)
        self.assertTrue(any("fault" in case for case in self.results()["cases"]))


if __name__ == "__main__":
    unittest.main()
