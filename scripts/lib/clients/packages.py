"""Runs a program of Debian sid on the simulator, under sid's own C library."""

import json
import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Run:
    has_passed: bool
    """By the program's own verdict. Findings are counted apart."""
    output: str
    findings: list[dict[str, str]] = field(default_factory=list)
    has_skipped: bool = False


@dataclass
class Packages:
    folder: Path
    build: Path
    timeout_seconds: float

    @property
    def root(self) -> Path:
        return self.folder / "root"

    @property
    def libraries(self) -> Path:
        return self.root / "usr/lib/x86_64-linux-gnu"

    def unpack(self, names: list[str]) -> None:
        if not all(self.version_of(name) for name in names):
            subprocess.run([HERE / "unpack.sh", self.folder, *names], check=True)

    def version_of(self, package: str) -> str:
        stamps = sorted((self.folder / "unpacked").glob(f"{package}_*"))
        return re.sub(r"^\d+%3a|[-+].*", "", stamps[-1].name.split("_")[1]) if stamps else ""

    def compile(self, source: str, *libraries: str) -> Path:
        """One of our own small programs, against a library of the packages."""
        program = self.folder / Path(source).stem
        simulator = self.build / "lib/understudy/hip/libamdhip64.so.6"
        linked = [simulator, *(self.libraries / name for name in libraries)]
        command = ["c++", "-O1", "-std=c++17", str(HERE / source), "-o", str(program)]
        subprocess.run([*command, *linked, "-Wl,--allow-shlib-undefined"], check=True)
        return program

    def run(self, program: Path, *arguments: str, times: int = 1, **variables: str) -> Run:
        """`times` multiplies the time limit."""
        path = ":".join(str(self.libraries / each) for each in (".", "blas", "lapack"))
        loader = [str(self.libraries / "ld-linux-x86-64.so.2"), "--library-path", path]
        # ggml looks for its back ends in the current folder.
        backends = self.libraries / "ggml/backends0"
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
            understudy = [str(self.build / "bin/understudy"), "run", "--machine", "mi210"]
            with subprocess.Popen(
                [*understudy, "--out", scratch, "--", *loader, program, *arguments],
                cwd=backends if backends.exists() else scratch,
                env=os.environ | {"HOME": scratch, "XDG_CACHE_HOME": scratch} | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            ) as process:
                try:
                    process.wait(self.timeout_seconds * times)
                except subprocess.TimeoutExpired:
                    process.send_signal(signal.SIGTERM)
            output.seek(0)
            text = output.read().decode(errors="replace")
            cases = json.loads(Path(scratch, "results.json").read_text())["cases"]
        findings = [finding for case in cases for finding in case["findings"]]
        rules = {finding["rule"] for finding in findings}
        own_failures = [
            failure
            for case in cases
            for failure in case.get("failures", [])
            if failure["message"].partition(":")[0] not in rules
        ]
        has_run = any(case["status"] != "skip" for case in cases)
        has_passed = has_run and not own_failures and "unmodelled" not in rules
        return Run(has_passed, text, findings, has_skipped=not has_run)
