"""Where the device tier cannot run it says why, with AMD's real library and with none."""

import os
import unittest
from pathlib import Path

from driver import BUILD, PROGRAM, SUBJECTS, TROUBLED, UNDERSTUDY, Session

CHECK = ["check", "--tier", "device"]
BARE_ROCM = BUILD / "tests/real-device/rocm"


class Preflight(Session):
    def setUp(self):
        super().setUp()
        for name in [name for name in self.environment if name.endswith("_VISIBLE_DEVICES")]:
            del self.environment[name]
        self.environment.pop("LD_LIBRARY_PATH", None)

    def both_refuse(self, *causes):
        self.refused([*CHECK, "--out", "out"], *causes)
        self.refused(["capture"], *causes)


class WithNoRuntime(Preflight):
    def test_a_missing_rocm_is_named(self):
        self.environment["ROCM_PATH"] = str(self.folder)
        self.both_refuse("libamdhip64.so.", "was not found", "ROCM_PATH")

    def test_the_simulator_on_the_library_path_is_refused(self):
        self.environment["ROCM_PATH"] = str(BARE_ROCM)
        self.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib/understudy/hip")
        self.both_refuse("the simulator was loaded")
        self.refused(["run", "--tier", "device", "--", PROGRAM], "the simulator was loaded")

    def test_nvidia_without_its_driver_is_named(self):
        if Path("/dev/nvidiactl").exists():
            self.skipTest("needs a machine with no driver")
        self.environment["HIP_PLATFORM"] = "nvidia"
        self.both_refuse("NVIDIA")

    def test_the_device_tier_under_run_is_refused(self):
        for options in ([], ["--forwarded"]):
            outcome = self.understudy("run", *options, "--", UNDERSTUDY, *CHECK, status=2)
            self.assertIn("the simulator was loaded", outcome.err)

    def test_options_of_the_other_tier_are_refused(self):
        self.refused([*CHECK, "--machine", "pair"], "--machine needs the simulator")
        self.refused([*CHECK, "--rocm", "6"], "--rocm needs the simulator")
        self.refused(["check", *TROUBLED, "--require-devices", "1"], "needs --tier device")


class WithABrokenRuntime(Preflight):
    def setUp(self):
        super().setUp()
        self.environment["ROCM_PATH"] = str(BARE_ROCM)

    def test_its_error_is_passed_on(self):
        self.environment["BARE_RUNTIME"] = "is too new"
        self.both_refuse("hipGetDeviceCount gave hipErrorInsufficientDriver")

    def test_its_crash_is_a_message(self):
        self.environment["BARE_RUNTIME"] = "crashes"
        self.both_refuse("SIGABRT")

    def test_too_few_devices_are_refused(self):
        self.refused([*CHECK, "--require-devices", "2"], "the runtime has 1 device")


@unittest.skipUnless(os.environ.get("AMD_ROCM"), "needs AMD's runtime")
class WithAmdsLibrary(Preflight):
    def setUp(self):
        super().setUp()
        self.environment["ROCM_PATH"] = os.environ["AMD_ROCM"]

    @unittest.skipIf(Path("/dev/kfd").exists(), "needs a machine with no driver")
    def test_a_missing_driver_is_named(self):
        self.both_refuse("HIP 6.", "finds no GPU", "/dev/kfd is missing")

    def test_a_program_of_an_abi_that_is_not_installed_is_not_blamed(self):
        if not (BUILD / "lib/understudy/forward/libamdhip64.so.5").exists():
            self.skipTest("needs a second ABI")
        opener = [SUBJECTS / "opener", "libamdhip64.so.5"]
        for command in (opener, ["sh", "-c", '"$@" || true', "sh", *opener]):
            said = self.understudy("run", "--tier", "device", "--", *command, status=2).err
            self.assertIn("proves nothing: the program needs libamdhip64.so.5", said)
            self.assertNotIn("Failed", said)

    def test_a_variable_that_hides_the_devices_is_named(self):
        self.environment["ROCR_VISIBLE_DEVICES"] = ""
        self.both_refuse("finds no GPU: ROCR_VISIBLE_DEVICES is ''")

    def test_its_calls_are_traced_and_can_be_made_to_fail(self):
        self.environment["ROCR_VISIBLE_DEVICES"] = ""
        words = ["--tier", "device", "--trace", "calls.txt"]
        program = ["--", PROGRAM, "describe"]
        self.assertRegex(self.understudy("run", *words, *program).out, r"0 devices, ROCm 6\.")
        calls = self.folder / "calls.txt"
        self.assertRegex(calls.read_text(), r"hipGetDeviceCount\(.*hipErrorNoDevice")
        fault = ["--fail", "hipRuntimeGetVersion=hipErrorUnknown"]
        self.assertIn("ROCm 0.0", self.understudy("run", *words, *fault, *program).out)
        self.assertRegex(calls.read_text(), r"hipRuntimeGetVersion\(.*hipErrorUnknown")

    def test_the_suites_own_binaries_pass_their_cases_for_no_device(self):
        self.environment["ROCR_VISIBLE_DEVICES"] = ""
        self.environment["LD_LIBRARY_PATH"] = os.environ["AMD_ROCM"] + "/lib"
        expected = {
            "hip": "runtime.RefusesAllWorkWithNoDevice",
            "mpl": "no_gpu.HostMemoryStillWorks",
            "hardware": "errors.NoDeviceThrows",
        }
        for suite, case in expected.items():
            with self.subTest(suite):
                printed = self.execute([BUILD / f"libexec/understudy/suite-{suite}"], 0).out
                self.assertIn(f"[       OK ] {case}", printed)
                self.assertIn("needs the simulator", printed)


if __name__ == "__main__":
    unittest.main()
