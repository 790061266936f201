"""The bindings of Unified Runtime: for an adapter, for the mock, and for calling a subject."""

import re
from dataclasses import replace
from pathlib import Path

from . import cpp
from .exports import version_script
from .headers import read_api
from .model import VOID, Function, GeneratorError
from .ur_commands import event_commands
from .ur_queries import queries_header
from .ur_renames import renames_header
from .ur_tables import Layouts, Tables, extents, getter, read_layouts, read_tables

INCLUDES = "#include <ur_api.h>\n"

# In a node of their own, the mock's symbols never answer a client that was linked to the loader.
MOCK_NODE = "UNDERSTUDY_UR_MOCK"
MOCK_CONTROLS = [
    "_ZN4mock12getCallbacks*",
    "_ZN*4mock11callbacks_t*",
    "_ZN*10understudy9UrMachine*",
    "_ZN*10understudy16AdapterUnderTest*",
    "_ZN10understudy6detail7ur_mock*",
]


def with_annotations(function: Function) -> Function:
    """Each parameter's comment starts as in "[out][optional][range(0, NumEntries)]"."""
    comments = re.sub(r"\s*///<? *", " ", function.source)
    annotations = re.findall(r" (\[(?:in|out|in,out)\](?: ?\[[^\]]*\])*)", comments)
    if len(annotations) != len(function.parameters):
        return function
    positions = {each.name: index for index, each in enumerate(function.parameters)}
    parameters = []
    for parameter, annotation in zip(function.parameters, annotations, strict=True):
        count = re.search(r"range\(0, *(\w+)\)", annotation)
        is_output = re.search(r"\bout\]", annotation) is not None
        count_index = positions.get(count[1], -1) if count else -1
        parameters.append(replace(parameter, is_output=is_output, count_index=count_index))
    return replace(function, parameters=tuple(parameters))


def as_default(function: Function) -> Function:
    """The mock's default behaviour returns nothing: it refuses a call by throwing."""
    return replace(function, result_spelling="void", result=VOID)


def signature(function: Function) -> str:
    return f'extern "C" ur_result_t {function.name}({cpp.parameter_list(function)})'


DISPATCH_BLOCK = """\
/// All of the library's tables, back to back, as the loader lays them out.
[[gnu::visibility("hidden")]] extern void* const ur_dispatch_block[];
"""

HANDLE_HEADER = f"""{DISPATCH_BLOCK}
namespace understudy {{

/// The first base of every handle of an adapter that links Understudy::ur_adapter. Beside other
/// adapters, UR's loader finds the right one through a handle's first word. So a handle must not
/// have a virtual function either.
struct UrHandle {{
  const void* tables = ur_dispatch_block;
}};

}}  // namespace understudy
"""


def table_getters(tables: Layouts, when_taken: str = "") -> str:
    block = cpp.lines(
        f"  (void*)&::{name}," if name else "  nullptr,"
        for table in tables.values()
        for name in table
    )
    getters = cpp.lines(
        f'extern "C" ur_result_t {name}(ur_api_version_t version, void* table) '
        f"{{ return fill(version, table, {first}, {count}); }}"
        for name, first, count in extents(tables)
    )
    return f"""{DISPATCH_BLOCK}void* const ur_dispatch_block[] = {{
{block}}};

static ur_result_t fill(ur_api_version_t version, void* table, int first, int count) {{
  if (table == nullptr) return UR_RESULT_ERROR_INVALID_NULL_POINTER;
  if (version != UR_API_VERSION_CURRENT) return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
  std::memcpy(table, ur_dispatch_block + first, count * sizeof(void*));
  {when_taken}
  return UR_RESULT_SUCCESS;
}}

#pragma GCC visibility push(default)
{getters}#pragma GCC visibility pop
"""


def adapter_source(functions: list[Function], tables: Layouts) -> str:
    fallbacks = cpp.lines(
        f"{signature(each)} __attribute__((weak));\n"
        f"{signature(each)} {{ return UR_RESULT_ERROR_UNSUPPORTED_FEATURE; }}"
        for each in functions
    )
    return f"""{cpp.BANNER}{INCLUDES}
#include <cstring>
#include <type_traits>

// The adapter's own definitions take the place of these.
#pragma GCC diagnostic ignored "-Wunused-parameter"
{fallbacks}
{table_getters(tables)}"""


SUBJECT_ENTRY = """\
/// Every entry point calls this. The library defines it.
registry::Status enter(registry::Binding& binding, void** arguments);
"""


def seam_header(namespace: str, declarations: str) -> str:
    return cpp.header(f"""{INCLUDES}
#include <span>
#include <type_traits>

#include "generated/ur_features.h"
#include "harness/runtime/registry/dispatch.hpp"

namespace {namespace} {{

{declarations}
/// Table after table, each in its own order.
std::span<registry::Binding> bindings();

}}  // namespace {namespace}
""")


