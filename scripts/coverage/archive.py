"""A run from another machine: results/, coverage/ with notes and counters, and sources.sha256."""

import hashlib
import io
import os
import re
import shutil
import tarfile
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath

from counters import Measurement, units_in
from refusal import Refusal
from scope import Scope

MANIFEST = "sources.sha256"


def unpack(archive: Path, into: Path) -> None:
    """Takes only plain files, and none that would land outside the folder."""
    try:
        with tarfile.open(archive) as members:
            for member in members:
                path = PurePosixPath(member.name)
                if path.is_absolute() or ".." in path.parts:
                    raise Refusal(f"{archive} holds {member.name}, which is outside it")
                content = members.extractfile(member) if member.isfile() else None
                if content:
                    (into / path).parent.mkdir(parents=True, exist_ok=True)
                    with (into / path).open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise Refusal(f"{archive} is not a whole tar archive") from error


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def read_manifest(file: Path) -> dict[str, str]:
    """In the format of sha256sum, which starts a line with a backslash if it escaped the name."""
    digests = {}
    for line in re.finditer(rb"^(\\?)([0-9a-f]{64}) [ *](.+)$", file.read_bytes(), re.MULTILINE):
        name = line[3].replace(b"\\\\", b"\\") if line[1] else line[3]
        digests[os.path.normpath(os.fsdecode(name))] = line[2].decode()
    return digests


def root_of(sources: set[str], listed: dict[str, str]) -> PurePosixPath | None:
    """Where the checkout was on the machine that compiled them."""
    votes = Counter(
        parent
        for source in map(PurePosixPath, sorted(sources))
        for parent in source.parents
        if str(source.relative_to(parent)) in listed
    )
    return votes.most_common(1)[0][0] if votes else None


def measure_archive(archive: Path, scope: Scope, scratch: Path) -> Measurement:
    folder = archive if archive.is_dir() else scratch
    if not archive.is_dir():
        unpack(archive, folder)
    for part in (MANIFEST, "results/results.json"):
        if not (folder / part).is_file():
            raise Refusal(f"{archive} has no {part}, so it is not the archive of a run")
    units = units_in(folder / "coverage")
    if not any(unit.counters for unit in units):
        raise Refusal(f"{archive} has no counters; its adapter was built without --coverage")

    listed = read_manifest(folder / MANIFEST)
    sources = {source for unit in units for source in unit.sources}
    root = root_of(sources, listed)
    names = {}
    for source in sorted(sources) if root else ():
        name = os.path.relpath(source, str(root))
        if name not in listed or not scope.counts(name):
            continue
        if not (scope.root / name).is_file():
            raise Refusal(f"{archive} was built from {name}, which {scope.root} does not have")
        if digest(scope.root / name) != listed[name]:
            raise Refusal(f"{archive} was built from another {name} than the one in {scope.root}")
        names[source] = name
    if not names:
        raise Refusal(f"{archive} has counters for no file that counts under {scope.root}")
    return Measurement(units, names, [folder / "results"])


def save(measurement: Measurement, scope: Scope, archive: Path) -> None:
    if len(measurement.results) != 1:
        raise Refusal("--save needs the results of one run; give --adapter, or one --results")
    names = sorted(set(measurement.names.values()))
    manifest = os.fsencode("".join(f"{digest(scope.root / name)}  {name}\n" for name in names))
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=3, dereference=True) as members:
        entry = tarfile.TarInfo(MANIFEST)
        entry.size = len(manifest)
        members.addfile(entry, io.BytesIO(manifest))
        members.add(measurement.results[0], "results")
        for index, unit in enumerate(measurement.units):
            members.add(unit.notes, f"coverage/{index}/{unit.notes.name}")
            if unit.counters:
                members.add(unit.counters, f"coverage/{index}/{unit.counters.name}")
