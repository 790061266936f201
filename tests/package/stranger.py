"""What the package tests share: commands, run as somebody outside the checkout would."""

import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["BUILD"])
CMAKE = os.environ["CMAKE"]
CTEST = os.environ["CTEST"]


def run(*command, status=0, cwd=None, **variables):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    if result.returncode != status:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def configure_consumer(build, *options, **variables):
    examples = f"-DEXAMPLES={ROOT}/examples"
    run(CMAKE, "-G", "Ninja", "-S", HERE / "consumer", "-B", build, examples, *options, **variables)


def registered_tests(build):
    listing = json.loads(run(CTEST, "--test-dir", build, "--show-only=json-v1").stdout)
    return sorted(test["name"] for test in listing["tests"])


CONSUMER_TESTS = ["hip", "sycl", "ur", "young.conformance.device", "young.conformance.mock"]
