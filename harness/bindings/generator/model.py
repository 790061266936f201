"""An API as the emitters see it, free of libclang."""

from __future__ import annotations

from dataclasses import dataclass, field


class GeneratorError(Exception):
    """The headers or the library are not what the generator needs."""


@dataclass(frozen=True)
class Enumerator:
    name: str
    value: int
    comment: str = ""


@dataclass(frozen=True)
class Field:
    name: str
    offset_bytes: int
    type: Type


@dataclass(frozen=True)
class Type:
    """Mirrors registry::Type; `kind` is an enumerator of its Kind."""

    kind: str
    size_bytes: int
    name: str = ""
    pointee: Type | None = None
    enumerators: tuple[Enumerator, ...] = field(default=(), compare=False)
    fields: tuple[Field, ...] = field(default=(), compare=False)


VOID = Type("none", 0)
ADDRESS = Type("address", 8)


@dataclass(frozen=True)
class Parameter:
    name: str
    spelling: str
    type: Type
    is_output: bool = False
    count_index: int = -1


@dataclass(frozen=True)
class Function:
    name: str
    symbol: str
    result_spelling: str
    result: Type
    parameters: tuple[Parameter, ...]
    source: str = ""

    @property
    def returns_status(self) -> bool:
        return self.result_spelling in ("hipError_t", "ur_result_t")


@dataclass
class Api:
    functions: list[Function]
    types: dict[str, Type]
    renames: dict[str, str]
    """Macros that stand for one other name, such as hipGetDeviceProperties."""

    def enumerations(self) -> dict[str, Type]:
        return {name: type_ for name, type_ in self.types.items() if type_.kind == "enumeration"}
