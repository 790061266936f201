"""The ur suite's verdict on an adapter that has changed, or that declines what it should not."""

import os
import re
import unittest
from pathlib import Path

from driver import BUILD, Session

FAKES = Path(os.environ["FAKE_ADAPTERS"])
OURS = os.environ["ADAPTER"]
AREAS = ("command.*Native", "event.*", "p2p.*", "pool.*", "command_buffer.Is*", "buffer.Part*")
SAMPLE = [word for area in AREAS for word in ("--filter", f"ur.{area}")]
SABOTAGED = ["--adapter", FAKES / "libsabotaged_adapter.so"]


class Verdicts(Session):
    def check(self, *words, status, sabotage=""):
        self.environment["SABOTAGE"] = sabotage
        return self.cases("check", "--suite", "ur", *words, status=status)

    def causes(self, standing="new"):
        return [each["id"] for each in self.results()["causes"] if each["standing"] == standing]

    def declining(self, call, *words, status):
        return self.check(
            "--fail", f"{call}:1+=UR_RESULT_ERROR_UNSUPPORTED_FEATURE", *words, status=status
        )

    def test_a_change_is_judged_against_a_library_or_stored_results(self):
        some = [*SABOTAGED, "--filter", "ur.program.*", "--filter", "ur.p2p.*"]
        self.check(*some, "--base", OURS, status=0)
        self.check(*some, "--base", OURS, status=1, sabotage="KeepsModules")
        self.assertEqual(len(self.causes()), 1)
        os.rename(self.folder / "out", self.folder / "base")

        self.check(*some, "--base", "base", status=0, sabotage="KeepsModules")
        self.check(*some, "--base", "base", status=1, sabotage="KeepsModules,DisablesNothing")
        self.assertIn("urUsmP2P", self.last.out.splitlines()[-1])
        self.check(*some, "--base", "base", status=0)
        self.assertIn("FIXED A module", self.last.out)
        self.refused(["check", *some, "--base", "base", "--seed", "5"], "no results with seed 5")
        self.refused(["check", *some, "--base", "base", "--machine", "mixed"], "machine mixed")

    def sites(self, *words, sabotage=""):
        """What --mutate says of each call site of our adapter, as (kind, file, call)."""
        self.check(*words, "--mutate", "--verbose", status=0, sabotage=sabotage)
        notices = self.results()["notices"]
        found = [
            re.match(r"(\w+) \S*?(\w+\.[ch]pp):[1-9]\d* (hip\w+)", n["message"]) for n in notices
        ]
        self.assertRegex(self.last.out, rf"of {sum(map(bool, found))} HIP call sites")
        return {each.groups() for each in found if each}

    def test_mutate_tells_a_missed_call_from_an_idle_one_and_one_that_is_not_reached(self):
        advice = ("usm_commands.cpp", "hipMemAdvise")
        lax = self.sites("--filter", "ur.transfer.AdviceKeepsTheBytes/Shared")
        self.assertIn(("unnoticed", *advice), lax)
        self.assertIn(("unreached", "peer_access.cpp", "hipDeviceEnablePeerAccess"), lax)
        self.assertIn(("noticed", "block.cpp", "hipFree"), lax)
        strict = self.sites("--filter", "ur.hints.AdviceIsSetAndCleared/ReadMostly")
        self.assertIn(("noticed", *advice), strict)

    def test_mutate_does_not_take_a_known_failure_for_noticing(self):
        case = ["--filter", "ur.transfer.AdviceKeepsTheBytes/Shared", "--expect", "known.toml"]
        found = self.sites(*SABOTAGED, *case, "--accept", sabotage="KeepsStreams")
        self.assertIn(("unnoticed", "usm_commands.cpp", "hipMemAdvise"), found)

    def test_mutate_refuses_what_it_cannot_do(self):
        self.refused(["check", "--mutate", "--sweep"], "--sweep")
        self.refused(["check", "--mutate", "--tier", "device"], "simulator")
        self.refused(["check", "--mutate", "--filter", "hip.errors.*"], "omitted nothing")

    def test_every_output_names_the_subject(self):
        for words, name in (([], "Understudy's own libur_adapter_hip"), (SABOTAGED, SABOTAGED[1])):
            self.check(*words, "--filter", "ur.platform.*", status=0)
            report = self.understudy("report", "out", "--out", "a.html", "--markdown", "a.md")
            files = [(self.folder / file).read_text() for file in ("out/junit.xml", "a.md")]
            for text in (self.last.out, report.out, *files):
                self.assertRegex(text, rf"Tested: .*{re.escape(Path(name).name)}")

    def test_a_case_that_now_skips_is_worse(self):
        only = ["--filter", "ur.event.*"]
        self.understudy("check", *only, "--out", "base")
        self.declining("urEventSetCallback", *only, status=0)
        self.declining("urEventSetCallback", *only, "--base", "base", status=1)
        self.assertIn("now skip: the adapter declines urEventSetCallback", self.last.out)

    def test_an_identity_is_the_same_on_any_machine_and_seed(self):
        found = []
        for words in ([], ["--machine", "mi300x-node", "--seed", "9"]):
            both = "KeepsEvents,WritesAtOffsetZero"
            self.check(*SABOTAGED, *SAMPLE, *words, status=1, sabotage=both)
            found.append(sorted(self.causes()))
        self.assertEqual(*found)

    def test_what_helpers_need_or_queries_announce_cannot_be_declined(self):
        skips = sum(case["status"] == "skip" for case in self.check(*SAMPLE, status=0))
        for call in (
            "urDeviceGetNativeHandle",
            "urQueueGetNativeHandle",
            "urUsmP2PEnablePeerAccessExp",
            "urCommandBufferCreateExp",
        ):
            with self.subTest(call):
                cases = self.declining(call, *SAMPLE, status=1)
                self.assertEqual(self.causes(), [f"UNSUPPORTED_FEATURE@{call}"])
                self.assertLessEqual(sum(case["status"] == "skip" for case in cases), skips)
        self.declining("urUSMPoolCreate", *SAMPLE, status=1)
        self.assertIn("though UR_DEVICE_INFO_USM_POOL_SUPPORT announces it", self.last.out)

    def test_a_helpers_refusal_leaves_no_case_unchecked(self):
        for call in ("urDeviceGetNativeHandle", "urQueueFlush", "urEventWait"):
            with self.subTest(call):
                cases = self.declining(call, *SAMPLE, status=1)
                self.assertEqual(self.causes(), [f"UNSUPPORTED_FEATURE@{call}"])
                self.assertEqual([case["name"] for case in cases if "unchecked" in case], [])

    def test_a_case_that_a_known_bug_stops_is_counted(self):
        known = ["--filter", "ur.buffer.Cop*", "--expect", "known.toml", "--accept"]
        cases = self.declining("urMemBufferCreate", *known, status=0)
        unchecked = sum("unchecked" in case for case in cases)
        self.assertEqual((len(cases), unchecked), (4, 2))
        self.assertIn("2 unchecked", self.last.out)

    def test_a_broken_helper_is_one_cause(self):
        some = ["--filter", "ur.command.EventStandsForIt/Usm*", "--filter", "ur.event.Wait*"]
        self.check(*SABOTAGED, *some, status=1, sabotage="EventWaitDoesNotWait")
        wrong_bytes = [each for each in self.causes() if each.startswith("bytes")]
        self.assertEqual(wrong_bytes, ["bytes@urEventWait"])

    def test_a_queue_that_is_kept_is_blamed_on_its_keeper(self):
        self.check(*SABOTAGED, "--filter", "ur.transfer.*", status=1, sabotage="FillKeepsItsQueue")
        self.assertIn("keeps-queue@urEnqueueUSMFill", self.causes())
        self.assertEqual([each for each in self.causes() if each.startswith("leak-stream")], [])

    def test_a_pitch_alignment_of_zero_is_no_crash(self):
        mock = ["--adapter", BUILD / "lib/libur_adapter_mock.so.0"]
        if "PitchedMemory" not in self.understudy("check", *mock, "--list").out:
            self.skipTest("needs headers with bindless images")
        [case] = self.check(*mock, "--filter", "*.PitchedMemoryIsItsDevices/Alone", status=0)
        self.assertEqual(case["status"], "pass")

    def test_the_examples_file_excuses_only_what_it_names(self):
        expect = ["--expect", Path(os.environ["EXAMPLES"]) / "adapter/expected.toml"]
        self.check("--adapter", FAKES / "libfake_complete.so", *SAMPLE, *expect, status=1)
        self.declining("urContextCreate", *SAMPLE, *expect, status=1)


if __name__ == "__main__":
    unittest.main()
