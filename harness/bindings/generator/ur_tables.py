"""Which function sits where in an adapter's tables."""

import ctypes
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .exports import exported_functions
from .model import GeneratorError

Tables = dict[str, list[str]]
"""Function names in order, by the table's name: Context for urGetContextProcAddrTable.

The tables themselves are in the order of the loader's ur_dditable_t.
"""

Layouts = Mapping[str, Sequence[str | None]]
"""The same, with None for each slot that the loader keeps empty."""


def extents(tables: Layouts) -> Iterator[tuple[str, int, int]]:
    """Each table's getter, where it starts among all functions, and its length."""
    first = 0
    for table, functions in tables.items():
        yield getter(table), first, len(functions)
        first += len(functions)


def getter(table: str) -> str:
    return f"urGet{table}ProcAddrTable"


def from_ddi_header(text: str) -> Tables:
    pattern = r"typedef struct \w+_dditable_t\s*\{([^}]*ur_pfn[^}]*)\}.*?urGet(\w+)ProcAddrTable\("
    return {
        table: [f"ur{name}" for name in re.findall(r"ur_pfn(\w+)_t\b", members)]
        for members, table in re.findall(pattern, text, re.DOTALL)
    }


def from_function_list(text: str, table_names: list[str]) -> Tables:
    """Packages ship no ur_ddi.h. Their list has the order, and a name starts with its table's."""
    tables: Tables = {}
    for function in re.findall(r"^_UR_API\((\w+)\)", text, re.MULTILINE):
        if function.startswith("urLoader"):
            continue
        fitting = [
            table
            for table in table_names
            if table.endswith("Exp") == function.endswith("Exp")
            and function.startswith("ur" + table.removesuffix("Exp").replace("Global", "Adapter"))
        ]
        if not fitting:
            raise GeneratorError(
                f"the loader has no table for {function}; is it of another release?"
            )
        tables.setdefault(max(fitting, key=len), []).append(function)
    return tables


def read_tables(include: Path, loader: Path | None, nm: str) -> Tables:
    if (ddi := include / "ur_ddi.h").exists():
        return from_ddi_header(ddi.read_text())
    if loader is None or not (functions := include / "ur_api_funcs.def").exists():
        raise GeneratorError(f"{include} needs ur_ddi.h, or ur_api_funcs.def and a loader")
    matches = (re.fullmatch(getter(r"(\w+)"), symbol) for symbol in exported_functions(loader, nm))
    return from_function_list(functions.read_text(), [match[1] for match in matches if match])


def with_gaps(functions: list[str], filled: list[bool]) -> list[str | None]:
    """The functions in the filled slots, if those are as many."""
    while filled and not filled[-1]:
        filled = filled[:-1]
    if sum(filled) != len(functions):
        return [*functions]
    remaining = iter(functions)
    return [next(remaining) if is_filled else None for is_filled in filled]


def read_layouts(tables: Tables, include: Path, loader: Path | None) -> Layouts:
    """Intel's package of 0.12 has a slot that no header mentions; only its loader tells."""
    if loader is None or (include / "ur_ddi.h").exists():
        return tables
    pattern = r"UR_API_VERSION_CURRENT\s*=\s*UR_MAKE_VERSION\(\s*(\d+),\s*(\d+)"
    version = re.search(pattern, (include / "ur_api.h").read_text())
    if version is None:
        raise GeneratorError(f"{include / 'ur_api.h'} states no UR_API_VERSION_CURRENT")
    try:
        library = ctypes.CDLL(str(loader))
    except OSError as error:
        raise GeneratorError(f"the loader cannot be asked for its tables: {error}") from error
    layouts = {}
    for table, functions in tables.items():
        slots = (ctypes.c_void_p * 1024)()
        library[getter(table)](int(version[1]) << 16 | int(version[2]), slots)
        layouts[table] = with_gaps(functions, [bool(slot) for slot in slots])
    return layouts
