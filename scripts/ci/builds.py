"""Runs the user's build, and builds a suite for its headers."""

import hashlib
import os
import subprocess
from pathlib import Path

import job_log
from counters import files_under, units_in
from refusal import Refusal

# The CI service's credentials, and the files through which a step changes those after it.
WITHHELD = """GITHUB_TOKEN GH_TOKEN ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY
GITLAB_TOKEN CI_JOB_TOKEN CI_REPOSITORY_URL CI_REGISTRY_PASSWORD CI_DEPLOY_PASSWORD
CI_DEPENDENCY_PROXY_PASSWORD"""
COVERAGE_FLAGS = "--coverage -O0 -g"


def without_credentials() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in WITHHELD.split()}


def build_environment(prefix: Path, rocm: str) -> dict[str, str]:
    environment = without_credentials()
    own = prefix / f"lib/understudy/rocm{rocm}"
    if rocm and not (rocm.isdecimal() and own.is_dir()):
        have = sorted(each.name[4:] for each in prefix.glob("lib/understudy/rocm[0-9]*"))
        raise Refusal(f"rocm is {rocm}, and this Understudy has {', '.join(have) or 'no choice'}")
    if rocm or not environment.get("ROCM_PATH"):
        environment["ROCM_PATH"] = str(own)

    def append(name: str, separator: str, *values: str) -> None:
        environment[name] = separator.join(filter(None, [environment.get(name), *values]))

    append("CFLAGS", " ", COVERAGE_FLAGS)
    append("CXXFLAGS", " ", COVERAGE_FLAGS)
    append("LDFLAGS", " ", "--coverage")
    append("CMAKE_PREFIX_PATH", ":", environment["ROCM_PATH"], str(prefix))
    append("PATH", ":", str(prefix / "bin"))
    return environment | {"UNDERSTUDY_PREFIX": str(prefix)}


def moved(environment: dict[str, str], top: Path, base_top: Path) -> dict[str, str]:
    """The variables that name the checkout lead the base's build to its own."""
    names = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")
    same = [
        name for name in names if name in environment and Path(environment[name]).resolve() == top
    ]
    return environment | dict.fromkeys(same, str(base_top))


def build(
    side: str, commands: str, folder: Path, adapter: Path, environment: dict[str, str]
) -> None:
    job_log.say(f"building {side}")
    command = ["bash", "-e", "-o", "pipefail", "-c", commands]
    status = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL
    ).returncode
    if status != 0:
        raise Refusal(f"{side} does not build: exit status {status}; the job's log has the errors")
    if not (folder / adapter).is_file():
        raise Refusal(f"the build of {side} made no {adapter}")


def require_coverage(side: str, build_folder: Path) -> None:
    if not any(files_under(build_folder, ".gcno")):
        raise Refusal(f"the build of {side} made no .gcno files; it must use CXXFLAGS and LDFLAGS")


def require_own_sources(base_build: Path, of_change: set[Path]) -> None:
    """A base that was built from the change has all its bugs, so anything would pass."""
    require_coverage("the base", base_build)
    units = units_in(base_build)
    used = {Path(source).resolve() for unit in units for source in unit.sources}
    if shared := sorted(used & of_change):
        raise Refusal(
            f"the base was built from the change's {shared[0].name}; "
            "give the build relative paths, so that it can run in a second checkout"
        )


def suite_for(ur_root: Path, prefix: Path, scratch: Path) -> Path:
    """The base shares the change's suite, unless their headers differ."""
    headers = sorted(each for each in ur_root.glob("include/**/ur_*") if each.is_file())
    if not headers:
        raise Refusal(f"ur-root is {ur_root}, which has no UR headers under include")
    digest = hashlib.sha256(b"\0".join(map(Path.read_bytes, headers))).hexdigest()
    folder = scratch / f"suite-{digest[:12]}"
    if not folder.exists():
        job_log.say(f"building the suite on the headers of {ur_root}")
        command = [prefix / "libexec/understudy/build-suite", ur_root, folder]
        if subprocess.run(command, env=without_credentials()).returncode != 0:
            raise Refusal("the suite does not build on ur-root; the job's log has the errors")
    return folder / "libexec/understudy/suite-ur"
