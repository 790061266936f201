"""The lines that changed since --diff's commit, and which tier ran each."""

import itertools
import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import git
from arguments import continued_calls
from counters import is_source
from model import Coverage, Share
from scope import Scope

INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">\n]+)', re.MULTILINE)


@dataclass(frozen=True)
class Diff:
    base: str  # the merge base's commit
    lines: dict[str, list[int]]  # by the name of each source file that counts


def read_diff(scope: Scope, reference: str) -> Diff:
    top = git.top_of(scope.root)
    base = git.merge_base(top, reference)
    lines = {
        name: numbers
        for path, numbers in git.lines_since(top, base, scope.reaches_into).items()
        if numbers and is_source(path.name) and (name := scope.name_of(str(path)))
    }
    return Diff(base, dict(sorted(lines.items())))


def included_by(compiled: set[str], root: Path) -> set[str]:
    """The compiler's notes name no header that only declares, so the sources are asked."""
    by_last_part = defaultdict(list)
    for name in git.files(root, "--cached", "--recurse-submodules") + git.files(root, "--others"):
        by_last_part[os.path.basename(name)].append(name)
    found, unread = set(compiled), list(compiled)
    while unread:
        file = root / unread.pop()
        for spelled in INCLUDE.findall(file.read_bytes() if file.is_file() else b""):
            ending = os.path.normpath(os.fsdecode(spelled)).replace("../", "")
            alike = by_last_part[os.path.basename(ending)]
            beside = os.path.relpath(file.parent / os.fsdecode(spelled), root)
            matching = {name for name in alike if f"/{name}".endswith(f"/{ending}")}
            names = ({beside} if beside in alike else matching) - found
            found |= names
            unread += names
    return found


@dataclass(frozen=True)
class Group:
    title: str
    kind: str  # the class of its lines, if they have one
    lines: dict[str, list[int]]

    def count(self) -> int:
        return sum(map(len, self.lines.values()))


@dataclass
class Changes:
    base: str
    # By file and line: its class, "uncompiled", or "" where the line has no code.
    kinds: dict[str, dict[int, str]] = field(default_factory=dict)
    without_code: list[str] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)

    def share_of(self, names: list[str]) -> Share:
        kinds = (kind for name in names for kind in self.kinds[name].values() if kind)
        return Share.of(kind not in ("neither", "uncompiled") for kind in kinds)

    def share_under(self, folder: str) -> Share:
        return self.share_of([n for n in self.kinds if PurePosixPath(n).is_relative_to(folder)])

    def sentence(self) -> str:
        share = self.share_under(".")
        start = f"Changed lines run, since {self.base[:10]}: "
        if not self.kinds:
            return f"{start}no line of a source file that counts was added or changed."
        start += f"{share}." if share.total else "none has code."
        rest = sum(map(len, self.kinds.values())) - share.total
        examples = "comments, declarations and what an #if left out"
        return start + (f" Not counted: {rest} with no code, such as {examples}." if rest else "")

    def groups(self) -> list[Group]:
        """What a reviewer should look at, the worst first."""
        groups = []
        for kind, title in self.titles.items():
            lines = {
                name: numbers
                for name, file in self.kinds.items()
                if (numbers := [line for line, its_kind in file.items() if its_kind == kind])
            }
            groups.append(Group(title, kind, lines))
        without_code = {name: list(self.kinds[name]) for name in self.without_code}
        groups.append(Group("In files with no compiled code, so not counted", "", without_code))
        return [group for group in groups if group.lines]


def titles_for(coverage: Coverage) -> dict[str, str]:
    uncompiled = {"uncompiled": "Not compiled, so not run"}
    if len(coverage.tiers) == 1:
        return {"neither": f"Not run by the {min(coverage.tiers)} tier", **uncompiled}
    only = {tier: f"Run by the {tier} tier only" for tier in ("device", "mock")}
    return {"neither": "Run by neither tier", **uncompiled, **only}


def classify(diff: Diff, coverage: Coverage, compiled: set[str], root: Path) -> Changes:
    changes = Changes(diff.base, titles=titles_for(coverage))
    seen = compiled if compiled.issuperset(diff.lines) else included_by(compiled, root)
    for name, numbers in diff.lines.items():
        if name in coverage.merged:
            code = coverage.merged[name].lines
            calls = continued_calls((root / name).read_bytes(), code)
            counted = {n: n if n in code else calls.get(n) for n in numbers}
            kinds = {n: coverage.class_of(name, at) if at else "" for n, at in counted.items()}
        elif name in seen:
            changes.without_code.append(name)
            kinds = dict.fromkeys(numbers, "")
        else:
            # No compiler has said which of its lines have code.
            kinds = dict.fromkeys(numbers, "uncompiled")
        changes.kinds[name] = kinds
    return changes


def spans(numbers: list[int]) -> list[list[int]]:
    runs = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [[number for _, number in run] for _, run in runs]


def ranges(numbers: list[int]) -> list[str]:
    """[3, 4, 5, 9] is "3-5" and "9"."""
    return [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans(numbers)]


def to_json(changes: Changes, root: Path) -> str:
    """Its paths start at the repository's top, as those of an annotation do."""
    folder = root.relative_to(git.top_of(root))
    not_run = [
        {
            "file": str(folder / name),
            "first_line": span[0],
            "last_line": span[-1],
            "why": group.title,
        }
        for group in changes.groups()
        if group.kind in ("neither", "uncompiled")
        for name, numbers in group.lines.items()
        for span in spans(numbers)
    ]
    return json.dumps({"format": 1, "base": changes.base, "not_run": not_run}, indent=1) + "\n"
