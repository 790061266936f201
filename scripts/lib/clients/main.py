"""Runs packaged third-party programs on a simulated MI210, and prints the manual's table."""

import argparse
import csv
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from packages import Packages, Run

ROOT = Path(__file__).resolve().parents[3]
TARGET = "gfx90a:sramecc+:xnack-"
GGML_BATCH = 25


@dataclass
class Result:
    what: str
    runs: dict[str, Run]
    least_share: float = 1


class Clients(Packages):
    seed = 1
    count = 300
    jobs = 1

    def drawn(self, cases: Iterable[str]) -> list[str]:
        every = sorted(set(cases))
        return random.Random(self.seed).sample(every, min(self.count, len(every)))

    def each(self, cases: list[str], run: Callable[[str], Run]) -> dict[str, Run]:
        def timed(case: str) -> Run:
            start = time.monotonic()
            done = run(case)
            verdict = "passed" if done.has_passed else "FAILED"
            print(
                f"  {verdict} in {time.monotonic() - start:.1f} s: {case[:120]!r}", file=sys.stderr
            )
            return done

        with ThreadPoolExecutor(self.jobs) as pool:
            return dict(zip(cases, pool.map(timed, cases), strict=True))

    def rocrand(self) -> Result:
        folder = self.root / "usr/libexec/rocm/librocrand1-tests"
        cases, suite = [], ""
        for program in folder.glob("test_*"):
            for line in self.run(program, "--gtest_list_tests").output.splitlines():
                if found := re.fullmatch(r"(\S+\.)( +#.*)?|  (\S+)( +#.*)?", line):
                    suite = found[1] or suite
                    if found[3] and "DISABLED_" not in suite + found[3]:
                        cases.append(f"{program.name} {suite}{found[3]}")

        def run(case: str) -> Run:
            program, name = case.split()
            return self.run(folder / program, f"--gtest_filter={name}")

        return Result(f"Drawn from its {len(cases)} tests", self.each(self.drawn(cases), run), 0.95)

    def ggml(self) -> Result:
        program = self.root / "usr/libexec/x86_64-linux-gnu/ggml/test-backend-ops"
        listing = self.run(program, "support", "-b", "ROCm0", "--output", "csv", times=5).output
        rows = csv.DictReader(line for line in listing.splitlines() if line.startswith('"'))
        cases = {f"{row['op_name']}({row['op_params']})" for row in rows if row["supported"] == "1"}

        # Starting it takes seconds, so only a case that did not pass in a batch runs alone.
        def run(names: str) -> Run:
            done = self.run(program, "-b", "ROCm0", "-o", names.replace("\n", ","))
            done.output = re.sub(r"\x1b\[[0-9;]*m", "", done.output)
            return done

        def has_passed(case: str, done: Run) -> bool:
            verdicts = re.findall(rf"{re.escape(case)}:.*?(OK|FAIL)", done.output)
            return set(verdicts) == {"OK"} and all(f["rule"] != "unmodelled" for f in done.findings)

        drawn = self.drawn(cases)
        batches = [
            "\n".join(drawn[at : at + GGML_BATCH]) for at in range(0, len(drawn), GGML_BATCH)
        ]
        runs = {
            case: done
            for batch, done in self.each(batches, run).items()
            for case in batch.split("\n")
        }
        runs |= self.each([case for case in drawn if not has_passed(case, runs[case])], run)
        runs = {c: Run(has_passed(c, done), done.output, done.findings) for c, done in runs.items()}
        return Result(f"Drawn from the {len(cases)} that `test-backend-ops` supports", runs, 0.95)

    def llama(self) -> Result:
        program = self.root / "usr/libexec/x86_64-linux-gnu/llama.cpp-tests/test-llama-archs"
        done = self.run(program, "-a", "llama", "-s", str(self.seed), "-b", "ROCm0", times=10)
        done.has_passed &= bool(re.search(r"MI210.*OK", done.output))
        what = "A made-up model, all layers offloaded, gives the logits of its CPU back end"
        return Result(what, {"llama": done})

    def own_program(self, source: str, libraries: str, what: str, *sizes: str) -> Result:
        program = self.compile(source, *libraries.split())
        return Result(what, self.each(list(sizes), lambda size: self.run(program, size, times=5)))

    def rocblas(self) -> Result:
        what = "`sgemm` of several sizes, against a loop on the CPU"
        return self.own_program("sgemm.cpp", "librocblas.so.4", what, "1", "37", "64", "200", "512")

    def rocsolver(self) -> Result:
        what = "`dgesv` solves systems of several sizes"
        return self.own_program(
            "solve.cpp", "librocsolver.so.0 librocblas.so.4", what, "3", "50", "130"
        )

    def rocfft(self) -> Result:
        what = "Transforms of several lengths, compiled by hiprtc, against the definition"
        return self.own_program(
            "transform.cpp", "librocfft.so.0", what, "64", "1000", "127", "8192"
        )

    def starpu(self) -> Result:
        folder = self.libraries / "starpu/examples"
        names = ["block", "fblock", "fmatrix", "ftensor", "fvector", "mult", "vector_scal"]
        runs = self.each(names, lambda name: self.run(folder / name, STARPU_NCPU="0"))
        return Result("Examples, with no CPU worker", runs)

    def decoder(self) -> Result:
        names = ("librocrand.so.1", "librocblas.so.4", "ggml/backends0/libggml-hip.so")
        files = [self.libraries / name for name in names]
        files += (self.root / "usr/libexec/rocm/librocrand1-tests").glob("test_*")
        files += (self.libraries / "rocblas").glob("**/*gfx90a*co")
        oracle = [sys.executable, str(ROOT / "tests/mocks/gpu/decoder_oracle.py")]
        command = [*oracle, str(self.build / "tests/gpu_assembly"), TARGET, *map(str, files)]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        verdict = done.stdout.strip().rpartition("\n")[2] or "the comparison did not run"
        return Result(verdict, {"all": Run(done.returncode == 0, done.stdout)})


