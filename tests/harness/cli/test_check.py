"""`understudy check`: verdicts, files, selection and expectations."""

import os
import pty
import re
import shutil
import unittest
from xml.etree import ElementTree

from driver import BUILD, SUBJECTS, TROUBLED, UNDERSTUDY, Session, rules


class Check(Session):
    def check(self, glob, *words, status=0):
        return self.cases("check", *TROUBLED, "--filter", f"troubled.{glob}", *words, status=status)


class Verdicts(Check):
    def test_a_skip_has_a_reason_and_is_no_pass(self):
        cases = {case["name"].split(".")[-1]: case for case in self.check("good.*")}
        self.assertEqual(cases["Passes"]["observations"], {"answer": "42"})
        self.assertEqual(cases["ExpectsItsFinding"]["status"], "pass")
        self.assertEqual(cases["Skips"]["reason"], "needs a third hand")
        self.assertEqual(cases["DISABLED_IsDisabled"]["status"], "skip")
        self.assertIn("3 passed, 2 skipped", self.last.out)

    def test_a_run_of_skips_is_not_green(self):
        self.check("good.Skips", status=2)
        self.assertIn("no case executed", self.last.err)

    def test_each_failure_has_its_cause_and_replays(self):
        causes = {
            "FailsACheck": "99",
            "IsAbandoned": "nothing more can be done",
            "Leaks": "leak-event",
            "MissesItsFinding": "the expected finding race was not raised",
            "FailsBeforeItSkips": "too late to skip",
            "SaysHostileThings": "]]>",
        }
        cases = self.check("bad.*", "--machine", "mi210", "--seed", "7", status=1)
        self.assertEqual(len(cases), len(causes))
        for case in cases:
            with self.subTest(case["name"]):
                self.assertEqual(case["status"], "fail")
                self.assertIn(causes[case["name"].split(".")[-1]], case["reason"])
                self.assertIn(case["replay"].partition(" --filter")[2], self.last.out)
                [again] = self.replay(case, status=1)
                self.assertEqual(again | {"seconds": 0}, case | {"seconds": 0})

    def test_a_failure_shows_the_rule_the_calls_and_the_line(self):
        for words in ([], ["--verbose"]):
            self.check("bad.[FL][ae]*", *words, status=1)
            self.assertIn("two and two make five", self.last.out)
            self.assertEqual("hipGetDeviceCount(" in self.last.out, bool(words))
            self.assertRegex(self.last.out, r"leak_an_event.*troubled_suite.cpp:\d+")
            self.assertRegex(self.last.out, r"\nFailed: 3 causes.*\n$")

    def test_a_reason_has_names_for_addresses_and_its_trace_last(self):
        [case] = self.check("untidy.*", status=1)
        self.assertRegex(
            case["reason"],
            r"(?s)is: stream#1\n.*is: address#1\nof 0xa5a5a5a5a5a5a5a5 at address#1"
            r"\nat \S+\nwithin \S+ the second round$",
        )
        self.assertEqual(self.replay(case, status=1)[0]["reason"], case["reason"])

    def test_one_cause_on_two_machines_is_shown_once(self):
        cases = self.check("bad.Leaks", "--machine", "pair", "--machine", "mi100", status=1)
        self.assertEqual([case["machine"] for case in cases], ["pair", "mi100"])
        self.assertEqual(self.last.out.count("FAIL "), 1)

    def test_the_files_follow_the_contract(self):
        [case] = self.check("bad.Leaks", "--rocm", "5", status=1)
        self.assertLessEqual({"format": 1, "tier": "mock"}.items(), self.results().items())
        self.assertLessEqual({"machine": "pair", "rocm": "5.7", "seed": 0}.items(), case.items())
        self.assertEqual(case["findings"][0]["call"], "hipEventCreate")
        self.assertEqual(self.results()["api"]["hipEventCreate"], ["hipSuccess"])

    def test_junit_counts_every_case_whatever_it_said(self):
        self.check("[gb]*", status=1)
        report = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual([report.get(key) for key in ("tests", "failures")], ["11", "6"])
        self.assertEqual(sum(int(suite.get("skipped")) for suite in report), 2)
        self.assertIsNone(report.find(".//b"))
        self.assertNotIn("\x1b", self.last.out)

    def test_an_injected_fault_reaches_the_case(self):
        [case] = self.check("good.Allocates", "--fail", "hipMalloc", status=1)
        self.assertIn("hipErrorOutOfMemory", case["last_calls"][-1])
        self.assertEqual(self.replay(case, status=1)[0]["reason"], case["reason"])

    def test_a_fault_that_is_never_reached_is_not_green(self):
        self.check("good.Allocates", "--fail", "hipMalloc:9", status=2)
        self.assertIn("never reached", self.last.err)

    def test_a_suppression_hides_a_finding(self):
        text = (
            'format = 1\n[[suppress]]\nrule = "leak-*"\nfunction = "*leak_an_event*"\nreason = "r"'
        )
        [case] = self.check("bad.Leaks", "--suppress", self.write("quiet.toml", text))
        self.assertEqual(rules(case), [])

    def test_the_callers_variables_change_nothing(self):
        self.environment |= {"GTEST_FILTER": "no", "GTEST_REPEAT": "0", "HIP_VISIBLE_DEVICES": "-1"}
        self.assertEqual(self.check("good.Allocates")[0]["status"], "pass")


