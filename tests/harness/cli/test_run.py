"""`understudy run`: loading, exit statuses, findings and traces."""

import json
import re
import shutil
import signal
import unittest
from pathlib import Path

from driver import PROGRAM, SUBJECTS, Session, rules


class Run(Session):
    def program(self, *steps, options=(), status=0):
        [case] = self.cases("run", *options, "--", PROGRAM, *steps, status=status)
        return case

    def built(self, name):
        if not (SUBJECTS / name).exists():
            self.skipTest(f"this configuration does not build {name}")
        return SUBJECTS / name


class Loading(Run):
    def assert_simulated(self, *command):
        self.assertEqual(self.execute(command, 0).out, "99 devices\n")
        self.assertEqual(self.understudy("run", "--", *command).out, "2 devices\n")

    def test_an_rpath_to_another_rocm(self):
        self.assert_simulated(SUBJECTS / "counter")

    def test_dlopen_with_a_full_path(self):
        self.assert_simulated(SUBJECTS / "opener", *SUBJECTS.glob("rocm/libamdhip64.so.*"))

    def test_jemalloc_linked_or_preloaded(self):
        self.assert_simulated(self.built("counter_with_jemalloc"))
        opener = [SUBJECTS / "opener", *SUBJECTS.glob("rocm/libamdhip64.so.*")]
        self.assert_simulated("env", "LD_PRELOAD=libjemalloc.so.2", *opener)
        self.environment["LD_PRELOAD"] = "libjemalloc.so.2"
        self.assert_simulated(*opener)
        self.understudy("check", "--filter", "hip.allocation.Lands*")

    def test_dlopen_without_a_version(self):
        self.understudy("run", "--", SUBJECTS / "opener", "libamdhip64.so")

    def test_programs_with_sanitizers(self):
        for sanitizer in ("address", "leak"):
            with self.subTest(sanitizer):
                self.assert_simulated(self.built(f"counter_with_{sanitizer}"))

    def test_skipped_kernels_are_counted(self):
        [case] = self.cases("run", "--kernels", "skip", "--", self.built("kernel"))
        self.assertIn("3 kernels skipped", self.last.err)
        self.assertEqual(case["observations"], {"kernels_skipped": "3"})

    def test_a_real_runtime_is_not_green(self):
        shutil.copy(*SUBJECTS.glob("rocm/libamdhip64.so.*"), self.folder / "libamdhip64.so.99")
        self.refused(["run", "--", SUBJECTS / "opener", "./libamdhip64.so.99"], "real HIP runtime")

    def test_no_runtime_is_not_green(self):
        self.refused(["run", "--", "true"], "no process loaded the simulator")
        self.refused(["run", "--", "env", "-i", SUBJECTS / "counter"], "clears its environment")
        self.refused(["run", "--", "false"], "could not start")

    def test_the_options_choose_the_machine_and_the_release(self):
        machine = self.write("node.toml", 'format = 1\nname = "mine"\nextends = "mi250x-node"')
        case = self.program("describe", options=["--machine", machine, "--rocm", "7"])
        self.assertEqual(self.last.out, "8 devices, ROCm 7.2\n")
        self.assertEqual((case["machine"], case["rocm"]), ("mine", "7.2"))
        self.assertIn("what-if", self.last.err)


class Statuses(Run):
    def test_a_clean_program_keeps_its_streams(self):
        outcome = self.understudy("run", "--", PROGRAM, "careful", "echo", typed="some words")
        self.assertEqual(outcome.out, "some words")
        self.assertIn("no findings", outcome.err)

    def test_its_arguments_are_its_own(self):
        script = '"$0"; printf "%s|" "$@"'
        words = ["--help", "", "[a,b]", "--"]
        outcome = self.understudy("run", "--", "sh", "-c", script, PROGRAM, *words)
        self.assertEqual(outcome.out, "--help||[a,b]|--|")

    def test_its_own_status_wins(self):
        case = self.program("leak", "exit_with_7", status=7)
        self.assertEqual((case["status"], rules(case)), ("fail", ["leak-memory"]))

    def test_a_crash_keeps_the_findings_before_it(self):
        case = self.program("free_twice", "abort", status=128 + signal.SIGABRT)
        self.assertEqual((case["status"], rules(case)), ("crash", ["bad-free"]))


class Crashes(Run):
    def test_the_stack_begins_at_the_line_that_crashed(self):
        source = (Path(__file__).parent / "subjects/program.c").read_text().splitlines()
        line = source.index("  *memory = 1;") + 1
        case = self.program("touch_device_memory", status=128 + signal.SIGSEGV)
        self.assertEqual(rules(case), ["host-access"])
        self.assertEqual(
            [frame.split()[0] for frame in case["stack"]], ["touch_device_memory", "main"]
        )
        self.assertRegex(self.last.err, rf"stack +touch_device_memory .*program\.c:{line}\n")

    def test_an_overflow_has_a_stack_too(self):
        case = self.program("overflow_the_stack", status=128 + signal.SIGSEGV)
        self.assertIn("descend", case["stack"][-1])

    def test_one_under_a_launcher_is_shown_and_its_status_wins(self):
        script = '"$0" close_descriptors abort || exit 9'
        [case] = self.cases("run", "--", "sh", "-c", script, PROGRAM, status=9)
        self.assertIn("a process of the program was killed by SIGABRT", self.last.err)
        self.assertIn("program.c:", case["stack"][0])

    def test_a_childs_crash_is_not_taken_for_the_programs(self):
        self.assertNotIn("stack", self.program("abort_in_a_child"))
        case = self.program("abort_in_a_child", "abort", status=128 + signal.SIGABRT)
        self.assertEqual([frame.split()[0] for frame in case["stack"]], ["main"])


