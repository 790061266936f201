"""Every mistake is exit status 2, and one line that names the cause."""

import os
import re
import unittest
from pathlib import Path

from driver import BUILD, PROGRAM, SUBJECTS, TOY, TROUBLED, Session

CHECK = ["check", *TROUBLED, "--filter", "*.Passes"]


class Options(Session):
    def test_check(self):
        self.write("empty", "")
        self.write("newer.toml", "format = 99")
        for words, cause in [
            (["--machine", "mi250-node"], "mi250x-node"),
            (["--machine", ""], "empty"),
            (["--machine", "newer.toml"], "newer.toml:1"),
            (["--rocm", "4.5"], "5.1"),
            (["--rocm", "six"], "MAJOR"),
            (["--seed", "-1"], "--seed"),
            (["--jobs", "0"], "--jobs"),
            (["--timeout", "nan"], "--timeout"),
            (["--shard", "0/2"], "--shard"),
            (["--shard", "2/2"], "gets no case"),
            (["--tier", "gpu"], "--tier"),
            (["--filter", "Leaks"], "'*Leaks*' would"),
            (["--filter", "troubled.bad.Leeks"], "the nearest is troubled.bad.Leaks"),
            (["--exclude", "*"], "no case is left"),
            (["--expect", "absent.toml"], "absent.toml"),
            (["--expect", "newer.toml"], "newer.toml:1"),
            (["--accept"], "--expect"),
            (["--accept", "--expect", "no/such.toml"], "folder does not exist"),
            (["--suppress", "absent.toml"], "absent.toml"),
            (["--fail", "hipMaloc"], "the nearest is hipMalloc"),
            (["--fail", "hipMalloc:0"], "counted from 1"),
            (["--fail", "hipMalloc=hipSuccess"], "not an error"),
            (["--suite", "hipp"], "no suite named"),
            (["--suite", "./absent"], "no suite program"),
            (["--suite", PROGRAM], "did not start as a suite"),
            (["--subject", BUILD / "lib/libunderstudy.so.0"], "takes no --subject"),
            (["--out", "empty/out"], "empty/out"),
            (["--colour"], "--colour"),
        ]:
            with self.subTest(words):
                self.refused(CHECK + words, cause)

    def test_run_and_sweep(self):
        self.write("data", "")
        for command in ("run", "sweep"):
            for words, cause in [
                ([], "name the program"),
                (["--", "no-such-program"], "not on the PATH"),
                (["--", "data"], "try ./data"),
                (["--", "./data"], "Permission denied"),
                (["--", "./tmp"], "folder"),
                (["--machine", "all", "--", PROGRAM], "only `check`"),
                (["--machin", "pair", "--", PROGRAM], "no option --machin"),
                (["stray", "--", PROGRAM], "stray"),
            ]:
                with self.subTest([command, *words]):
                    self.refused([command, *words], cause)

    def test_other_commands(self):
        self.refused(["chekc"], "the nearest is check")
        self.refused(["machines", "lapptop"], "laptop")
        self.refused(["run", "--trace", "no/such.txt", "--", PROGRAM], "no/such.txt")
        self.refused(["check", "--suite", "hip", "--adapter", "a.so"], "for the ur suite")
        self.refused(["check", *TROUBLED, *TOY, "--subject", "a.so"], "one --suite")
        self.assertIn("check", self.understudy(status=2).err)


@unittest.skipUnless("FAKE_ADAPTERS" in os.environ, "needs Unified Runtime")
class Adapters(Session):
    def test_each_library_that_cannot_be_tested(self):
        fakes = os.environ["FAKE_ADAPTERS"]
        whole = (BUILD / "lib/libunderstudy.so.0").read_bytes()
        for library, causes in [
            ("absent.so", ["absent.so does not exist"]),
            ("tmp", ["is a folder"]),
            (self.write("text.so", "words"), ["not a shared library"]),
            (self.write("half.so", whole[:20000]), ["cut short"]),
            (SUBJECTS / "program", ["not a shared library"]),
            (f"{fakes}/libfake_plain.so", ["libfake_plain.so", "adapter"]),
            (f"{fakes}/libfake_needs_absent.so", ["libabsent.so.1"]),
            (f"{fakes}/libfake_longer.so", ["UR_ROOT"]),
            (f"{fakes}/libfake_needs_amdhip64.so", ["libamdhip64.so.1", "HIP_ROOT"]),
        ]:
            with self.subTest(library):
                self.refused(["check", "--adapter", library], *causes)


class Encodings(Session):
    def test_utf_16_is_named_and_the_changelogs_line_converts_it(self):
        changelog = (Path(__file__).parents[3] / "CHANGELOG.md").read_text()
        [convert] = re.findall(r"`(iconv .*?)`", changelog)
        program = ["--", PROGRAM, "leak"]
        self.understudy("run", "--out", "out", *program, status=1)
        known = "[[expect]]\ncase = '*'\nreason = 'größer'"
        for option, text in (
            ("--machine", "format = 1\n[[device]]\nlike = mi100\nmemory = 2 GiB\n"),
            ("--suppress", "format = 1\n[[suppress]]\nrule = 'leak-*'\n"),
            ("--expect", f"format = 1\n{known}\n"),
            ("--base", (self.folder / "out/results.json").read_text()),
        ):
            saved = "\ufeff" + text.replace("\n", "\r\n")
            status = 1 if option == "--machine" else 0
            with self.subTest(option):
                marked = self.write("marked", saved)
                self.understudy("run", option, marked, *program, status=status)
                for encoding in ("utf-16-le", "utf-16-be"):
                    old = self.write("OLD", saved.encode(encoding))
                    self.refused(["run", option, old, *program], "OLD is in UTF-16")
                    self.execute(convert, 0, shell=True)
                    self.understudy("run", option, "NEW", *program, status=status)


if __name__ == "__main__":
    unittest.main()