class Selection(Check):
    def listed(self, *words):
        return self.understudy("check", *TROUBLED, "--list", *words).out.split()

    def test_filters_add_up_and_exclusions_win(self):
        names = self.listed("--filter", "*.Leaks", "--filter", "*.stuck.*", "--exclude", "*Spins")
        self.assertEqual(names, ["troubled.bad.Leaks", "troubled.stuck.StopsItself"])

    def test_shards_share_out_every_case_once(self):
        shards = [self.listed("--shard", f"{index}/3") for index in (1, 2, 3)]
        self.assertEqual(sorted(name for shard in shards for name in shard), sorted(self.listed()))
        self.assertLessEqual(len(shards[0]) - len(shards[2]), 1)

    def test_a_shard_says_which_it_is(self):
        self.check("good.*", "--shard", "2/2")
        self.assertEqual(self.results()["shard"], {"index": 2, "count": 2})

    def test_all_means_every_built_in_machine(self):
        machines = [case["machine"] for case in self.check("good.Passes", "--machine", "all")]
        self.assertLessEqual({"none", "pair", "mi300x-node", "tiny-memory"}, set(machines))
        listing = self.understudy("machines").out
        self.assertEqual([name for name in machines if name not in listing], [])

    def test_the_order_does_not_depend_on_jobs(self):
        def names(jobs):
            return [case["name"] for case in self.check("[gb]*", "--jobs", jobs, status=1)]

        self.assertEqual(names("1"), names("4"))


class Expectations(Check):
    def expect(self, *lines):
        text = "\n".join(["format = 1", "[[expect]]", 'reason = "known"', *lines])
        return "--expect", self.write("known.toml", text)

    def test_a_listed_failure_is_expected(self):
        [case] = self.check("bad.Leaks", *self.expect('case = "*.Leaks"'))
        self.assertEqual((case["status"], case["expectation"]), ("xfail", "known"))

    def test_a_listed_pass_fails_the_run_and_replays(self):
        [case] = self.check("good.Passes", *self.expect('case = "*.Passes"'), status=1)
        self.assertIn("known.toml:2", case["reason"])
        self.assertEqual(self.replay(case, status=1)[0]["status"], "xpass")

    def test_an_entry_for_no_case_is_mentioned(self):
        self.check("good.Passes", *self.expect('case = "troubled.bad.Leeks"'))
        self.assertIn("the nearest is troubled.bad.Leaks", self.last.out)

    def test_accepted_failures_pass_the_next_run(self):
        self.check("bad.*", "--expect", "known.toml", "--accept")
        statuses = {case["status"] for case in self.check("bad.*", "--expect", "known.toml")}
        self.assertEqual(statuses, {"xfail"})
        self.check("bad.Leaks", "--expect", "known.toml", "--machine", "mi100", status=1)

    def test_accepting_takes_out_what_passed_and_keeps_what_did_not_run(self):
        expect = self.expect("# Ours", 'case = ["troubled.good.Passes", "troubled.bad.Leaks"]')
        self.check("good.Passes", *expect, "--accept")
        self.assertIn("updated the cases of known.toml:2", self.last.err)
        self.check("good.Passes", *expect)
        self.check("bad.Leaks", *expect)
        self.assertIn("# Ours", (self.folder / "known.toml").read_text())

    def test_an_incomplete_run_accepts_nothing(self):
        expect = self.expect('case = "troubled.good.Allocates"')
        self.check("good.Allocates", *expect, "--accept", "--fail", "hipMalloc:9", status=1)
        self.check("good.Allocates", *expect, "--fail", "hipMalloc")


