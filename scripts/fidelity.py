#!/usr/bin/env python3
"""Rewrites the tables of docs/fidelity.md from the simulator's sources and built libraries."""

import argparse
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/fidelity.md"
SOURCES = ROOT / "mocks/hip/simulated"
MARKER = "<!-- scripts/fidelity.py writes the rest of this page. -->\n"
UNMODELLED_HEADING = "## Functions that are not modelled"

# The first that matches names a function's family.
FAMILIES = {
    "External semaphores": r"ExternalSemaphore",
    "Interoperation with graphics": r"hipGL|hipGraphics",
    "Profiler callbacks": r"Tracer|ApiName|CmdName",
    "Others": r"",
}


@dataclass(frozen=True, order=True)
class Model:
    source: str
    evidence: str


def evidence_in(source: Path) -> str:
    """The sentence after "Evidence:" in the comment that opens the file."""
    opening = re.match(r"(//.*\n)*", source.read_text())
    comment = " ".join(opening[0].replace("//", "").split()) if opening else ""
    found = re.search(r"Evidence: (.*?)\.( |$)", comment)
    if not found:
        raise SystemExit(f"{source} defines entry points, so its first comment needs 'Evidence:'.")
    return found[1]


def modelled_functions() -> dict[str, Model]:
    return {
        name: Model(str(source.relative_to(SOURCES)), evidence_in(source))
        for source in SOURCES.rglob("*.cpp")
        for name in re.findall(r"^(?:\w[\w *]* )?Runtime::(\w+)\(", source.read_text(), re.M)
    }


def demangled_symbols(library: Path, *options: str) -> str:
    command = ["nm", "--demangle", "--defined-only", *options, str(library)]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def exported_functions(library: Path) -> set[str]:
    names = re.findall(r" T ((?:__)?hip\w+)[(@\n]", demangled_symbols(library, "--dynamic"))
    return {name.removesuffix("R0600").removesuffix("_spt") for name in names}


def listed_as_unmodelled(page: str) -> set[str]:
    return set(re.findall(r"`((?:__)?hip\w+)`", page.partition(UNMODELLED_HEADING)[2]))


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, tuple("---" for _ in header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def release_rows() -> Iterable[tuple[str, ...]]:
    row = r'constexpr auto (\w+) =\s*(since|before|Behaviour)[({](.*?),\s*"(.*?)"[)}];'
    for name, form, bounds, evidence in re.findall(row, (SOURCES / "releases.hpp").read_text()):
        versions = [".".join(each) for each in re.findall(r"\{(\d+), (\d+)\}", bounds)]
        words = {"since": "from {}", "before": "before {}", "Behaviour": "from {}, before {}"}
        yield name.replace("_", " ").capitalize(), words[form].format(*versions), evidence


def family_rows(names: Iterable[str]) -> Iterable[tuple[str, ...]]:
    left = sorted(names)
    for family, pattern in FAMILIES.items():
        members = [name for name in left if re.search(pattern, name)]
        left = [name for name in left if name not in members]
        if members:
            yield family, str(len(members)), listed(members)


def source_rows(modelled: dict[str, Model]) -> Iterable[tuple[str, ...]]:
    for model in sorted(set(modelled.values())):
        names = sorted(name for name in modelled if modelled[name] == model)
        yield f"`{model.source}`", model.evidence, listed(names)


def rewritten(page: str, exported: set[str]) -> str:
    modelled = modelled_functions()
    unmodelled = exported - modelled.keys()
    sections = [
        page.partition(MARKER)[0] + MARKER,
        "## What differs between releases\n",
        table(("Behaviour", "ROCm", "Evidence"), release_rows()),
        f"## Functions that are modelled ({len(modelled)})\n",
        table(
            ("Source, under `mocks/hip/simulated/`", "Evidence", "Functions"), source_rows(modelled)
        ),
        f"{UNMODELLED_HEADING} ({len(unmodelled)})\n",
        table(("Family", "Count", "Functions"), family_rows(unmodelled)),
    ]
    return "\n".join(sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    libraries = list(parser.parse_args().build.glob("lib/understudy/hip/libamdhip64.so.*"))
    if not libraries:
        raise SystemExit("No simulator is built there. Run scripts/check first.")
    exported = {name for library in libraries for name in exported_functions(library)}
    PAGE.write_text(rewritten(PAGE.read_text(), exported))


if __name__ == "__main__":
    main()
