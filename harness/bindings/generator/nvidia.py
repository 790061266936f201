"""A libamdhip64 for NVIDIA: each export of AMD's, as a call of HIP's NVIDIA headers."""

import re
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, TypeKind

from . import cpp, hip
from .exports import exported_functions
from .headers import declarations, parse, read_api, source_of
from .layouts import Layouts, Pairs, UntranslatableError
from .model import Function, GeneratorError

ROOT = Path(__file__).resolve().parents[3]
AMENDED = ROOT / "real-device/nvidia/amended.hpp"
NOT_SUPPORTED = 801
RENAME = re.compile(r"(\w+)[\s\\]+(?:__CUDA_API_PT\w+\()?(\w+)\)?")
# HIP's own forms of these read through a null pointer, take only the first of a list, or print.
STRAIGHT_TO_THE_DRIVER = re.compile(
    r"hipStreamWriteValue\d+|hipMem(Create|[GS]etAccess|GetAllocation\w+)"
)
# The parameters that are arrays of what needs translating, and those that give their lengths.
ARRAY = re.compile(r"options|attributes|\w+(List|Array|_list)")
LENGTH = re.compile(r"num_?(Options|[aA]ttributes|ExtSems|Devices)|count")
# The calls after which CUDA may still be at work on the null stream, where ROCm is not.
BLOCKING = re.compile(r"hip(?:Drv)?Mem(cpy|set)(?!.*(Async|Peer|WithStream))\w*")


def functions_in(cursors: list[Cursor]) -> list[Cursor]:
    return [each for each in cursors if each.kind == CursorKind.FUNCTION_DECL]


def pointee(type_: cindex.Type) -> cindex.Type | None:
    return type_.get_pointee() if type_.kind == TypeKind.POINTER else None


def plain_type(type_: cindex.Type) -> str:
    """One that is passed as AMD's is, with none of AMD's headers."""
    if type_.kind == TypeKind.ENUM:
        return "int"
    return "void*" if type_.kind == TypeKind.POINTER else str(type_.spelling)


def finished(value: str, name: str, parameters: list[Cursor]) -> str:
    """The call's value, with the wait that ROCm has and CUDA lacks."""
    match = BLOCKING.fullmatch(name)
    if not match:
        return value

    def side(pattern: str) -> str:
        pointers = (
            f"a{index}"
            for index, each in enumerate(parameters)
            if re.fullmatch(f"{pattern}(Device|Host)?", each.spelling)
            and each.type.get_canonical().spelling.endswith("void *")
        )
        return next(pointers, "nullptr")

    if match[1] == "set":
        return f"finish_fill({value}, {side('de?st')})"
    return f"finish_copy({value}, {side('de?st')}, {side('src')})"


