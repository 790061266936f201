"""The simulator is held to the record of the run on real hardware, through `understudy compare`."""

import json
import re
import tomllib
import unittest
from pathlib import Path

from driver import Session

ROOT = Path(__file__).parents[2]
RECORD = ROOT / "real-device/record"


def recorded():
    return json.loads((RECORD / "results.json").read_text())


def observed(run):
    return {
        f"{case['name']}/{key}" for case in run["cases"] for key in case.get("observations", {})
    }


class Record(Session):
    def test_the_simulator_matches_it_in_all_but_the_declared_differences(self):
        self.cases("check", "--suite", "hip", "--machine", "h100", "--rocm", "6")
        printed = self.understudy("compare", "out", RECORD).out
        self.assertRegex(printed, r"Values: \d{3,} of \d+ match .* 0 unexplained")
        self.assertEqual(observed(recorded()) - observed(self.results()), set())

        declared = tomllib.loads((ROOT / "fixtures/platform-differences.toml").read_text())
        manual = (ROOT / "docs/device-tier.md").read_text()
        calibration = (RECORD / "calibration.txt").read_text()
        for difference in declared["difference"]:
            self.assertIn(
                difference["title"], printed + calibration, "the hardware did not show it"
            )
            self.assertIn(difference["title"], manual)
        self.assertIn(re.search("Values: .*", printed)[0], manual)
        self.assertIn(re.search("Sequences: 10000 .* 0 unexplained", calibration)[0], manual)

    def test_it_is_a_clean_run_with_pools_and_kernels(self):
        run = recorded()
        self.assertEqual((run["tier"], run["complete"]), ("device", True))
        self.assertLessEqual({case["status"] for case in run["cases"]}, {"pass", "skip", "xfail"})
        passed = {case["name"] for case in run["cases"] if case["status"] == "pass"}
        for group in ("ur.pool.", "ur.kernel."):
            self.assertGreater(sum(name.startswith(group) for name in passed), 15)
        self.assertEqual([case["name"] for case in run["cases"] if case["findings"]], [])

    def test_the_built_in_machine_is_its_capture(self):
        [built_in] = tomllib.loads((ROOT / "fixtures/machines/h100.toml").read_text())["device"]
        [captured] = tomllib.loads(recorded()["machines"][0]["file"])["device"]
        self.assertEqual(built_in | {"pci": ""}, captured | {"pci": ""})


class Compare(Session):
    def changed(self, change):
        run = recorded()
        change(run)
        return self.write("changed.json", json.dumps(run))

    def test_another_value_is_shown_and_fails(self):
        def change(run):
            [case] = [case for case in run["cases"] if "warpSize" in case.get("observations", {})]
            case["observations"]["warpSize"] = "48"

        printed = self.understudy("compare", RECORD, self.changed(change), status=1).out
        self.assertIn("/warpSize: A 32, B 48", printed)

    def test_what_cannot_be_compared_is_refused(self):
        self.refused(["compare", RECORD, "missing"], "missing")
        self.refused(["compare", RECORD], "B is required")
        unfinished = self.changed(lambda run: run.update(complete=False))
        self.refused(["compare", RECORD, unfinished], "did not finish")
        empty = self.changed(lambda run: run.update(cases=[]))
        self.refused(["compare", RECORD, empty], "no case was executed in both")


if __name__ == "__main__":
    unittest.main()
