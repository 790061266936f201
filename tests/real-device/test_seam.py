"""The device tier has findings, traces and faults, and tries its failures on the simulator."""

import shutil
import unittest

from device_tier import HERE, OnBareRuntime
from driver import PROGRAM, TOY

SEAM = ["--suite", HERE / "suite-seam"]
DEVICE = ["--tier", "device"]


class OverAnotherRuntime(OnBareRuntime):
    def causes(self, *words):
        cases = self.cases(*words, status=1)
        return {case["name"]: case["causes"] for case in cases if case["causes"]}

    def test_each_leak_of_a_batch_goes_to_its_case_with_the_mock_tiers_cause(self):
        words = ["check", *SEAM, "--exclude", "*.Needs*"]
        on_device = self.causes(*words, *DEVICE)
        self.assertEqual(set(on_device), {"seam.batch.Leaks", "seam.batch.LeaksInTheSamePlace"})
        self.assertEqual(on_device, self.causes(*words))

    def test_a_sweep_finds_what_it_finds_in_the_mock_tier(self):
        for words in (
            ["check", *TOY, "--filter", "*.Leaks", "--filter", "*.WithCare", "--sweep"],
            ["sweep", "--", PROGRAM, "leak_on_error"],
        ):
            on_device = self.causes(words[0], *DEVICE, *words[1:])
            self.assertIn("leak-memory", str(on_device))
            self.assertEqual(on_device, self.causes(*words))

    def test_the_report_says_which_failures_the_simulator_reproduces(self):
        cases = {case["name"]: case for case in self.cases("check", *SEAM, *DEVICE, status=1)}
        leak, other = cases["seam.batch.Leaks"], cases["seam.batch.NeedsWhatTheSimulatorHas"]
        self.assertEqual(leak["failures"][0]["on_simulator"], "reproduced")
        self.assertEqual(other["failures"][0]["on_simulator"], "not reproduced")
        unlike = cases["seam.batch.NeedsWhatNeitherHas"]
        self.assertEqual(unlike["failures"][0]["on_simulator"], "another cause")
        skipped = cases["seam.batch.NeedsHardware"]
        self.assertEqual(skipped["failures"][0]["on_simulator"], "skipped")
        self.understudy("report", "out", "--out", "page.html", "--markdown", "page.md", status=1)
        for text in (self.last.out, (self.folder / "page.md").read_text()):
            self.assertRegex(text, r"(mock +|- )reproduced on the simulator: .*Leaks")
            self.assertRegex(text, r"not reproduced on the simulator: .*NeedsWhat")

        del self.environment["ROCM_PATH"]
        [again] = self.replay({"replay": leak["mock_replay"]}, status=1)
        self.assertEqual(again["causes"], leak["causes"])
        self.assertEqual(self.results("again")["tier"], "mock")
        self.assertIn("multiprocessors = 7", self.results("again")["machines"][0]["file"])
        self.replay({"replay": other["mock_replay"]}, status=0)

    def night(self, race, *words, status=0):
        """The simulator always loses that race, and also leaks."""
        self.environment.pop("NIGHT", None)
        self.environment.update({"NIGHT": race} if race else {})
        [case] = self.cases("check", *SEAM, *DEVICE, "--filter", "*.Races", *words, status=status)
        return case

    def test_a_race_that_is_accepted_on_one_night_is_known_on_any_until_it_is_mended(self):
        known = ["--expect", "known.toml"]
        self.night("lost", status=1)
        for accepted in ("won", "lost"):
            self.night(accepted, *known, "--accept")
            self.assertEqual((self.folder / "known.toml").read_text().count("[[expect]]"), 1)
            self.assertEqual("only the simulator showed" in self.last.err, accepted == "won")
            case = self.night("won", *known)
            self.assertEqual((case["status"], case["latent"][0]["standing"]), ("pass", "known"))
            self.assertNotIn("new on the simulator", self.last.out)
            self.assertEqual(self.night("lost", *known)["status"], "xfail")
            self.assertEqual(self.night(None, *known, status=1)["status"], "xpass")
            self.night(None, *known, "--accept")
            self.night("lost", *known, status=1)
            self.assertEqual(self.night("won", *known)["latent"][0]["standing"], "new")
            self.assertRegex(self.last.out, "note: new on the simulator.* in seam.night.Races")
            self.assertIn("1 new cause on the simulator only", self.last.out.splitlines()[-1])

    def test_a_race_that_the_base_has_is_the_same_whoever_wins_it(self):
        for before, now, change in (
            ("won", "lost", "same"),
            ("lost", "won", "same"),
            ("lost", None, "fixed"),
            (None, "lost", "broke"),
        ):
            with self.subTest(before=before, now=now):
                self.night(before, status=int(before == "lost"))
                shutil.copytree(self.folder / "out", self.folder / "base", dirs_exist_ok=True)
                case = self.night(now, "--base", "base", status=int(change == "broke"))
                self.assertEqual(case["change"], change)

    def test_any_program_is_traced_and_checked(self):
        self.understudy("run", *DEVICE, "--", PROGRAM, "careful")
        words = ["run", *DEVICE, "--trace", "calls.txt", "--", PROGRAM, "leak"]
        [case] = self.cases(*words, status=1)
        self.assertEqual(case["findings"][0]["rule"], "leak-memory")
        self.assertRegex((self.folder / "calls.txt").read_text(), r"hipMalloc\(.*buffer#1")

    def test_the_results_count_hip_calls(self):
        self.cases("check", *SEAM, *DEVICE, "--filter", "*.IsTidy")
        self.assertIn("hipFree", self.results()["api"])

    def test_the_forwarder_over_the_simulator_is_the_mock_tier(self):
        self.cases("check", *SEAM, "--forwarded", "--filter", "*.IsTidy")
        self.assertEqual(self.results()["tier"], "mock")
        self.refused(["check", *SEAM, *DEVICE, "--forwarded"], "--forwarded needs the simulator")


if __name__ == "__main__":
    unittest.main()
