"""How a value in AMD's layout becomes one in NVIDIA's: enumerators by name, and fields by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clang import cindex
from clang.cindex import CursorKind, TypeKind

Pairs = tuple[tuple[int, int], ...]


class UntranslatableError(Exception):
    """No copy of fields would be right."""


@dataclass(frozen=True)
class Move:
    """Mirrors nvidia::Move. Each pair of `values` is AMD's enumerator, then NVIDIA's."""

    amd_offset: int
    amd_size: int
    nvidia_offset: int
    nvidia_size: int
    values: Pairs | None = None

    @property
    def changes_nothing(self) -> bool:
        is_in_place = (self.amd_offset, self.amd_size) == (self.nvidia_offset, self.nvidia_size)
        return is_in_place and self.values is None


def stem(name: str) -> str:
    """What hipMemoryTypeHost and CU_MEMORYTYPE_HOST have in common, or two spellings of a field."""
    return re.sub(r"^(hip|cuda|HIP_|CU_)|_", "", name).lower().removesuffix("s")


def enumerators(type_: cindex.Type) -> dict[str, int]:
    children = type_.get_declaration().get_children()
    return {
        each.spelling: each.enum_value
        for each in children
        if each.kind == CursorKind.ENUM_CONSTANT_DECL
    }


def is_union(type_: cindex.Type) -> bool:
    return bool(type_.get_declaration().kind == CursorKind.UNION_DECL)


def has_named_parts(type_: cindex.Type) -> bool:
    return (
        type_.kind == TypeKind.RECORD
        and not is_union(type_)
        and not any(each.is_bitfield() for each in type_.get_fields())
    )


def members(type_: cindex.Type, offset: int) -> Iterator[tuple[str, cindex.Type, int]]:
    """With those of its base, and of its unions that have no name."""
    for child in type_.get_declaration().get_children():
        if child.kind == CursorKind.CXX_BASE_SPECIFIER:
            yield from members(child.type.get_canonical(), offset)
    for field in type_.get_fields():
        member, at = field.type.get_canonical(), offset + field.get_field_offsetof() // 8
        if field.spelling.isidentifier():
            yield stem(field.spelling), member, at
        elif any(each.type.get_canonical().kind == TypeKind.RECORD for each in member.get_fields()):
            raise UntranslatableError(type_.spelling)
        else:
            yield from members(member, at)


class Layouts:
    def __init__(self, renames: dict[str, str]) -> None:
        self._renames = renames

    def values(self, amd: cindex.Type, nvidia: cindex.Type) -> Pairs | None:
        """None where every number means the same on both sides, or nothing on NVIDIA's."""
        if amd.kind != TypeKind.ENUM or nvidia.kind != TypeKind.ENUM:
            return None
        ours, theirs = enumerators(amd), enumerators(nvidia)
        by_stem = {stem(name): value for name, value in theirs.items()}
        found = {
            name: theirs.get(self._renames.get(name, name), by_stem.get(stem(name)))
            for name in ours
        }
        pairs = {ours[name]: value for name, value in found.items() if value is not None}
        clashes = (set(ours.values()) - set(pairs)) & set(theirs.values())
        is_same = not clashes and all(left == right for left, right in pairs.items())
        return None if is_same else tuple(sorted(pairs.items()))

    def moves(
        self, amd: cindex.Type, nvidia: cindex.Type, at: tuple[int, int] = (0, 0)
    ) -> list[Move]:
        if not (has_named_parts(amd) and has_named_parts(nvidia)):
            return [Move(at[0], amd.get_size(), at[1], nvidia.get_size(), self.values(amd, nvidia))]
        theirs = {name: (type_, offset) for name, type_, offset in members(nvidia, at[1])}
        return [
            move
            for name, type_, offset in members(amd, at[0])
            if name in theirs and not name.startswith("reserved")
            for move in self.moves(type_, theirs[name][0], (offset, theirs[name][1]))
        ]

    def are_alike(self, amd: cindex.Type, nvidia: cindex.Type) -> bool:
        """A type that either side hides is only ever passed on."""
        if min(amd.get_size(), nvidia.get_size()) <= 0 or amd.kind == TypeKind.FUNCTIONPROTO:
            return True
        return bool(amd.get_size() == nvidia.get_size()) and all(
            move.changes_nothing for move in self.moves(amd, nvidia)
        )
