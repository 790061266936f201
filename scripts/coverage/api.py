"""Which entry points and error codes the cases reached."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from model import Share
from refusal import Refusal

RESULTS_FORMAT = 1
SUCCESSES = ("UR_RESULT_SUCCESS", "hipSuccess", "")

Reached = dict[str, set[str]]  # the results of each entry point


@dataclass
class Run:
    tier: str
    reached: Reached
    finished: bool


def read_run(folder: Path) -> Run:
    file = folder / "results.json"
    try:
        results = json.loads(file.read_bytes())
        if results["format"] != RESULTS_FORMAT:
            raise Refusal(f"{file} has format {results['format']}, not {RESULTS_FORMAT}")
        reached = {call: set(map(str, codes)) for call, codes in results.get("api", {}).items()}
        finished = results.get("complete") is not False and results.get("verdict") != "incomplete"
        return Run(str(results["tier"]), reached, finished)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"{file} is not the results of a run") from error


@dataclass
class Api:
    title: str
    prefix: str
    calls: set[str] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    reached: dict[str, Reached] = field(default_factory=dict)  # by tier
    is_listed: bool = False  # `calls` and `errors` are the whole API, not only what was reached

    def add(self, run: Run) -> None:
        tier = self.reached.setdefault(run.tier, {})
        for call, codes in run.reached.items():
            if call.lstrip("_").startswith(self.prefix):
                tier.setdefault(call, set()).update(codes)
                self.calls.add(call)
                self.errors |= codes.difference(SUCCESSES)

    def errors_in(self, tier: str) -> set[str]:
        return self.errors & set().union(*self.reached[tier].values())

    def figures(self, tier: str) -> tuple[str, str]:
        """Entry points, and error codes."""
        if tier not in self.reached:
            return ("not run", "not run")
        calls = Share(len(self.reached[tier]), len(self.calls))
        errors = Share(len(self.errors_in(tier)), len(self.errors))
        return (str(calls), str(errors)) if self.is_listed else (str(calls.hit), str(errors.hit))


def reached_by(runs: list[Run], understudy: Path | None) -> list[Api]:
    apis = {"ur": Api("UR", "ur"), "hip": Api("HIP", "hip")}
    if understudy and runs:
        listing = subprocess.run([understudy, "api-names"], capture_output=True, text=True).stdout
        for prefix, kind, name in map(str.split, listing.splitlines()):
            (apis[prefix].calls if kind == "call" else apis[prefix].errors).add(name)
            apis[prefix].is_listed = True
    for api in apis.values():
        for run in runs:
            api.add(run)
    return list(apis.values())
