"""An install that has been moved, and the tarball."""

import json
import os
import shlex
import shutil
import tarfile
import tempfile
import unittest
from pathlib import Path

from stranger import (
    BUILD,
    CMAKE,
    CONSUMER_TESTS,
    CTEST,
    HERE,
    ROOT,
    configure_consumer,
    registered_tests,
    run,
)

CHECKOUT = {str(ROOT), str(BUILD), os.path.realpath(os.environ["DEPS"])}
ROCM_PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(Client LANGUAGES C)
find_package(hip REQUIRED)
add_executable(client "{HERE}/leaky_client.c")
target_link_libraries(client PRIVATE hip::host)
"""
# Two files, since objects that are compiled as HIP must also link together.
DEVICE_PROJECT = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.25)
project(Client LANGUAGES CXX)
find_package(HIP REQUIRED CONFIG)
add_executable(client main.cpp twice.cpp)
target_link_libraries(client PRIVATE hip::device)
""",
    "twice.cpp": """
#include <hip/hip_runtime.h>
static_assert(__HIP__);
__host__ __device__ int twice(int number) { return 2 * number; }
""",
    "main.cpp": """
#include <hip/hip_runtime_api.h>
int twice(int number);
int main() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? twice(count) : 0;
}
""",
}
SYCL_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Sycl LANGUAGES CXX)
find_package(Understudy REQUIRED COMPONENTS sycl_mock)
add_executable(sycl_test test.cpp)
target_link_libraries(sycl_test PRIVATE Understudy::sycl_mock)
"""


def statuses(results):
    cases = json.loads((results / "results.json").read_text())["cases"]
    return {case["name"]: case["status"] for case in cases}


class Install(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(CMAKE, "--install", BUILD, "--prefix", folder / "first")
        cls.prefix = (folder / "first").rename(folder / "moved prefix")
        cls.program = cls.prefix / "bin/understudy"
        cls.rocm = cls.prefix / "lib/understudy/rocm"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_free_of_checkout(self, text):
        self.assertEqual([path for path in CHECKOUT if f"{path}/" in text], [])

    def test_check_runs_every_suite_and_loads_nothing_from_the_checkout(self):
        log = self.folder / "loaded"
        out = self.folder / "out"
        run(self.program, "check", "--out", out, LD_DEBUG="files", LD_DEBUG_OUTPUT=str(log))
        passed = [name for name, status in statuses(out).items() if status == "pass"]
        self.assertEqual({name.split(".")[0] for name in passed}, {"hip", "ur", "mpl", "hardware"})
        loaded = "".join(path.read_text() for path in self.folder.glob("loaded.*"))
        umf = f"{self.prefix}/lib/understudy/adapters/../umf/libumf.so.1"
        self.assertIn(umf, loaded.replace("//", "/"))
        self.assert_free_of_checkout(loaded)

    def test_no_build_file_names_the_checkout(self):
        files = [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]
        self.assertGreater(len(files), 4)
        self.assert_free_of_checkout("".join(path.read_text() for path in files))

    def test_a_program_linked_in_the_rocm_folder_runs(self):
        client = self.folder / "client"
        flags = ["-D__HIP_PLATFORM_AMD__", f"-I{self.rocm}/include", f"-L{self.rocm}/lib"]
        run(os.environ["CC"], HERE / "leaky_client.c", *flags, "-lamdhip64", "-o", client)
        result = run(self.program, "run", "--machine", "mi300x-node", "--", client, status=1)
        self.assertEqual(result.stdout, "8\n")
        self.assertIn("leak-memory", result.stderr)

    def test_cmake_finds_hip_in_the_rocm_folder(self):
        (self.folder / "CMakeLists.txt").write_text(ROCM_PROJECT)
        build = self.folder / "build"
        run(
            CMAKE, "-G", "Ninja", "-S", self.folder, "-B", build, f"-DCMAKE_PREFIX_PATH={self.rocm}"
        )
        run(CMAKE, "--build", build)
        self.assertEqual(run(self.program, "run", "--", build / "client", status=1).stdout, "2\n")

    @unittest.skipUnless(shutil.which("clang++-19"), "needs clang++-19")
    def test_hip_device_compiles_the_host_side_of_hip_sources(self):
        for name, content in DEVICE_PROJECT.items():
            (self.folder / name).write_text(content)
        build = self.folder / "build"
        options = [f"-DCMAKE_PREFIX_PATH={self.rocm}", "-DCMAKE_CXX_COMPILER=clang++-19"]
        run(CMAKE, "-G", "Ninja", "-S", self.folder, "-B", build, *options)
        run(CMAKE, "--build", build)
        run(self.program, "run", "--machine", "mi300x-node", "--", build / "client", status=16)

    def test_the_install_compiles_the_shim_for_a_users_subject(self):
        shims = self.prefix / "libexec/understudy/shims"
        self.assertTrue((shims / "mpl/shim.cpp").exists())
        if not shutil.which("clang++-19"):
            self.skipTest("needs clang++-19")
        checkout = shutil.copytree(ROOT / "tests/conformance/shims/tensile", self.folder / "lib")
        run(self.program, "check", "--subject", checkout)

    def test_find_package_gives_a_mock_for_each_seam(self):
        configure_consumer(self.folder, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", self.folder, "--parallel", "2")
        self.assertEqual(registered_tests(self.folder), CONSUMER_TESTS)
        run(CTEST, "--test-dir", self.folder, "--output-on-failure", "-E", "^young")

    def test_the_installed_examples_build_and_pass(self):
        examples = self.prefix / "share/doc/understudy/examples"
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_UNITY_BUILD=ON"]
        run(CMAKE, "-G", "Ninja", "-S", examples, "-B", self.folder, *options)
        run(CMAKE, "--build", self.folder, "--parallel", "2")
        suites = {name.split(".")[0] for name in registered_tests(self.folder)}
        self.assertLessEqual({"HipPeerAccess", "UrPeerAccess", "SyclPeerAccess", "Adapter"}, suites)
        run(CTEST, "--test-dir", self.folder, "--output-on-failure", "-E", "^young")
        # The system's GoogleTest is linked in another way than the one of our own tests.
        run(self.program, "run", "--out", self.folder / "out", "--", self.folder / "hip_test")
        self.assertIn("HipPeerAccess", "".join(statuses(self.folder / "out")))

        # A user's own case ran, and it fails where the adapter does.
        own = self.folder / "own_cases"
        case = "regressions.kernel.SeesAFillFromAnotherQueue/Subset"
        self.assertEqual(statuses(own / "regressions.mock")[case], "pass")
        check = [self.program, "check", "--suite", own / "regressions"]
        self.assertIn("with --adapter", run(*check, status=2).stderr)
        check += ["--adapter", self.prefix / "lib/understudy/adapters/libur_adapter_hip.so.0"]
        said = run(*check, "--fail", "hipModuleLaunchKernel", status=1).stdout
        self.assertIn("urEnqueueKernelLaunch returns", said)
        self.assertNotRegex(run(*check, "--mutate").stdout, "unnoticed .* hipStreamWaitEvent")
        run(*check, "--sweep")

        # The program alone travels to a machine where Understudy is in another folder.
        check[3] = shutil.copy(own / "regressions", self.folder)
        elsewhere = self.prefix.rename(self.prefix.with_name("elsewhere"))
        self.addCleanup(elsewhere.rename, self.prefix)
        run(*(str(word).replace(str(self.prefix), str(elsewhere)) for word in check))

    def test_the_examples_test_an_adapter_of_each_abi(self):
        examples = self.prefix / "share/doc/understudy/examples"
        abis = sorted(path.name[-1] for path in self.rocm.parent.glob("rocm?"))
        self.assertGreater(len(abis), 1)
        for abi in {abis[0], abis[-1]}:
            build, only = self.folder / abi, "--gtest_filter=*Lists*:*Context*"
            options = [
                "-GNinja",
                f"-DCMAKE_PREFIX_PATH={self.prefix}",
                f"-DUNDERSTUDY_HIP_ABI={abi}",
            ]
            run(CMAKE, "-S", examples / "adapter", "-B", build / "young", *options)
            run(CMAKE, "--build", build / "young")
            adapter = build / "young/libyoung.so"
            self.assertIn(f"libamdhip64.so.{abi}", run("readelf", "-d", adapter).stdout)
            run(
                CMAKE,
                "-S",
                examples / "your_adapter",
                "-B",
                build,
                *options,
                f"-DADAPTER={adapter}",
            )
            run(CMAKE, "--build", build)
            self.assertIn("[  PASSED  ] 2 tests", run(build / "adapter_test", only).stdout)

    def test_sycl_tests_run_in_each_shard_of_the_newest_googletest(self):
        newest = Path(os.environ["DEPS"], "googletest-newest")
        if not newest.exists():
            self.skipTest("scripts/setup ci fetches it")
        (self.folder / "CMakeLists.txt").write_text(SYCL_PROJECT)
        tests = "".join(f"TEST(Each, Of{n}) {{ FAIL(); }}\n" for n in range(4))
        (self.folder / "test.cpp").write_text(f"#include <gtest/gtest.h>\n{tests}")
        build = self.folder / "build"
        run(
            CMAKE,
            "-GNinja",
            "-S",
            self.folder,
            "-B",
            build,
            f"-DCMAKE_PREFIX_PATH={self.prefix};{newest}",
            f"-DCMAKE_EXE_LINKER_FLAGS=-L{newest}/lib -Wl,-rpath,{newest}/lib",  # its C++ library
        )
        run(CMAKE, "--build", build)
        shard = ["--gtest_total_shards=2", "--gtest_shard_index=1"]
        self.assertEqual(run(build / "sycl_test", *shard, status=1).stdout.count("[ RUN      ]"), 2)

    def test_no_library_of_ours_has_the_name_of_a_users_adapter(self):
        found = [path.name for path in (self.prefix / "lib").glob("libur_adapter_*")]
        self.assertEqual([name for name in found if "mock" not in name], [])

    def test_the_installed_example_passes_until_it_is_given_a_bug(self):
        example = self.prefix / "share/doc/understudy/examples/adapter"
        source, build = shutil.copytree(example, self.folder / "young"), self.folder / "build"
        run(CMAKE, "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", build)
        run(CTEST, "--test-dir", build, "--no-tests=error", "--output-on-failure")
        case = "ur.context.HoldsTheDevicesThatItWasGiven"
        self.assertEqual(statuses(build / "young.conformance.mock")[case], "pass")

        # The tutorial's edit.
        base = shutil.copy(build / "libyoung.so", self.folder / "base.so")
        code = source / "young.cpp"
        leak = "void* scratch = nullptr; (void)hipMalloc(&scratch, 1024);"
        code.write_text(code.read_text().replace("*context = new", leak + "*context = new"))
        run(CMAKE, "--build", build)
        for known in (["--expect", source / "expected.toml"], ["--base", base]):
            said = run(self.program, "check", "--adapter", build / "libyoung.so", *known, status=1)
            self.assertRegex(said.stdout, r"NEW .* urContextCreate")

    def test_a_sycl_runtime_from_the_environment_is_remembered(self):
        runtime = self.folder / "runtime"
        runtime.symlink_to(self.prefix / "lib/understudy/sycl")
        build = self.folder / "build"
        configure_consumer(build, f"-DCMAKE_PREFIX_PATH={self.prefix}", UR_ROOT=str(runtime))
        run(CMAKE, build)
        self.assertIn(f"{runtime}/lib/libsycl.so", (build / "build.ninja").read_text())

    def test_pkg_config_builds_a_test_at_each_seam(self):
        for seam in ("hip", "ur"):
            query = ["pkg-config", "--cflags", "--libs", f"understudy-{seam}-mock", "gmock_main"]
            flags = shlex.split(run(*query, PKG_CONFIG_PATH=f"{self.prefix}/lib/pkgconfig").stdout)
            source = ROOT / "examples" / seam / "peer_access.cpp"
            run(os.environ["CXX"], "-std=c++20", source, *flags, "-o", self.folder / seam)
            self.assertIn("[  PASSED  ]", run(self.folder / seam).stdout)

    def test_the_tarball_works_without_the_vendors_binaries(self):
        run(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (tarball,) = self.folder.glob("*.tar.gz")
        with tarfile.open(tarball) as archive:
            names = [Path(name).name for name in archive.getnames()]
        theirs = ("libumf", "libsycl.", "libur_loader", "libimf", "libsvml", "libcuda")
        self.assertEqual([name for name in names if name.startswith(theirs)], [])

        run("tar", "-C", self.folder, "-xf", tarball)
        (program,) = self.folder.glob("understudy-*/bin/understudy")
        run(program, "check", "--suite", "ur")
        top = program.parent.parent
        self.assertTrue((top / (top / "README.txt").read_text().split()[-1].rstrip(".")).exists())
        self.assertFalse((self.prefix / "README.txt").exists())


if __name__ == "__main__":
    unittest.main()
