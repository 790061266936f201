"""Programs and libraries that a GPU compiler built, unmodified, under `understudy run`."""

import ctypes
import os
import subprocess
import sys
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
LAUNCHER = BUILD / "tests/kernel_launcher"


def understudy(*arguments):
    command = [BUILD / "bin/understudy", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def use_rocrand(destroy):
    # Its handle also leads to the HIP runtime that it links, whichever ABI that has.
    rocrand = hip = ctypes.CDLL("librocrand.so.1")
    generator, numbers = ctypes.c_void_p(), ctypes.c_void_p()
    default_generator, count = 400, 1024
    statuses = [
        rocrand.rocrand_create_generator(ctypes.byref(generator), default_generator),
        hip.hipMalloc(ctypes.byref(numbers), ctypes.c_size_t(4 * count)),
        rocrand.rocrand_generate(generator, numbers, ctypes.c_size_t(count)),
        hip.hipDeviceSynchronize(),
        hip.hipFree(numbers),
    ]
    if destroy:
        statuses.append(rocrand.rocrand_destroy_generator(generator))
    print(statuses)


class Rocrand(unittest.TestCase):
    def run_client(self, mode):
        return understudy("run", "--kernels", "skip", "--", sys.executable, "-B", __file__, mode)

    def test_a_generator_is_created_used_and_destroyed(self):
        done = self.run_client("--tidy")
        self.assertEqual((done.returncode, done.stdout), (0, "[0, 0, 0, 0, 0, 0]\n"), done.stderr)
        self.assertRegex(done.stderr, r"\b2 kernel")

    def test_a_generator_that_is_not_destroyed_is_a_leak(self):
        done = self.run_client("--untidy")
        self.assertEqual(done.returncode, 1)
        self.assertIn("leak-memory", done.stderr)


class Launcher(unittest.TestCase):
    def test_every_skipped_kernel_is_counted(self):
        for count in (3, 2500):
            done = understudy("run", "--kernels", "skip", "--", LAUNCHER, str(count))
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertRegex(done.stderr.replace(",", ""), rf"\b{count} kernel")

    def test_a_program_that_launches_nothing_hears_of_no_kernel(self):
        done = understudy("run", "--", LAUNCHER, "0")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("kernel", done.stderr.replace(str(LAUNCHER), ""))

    def test_a_gpu_that_it_was_not_built_for_refuses_its_launches(self):
        done = understudy("run", "--machine", "rx7900xtx", "--", LAUNCHER, "1")
        self.assertEqual(done.returncode, 3, done.stderr)


if __name__ == "__main__":
    if sys.argv[1:] in (["--tidy"], ["--untidy"]):
        use_rocrand(destroy=sys.argv[1] == "--tidy")
    else:
        unittest.main()
