"""With no GPU, the simulator and AMD's own library answer every call alike."""

import ctypes
import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from test_exports import exports_of

# These return no hipError_t.
NOT_STATUSES = re.compile(
    r"hiprtc|hipGetError|hipKernelNameRef|hipApiName|hipGetCmdName|hipCreateChannelDesc"
    r"|hipGetStreamDeviceId|Callback$(?<!hipStreamAddCallback)"
)
ERROR_CODES = range(-1, 1100)


def in_fresh_process(ask):
    """Each call is then the first of its process, and a crash costs only that answer."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.write(writing, json.dumps(ask()).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer) if answer else "crashed"


def call_with_zeros(library, name):
    """Every argument is zero, or else points to zeros; so it suits any signature."""
    answers = []
    for pointed in (False, True):
        memory = (ctypes.c_int * 1024)()
        arguments = [memory if pointed else ctypes.c_void_p()] * 32
        status = library[name](*arguments)
        # These write the address of a text, which driver_error_texts() compares.
        written = bool(memory[0]) if name.startswith("hipDrvGetError") else memory[0]
        answers += [status, written, library.hipPeekAtLastError()]
    return answers


def error_texts(library):
    library.hipGetErrorName.restype = library.hipGetErrorString.restype = ctypes.c_char_p
    return {
        code: [library.hipGetErrorName(code).decode(), library.hipGetErrorString(code).decode()]
        for code in ERROR_CODES
    }


def driver_error_texts(library):
    answers = {}
    for name in ("hipDrvGetErrorName", "hipDrvGetErrorString"):
        for code in ERROR_CODES if hasattr(library, name) else ():
            text = ctypes.c_char_p()
            answers[f"{name}({code})"] = [library[name](code, ctypes.byref(text)), repr(text.value)]
    return answers


def ask_everything(path, names):
    library = ctypes.CDLL(path)
    return {
        "calls": {
            name: in_fresh_process(lambda name=name: call_with_zeros(library, name))
            for name in names
        },
        "texts": in_fresh_process(lambda: error_texts(library) | driver_error_texts(library)),
    }


def loader_for_amd():
    """AMD_LIBRARY_PATH starts with a folder that has a newer C library, and its dynamic loader."""
    folders = os.environ.get("AMD_LIBRARY_PATH")
    if not folders:
        return []
    return [f"{folders.split(':')[0]}/ld-linux-x86-64.so.2", "--library-path", folders]


def answers_of(path, names, loader=(), **environment):
    command = [*loader, sys.executable, "-B", __file__, "--ask", path, *names]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{path} cannot be asked:\n{done.stderr.decode()}")
    return json.loads(done.stdout)


class WithNoGpu(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        theirs, ours = os.environ["AMD_LIBRARY"], os.environ["SIMULATOR"]
        shared = exports_of(theirs).keys() & exports_of(ours).keys()
        names = sorted(n for n in shared if n.startswith("hip") and not NOT_STATUSES.search(n))
        cls.real = answers_of(theirs, names, loader_for_amd(), ROCR_VISIBLE_DEVICES="")
        version = cls.real["calls"]["hipRuntimeGetVersion"][4]
        rocm = f"{version // 10**7}.{version // 10**5 % 100}"
        # Older releases tell a missing driver from hidden devices.
        machine = "pair" if Path("/dev/kfd").exists() else "none"
        cls.simulated = answers_of(
            ours, names, ROCR_VISIBLE_DEVICES="", UNDERSTUDY_MACHINE=machine, UNDERSTUDY_ROCM=rocm
        )

    def assert_alike(self, part, at_least):
        real, simulated = self.real[part], self.simulated[part]
        compared = [key for key in real if real[key] != "crashed"]
        print(f"{part}: compared {len(compared)}; AMD's library crashes in", real.keys() - compared)
        self.assertGreaterEqual(len(compared), at_least)
        differences = [
            f"{key}: AMD {real[key]}, simulator {simulated[key]}"
            for key in compared
            if real[key] != simulated[key]
        ]
        self.assertEqual(differences, [])

    def test_every_call_returns_writes_and_records_the_same(self):
        self.assert_alike("calls", at_least=300)

    def test_every_error_has_the_same_name_and_string(self):
        self.assert_alike("texts", at_least=len(ERROR_CODES))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--ask"]:
        print(json.dumps(ask_everything(sys.argv[2], sys.argv[3:])))
    else:
        unittest.main()