PACKAGES = {
    "rocrand": ["librocrand1-tests"],
    "ggml": ["libggml0-backend-hip", "llama.cpp-tests"],
    "llama": ["llama.cpp-tests", "libggml0-backend-hip"],
    "rocblas": ["librocblas4"],
    "rocsolver": ["librocsolver0"],
    "rocfft": ["librocfft0", "libhiprtc6", "libhiprtc-builtins6"],
    "starpu": ["starpu-examples", "ocl-icd-libopencl1"],
    "decoder": ["librocblas4", "librocrand1-tests", "libggml0-backend-hip"],
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/clients", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(PACKAGES)}")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--folder", type=Path, default=ROOT / ".deps/clients", help="takes 8 GB")
    parser.add_argument("--seed", type=int, default=Clients.seed, help="draws the cases")
    parser.add_argument("--count", type=int, default=Clients.count, help="of a large suite's cases")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each case")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(PACKAGES):
        parser.error(f"there is no client named {name}")
    if not (arguments.build / "bin/understudy").exists():
        parser.error(f"{arguments.build} has no bin/understudy; run scripts/test first")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    clients = Clients(arguments.folder.resolve(), arguments.build.resolve(), arguments.timeout)
    clients.seed, clients.count, clients.jobs = arguments.seed, arguments.count, arguments.jobs
    print("| Client | What runs | Passes | Findings |\n|---|---|---|---|", flush=True)
    status = 0
    for name in arguments.names or PACKAGES:
        try:
            clients.unpack(PACKAGES[name])
            result: Result = getattr(clients, name)()
        except subprocess.CalledProcessError as error:
            print(f"{name} could not be fetched or built: {error}", file=sys.stderr)
            status = 2
            continue
        passed = sum(run.has_passed for run in result.runs.values())
        rules = Counter(
            r for run in result.runs.values() for r in {f["rule"] for f in run.findings}
        )
        findings = ", ".join(f"`{rule}` in {count}" for rule, count in sorted(rules.items()))
        title = f"{name} {clients.version_of(PACKAGES[name][0]) if name != 'decoder' else ''}"
        skipped = sum(run.has_skipped for run in result.runs.values())
        count = f"{passed} of {len(result.runs)}" + (
            f"; {skipped} skip themselves" if skipped else ""
        )
        print(f"| {title.strip()} | {result.what} | {count} | {findings or 'None'} |", flush=True)
        log = clients.folder / f"{name}.log"
        notable = [(c, run) for c, run in result.runs.items() if not run.has_passed or run.findings]
        log.write_text(
            "".join(
                f"== {'passed' if r.has_passed else 'FAILED'} {c}\n{r.output}\n" for c, r in notable
            )
        )
        if notable:
            print(f"{name}: the output of each failure and finding is in {log}", file=sys.stderr)
        if not result.runs or passed < result.least_share * len(result.runs):
            status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main())