class Findings(Run):
    def test_many_leaks_from_one_line_are_one_entry(self):
        case = self.program("leak_many", status=1)
        [finding] = case["findings"]
        self.assertEqual(finding["count"], 10000)
        self.assertRegex(self.last.err, r"leak.*program\.c:\d+")
        self.assertEqual(self.replay(case, status=1)[0]["findings"], [finding])

    def test_what_an_exit_handler_frees_is_no_leak(self):
        self.program("free_at_exit")

    def test_closed_descriptors_lose_nothing(self):
        self.assertEqual(
            rules(self.program("close_descriptors", "leak", status=1)), ["leak-memory"]
        )

    def test_a_child_answers_for_its_own(self):
        case = self.program("free_at_exit", "leak_in_a_child", status=1)
        self.assertEqual(rules(case), ["after-fork", "leak-memory"])
        finding = case["findings"][1]
        self.assertEqual(finding["count"], 1)
        self.assertIn("pid", finding["process"])

    def test_each_rank_has_its_mask_and_its_name(self):
        script = """PMI_RANK=0 HIP_VISIBLE_DEVICES=0 "$0" describe
                    PMI_RANK=1 HIP_VISIBLE_DEVICES=1,2,3 "$0" describe leak"""
        words = ["--machine", "mi250x-node", "--", "sh", "-c", script, PROGRAM]
        [case] = self.cases("run", *words, status=1)
        self.assertRegex(self.last.out, r"^1 devices.*\n3 devices")
        self.assertRegex(case["findings"][0]["process"], r"^program \(rank 1\), pid \d+$")

    def test_a_batch_script_has_no_rank_and_a_task_of_srun_has(self):
        self.environment["SLURM_PROCID"] = "0"
        words = ["--", "sh", "-c", '"$0" describe; "$0" leak', PROGRAM]
        self.assertNotIn("rank", self.cases("run", *words, status=1)[0]["findings"][0]["process"])
        self.environment["SLURM_STEP_NUM_TASKS"] = "2"
        self.assertIn("(rank 0)", self.cases("run", *words, status=1)[0]["findings"][0]["process"])

    def test_a_suppression_hides_only_its_rule(self):
        text = 'format = 1\n[[suppress]]\nrule = "leak-memory"\nfunction = "main"\nreason = "r"'
        options = ["--suppress", self.write("quiet.toml", text)]
        case = self.program("leak", "free_twice", options=options, status=1)
        self.assertEqual(rules(case), ["bad-free"])


class Traces(Run):
    def trace(self, name, *steps, options=(), status=0):
        self.program(*steps, options=["--trace", name, *options], status=status)
        return (self.folder / name).read_text()

    def test_one_seed_gives_one_text(self):
        text = self.trace("calls.txt", "fill_on_a_stream")
        self.assertRegex(text, r"hipMemsetAsync\(.*\n.*stream#1 runs")
        self.assertEqual(self.trace("calls.txt", "fill_on_a_stream"), text)

    def test_a_timeline_is_json_even_after_a_crash(self):
        events = json.loads(self.trace("calls.json", "fill_on_a_stream", "abort", status=134))
        tracks = {event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.assertEqual(tracks, {"thread 1", "stream#1"})
        self.assertIn("hipFree", [event["name"] for event in events if event["ph"] == "X"])

    def test_a_log_that_takes_the_trace_keeps_what_it_holds(self):
        log = self.folder / self.write("log", "earlier\n")
        with log.open("a") as stream:
            self.understudy("run", "--trace", "/dev/stdout", PROGRAM, "careful", stdout=stream)
        self.assertRegex(log.read_text(), r"^earlier\n.*hipMalloc")

    def test_faults_strike_the_calls_that_they_name(self):
        options = ["--fail", "hipMalloc:2=hipErrorUnknown", "--fail", "hipFree:1+"]
        lines = self.trace("calls.txt", "careful", options=options, status=3).splitlines()
        self.assertEqual(
            [re.search(r"hip(Success|Error\w+)", line)[0] for line in lines],
            ["hipSuccess", "hipErrorUnknown", "hipErrorLaunchFailure"],
        )

    def test_only_the_object_whose_release_failed_is_no_leak(self):
        case = self.program("leak", "careful", options=["--fail", "hipFree:1+"], status=3)
        self.assertEqual([finding["count"] for finding in case["findings"]], [1])

    def test_a_fault_that_is_never_reached_is_not_green(self):
        self.refused(["run", "--fail", "hipMalloc:3", "--", PROGRAM, "careful"], "never reached")


if __name__ == "__main__":
    unittest.main()
