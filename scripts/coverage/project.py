"""Finds, builds and runs Understudy itself."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from refusal import Refusal
from verdict import Cases, Verdict

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1] if (HERE.parents[1] / "CMakePresets.json").exists() else None
OWN_BUILD = "build-coverage"


def cache_entry(build: Path, name: str) -> str | None:
    cache = build / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    found = re.search(rf"^{name}:\w+=(.*)$", text, re.MULTILINE)
    return found[1] if found else None


def build(target: str) -> Path:
    """Progress goes to standard error, which keeps standard output for the verdict."""
    if CHECKOUT is None:
        raise Refusal("this is an installed Understudy; name your adapter's folder with --build")
    steps: list[list[str | Path]] = [
        [CHECKOUT / "scripts/setup", "--partial", "coverage"],
        ["cmake", "-S", CHECKOUT, "--preset", "coverage", "--log-level=NOTICE"],
        ["cmake", "--build", CHECKOUT / OWN_BUILD, "--target", target],
    ]
    environment = os.environ | {"PATH": f"{CHECKOUT}/.deps/tools/bin:{os.environ['PATH']}"}
    for step in steps:
        if subprocess.run(step, env=environment, stdout=sys.stderr).returncode != 0:
            raise Refusal(f"{OWN_BUILD} could not be built")
    return CHECKOUT / OWN_BUILD


def find_understudy(build_folder: Path | None) -> Path | None:
    installed = HERE.parents[2] if len(HERE.parents) > 2 else None
    for prefix in (build_folder, CHECKOUT / "build" if CHECKOUT else installed):
        if prefix and (prefix / "bin/understudy").is_file():
            return prefix / "bin/understudy"
    on_path = shutil.which("understudy")
    return Path(on_path).absolute() if on_path else None


def run_counted(
    understudy: Path, verb: str, arguments: list[str], results: Path, counters: Path
) -> Verdict:
    """The counters go to a folder of their own, so earlier ones neither count nor are lost."""
    environment = os.environ | {"GCOV_PREFIX": str(counters), "GCOV_PREFIX_STRIP": "0"}
    command = [str(understudy), verb, "--out", str(results), *arguments]
    status = subprocess.run(command, env=environment).returncode
    if status not in (0, 1):
        raise Refusal(f"`understudy {verb}` could not run; its message is in the log")
    # A command for the mock tier names the results, which will lie where the archive is unpacked.
    for file in results.glob("*"):
        file.write_bytes(file.read_bytes().replace(bytes(results), b"results"))
    return Verdict(status)


def report(understudy: Path, folder: Path) -> Cases:
    """Of the results in that folder. Its paths are relative, since the page shows them."""
    (folder / "index.html").touch()  # for the page to link to
    command = [str(understudy), "report", "--out", "report.html", "--markdown", "report.md"]
    command += ["--coverage", ".", "results"]
    run = subprocess.run(command, cwd=folder, capture_output=True)
    said = " ".join(os.fsdecode(run.stderr or run.stdout).removeprefix("understudy:").split())
    markdown = folder / "report.md"
    text = markdown.read_text("utf-8", "replace") if markdown.exists() else ""
    found = re.search(r"^## (.*)\n((?s:.*))", text, re.MULTILINE)
    if found is None or run.returncode not in list(Verdict):
        raise Refusal(f"`understudy report` could not run: {said}")
    # The program on PATH may be an older one, which exits with 0 whatever it wrote.
    written = next((each for each in Verdict if found[1].startswith(each.word)), Verdict.INCOMPLETE)
    return Cases(max(written, Verdict(run.returncode)), found[1], found[2].strip(), said)
