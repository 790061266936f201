"""A bundle runs from wherever it is copied, and leaves one archive."""

import json
import os
import signal
import tarfile
import unittest
from pathlib import Path

from driver import BUILD, Session

PACK = Path(__file__).parents[2] / "real-device/bundle"
HERE = BUILD / "tests/real_device"
SHARED = ["--suite", HERE / "suite-shared"]


class Bundle(Session):
    def setUp(self):
        super().setUp()
        self.environment.pop("LD_LIBRARY_PATH", None)

    def test_it_is_small_ours_and_relocatable(self):
        self.execute([PACK, BUILD, "packed"], 0)
        bundle = (self.folder / "packed").rename(self.folder / "moved")
        files = [path for path in bundle.rglob("*") if path.is_file()]
        self.assertLess(sum(path.stat().st_size for path in files), 40e6)
        foreign = ("libumf", "libur_loader", "libsycl", "libamdhip64")
        self.assertEqual([path for path in files if path.name.startswith(foreign)], [])

        archive = self.folder / "understudy-device.tar.gz"
        self.environment["ROCM_PATH"] = str(self.folder)
        self.assertIn("no HIP runtime", self.execute([bundle / "run"], 2).err)
        self.assertFalse(archive.exists())

        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        self.execute([bundle / "run", *SHARED, "--filter", "*.Crashes"], 1)
        with tarfile.open(archive) as packed:
            self.assertLessEqual({"./machine.toml", "./sources.sha256"}, set(packed.getnames()))
            [case] = json.load(packed.extractfile("./results/results.json"))["cases"]
        self.assertEqual(case["status"], "crash")

    def test_an_interrupted_run_keeps_its_results(self):
        self.execute([PACK, BUILD, "packed"], 0)
        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        cases = ["--filter", "*.Passes", "--filter", "*.Hangs", "--timeout", "600"]
        process = self.start(["packed/run", *SHARED, *cases], start_new_session=True)
        starts = self.folder / "starts"
        self.wait_until(lambda: starts.exists() and "Hangs" in starts.read_text())
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        with tarfile.open(self.folder / "understudy-device.tar.gz") as packed:
            self.assertFalse(json.load(packed.extractfile("./results/results.json"))["complete"])

    def test_another_folder_is_not_replaced(self):
        self.write("precious", "work")
        self.write("sources.sha256", "as an unpacked archive has it")
        self.assertIn("is not a bundle", self.execute([PACK, BUILD, "."], 2).err)
        self.assertTrue((self.folder / "precious").exists())


if __name__ == "__main__":
    unittest.main()
