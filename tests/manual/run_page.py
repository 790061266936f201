"""Holds one page of the manual to the product. CONTRIBUTING.md describes the conventions."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^(?:[ ]*<!-- (?P<key>needs|file): (?P<value>.+?) -->\n+)?"
    r"(?P<indent>[ ]*)```(?P<language>[\w+]*)\n(?P<text>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)
CODE_FOLDERS = ("examples", "tests", "conformance", "adapters", "mocks")
CODE_FILES = {"cpp": ("*.[ch]pp",), "c": ("*.[ch]",), "cmake": ("CMakeLists.txt", "*.cmake")}
COULD_NOT_RUN = (2, 126, 127)


@dataclass
class Block:
    line: int
    language: str
    text: str
    needs: str | None
    file: str | None


def blocks(page):
    for match in BLOCK.finditer(page):
        note = {match["key"]: match["value"]}
        text = re.sub(rf"^{match['indent']}", "", match["text"], flags=re.MULTILINE)
        line = page.count("\n", 0, match.start("language")) + 1
        yield Block(line, match["language"], text, note.get("needs"), note.get("file"))


def run(script, folder):
    path = f"{folder}/build/bin{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def script_problems(block, folder):
    result = run(block.text, folder)
    if result.returncode != 0:
        yield f"exit status {result.returncode}:\n{result.stdout}"


def transcript_problems(block, folder):
    """A transcript may show a failure. It shows a refusal by its first word, `understudy:`."""
    text = block.text.replace("\\\n", " ")
    for command, first_line in re.findall(r"^\$ (.*)\n(?=(.*))", text, re.MULTILINE):
        result = run(command, folder)
        shows_refusal = first_line.startswith("understudy:") and first_line in result.stdout
        if result.returncode in COULD_NOT_RUN and not shows_refusal:
            yield f"`{command}` could not run:\n{result.stdout}"


def words(code):
    return " ".join(code.split())


def excerpt_problems(block):
    sources = [
        words(path.read_text())
        for folder in CODE_FOLDERS
        for pattern in CODE_FILES[block.language]
        for path in (ROOT / folder).rglob(pattern)
    ]
    for paragraph in re.split(r"\n\s*(?:(?://|#) \.\.\.)?\n", block.text):
        if not any(words(paragraph) in source for source in sources):
            yield f"no file that the tests build has this code:\n{paragraph}"


def block_problems(block, folder):
    if block.file:
        (folder / block.file).write_text(block.text)
    elif block.needs:
        yield from unknown_flags(block, folder)
    elif block.language == "sh":
        yield from script_problems(block, folder)
    elif block.language == "console":
        yield from transcript_problems(block, folder)
    elif block.language in CODE_FILES:
        yield from excerpt_problems(block)


def unknown_flags(block, folder):
    """What cannot run here must still use the flags that its command has."""
    text = block.text.replace("\\\n", " ")
    for command, arguments in re.findall(
        r"\bunderstudy (\w+) (--\w.*?)(?: -- |[|;&#]|$)", text, re.M
    ):
        known = re.findall(r"--[\w-]+", run(f"understudy {command} --help", folder).stdout)
        for flag in re.findall(r"(?<!\S)--[\w-]+", arguments):
            if flag not in known:
                yield f"`understudy {command}` has no {flag}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def link_problems(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link {link} leads nowhere"


def page_problems(page, build):
    yield from link_problems(page)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ROOT.iterdir():
            if not part.name.startswith("build"):
                (folder / part.name).symlink_to(part)
        (folder / "build").symlink_to(build)
        for block in blocks(page.read_text()):
            for problem in block_problems(block, folder):
                yield f"{page}:{block.line}: {problem}"


if __name__ == "__main__":
    sys.exit("\n".join(page_problems(Path(sys.argv[1]), Path(os.environ["BUILD"]))) or 0)
