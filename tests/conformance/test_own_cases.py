"""A user's own cases: the helpers that they are promised, and who is blamed for a leak."""

import os
import unittest
from pathlib import Path

from driver import Session

FAKES = Path(os.environ["FAKE_ADAPTERS"])
OURS = os.environ["ADAPTER"]
OWN = ["--suite", FAKES / "own"]
SABOTAGED = ["--adapter", FAKES / "libsabotaged_adapter.so"]


class OwnCases(Session):
    def test_the_helpers_work_as_the_manual_shows_them(self):
        cases = self.cases("check", *OWN, "--filter", "*.documented.*", "--adapter", OURS)
        passed = {case["name"].split("/")[0] for case in cases if case["status"] == "pass"}
        self.assertEqual(len(passed), 3)

    def test_a_handle_that_a_case_forgets_is_not_held_against_the_adapter(self):
        self.environment["SABOTAGE"] = "KeepsHostMemory"
        cases = self.cases("check", *OWN, "--filter", "*.forgets.*", *SABOTAGED, status=1)
        self.assertEqual(
            [case["causes"] for case in cases[:3]],
            [
                [f"case-keeps@ur{call}"]
                for call in ("EnqueueUSMMemcpy", "USMHostAlloc", "MemRetain")
            ],
        )
        self.assertRegex(cases[3]["causes"][0], "^leak-memory:hipHostMalloc@")
        self.assertIn("never releases the event that it has from urEnqueueUSMMemcpy", self.last.out)
        self.assertTrue(cases[0]["failures"][0]["file"].endswith("forgetful_cases.cpp"))


class WholeSuite(Session):
    def test_no_case_of_ours_takes_the_blame_for_an_adapters_leak(self):
        self.environment["SABOTAGE"] = (
            "KeepsDeviceMemory,KeepsHostMemory,KeepsStreams,KeepsEvents,KeepsModules"
        )
        cases = self.cases("check", *SABOTAGED, status=1)
        self.assertGreater(sum(bool(case["findings"]) for case in cases), 400)
        causes = [each["id"] for each in self.results()["causes"]]
        self.assertEqual([each for each in causes if each.startswith("case-keeps")], [])


if __name__ == "__main__":
    unittest.main()
