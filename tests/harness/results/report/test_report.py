"""`understudy report`: its files, its verdict and its refusals."""

import json
import re
import tomllib
import unittest
from pathlib import Path

from made_up import ALL_HOSTILE, DEVICE, MOCK, Reporting, case


class Report(Reporting):
    def data(self, name="report.html"):
        page = (self.folder / name).read_text()
        return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])

    def markdown(self, *folders, status=1):
        self.report("--markdown", "summary.md", *folders, status=status)
        return (self.folder / "summary.md").read_text()

    def test_the_verdict_follows_the_worst_result(self):
        verdicts = {"pass": (0, "Passed"), "xfail": (0, "Passed"), "skip": (2, "Incomplete")}
        for status in (*verdicts, "fail", "crash", "timeout", "xpass"):
            code, word = verdicts.get(status, (1, "Failed"))
            said = self.report(self.save(status, [case("ur.A", status)]), status=code)
            self.assertTrue(said.startswith(word), said)

    def test_one_cause_is_listed_once_with_its_replay(self):
        summary = self.markdown(self.save("mock", MOCK))
        self.assertEqual(summary.count("leak-event"), 1)
        self.assertIn("makeEvent  event.cpp:42", summary)
        self.assertIn("understudy check --filter ur.event.Waits --machine pair", summary)
        self.assertIn("` device `: not run", summary)

    def test_a_long_replay_command_is_whole(self):
        failure = case("ur.A", "fail", machine="m" * 500)
        self.assertIn(failure["replay"], self.markdown(self.save("mock", [failure])))

    def test_the_tiers_disagree_on_outcomes_and_observations(self):
        summary = self.markdown(self.save("mock", MOCK), self.save("gpu", DEVICE, "device"))
        self.assertIn("pass on the device, fail on the mock", summary)
        self.assertIn("alignment is 256 on the device, 4096 on the mock", summary)
        self.assertEqual(len(self.data()["disagreements"]), 2)

    def test_only_one_subjects_tiers_are_compared(self):
        theirs = [each | {"replay": "understudy check --adapter a.so"} for each in MOCK]
        mock = self.save("mock", theirs, subjects=[{"suite": "ur", "path": "a.so"}])
        self.assertNotIn("disagree", self.markdown(mock, self.save("gpu", DEVICE, "device")))

    def test_a_declared_difference_is_no_disagreement(self):
        file = Path(__file__).parents[4] / "fixtures/platform-differences.toml"
        entry = next(
            each
            for each in tomllib.loads(file.read_text())["difference"]
            if "*" not in each["values"][0] + each["amd"]
        )
        name, _, key = entry["values"][0].rpartition("/")
        amd, nvidia = ([case(name, observations={key: entry[side]})] for side in ("amd", "nvidia"))
        gpu = self.save("gpu", nvidia, "device", ran_on={"platform": "nvidia"})
        summary = self.markdown(self.save("mock", amd), gpu, status=0)
        self.assertIn("1 declared difference", summary)
        self.assertNotIn("disagree", summary)

    def test_every_output_names_what_limits_the_verdict(self):
        limited = case("run.a", what_if=True, observations={"kernels_skipped": "3"})
        for text in (
            self.markdown(self.save("run", [limited]), status=0),
            str(self.data()["notes"]),
        ):
            self.assertIn("what-if", text)
            self.assertRegex(text, "3 kernel")

    def test_any_number_of_causes_fits_a_comment(self):
        cases = [case(f"ur.{index}", "fail", "m" * 3000, reason="r" * 900) for index in range(500)]
        self.assertLess(len(self.markdown(self.save("mock", cases))), 20_000)

    def test_shards_merge_and_a_missing_one_is_an_error(self):
        for index in (1, 3):
            self.save(f"all/{index}", [case(f"ur.{index}")], shard={"index": index, "count": 3})
        self.assertIn("lacks shard 2/3", self.report("all", status=2))
        self.assertEqual(self.data()["verdict"], "incomplete")
        self.report("all", "all/1", status=2)

        self.save("all/2", [case("ur.2")], shard={"index": 2, "count": 3})
        self.assertIn("3 passed", self.report("all", "all/1", status=0))

    def test_an_interrupted_run_is_an_error(self):
        cut = self.save("cut", [case("ur.A")], complete=False)
        self.assertIn("did not finish", self.report(cut, status=2))

    def test_machines_are_described_from_the_results_or_by_name(self):
        own = {"name": "own", "file": 'format = 1\nextends = "one-way-peer"\n'}
        cases = [case("ur.A", machine=name) for name in ("own", "pair", "/etc/passwd")]
        self.report(self.save("run", cases, machines=[own]), status=0)
        machines = {each["name"]: each for each in self.data()["machines"]}
        self.assertEqual(len(machines["own"]["links"]), 1)
        self.assertEqual(len(machines["pair"]["links"]), 2)
        self.assertIn("do not describe it", machines["/etc/passwd"]["problem"])

    def test_other_peoples_text_stays_text(self):
        run = self.save("run", ALL_HOSTILE)
        summary = self.markdown(run)
        self.assertEqual(len(self.data()["results"]), 2)
        self.assertNotIn("<img", (self.folder / "report.html").read_text())
        outside_code = re.sub(r"(`+) .*? \1(?!`)", "", summary.partition("\n")[2])
        self.assertNotRegex(outside_code, r"[<@\[`]|# x")
        self.assertNotRegex(summary, "[\0\x1b]")

    def test_the_link_to_coverage_is_relative_to_the_page(self):
        run = self.save("run", MOCK)
        self.assertIn("no coverage page", self.report(run, "--coverage", "a b", status=2))
        (self.folder / "a b").mkdir()
        (self.folder / "a b/index.html").touch()
        self.report(run, "--coverage", "a b", "--out", "pages/one.html")
        self.assertEqual(self.data("pages/one.html")["coverage"], "../a%20b/index.html")

    def test_bad_input_is_named_and_nothing_is_overwritten(self):
        run = self.save("run", MOCK)
        (self.folder / "empty").mkdir()
        self.assertIn("empty holds no results.json", self.report("empty", status=2))
        self.assertIn("absent", self.report("absent", status=2))
        self.assertIn("is a folder", self.report(run, "--out", "empty", status=2))
        self.assertIn("is an input", self.report(run, "--out", "run/results.json", status=2))
        self.assertIn("Failed", self.report(run))


if __name__ == "__main__":
    unittest.main()
