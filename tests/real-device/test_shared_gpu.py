"""The device tier runs cases in batches, with a fresh process after trouble."""

import unittest
from collections import defaultdict
from xml.etree import ElementTree

from device_tier import HERE, OnBareRuntime


class SharedGpu(OnBareRuntime):
    def check(self, names, *words, status):
        filters = [word for name in names for word in ("--filter", f"shared.gpu.{name}")]
        suite = ["--tier", "device", "--suite", HERE / "suite-shared"]
        cases = self.cases("check", *suite, *filters, *words, status=status)
        self.processes = defaultdict(list)
        for line in (self.folder / "starts").read_text().splitlines():
            name, process = line.split()
            self.processes[name].append(process)
        return {case["name"].split(".")[-1]: case for case in cases}

    def test_cases_share_a_process_and_the_results_say_what_they_ran_on(self):
        cases = self.check(["Passes", "NeedsTheSimulator", "FollowsTheFault"], status=0)
        self.assertEqual(self.processes["Passes"], self.processes["FollowsTheFault"])
        self.assertEqual(cases["NeedsTheSimulator"]["reason"], "needs the simulator")
        self.assertEqual(cases["Passes"]["rocm"], "6.2")
        run = self.results()
        self.assertEqual(run["tier"], "device")
        self.assertEqual(run["ran_on"]["runtime"], "HIP 6.2.41134")
        self.assertIn("multiprocessors = 7", run["machines"][0]["file"])

    def test_a_fault_or_a_crash_costs_one_case(self):
        cases = self.check(["Passes", "F*Fault*", "FaultsTheDevice", "Crashes"], status=1)
        statuses = {name: case["status"] for name, case in cases.items()}
        self.assertEqual(
            statuses,
            {
                "Passes": "pass",
                "FaultsTheDevice": "fail",
                "FollowsTheFault": "pass",
                "Crashes": "crash",
            },
        )
        self.assertNotIn("flaky", cases["FollowsTheFault"])
        self.assertEqual([len(starts) for starts in self.processes.values()], [1, 1, 1, 2])
        self.assertRegex(cases["Crashes"]["failures"][0]["cause"], "^SIGABRT@")

    def test_a_crash_that_needs_an_earlier_case_has_one_cause_wherever_it_shows(self):
        case = self.check(["SpoilsTheHeap", "UsesTheHeap"], status=1)["UsesTheHeap"]
        self.assertIn("crashes after others in its process, and not alone", self.last.out)
        self.assertEqual(
            [each["status"] for each in self.replay(case, status=1)], ["pass", "crash"]
        )

        known = ["--expect", self.folder / "known.toml"]
        self.check(["SpoilsTheHeap", "UsesTheHeap"], *known, "--accept", status=0)
        self.check(["SpoilsTheHeap", "UsesTheHeapToo"], *known, status=0)
        self.check(["UsesTheHeap"], *known, status=0)
        self.check(["Passes", "Crashes"], *known, status=1)

    def test_a_wrong_byte_fails_the_run_though_it_would_pass_again(self):
        self.assertEqual(self.check(["RacesOnce"], status=1)["RacesOnce"]["status"], "fail")

    def test_a_disabled_case_does_not_take_the_next_ones_result(self):
        cases = self.check(["DISABLED_ComesFirst", "Passes"], status=0)
        self.assertEqual([case["status"] for case in cases.values()], ["skip", "pass"])
        self.assertEqual(len(self.processes["Passes"]), 1)

    def test_each_case_keeps_its_result_in_whatever_order_they_run(self):
        names = ["Passes", "FaultsTheDevice", "FollowsTheFault"]
        orders = set()
        for seed in "1234":
            self.environment["SHUFFLE_SEED"] = seed
            cases = self.check(names, status=1)
            self.assertEqual([cases[name]["status"] for name in names], ["pass", "fail", "pass"])
            orders.add(tuple(self.processes))
            (self.folder / "starts").unlink()
        self.assertGreater(len(orders), 1)

    def test_a_replay_has_the_tier_and_the_seed(self):
        case = self.check(["Passes"], "--seed", "7", status=0)["Passes"]
        self.assertEqual(self.replay(case, status=0)[0]["seed"], 7)
        self.assertEqual(self.results("again")["tier"], "device")

    def test_a_hang_meets_the_time_limit(self):
        self.assertEqual(
            self.check(["Hangs"], "--timeout", "2", status=1)["Hangs"]["status"], "timeout"
        )

    def test_a_fault_of_the_machine_is_retried(self):
        case = self.check(["FailsOnce"], status=0)["FailsOnce"]
        self.assertEqual(case["status"], "pass")
        self.assertIn("another job had the memory", case["flaky"])
        self.assertRegex(self.last.out, "note: .*shared.gpu.FailsOnce")
        self.assertIn("1 passed (1 flaky)", self.last.out)
        junit = ElementTree.parse(self.folder / "out/junit.xml")
        self.assertIn("another job", junit.find(".//flakyFailure").get("message"))

    def test_a_known_failure_is_not_rerun(self):
        entry = 'format = 1\n[[expect]]\ncase = "shared.gpu.FailsOnce"\nreason = "known"\n'
        cases = self.check(["FailsOnce"], "--expect", self.write("known.toml", entry), status=0)
        self.assertEqual(cases["FailsOnce"]["status"], "xfail")

    def test_skips_do_not_count_towards_the_required_cases(self):
        names = ["Passes", "NeedsTheSimulator"]
        self.check(names, "--require-cases", "1", "--require-devices", "1", status=0)
        self.check(names, "--require-cases", "2", status=2)
        self.assertIn("--require-cases is 2, but only 1 executed", self.last.err)


if __name__ == "__main__":
    unittest.main()