class Program(Check):
    def test_each_command_says_that_an_abi_is_untried(self):
        program = ["--", TROUBLED[1], "--gtest_filter=good.Allocates"]
        check = ["check", *TROUBLED, "--filter", "*.Passes"]
        self.assertNotIn("untried", self.understudy(*check).err)
        self.environment["PRETENDED_ABI"] = "8"
        for words in (check, ["run", *program], ["sweep", *program]):
            with self.subTest(words[0]):
                outcome = self.understudy(*words)
                self.assertIn("ABI 8 is untried", outcome.out + outcome.err)

    def on_a_terminal(self):
        self.environment["TERM"] = "xterm"
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.understudy("check", *TROUBLED, "--filter", "*.Passes", stdout=theirs, stderr=theirs)
        shown = ""
        while "Passed" not in shown:
            shown += os.read(ours, 1 << 16).decode()
        return shown

    def test_colour_and_progress_are_for_a_terminal(self):
        self.environment.pop("NO_COLOR", None)
        self.assertRegex(self.on_a_terminal(), r"0 of 1 done(?s:.*)\x1b\[1;32mPassed")
        self.environment["NO_COLOR"] = "1"
        self.assertNotRegex(self.on_a_terminal(), r"\x1b\[[\d;]*m")

    def test_a_passing_case_has_no_notes_on_what_it_did_on_purpose(self):
        cases = ["ur.program.ABadBinaryIsRefusedByItsProperCode", "hip.copies.GoBetweenAll*"]
        said = self.understudy("check", "--filter", cases[0], "--filter", cases[1]).out
        self.assertNotIn("note:", said)

    def test_the_version_names_both_apis(self):
        self.assertRegex(self.understudy("--version").out, r"HIP \d+\.\d+(?s:.*)Unified Runtime")

    def test_each_command_has_an_example(self):
        commands = re.findall(r"^  (\w+)  ", self.understudy("--help").out, re.MULTILINE)
        self.assertLessEqual({"check", "run", "sweep", "machines", "report"}, set(commands))
        for command in commands:
            self.assertIn(
                f"Example:\n  understudy {command}", self.understudy(command, "--help").out
            )

    def test_a_moved_copy_uses_its_own_parts(self):
        moved = self.folder / "moved"
        (moved / "bin").mkdir(parents=True)
        shutil.copy(UNDERSTUDY, moved / "bin")
        shutil.copytree(BUILD / "lib/understudy", moved / "lib/understudy")
        shutil.copy(BUILD / "lib/libunderstudy.so.0", moved / "lib")
        (self.folder / "link").symlink_to(moved / "bin/understudy")
        self.environment["LD_DEBUG"] = "files"
        outcome = self.execute(["./link", "run", "--", SUBJECTS / "opener", "libamdhip64.so"], 0)
        self.assertIn(f"calling init: {moved}/lib/understudy/hip/libamdhip64.so", outcome.err)
        self.assertNotIn(str(BUILD / "lib"), outcome.err)


if __name__ == "__main__":
    unittest.main()