def seam_source(namespace: str, functions: list[Function], behaviours: str, more: str) -> str:
    entry_points = cpp.lines(
        f"{signature(each)} {cpp.forwarding_body(index, each)}"
        for index, each in enumerate(functions)
    )
    return f"""
namespace {namespace} {{
namespace {{

{behaviours}
{cpp.BindingTable(functions, has_behaviours=bool(behaviours)).text()}
}}  // namespace

std::span<registry::Binding> bindings() {{ return all_bindings; }}

{more}
#pragma GCC visibility push(default)
{entry_points}#pragma GCC visibility pop

}}  // namespace {namespace}
"""


def mock_source(functions: list[Function], tables: Layouts) -> str:
    behaviours = cpp.lines(
        cpp.behaviour(index, as_default(each), f"Defaults::{each.name}")
        for index, each in enumerate(functions)
    )
    missing = (
        f"namespace {{\n{cpp.drop_missing_behaviours('Defaults', functions)}}}  // namespace\n"
    )
    return f"""{cpp.BANNER}#define UNDERSTUDY_OPTIONAL [[gnu::weak]]
#include "generated/ur_defaults.hpp"

#include <cstring>

#include "harness/runtime/registry/bypass.hpp"
#include "mocks/ur/calls/entry.hpp"
{seam_source("understudy::mocks::ur", functions, behaviours, missing)}
{table_getters(tables, "understudy::registry::note_tables_taken();")}"""


def subject_source(functions: list[Function]) -> str:
    source = seam_source("understudy::detail::ur_seam", functions, "", "")
    return f'{cpp.BANNER}#include "generated/ur_subject.hpp"\n{source}'


def tables_header(tables: Tables, layouts: Layouts) -> str:
    rows = cpp.lines(
        f'  {{"{name}", {first}, {count}, '
        f"{sum(1 << index for index, slot in enumerate(layouts[table]) if slot is None)}}},"
        for table, (name, first, count) in zip(tables, extents(tables), strict=True)
    )
    names = cpp.lines(f'  "{name}",' for table in tables.values() for name in table)
    return cpp.header(f"""#include <cstddef>
#include <cstdint>

namespace understudy::detail::ur_tables {{

struct Table {{
  const char* getter;  // "urGetContextProcAddrTable"
  std::size_t first;   // an index into `names`, and into a seam's bindings
  std::size_t count;
  std::uint64_t gaps;  // a bit for each empty slot that the loader has between those functions
}};

/// In the loader's order.
inline constexpr Table all[] = {{
{rows}}};

inline constexpr const char* names[] = {{
{names}}};

/// Calls `function`, which is an adapter's entry point with this index.
int call(std::size_t index, void* function, void** arguments);

}}  // namespace understudy::detail::ur_tables
""")


def tables_source(functions: list[Function]) -> str:
    cases = cpp.lines(
        f"    case {index}: return reinterpret_cast<decltype(&{each.name})>(function)"
        f"({cpp.unpacked_arguments(each)});"
        for index, each in enumerate(functions)
    )
    return f"""{cpp.BANNER}#include "generated/ur_tables.hpp"

{INCLUDES}
#include <type_traits>

int understudy::detail::ur_tables::call(std::size_t index, void* function, void** a) {{
  switch (index) {{
{cases}    default: __builtin_unreachable();
  }}
}}
"""


def generate(includes: list[Path], loader: Path | None, nm: str) -> dict[str, str]:
    api = read_api(INCLUDES, includes, [includes[0] / "ur_api.h"], [])
    tables = read_tables(includes[0], loader, nm)
    layouts = read_layouts(tables, includes[0], loader)
    declared = {function.name: function for function in api.functions}
    names = [name for table in tables.values() for name in table]
    if unknown := [name for name in names if name not in declared]:
        raise GeneratorError(f"the tables hold {unknown[0]}, which ur_api.h does not declare")
    functions = [with_annotations(declared[name]) for name in names]

    getters = {getter(table): "" for table in tables}
    defaults = cpp.optional_behaviours("Defaults", [as_default(each) for each in functions])
    defaults += event_commands(api, functions)
    return {
        "understudy/ur.hpp": cpp.typed_entry_points(INCLUDES, api, "ur_result_t", functions),
        "generated/ur_features.h": cpp.features("UNDERSTUDY_UR_HAS_", api, api.functions),
        "generated/ur_names.hpp": cpp.names("ur_names", functions, api.types["ur_result_t"]),
        "understudy/ur_handle.hpp": cpp.header(HANDLE_HEADER),
        "generated/ur_renames.hpp": renames_header(api),
        "generated/ur_queries.hpp": queries_header(api),
        "generated/ur_defaults.hpp": seam_header("understudy::mocks::ur", defaults),
        "generated/ur_subject.hpp": seam_header("understudy::detail::ur_seam", SUBJECT_ENTRY),
        "generated/ur_tables.hpp": tables_header(tables, layouts),
        "ur_tables.cpp": tables_source(functions),
        "ur_adapter_tables.cpp": adapter_source(functions, layouts),
        "ur_adapter.map": version_script(getters),
        "ur_mock_exports.cpp": mock_source(functions, layouts),
        "ur_mock.map": version_script(dict.fromkeys([*getters, *names, *MOCK_CONTROLS], MOCK_NODE)),
        "ur_subject.cpp": subject_source(functions),
    }
