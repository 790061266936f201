"""A run from another machine: results/, coverage/ with notes and counters, and sources.sha256."""

import io
import os
import shutil
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from api import read_run
from checksums import digest, read_manifest, to_manifest
from counters import Measurement, units_in
from lock import open_locked
from refusal import Refusal
from scope import Scope

MANIFEST = "sources.sha256"
PARTS = (MANIFEST, "results/results.json")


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
    for part in PARTS:
        if not (folder / part).is_file():
            raise Refusal(f"{archive} has no {part}, so it is not the archive of a run")
    units = units_in(folder / "coverage")
    if not any(unit.counters for unit in units):
        if not read_run(folder / "results").finished:
            raise Refusal(f"{archive} is of a run that could not start, or did not finish")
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
    manifest = to_manifest({name: digest(scope.root / name) for name in names})
    packed = io.BytesIO()
    with tarfile.open(None, "w:gz", packed, compresslevel=3, dereference=True) as members:
        entry = tarfile.TarInfo(MANIFEST)
        entry.size = len(manifest)
        members.addfile(entry, io.BytesIO(manifest))
        members.add(measurement.results[0], "results")
        for index, unit in enumerate(measurement.units):
            members.add(unit.notes, f"coverage/{index}/{unit.notes.name}")
            if unit.counters:
                members.add(unit.counters, f"coverage/{index}/{unit.counters.name}")
    archive.write_bytes(packed.getvalue())


def is_of_a_run(archive: Path) -> bool:
    try:
        with tarfile.open(archive) as members:
            return set(map(os.path.normpath, members.getnames())).issuperset(PARTS)
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        return False


@contextmanager
def claim(archive: Path) -> Iterator[None]:
    """Empties an earlier run's archive first, so that it never passes for this run's."""
    if archive.exists() and not archive.is_file():
        raise Refusal(f"{archive} is not a file; name one with --save")
    with open_locked(archive, archive) as file:
        if archive.stat().st_size and not is_of_a_run(archive):
            raise Refusal(f"{archive} is not the archive of a run, and --save would replace it")
        file.truncate(0)
        try:
            yield
        finally:
            if not is_of_a_run(archive):
                archive.unlink(missing_ok=True)
