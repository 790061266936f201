"""The bindings of HIP: every export of AMD's library, typed by AMD's headers."""

import re
from dataclasses import replace
from pathlib import Path

from . import cpp
from .exports import exported_functions, version_script
from .headers import read_api
from .model import ADDRESS, Api, Function, GeneratorError, Parameter

COMPILER_ABI = Path(__file__).resolve().parent.parent / "compiler_abi.h"
OPTIONAL_HEADERS = ("hip_deprecated.h", "hip_gl_interop.h", "hiprtc.h")
# Linked into AMD's library by its compiler. They are no part of HIP, and must keep working.
# GCC 11 has no _Float16, so the processor converts.
HALF_CONVERSIONS = {
    "__gnu_h2f_ieee": "float {}(unsigned short bits) {{ return _cvtsh_ss(bits); }}",
    "__gnu_f2h_ieee": "unsigned short {}(float value) {{ return _cvtss_sh(value, 0); }}",
}


def include_lines(include: Path) -> str:
    present = [name for name in OPTIONAL_HEADERS if (include / "hip" / name).exists()]
    return cpp.lines(f"#include <hip/{name}>" for name in ["hip_runtime_api.h", *present])


def plain_name(symbol: str) -> str:
    """The function's own name in a mangled one, such as _ZN8hip_impl3fooEv."""
    if not symbol.startswith("_Z"):
        return symbol
    name, rest = symbol, symbol.removeprefix("_Z").removeprefix("N")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
        if not symbol.startswith("_ZN"):
            break
    return name


def entry_points(api: Api, symbols: list[str]) -> dict[str, Function]:
    """The function behind each symbol, under the name that source code uses for it."""
    by_symbol = {function.symbol: function for function in api.functions}
    by_name = {function.name: function for function in reversed(api.functions)}
    source_names = {target: name for name, target in api.renames.items() if target in by_symbol}

    def entry_point(symbol: str) -> Function:
        # A name that a macro now hides is still exported for old binaries, with the old structs.
        name = plain_name(symbol)
        declared = by_symbol.get(f"{name}R0000" if name in source_names.values() else symbol)
        if function := declared or by_name.get(name):
            return replace(function, name=source_names.get(function.name, function.name))
        return Function(name, symbol, "hipError_t", api.types["hipError_t"], ())

    return {symbol: entry_point(symbol) for symbol in symbols}


def distinct_functions(by_symbol: dict[str, Function]) -> list[Function]:
    """Several symbols may stand for one."""
    return list({function.name: function for function in by_symbol.values()}.values())


def plain_form(function: Function, functions: list[Function]) -> Function:
    """For X_spt, which a program built with HIP_API_PER_THREAD_DEFAULT_STREAM calls, that is X."""
    wanted = (function.name.removesuffix("_spt"), len(function.parameters))
    return next(
        (each for each in functions if (each.name, len(each.parameters)) == wanted), function
    )


def per_thread_wrapper(function: Function, plain: Function) -> str:
    arguments = ", ".join(
        f"scope.stream({each.name})" if each.spelling == "hipStream_t" else each.name
        for each in function.parameters
    )
    return (
        f"hipError_t call_{function.name}({cpp.parameter_list(function)}) "
        f"{{ PerThreadDefault scope; return Runtime::{plain.name}({arguments}); }}"
    )


def runtime_header(includes: str, functions: list[Function]) -> str:
    plain = [each for each in functions if plain_form(each, functions) is each]
    return cpp.header(f"""{includes}
#include <span>
#include <type_traits>

#include "generated/hip_features.h"
#include "harness/runtime/registry/dispatch.hpp"

namespace understudy::mocks::hip {{

{cpp.optional_behaviours("Runtime", plain)}
/// While it lives, this thread's default stream is its own. The library defines it.
struct PerThreadDefault {{
  PerThreadDefault();
  ~PerThreadDefault();
  static hipStream_t stream(hipStream_t handle);
}};

/// Every export calls this. The library defines it.
registry::Status enter(registry::Binding& binding, void** arguments);

std::span<registry::Binding> bindings();

struct Export {{
  const char* symbol;
  void* address;
}};
std::span<const Export> exports();

}}  // namespace understudy::mocks::hip
""")


def half_conversions(helpers: list[str]) -> str:
    return cpp.lines(
        f'extern "C" [[gnu::target("f16c")]] {HALF_CONVERSIONS[name].format(name)}'
        for name in helpers
    )


def export_definitions(
    by_symbol: dict[str, Function], functions: list[Function], helpers: list[str]
) -> str:
    index_of = {function.name: index for index, function in enumerate(functions)}
    # The label gives the symbol, out of reach of the headers' macros and overloads.
    definitions = cpp.lines(
        f'{signature} __asm__("{symbol}");\n'
        f"{signature} {cpp.forwarding_body(index_of[function.name], function)}"
        for number, (symbol, function) in enumerate(by_symbol.items())
        for signature in [
            f"{function.result_spelling} export{number}({cpp.parameter_list(function)})"
        ]
    )
    return f"""#pragma GCC visibility push(default)
{definitions}
{half_conversions(helpers)}#pragma GCC visibility pop
"""