class Thunks:
    def __init__(self, nvidia_includes: list[Path], own_includes: list[Path]) -> None:
        includes = [*nvidia_includes, ROOT, *own_includes]
        unit = parse(f'#include "{AMENDED}"', includes, ["__HIP_PLATFORM_NVIDIA__"])
        cursors = list(declarations(unit.cursor, (*map(str, nvidia_includes), str(AMENDED))))
        macros = (each for each in cursors if each.kind == CursorKind.MACRO_DEFINITION)
        renames = (RENAME.fullmatch(source_of(each)) for each in macros)
        self._renames = {match[1]: match[2] for match in renames if match}
        self._layouts = Layouts(self._renames)
        self._callees: dict[tuple[str, int], Cursor] = {}
        for each in functions_in(cursors):
            self._callees.setdefault((each.spelling, len(list(each.get_arguments()))), each)
        self._tables: dict[str, str] = {}

    def tables(self) -> str:
        return cpp.lines(text.replace("NAME", name) for text, name in self._tables.items())

    def _table(self, type_: str, items: list[str]) -> str:
        text = f"constexpr {type_} NAME[] = {{{', '.join(items)}}};"
        return self._tables.setdefault(text, f"table{len(self._tables)}") if items else "{}"

    def _values(self, pairs: Pairs | None) -> str:
        return self._table("Enumerator", [f"{{{amd}, {nvidia}}}" for amd, nvidia in pairs or ()])

    def _callee(self, name: str, arity: int) -> Cursor | None:
        """What HIP 5.7 lacks is CUDA's call of the same name, as in its later releases."""
        if name == "hipGetProcAddress":  # CUDA's gives CUDA's functions
            return None
        rest = name.removeprefix("hip")
        names = [f"amended_{name}", name, f"cuda{rest}", f"cu{rest.removeprefix('Drv')}"]
        for each in names[-1:] if STRAIGHT_TO_THE_DRIVER.fullmatch(name) else names:
            plain = each if (each, arity) in self._callees else self._renames.get(each, each)
            if callee := self._callees.get((plain, arity)):
                return callee
        return None

    def _argument(self, amd: list[Cursor], index: int, theirs: Cursor) -> tuple[str, str, str]:
        """The parameter's type, what is declared for it, and what the callee gets."""
        ours, wanted = amd[index].type.get_canonical(), theirs.type.get_canonical()
        name, spelling = f"a{index}", f"std::decay_t<{theirs.type.spelling}>"
        if ours.kind == TypeKind.RECORD:
            if not self._layouts.are_alike(ours, wanted):
                raise UntranslatableError(ours.spelling)
            return spelling, "", name
        if values := self._layouts.values(ours, wanted):
            return "int", "", f"({spelling})to_nvidia({self._values(values)}, {name})"
        source, target = pointee(ours), pointee(wanted)
        if source is None or target is None or self._layouts.are_alike(source, target):
            return plain_type(ours), "", f"({spelling}){name}"

        moves = [
            f"{{{each.amd_offset}, {each.amd_size}, {each.nvidia_offset}, {each.nvidia_size}, "
            f"{self._values(each.values)}}}"
            for each in self._layouts.moves(source, target)
        ]
        layout = f"{{{source.get_size()}, {target.get_size()}, {self._table('Move', moves)}}}"
        lengths = [f"a{at}" for at, each in enumerate(amd) if LENGTH.fullmatch(each.spelling)]
        length = lengths[0] if lengths and ARRAY.fullmatch(amd[index].spelling) else "1"
        declared = f"Translated t{index}({name}, {layout}, {length}); "
        return "void*", declared, f"({spelling})t{index}.get()"

    def thunk(self, label: str, function: Function, declared: Cursor | None) -> str:
        """Without a callee, it says that it is not supported."""
        name = function.name.removesuffix("_spt").removesuffix("R0000")
        amd = list(declared.get_arguments()) if declared is not None else []
        callee = self._callee(name, len(amd)) if declared is not None else None
        try:
            if callee is None:
                raise UntranslatableError(name)
            parts = [self._argument(amd, *each) for each in enumerate(callee.get_arguments())]
        except UntranslatableError:
            refusal = NOT_SUPPORTED if function.result.kind == "enumeration" else 0
            return f"long {label}() {{ return {refusal}; }}"

        body = "".join(declaration for _, declaration, _ in parts)
        for index, each in enumerate(function.parameters):
            if function.name.endswith("_spt") and each.spelling == "hipStream_t":
                body += f"if (!a{index}) a{index} = hipStreamPerThread; "
        call = f"::{callee.spelling}({', '.join(argument for _, _, argument in parts)})"
        result = "int" if function.returns_status else callee.result_type.spelling
        value = f"call_with_context([&] {{ return {call}; }})" if function.returns_status else call
        parameters = ", ".join(f"{type_} a{index}" for index, (type_, _, _) in enumerate(parts))
        return f"{result} {label}({parameters}) {{ {body}return {finished(value, name, amd)}; }}"


def generate(
    includes: list[Path], library: Path | None, nm: str, nvidia_includes: list[Path]
) -> dict[str, str]:
    if library is None:
        raise GeneratorError("--library must name AMD's libamdhip64")
    text, defines = hip.api_text(includes[0]), ["__HIP_PLATFORM_AMD__"]
    own_files = [includes[0] / "hip", hip.COMPILER_ABI]
    api = read_api(text, includes, own_files, defines)
    unit = parse(text, includes, defines)
    cursors = functions_in(list(declarations(unit.cursor, tuple(map(str, own_files)))))
    declared = {each.mangled_name: each for each in cursors}

    exported = exported_functions(library, nm)
    helpers = [symbol for symbol in exported if symbol in hip.HALF_CONVERSIONS]
    symbols = [symbol for symbol in exported if symbol not in helpers]
    thunks = Thunks(nvidia_includes, includes[1:])
    # HIP's own functions are static but have the same names, which only a version tells apart.
    definitions = cpp.lines(
        f'extern "C" {thunks.thunk(f"export{number}", function, declared.get(function.symbol))}\n'
        f'__asm__(".symver export{number}, {symbol}@@{exported[symbol]}");'
        for number, (symbol, function) in enumerate(hip.entry_points(api, symbols).items())
    )
    return {
        "nvidia_exports.cpp": f"""{cpp.BANNER}#include <immintrin.h>

#include <type_traits>

#include "real-device/nvidia/amended.hpp"
#include "real-device/nvidia/blocking.hpp"
#include "real-device/nvidia/context.hpp"
#include "real-device/nvidia/translated.hpp"

namespace understudy::nvidia {{

{thunks.tables()}
{definitions}
{hip.half_conversions(helpers)}
}}  // namespace understudy::nvidia
"""
    }
