"""Which source files count."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

TEST_FOLDERS = {"test", "tests", "unittests", "conformance", "examples", "benchmarks"}
LEFT_OUT = TEST_FOLDERS | {"generated", "third_party", "_deps", ".deps"}


@dataclass(frozen=True)
class Scope:
    """A file's name is its path from `root`, which is the same on every machine."""

    root: Path
    build: Path | None
    folders: tuple[str, ...]
    exclusions: tuple[str, ...]

    def name_of(self, path: str) -> str | None:
        """For a file of this machine; None where it does not count."""
        real = Path(path).resolve()
        if not real.is_relative_to(self.root):
            return None
        name = str(real.relative_to(self.root))
        return name if self.counts(name) else None

    def counts(self, name: str) -> bool:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or self.is_built(self.root / name):
            return False
        if any(fnmatchcase(name, glob) or path.is_relative_to(glob) for glob in self.exclusions):
            return False
        return any(
            path.is_relative_to(folder) and LEFT_OUT.isdisjoint(path.relative_to(folder).parts[:-1])
            for folder in self.folders or (".",)
        )

    def reaches_into(self, folder: Path) -> bool:
        """Whether any file under it could count."""
        if any((self.root / each).is_relative_to(folder) for each in self.folders):
            return True
        return self.name_of(str(folder / "file")) is not None

    def is_built(self, path: Path) -> bool:
        if self.build is None or self.root.is_relative_to(self.build):
            return False
        return path.is_relative_to(self.build)
