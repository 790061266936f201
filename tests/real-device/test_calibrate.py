"""`understudy calibrate`, and the random sequences that it plays."""

import random
import socket
import unittest
from pathlib import Path

from device_tier import HERE, OnBareRuntime
from driver import BUILD, Session

PLAYER = BUILD / "libexec/understudy/hip-sequences"
CALIBRATE = ["calibrate", "--suite", HERE / "suite-seam", "--sequences", "40"]


class Sequences(Session):
    def test_they_are_legal_programs_whose_answers_no_order_of_work_changes(self):
        bits = random.Random(1).getrandbits
        lines = (" ".join(str(bits(64)) for _ in range(16)) + "\n" for _ in range(150))
        self.write("sequences", "".join(lines))
        # Frees of the wrong kind of memory are among the calls that must be refused.
        self.write("meant.toml", 'format = 1\n[[suppress]]\nrule = "bad-free"\nreason = "meant"\n')
        answers = []
        for seed in "12":
            options = ["--machine", "h100", "--seed", seed, "--suppress", "meant.toml"]
            self.understudy("run", *options, "--", PLAYER, "sequences", "answers")
            answers.append((self.folder / "answers").read_text())
        self.assertEqual(answers[0], answers[1])
        self.assertEqual(answers[0].count("\n\n"), 150)
        self.assertGreater(answers[0].count("\ncontent\t"), 150)


class Calibrate(OnBareRuntime):
    def test_its_file_has_each_difference_and_nothing_private(self):
        self.understudy(*CALIBRATE, "--out", "sent.txt", status=1)
        sent = (self.folder / "sent.txt").read_text()
        self.assertIn("multiprocessors = 7", sent)
        self.assertIn("seam.batch.NeedsWhatTheSimulatorHas: A pass, B fail", sent)
        shrunk = r"  aligned_alloc.*\n  hipMemcpy.*\n\n"
        self.assertRegex(sent, rf"\nhipMemcpy: hipErrorNotSupported on the GPU, .*\n{shrunk}")
        self.assertIn("Sequences: 40 with", sent)
        for private in (self.folder, BUILD, Path.home(), socket.gethostname()):
            self.assertNotRegex(sent, rf"(^|\s){private}\b")

    def test_a_file_of_the_users_is_not_replaced(self):
        self.refused([*CALIBRATE, "--out", self.write("notes", "mine")], "is not replaced")
        self.assertEqual((self.folder / "notes").read_text(), "mine")

    def test_the_simulator_is_not_held_to_itself(self):
        self.environment["LD_LIBRARY_PATH"] = str(BUILD / "lib/understudy/hip")
        self.refused(CALIBRATE, "the simulator was loaded")


if __name__ == "__main__":
    unittest.main()
