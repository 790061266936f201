"""Which function sits where in an adapter's tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from .exports import exported_functions
from .model import GeneratorError

Tables = dict[str, list[str]]
"""Function names in order, by the table's name: Context for urGetContextProcAddrTable.

The tables themselves are in the order of the loader's ur_dditable_t.
"""


def extents(tables: Tables) -> Iterator[tuple[str, int, int]]:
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
