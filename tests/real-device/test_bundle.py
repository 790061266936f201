"""A bundle runs from wherever it is copied, and leaves one archive."""

import json
import os
import signal
import tarfile
import unittest
from pathlib import Path

from device_tier import HERE, PACK
from driver import BUILD, Session

SHARED = ["--suite", HERE / "suite-shared"]
PASSING = [*SHARED, "--filter", "*.Passes"]


class Bundle(Session):
    def setUp(self):
        super().setUp()
        self.environment.pop("LD_LIBRARY_PATH", None)

    def test_it_is_small_whole_and_relocatable(self):
        self.execute([PACK, BUILD, "packed"], 0)
        bundle = (self.folder / "packed").rename(self.folder / "moved")
        files = [path for path in bundle.rglob("*") if path.is_file()]
        self.assertLess(sum(path.stat().st_size for path in files), 70e6)
        foreign = ("libur_loader", "libsycl", "libamdhip64", "libcuda.so")
        libraries = [path.name for path in (bundle / "lib").iterdir()]
        self.assertEqual([name for name in libraries if name.startswith(foreign)], [])
        # The simulator is in it too, so this shows that it has all that the pools need.
        self.environment["LD_LIBRARY_PATH"] = str(bundle / "lib")
        if b"libumf" in (BUILD / "lib/libur_adapter_hip.so.0").read_bytes():
            self.assertIn("libumf.so.1", libraries)
            pools = ["--filter", "ur.pool.*", "--require-cases", "20"]
            self.execute([bundle / "bin/understudy", "check", *pools], 0)
        del self.environment["LD_LIBRARY_PATH"]

        archive = self.folder / "understudy-device.tar.gz"
        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        self.execute([bundle / "run", *SHARED, "--filter", "*.Crashes"], 1)
        with tarfile.open(archive) as packed:
            self.assertLessEqual({"./machine.toml", "./sources.sha256"}, set(packed.getnames()))
            [case] = json.load(packed.extractfile("./results/results.json"))["cases"]
        self.assertEqual(case["status"], "crash")

    def test_a_run_refuses_a_second_and_keeps_its_results_when_interrupted(self):
        self.execute([PACK, BUILD, "packed"], 0)
        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        cases = ["--filter", "*.Passes", "--filter", "*.Hangs", "--timeout", "600"]
        process = self.start(["packed/run", *SHARED, *cases], start_new_session=True)
        starts = self.folder / "starts"
        self.wait_until(lambda: starts.exists() and "Hangs" in starts.read_text())
        self.assertIn("another run is writing", self.execute(["packed/run", *PASSING], 2).err)
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        with tarfile.open(self.folder / "understudy-device.tar.gz") as packed:
            self.assertFalse(json.load(packed.extractfile("./results/results.json"))["complete"])

    def test_another_folder_is_not_replaced(self):
        self.write("precious", "work")
        self.write("sources.sha256", "as an unpacked archive has it")
        self.assertIn("is not a bundle", self.execute([PACK, BUILD, "."], 2).err)
        self.assertTrue((self.folder / "precious").exists())


class Packed(Session):
    def setUp(self):
        super().setUp()
        self.environment.pop("LD_LIBRARY_PATH", None)
        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        self.bundle = self.folder / "packed"
        self.pack(0)

    def pack(self, status, build=BUILD):
        return self.execute([PACK, build, "packed"], status)

    def contents(self):
        files = filter(Path.is_file, self.bundle.rglob("*"))
        return {path: hash(path.read_bytes()) for path in files}

    def has_finished_run(self, archive):
        if not (self.folder / archive).exists():
            return False
        with tarfile.open(self.folder / archive) as packed:
            results = json.load(packed.extractfile("./results/results.json"))
        return results.get("complete") and results.get("verdict") != "incomplete"

    def test_a_run_that_cannot_start_leaves_no_earlier_results(self):
        for rocm, options in ((self.folder, []), (HERE / "rocm", ["--no-such-option"])):
            self.environment["ROCM_PATH"] = str(HERE / "rocm")
            self.execute(["packed/run", *PASSING, "--archive=night.tgz"], 0)
            self.execute(["packed/run", *PASSING, "--archive=night.tgz", "--list"], 0)
            self.assertTrue(self.has_finished_run("night.tgz"))
            self.environment["ROCM_PATH"] = str(rocm)
            refusal = self.execute(["packed/run", *PASSING, *options, "--archive", "night.tgz"], 2)
            self.assertIn(options[0] if options else "no HIP runtime", refusal.err)
            self.assertFalse(self.has_finished_run("night.tgz"))

    def test_a_file_that_is_no_archive_of_a_run_is_not_replaced(self):
        self.write("notes", "mine")
        self.execute(["tar", "-czf", "own.tar.gz", "notes"], 0)
        for name in ("notes", "own.tar.gz"):
            before = (self.folder / name).read_bytes()
            refusal = self.execute(["packed/run", "--archive", name, *PASSING], 2)
            self.assertIn(f"{name} is not the archive of a run", refusal.err)
            self.assertEqual((self.folder / name).read_bytes(), before)
        self.assertIn("is not a file", self.execute(["packed/run", "--archive", "tmp"], 2).err)
        self.assertIn("needs a file", self.execute(["packed/run", "--archive"], 2).err)

    def test_packing_again_keeps_what_was_added(self):
        for name in ("results.tar.gz", "lib/libmine.so.1", "expectations/mine.toml"):
            self.write(f"packed/{name}", "mine")
        before = self.contents()
        self.pack(0)
        self.assertEqual(self.contents(), before)
        (self.bundle / "understudy-bundle.sha256").unlink()  # as the first release left it
        self.write("packed/bin/understudy", "of that release")
        self.write("packed/coverage/gone.gcno", "of that release")
        self.pack(0)
        self.assertEqual(self.contents(), before)

    def test_what_only_the_earlier_bundle_had_goes(self):
        self.write("packed/lib/libgone.so", "old")
        listing = "cd packed && sha256sum lib/libgone.so >>understudy-bundle.sha256"
        self.execute(listing, 0, shell=True)
        self.pack(0)
        self.assertFalse((self.bundle / "lib/libgone.so").exists())

    def test_an_edited_file_is_not_replaced(self):
        edited = min((self.bundle / "expectations").glob("*.toml"))
        edited.write_text("# accepted on the GPU machine")
        for _ in ("with a manifest", "as the first release left it"):
            before = self.contents()
            self.assertIn(f"{edited.name} is not as a bundle left it", self.pack(2).err)
            self.assertEqual(self.contents(), before)
            (self.bundle / "understudy-bundle.sha256").unlink(missing_ok=True)

    def test_a_failure_to_pack_leaves_the_earlier_bundle(self):
        (self.folder / "half/bin").mkdir(parents=True)
        (self.folder / "half/bin/understudy").symlink_to(BUILD / "bin/understudy")
        before = self.contents()
        self.assertIn("libunderstudy.so.0", self.pack(1, "half").err)
        self.assertEqual(self.contents(), before)


if __name__ == "__main__":
    unittest.main()
