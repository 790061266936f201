"""Each folder includes only those above it. The linker checks the same for symbols."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = "understudy/"

# From the top down. The public headers come first, and are included as <understudy/...>.
TABLE = (
    "harness/include/",
    "harness/bindings/",
    "harness/support/",
    "harness/formats/",
    "harness/stacks/",
    "harness/runtime/",
    "harness/runner/",
    "harness/results/",
    "harness/cli/loader/",
    "harness/cli/common/",
    "harness/cli/device/",
    "harness/cli/check/",
    "harness/cli/run/",
    "harness/cli/sweep/",
    "harness/cli/",
    "mocks/commands/",
    "mocks/checker/",
    "mocks/gpu/",
    "mocks/machine/",
    "mocks/hip/",
)
HARNESS = tuple(folder for folder in TABLE if folder.startswith("harness/"))
MAY_USE = {folder: TABLE[: place + 1] for place, folder in enumerate(TABLE)} | {
    "mocks/ur/": (*TABLE[: TABLE.index("mocks/hip/")], "mocks/ur/"),
    "adapters/": ("adapters/",),
    "conformance/": ("harness/include/", "conformance/"),
    "real-device/": (*HARNESS, "real-device/"),
}
TOPS = ("harness/", "mocks/", "adapters/", "conformance/", "real-device/")

GPU_API = ("hip/", "ur_api.h", "cuda", "sycl/", "understudy/hip.hpp", "understudy/ur.hpp")
FREE_OF_GPU_APIS = ("harness/", "mocks/commands/", "mocks/checker/", "mocks/gpu/", "mocks/machine/")
# The first is read by the generator only. The others call a UR adapter through its tables.
KNOW_A_GPU_API = (
    "harness/bindings/compiler_abi.h",
    "harness/include/understudy/detail/adapter_library.hpp",
    "harness/runner/ur/",
)


def includes():
    """Each source file with each name that it includes."""
    for path in (path for top in TOPS for path in (ROOT / top).rglob("*")):
        if path.suffix in (".c", ".cpp", ".h", ".hpp", ".hip"):
            for name in re.findall(r'^\s*#\s*include [<"](.+?)[>"]', path.read_text(), re.M):
                yield str(path.relative_to(ROOT)), name


def folder_of(path):
    if path.startswith(PUBLIC):
        return "harness/include/"
    return next((folder for folder in MAY_USE if path.startswith(folder)), None)


def is_allowed(path, name):
    if name.startswith(("../", "tests/")) or folder_of(path) is None:
        return False
    if path.startswith("conformance/") and name.startswith(PUBLIC + "detail/"):
        return False
    # As a user's does, our adapter gets this one from the target Understudy::ur_adapter.
    if not name.startswith((*TOPS, PUBLIC)) or name == PUBLIC + "ur_handle.hpp":
        return True
    return folder_of(name) in MAY_USE[folder_of(path)]


def libraries_of(file):
    """The names of all that the dynamic loader brings in for it."""
    listing = subprocess.check_output(["ldd", Path(os.environ["BUILD"]) / file], text=True)
    return set(re.findall(r"(lib[\w+-]+)\.so", listing))


class Layers(unittest.TestCase):
    def test_folders_use_only_those_above_them(self):
        found = list(includes())
        self.assertEqual({folder_of(path) for path, _ in found}, set(MAY_USE))
        self.assertEqual([each for each in found if not is_allowed(*each)], [])

    def test_our_ur_cases_include_what_a_users_can(self):
        ours = {name for path, name in includes() if path.startswith("conformance/ur/cases/")}
        shared = ("conformance/ur/cases/", "conformance/ur/random/")
        private = [name for name in ours if name.startswith(TOPS) and not name.startswith(shared)]
        self.assertEqual(private, [])

    def test_the_harness_and_the_machine_know_no_gpu_api(self):
        strays = [
            (path, name)
            for path, name in includes()
            if name.startswith(GPU_API)
            and path.startswith(FREE_OF_GPU_APIS)
            and not path.startswith(KNOW_A_GPU_API)
        ]
        self.assertEqual(strays, [])

    def test_the_command_line_and_the_process_under_test_keep_their_own_libraries(self):
        watched = {"libunderstudy", "libdw"}
        self.assertEqual(libraries_of("bin/understudy") & watched, {"libdw"})
        self.assertEqual(libraries_of("libexec/understudy/suite-hip") & watched, {"libunderstudy"})


if __name__ == "__main__":
    unittest.main()
