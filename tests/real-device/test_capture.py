"""`understudy capture` prints a machine file that loads as the machine that it saw."""

import re
import tomllib
import unittest
from pathlib import Path

from device_tier import OnBareRuntime
from driver import UNDERSTUDY, Session

MACHINES = sorted((Path(__file__).parents[2] / "fixtures/machines").glob("*.toml"))


class Capture(Session):
    def captured(self, machine, *words):
        return self.understudy("run", "--machine", machine, "--", UNDERSTUDY, "capture", *words).out

    def as_loaded(self, machine):
        """Every field that the simulator has for it, which a results file holds."""
        self.cases("run", "--machine", machine, "--", UNDERSTUDY, "capture")
        fields = tomllib.loads(self.results()["machines"][0]["file"])
        return {key: fields.get(key) for key in ("device", "link")}

    def test_every_built_in_machine_comes_back_the_same(self):
        self.assertGreaterEqual(len(MACHINES), 15)
        for name in (file.stem for file in MACHINES):
            with self.subTest(name):
                original = self.as_loaded(name)
                self.assertEqual(self.as_loaded(self.write("again.toml", self.last.out)), original)

    def test_a_uuid_is_left_out(self):
        own = 'format = 1\n[[device]]\nlike = "mi210"\nuuid = "0123456789abcdef"\n'
        text = self.captured(self.write("own.toml", own), "--name", "node")
        self.assertIn('name = "node"', text)
        self.assertIsNone(re.search("uuid|0123456789abcdef", text))


class AnotherRuntime(OnBareRuntime):
    def test_a_runtime_that_is_not_the_simulator_is_captured(self):
        text = self.understudy("capture").out
        self.assertIn("with HIP 6.2.41134.\n", text)
        shown = self.understudy("machines", self.write("bare.toml", text)).out
        self.assertIn('Bare "card"', shown)
        self.assertIn("7 multiprocessors", shown)


if __name__ == "__main__":
    unittest.main()
