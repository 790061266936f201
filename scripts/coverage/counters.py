"""Finds the compiler's notes (.gcno) and a run's counters (.gcda), and checks that they match."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from refusal import Refusal, say
from scope import Scope

# Both kinds of file start with a magic word, the compiler's version and a stamp of the compilation.
VERSION = slice(4, 8)
IDENTITY = slice(4, 12)
HEADER_BYTES = 12
SOURCE_NAME = re.compile(
    rb"\.(c|cc|cpp|cxx|c\+\+|cu|hip|h|hh|hpp|hxx|cuh|inc|inl|ipp|tcc|def)$", re.I
)


@dataclass
class Unit:
    """One object file."""

    notes: Path
    counters: Path | None
    version: str  # "B22*" is GCC 12.2
    sources: dict[str, str]  # from the path where it was compiled, to the notes' spelling


@dataclass
class Measurement:
    """What one run left."""

    units: list[Unit]
    names: dict[str, str]  # for each of the units' sources that counts
    results: list[Path] = field(default_factory=list)
    build: Path | None = None  # where it is on this machine

    def has_counters(self) -> bool:
        return any(unit.counters for unit in self.units)

    def compiled(self) -> set[str]:
        sources = {source for unit in self.units for source in unit.sources}
        return {name for source, name in self.names.items() if source in sources}


def is_source(name: str) -> bool:
    return SOURCE_NAME.search(os.fsencode(name)) is not None


def sources_in(content: bytes, notes: Path, build: Path) -> dict[str, str]:
    """Every version of the format keeps file names between zero bytes."""
    words = content[HEADER_BYTES:].split(b"\0")
    # GCC starts with its working directory. Clang's is a folder above the notes.
    recorded = [word for word in words[:5] if word.startswith(b"/")][:1]
    folders = [*map(os.fsdecode, recorded)] or [str(each) for each in (build, *notes.parents)]
    sources = {}
    # The function that constructs a file's globals is named after that file.
    names = {word for word in words if not word.startswith(b"_GLOBAL__")}
    for word in map(os.fsdecode, filter(SOURCE_NAME.search, names)):
        paths = [os.path.normpath(os.path.join(folder, word)) for folder in folders]
        sources[next(filter(os.path.exists, paths), paths[0])] = word
    return sources


def read_unit(notes: Path, counters: Path | None, folder: Path) -> Unit:
    content = notes.read_bytes()
    if not content.startswith(b"oncg"):
        raise Refusal(f"{notes} is not a compiler's coverage notes")
    # A process that is killed as it exits can leave an empty file.
    head = counters.read_bytes()[:HEADER_BYTES] if counters else b""
    if head and head[IDENTITY] != content[IDENTITY]:
        raise Refusal(f"{counters} was written by another build than {notes.name}; run it again")
    version = content[VERSION][::-1].decode(errors="replace")
    return Unit(notes, counters if head else None, version, sources_in(content, notes, folder))


def files_under(folder: Path, suffix: str) -> Iterator[Path]:
    """A build folder inside this one, as a test may make, is not part of it."""
    for parent, folders, files in os.walk(folder):
        if "CMakeCache.txt" in files and Path(parent) != folder and is_cmake_build(folder):
            folders.clear()
            continue
        folders.sort()
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(suffix))


def is_cmake_build(folder: Path) -> bool:
    return (folder / "CMakeCache.txt").exists()


def units_in(folder: Path, diverted: Path | None = None) -> list[Unit]:
    """`diverted` is the GCOV_PREFIX of the run, if its counters are not beside the notes."""
    counters_of: dict[Path, Path | None] = dict.fromkeys(files_under(folder, ".gcno"))
    for counters in files_under(diverted or folder, ".gcda"):
        parts = counters.with_suffix(".gcno").relative_to(diverted or folder).parts
        # Under the prefix stands the whole path that the build had when it was compiled.
        starts = range(len(parts) if diverted else 1)
        candidates = (folder.joinpath(*parts[start:]) for start in starts)
        notes = next((each for each in candidates if each in counters_of), None)
        is_ours = diverted is None or Path("/", *parts).resolve() == notes
        # A bundle carries the notes of adapters/ alone, whatever else was instrumented.
        if notes is None and diverted is None and any((folder / parts[0]).rglob("*.gcno")):
            raise Refusal(f"{counters} has no .gcno beside it")
        if notes is not None and (is_ours or notes_match(notes, counters)):
            counters_of[notes] = counters
    return [read_unit(notes, counters, folder) for notes, counters in counters_of.items()]


def notes_match(notes: Path, counters: Path) -> bool:
    with notes.open("rb") as one, counters.open("rb") as other:
        return one.read(HEADER_BYTES)[IDENTITY] == other.read(HEADER_BYTES)[IDENTITY]


def changed_source(unit: Unit, names: dict[str, str]) -> str | None:
    compiled = unit.notes.stat().st_mtime_ns
    for source in sorted(unit.sources.keys() & names.keys()):
        if not os.path.exists(source) or os.stat(source).st_mtime_ns > compiled:
            return names[source]
    return None


def measure_build(build: Path, scope: Scope, diverted: Path | None = None) -> Measurement:
    units = units_in(build, diverted)
    if not units:
        raise Refusal(f"{build} has no .gcno files; compile and link it with --coverage")
    sources = {source for unit in units for source in unit.sources}
    names = {source: name for source in sources if (name := scope.name_of(source))}
    if not names:
        raise Refusal(
            f"{build} was built from no file that counts under {scope.root}; see --source"
        )
    current = []
    for unit in units:
        changed = changed_source(unit, names)
        if changed is None:
            current.append(unit)
        elif unit.counters:
            raise Refusal(
                f"{changed} has changed since {unit.notes} was compiled; build and run it again, "
                "or delete its .gcda if it is no longer built"
            )
        else:
            say(f"leaving out {unit.notes}, which never ran and is older than {changed}")
    return Measurement(current, names, build=build)
