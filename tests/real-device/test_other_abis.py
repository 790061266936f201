"""The device tier, `capture` and the bundle take the ROCm that the machine has, of any ABI."""

import json
import shutil
import tarfile
import unittest

from device_tier import HERE, PACK, OnBareRuntime
from driver import BUILD, UNDERSTUDY

OTHER_ROCMS = {folder.name.removeprefix("rocm"): folder for folder in HERE.glob("rocm[0-9]*")}
# A case of each suite that a runtime which does no work can pass.
CASES = [
    "hip.runtime.CountsDevicesOrSaysThereAreNone",
    "ur.adapter.IsExactlyOne",
    "mpl.fallback.LoadsNoGpuRuntime",
    "hardware.properties.NameTheProcessor",
]
FILTERS = [word for case in CASES for word in ("--filter", case)]


@unittest.skipUnless(OTHER_ROCMS, "needs a second HIP ABI")
class OtherAbis(OnBareRuntime):
    def each_abi(self):
        for abi, rocm in OTHER_ROCMS.items():
            self.environment["ROCM_PATH"] = str(rocm)
            yield abi

    def assert_ran_on(self, abi, results):
        self.assertTrue(results["ran_on"]["hip_headers"].startswith(abi), results["ran_on"])
        self.assertEqual(results["ran_on"]["runtime_library"], f"libamdhip64.so.{abi}")
        passed = {
            case["name"].split(".")[0] for case in results["cases"] if case["status"] == "pass"
        }
        self.assertEqual(passed, {"hip", "ur", "mpl", "hardware"})

    def test_every_suite_runs_on_it(self):
        for abi in self.each_abi():
            self.understudy("check", "--tier", "device", *FILTERS, "--out", abi)
            self.assert_ran_on(abi, json.loads((self.folder / abi / "results.json").read_text()))

    def test_capture_reads_its_layout_of_the_properties(self):
        for abi in self.each_abi():
            captured = self.understudy("capture").out
            self.assertIn(f"HIP {abi}.2", captured)
            self.assertIn("multiprocessors = 7", captured)

    def test_one_bundle_runs_on_each(self):
        self.execute([PACK, BUILD, "packed"], 0)
        for abi in self.each_abi():
            self.execute(["packed/run", *FILTERS], 0)
            with tarfile.open(self.folder / "understudy-device.tar.gz") as packed:
                self.assert_ran_on(abi, json.load(packed.extractfile("./results/results.json")))

    def test_a_build_that_lacks_it_says_how_to_get_it(self):
        (self.folder / "bin").mkdir()
        shutil.copy(UNDERSTUDY, self.folder / "bin")
        self.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib")
        for abi in self.each_abi():
            refusal = self.execute(["bin/understudy", "capture"], 2).err
            self.assertIn(f"libamdhip64.so.{abi}, for which device-probe was not built", refusal)


if __name__ == "__main__":
    unittest.main()
