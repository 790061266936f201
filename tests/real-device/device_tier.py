"""What the tests of the device tier share. bare_runtime.cpp stands in for the machine's ROCm."""

from pathlib import Path

from driver import BUILD, Session

PACK = Path(__file__).parents[2] / "real-device/bundle"
HERE = BUILD / "tests/real-device"


class OnBareRuntime(Session):
    def setUp(self):
        super().setUp()
        self.environment["ROCM_PATH"] = str(HERE / "rocm")
        self.environment.pop("LD_LIBRARY_PATH", None)
