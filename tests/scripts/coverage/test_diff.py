"""--diff: which changed lines no case ran."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tiny_project import Checkout, Scratch, rows_of

NOT_RUN = "Not run by the mock tier"
NOT_COMPILED = "Not compiled, so not run"
NO_CODE = "In files with no compiled code, so not counted"


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, "-c", "commit.gpgSign=false", *words]
    subprocess.run(command, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=change")


def listed(run):
    groups = re.findall(r"^(.*) \(\d+\):\n((?:  .*\n)+)", run.stdout, re.MULTILINE)
    return {title: [line.strip() for line in lines.splitlines()] for title, lines in groups}


class Diff(Scratch):
    """The sources are in a subfolder of the repository, on a branch that left `main`."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.top = self.folder / "repository"
        self.tiny = Checkout(self.top / "unified runtime")
        self.write("../.gitignore", "build/\nresults/\n")
        git(self.top, "init", "--initial-branch=main")
        commit(self.top)
        git(self.top, "switch", "--create", "change")

    def write(self, name, text):
        (self.tiny.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tiny.root / name).write_text(text)

    def edit(self, *numbers, name="src/tiny.cpp"):
        lines = (self.tiny.root / name).read_text().split("\n")
        for number in numbers:
            lines[number - 1] += " "
        self.write(name, "\n".join(lines))

    def diff(self, *arguments, status=0, **variables):
        self.tiny.compile()
        for counters in self.tiny.build.glob("*.gcda"):
            counters.unlink()
        self.tiny.play("mock")
        run = self.tiny.report("--diff=main", *arguments, **variables)
        self.assert_status(run, status)
        return run

    def test_lines_are_listed_by_tier_in_each_output(self):
        self.edit(1, 27, 30, 31, 32, 35)
        commit(self.top)
        git(self.top, "branch", "--force", "main")
        shutil.copy(self.here.root / "src/tiny.cpp", self.tiny.root / "src")
        run = self.diff("--results=results", "--device", self.archive)
        expected = {
            "Run by neither tier": ["src/tiny.cpp:35"],
            "Run by the device tier only": ["src/tiny.cpp:32"],
            "Run by the mock tier only": ["src/tiny.cpp:30-31"],
        }
        self.assertEqual(listed(run), expected)
        summary, page = self.tiny.output("summary.md"), self.tiny.output("index.html")
        for text in (run.stdout, summary, page):
            self.assertIn("80.0% (4/5). Not counted: 1 with no code", text)
        self.assertRegex(summary, "(?s)## Passed.*neither.*`src/tiny.cpp:35`.*### Coverage")
        self.assertIn(["src/tiny.cpp", "30-31"], rows_of(page))
        source = self.tiny.output(re.search(r'href="([^"]*)#L35"', page)[1])
        marked = [row[0] for row in rows_of(source) if row[0].endswith("+")]
        self.assertEqual(marked, [f"{line} +" for line in (1, 27, 30, 31, 32, 35)])

    def test_the_change_runs_from_the_merge_base_to_the_working_tree(self):
        git(self.top, "switch", "main")
        self.edit(2, name="src/unused.cpp")
        commit(self.top)
        git(self.top, "switch", "change")
        self.edit(32)
        commit(self.top)
        self.edit(33)
        git(self.top, "add", "--all")
        self.edit(35)
        self.write("src/new.cpp", "int one() {\n  return 1;\n}\n")
        for name in ("../outside.cpp", "tests/new.cpp", "notes.md", "other/CMakeCache.txt"):
            self.write(name, "int left_out;\n")
        # A build in the source folder must not hide that folder's new files.
        for name in ("other/made.cpp", "CMakeFiles/id.cpp", "CMakeCache.txt", "CMakeLists.txt"):
            self.write(name, "int left_out;\n")
        stored = {path: path.read_bytes() for path in self.top.glob(".git/**/*") if path.is_file()}
        expected = {
            NOT_RUN: ["src/tiny.cpp:32-33", "src/tiny.cpp:35"],
            NOT_COMPILED: ["src/new.cpp:1-3"],
        }
        self.assertEqual(listed(self.diff()), expected)
        after = {path: path.read_bytes() for path in self.top.glob(".git/**/*") if path.is_file()}
        self.assertEqual(after, stored, "the repository is only read")

    def test_a_macros_arguments_count_with_its_first_line(self):
        source = (self.tiny.root / "src/tiny.cpp").read_text()
        call = "int never(int n) {\n  return CHECKED(\n      // why (\n      n + %d);\n}\n"
        source += "#define CHECKED(value) (value)\n"
        self.write("src/tiny.cpp", source + call % 1)
        commit(self.top)
        git(self.top, "branch", "--force", "main")
        self.write("src/tiny.cpp", source + (call % 2).replace("why", "how"))
        run = self.diff("--diff-fail-under=50", status=1)
        self.assertEqual(listed(run), {NOT_RUN: [f"src/tiny.cpp:{source.count(chr(10)) + 4}"]})

    def test_a_renamed_file_has_only_its_edits(self):
        git(self.tiny.root, "mv", "src/tiny.cpp", "../earlier.cpp")
        commit(self.top)
        git(self.top, "branch", "--force", "main")
        (self.top / "earlier.cpp").rename(self.tiny.root / "src/tiny.cpp")
        self.edit(35)
        self.assertEqual(listed(self.diff()), {NOT_RUN: ["src/tiny.cpp:35"]})
        commit(self.top)
        self.assertEqual(listed(self.diff()), {NOT_RUN: ["src/tiny.cpp:35"]})

    def test_the_users_git_settings_hide_nothing(self):
        self.write("../.gitattributes", "*.cpp -diff\n")
        for setting in ("diff.noprefix=true", "color.ui=always", "diff.interHunkContext=9"):
            git(self.top, "config", *setting.split("="))
        self.edit(32, 35)
        run = self.diff(GIT_DIFF_OPTS="-u5", GIT_EXTERNAL_DIFF="true", GIT_DIR=".git")
        self.assertEqual(listed(run), {NOT_RUN: ["src/tiny.cpp:32", "src/tiny.cpp:35"]})

    def test_odd_names_and_contents_stay_text(self):
        names = {
            "a b.cpp": "a b.cpp",
            'é"\\*.cpp': 'é"\\*.cpp',
            "<img src=x>`@all|.cpp": "<img src=x>`@all|.cpp",
            "line\n::error::.cpp": "line\\n::error::.cpp",
            os.fsdecode(b"\xff.cpp"): "\\xff.cpp",
        }
        for name in names:
            self.write(f"src/{name}", "++ b/src/tiny.cpp\n@@ -1 +1,99 @@")
        shown = [f"src/{name}:1-2" for name in names.values()]
        self.assertCountEqual(listed(self.diff())[NOT_COMPILED], shown)
        self.assertIn("- `` src/<img src=x>`@all|.cpp:1-2 ``\n", self.tiny.output("summary.md"))
        self.assertNotIn("<img", self.tiny.output("index.html"))

    def test_a_file_that_was_not_compiled_is_not_covered(self):
        self.write("src/included.hpp", '#include "deep/declares.hpp"\n')
        self.write("src/unused.cpp", '#include "included.hpp"\nint unused() { return 1; }\n')
        commit(self.top)
        git(self.top, "branch", "--force", "main")
        self.write("src/deep/declares.hpp", "int unused();\n")
        self.edit(27)
        run = self.diff("--diff-fail-under=100")
        self.assertEqual(listed(run), {NO_CODE: ["src/deep/declares.hpp:1"]})
        self.write("src/declares.hpp", "inline int stray() { return 1; }\n")
        run = self.diff("--diff-fail-under=100", status=1)
        self.assertEqual(listed(run)[NOT_COMPILED], ["src/declares.hpp:1"])
        self.assertIn("50.0% (1/2) of its changed lines", run.stderr)

    def test_a_file_that_was_edited_and_not_built_again_is_not_covered(self):
        self.diff()
        self.edit(3, name="src/unused.cpp")
        run = self.tiny.report("--diff=main")
        self.assertEqual(listed(run), {NOT_COMPILED: ["src/unused.cpp:3"]})

    def test_a_submodules_changes_count(self):
        self.write("src/part/part.cpp", "int one;\nint two;\n")
        part = self.tiny.root / "src/part"
        git(part, "init")
        commit(part)
        commit(self.top)
        self.assertEqual(listed(self.diff()), {NOT_COMPILED: ["src/part/part.cpp:1-2"]})
        git(self.top, "branch", "--force", "main")
        self.edit(2, name="src/part/part.cpp")
        self.assertEqual(listed(self.diff()), {NOT_COMPILED: ["src/part/part.cpp:2"]})

    def test_thresholds_hold_for_the_changed_lines(self):
        self.assertIn("no line of a source file", self.diff("--diff-fail-under=100").stdout)
        self.edit(27, 35)
        self.diff("--diff-fail-under=50")
        self.diff("--diff-fail-under=src/unused.cpp=100")
        for option in ("--diff-fail-under=50.1", "--fail-under=70", "--fail-under=src=70"):
            self.diff(option, status=1)
            for name in ("summary.md", "report.md", "index.html"):
                self.assertIn("has 50.0% (1/2) of its changed lines", self.tiny.output(name))
        self.diff("--fail-under=70", "--diff-fail-under=0")
        self.assertIn("names scr", self.diff("--diff-fail-under=scr=50", status=2).stderr)
        self.assert_status(self.tiny.report("--diff-fail-under=50"), 2, "needs --diff")

    def test_a_large_change_has_a_short_summary_and_a_whole_list(self):
        for number in range(400):
            self.write(f"src/{'é' * 100}/{'|`' * 100}{number}.cpp", f"int n{number};\n")
        self.assertEqual(len(listed(self.diff())[NOT_COMPILED]), 400)
        summary = self.tiny.output("summary.md")
        self.assertIn("- and 390 more", summary)
        self.assertLess(len(summary.encode()), 4000)

    def refused_before_the_check(self, option, *causes):
        options = self.tiny.stand_in(check="touch checked")
        self.assert_status(self.tiny.report(*options, option), 2, *causes)
        self.assertFalse((self.tiny.root / "checked").exists())

    def test_what_git_cannot_compare_is_refused_at_once(self):
        for reference in ("mian", "main..change", "--output=x", "main:.gitignore", "^main"):
            self.refused_before_the_check(f"--diff={reference}", f"no commit {reference}")
        self.refused_before_the_check("--diff=", "it is empty")
        git(self.top, "checkout", "--orphan", "unrelated")
        self.edit(1)
        commit(self.top)
        self.refused_before_the_check("--diff=main", "no commit in common")
        self.write("../.gitignore", "unified*\n")
        git(self.tiny.root, "rm", "-r", "--cached", ".")
        self.refused_before_the_check("--diff=HEAD", "ignores")
        shutil.rmtree(self.top / ".git")
        self.refused_before_the_check("--diff=main", "not a git repository")

    def test_a_shallow_clone_serves_only_if_it_has_the_merge_base(self):
        self.edit(35)
        commit(self.top)
        git(self.folder, "clone", "--depth=1", "--no-single-branch", self.top.as_uri(), "clone")
        self.tiny.root = self.folder / "clone" / self.tiny.root.name
        self.tiny.build = self.tiny.root / "build"
        self.tiny.build.mkdir()
        git(self.tiny.root, "branch", "main", "origin/main")
        shutil.copy(self.here.build / "tiny", self.tiny.build)
        self.refused_before_the_check("--diff=main", "merge base", "git fetch --unshallow")
        self.refused_before_the_check("--diff=HEAD^", "no commit", "git fetch --unshallow")
        git(self.tiny.root, "fetch", "--deepen=1")
        self.assertEqual(listed(self.diff()), {NOT_RUN: ["src/tiny.cpp:35"]})


if __name__ == "__main__":
    unittest.main()