def with_unknown_arguments(function: Function) -> Function:
    """One that no header declares gets all that registers can pass, and gives what one holds."""
    if function.source:
        return function
    words = tuple(Parameter(f"word{index}", "void*", ADDRESS) for index in range(6))
    return replace(function, result_spelling="void*", result=ADDRESS, parameters=words)


def forwarder_source(includes: str, by_symbol: dict[str, Function], helpers: list[str]) -> str:
    by_symbol = {symbol: with_unknown_arguments(each) for symbol, each in by_symbol.items()}
    functions = distinct_functions(by_symbol)
    symbol_of = {function.name: symbol for symbol, function in by_symbol.items()}
    behaviours = cpp.lines(
        cpp.behaviour(
            index, each, f"((std::add_pointer_t<{cpp.function_type(each)}>)real_functions[{index}])"
        )
        for index, each in enumerate(functions)
    )
    symbols = cpp.lines(f'  "{symbol_of[each.name]}",' for each in functions)
    return f"""{cpp.BANNER}{"#include <immintrin.h>" if helpers else ""}
{includes}
#include <type_traits>

#include "mocks/hip/forward/library.hpp"

namespace understudy::mocks::hip {{

const int forwarded_abi = HIP_VERSION_MAJOR;
void* real_functions[{len(functions)}];
const char* const real_symbols[] = {{
{symbols}}};

namespace {{

{behaviours}
{cpp.BindingTable(functions).text()}
}}  // namespace

{export_definitions(by_symbol, functions, helpers)}
std::span<registry::Binding> bindings() {{ return all_bindings; }}

}}  // namespace understudy::mocks::hip
"""


def exports_source(
    by_symbol: dict[str, Function], functions: list[Function], helpers: list[str]
) -> str:
    plain = [plain_form(function, functions) for function in functions]
    behaviours = cpp.lines(
        cpp.behaviour(index, function, f"Runtime::{function.name}")
        if function is plain[index]
        else f"{per_thread_wrapper(function, plain[index])}\n"
        f"{cpp.behaviour(index, function, f'call_{function.name}')}"
        for index, function in enumerate(functions)
    )
    table = cpp.lines(
        f'    {{"{symbol}", reinterpret_cast<void*>(&export{number})}},'
        for number, symbol in enumerate(by_symbol)
    )
    return f"""{cpp.BANNER}#define UNDERSTUDY_OPTIONAL [[gnu::weak]]
{"#include <immintrin.h>" if helpers else ""}
#include "generated/hip_runtime.hpp"

namespace understudy::mocks::hip {{
namespace {{

{behaviours}
{cpp.BindingTable(functions).text()}
{cpp.drop_missing_behaviours("Runtime", plain)}
}}  // namespace

{export_definitions(by_symbol, functions, helpers)}
std::span<registry::Binding> bindings() {{ return all_bindings; }}

std::span<const Export> exports() {{
  static const Export table[] = {{
{table}  }};
  return table;
}}

}}  // namespace understudy::mocks::hip
"""


def api_text(include: Path) -> str:
    # hip_ext.h drags in the whole device library, so only the generator reads it.
    return f'{include_lines(include)}#include <hip/hip_ext.h>\n#include "{COMPILER_ABI}"\n'


def generate(includes: list[Path], library: Path | None, nm: str) -> dict[str, str]:
    if library is None:
        raise GeneratorError("--library must name AMD's libamdhip64")
    headers = include_lines(includes[0])
    text = api_text(includes[0])
    api = read_api(text, includes, [includes[0] / "hip", COMPILER_ABI], ["__HIP_PLATFORM_AMD__"])

    symbols = exported_functions(library, nm)
    helpers = [symbol for symbol in symbols if symbol in HALF_CONVERSIONS]
    by_symbol = entry_points(api, [symbol for symbol in symbols if symbol not in helpers])
    functions = distinct_functions(by_symbol)
    return {
        "understudy/hip.hpp": cpp.typed_entry_points(headers, api, "hipError_t", functions),
        "generated/hip_features.h": cpp.features("UNDERSTUDY_HIP_HAS_", api, functions),
        "generated/hip_names.hpp": cpp.names("hip_names", functions, api.types["hipError_t"]),
        "generated/hip_runtime.hpp": runtime_header(headers, functions),
        "hip_exports.cpp": exports_source(by_symbol, functions, helpers),
        "hip_forward.cpp": forwarder_source(headers, by_symbol, helpers),
        "hip_exports.map": version_script(symbols),
    }
