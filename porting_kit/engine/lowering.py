"""Turns the IR that clang made for a GPU into a module for the CPU, with the tables that the runtime reads."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from porting_kit.engine import casts, checking, convergence, ir, passes, pointers, split, updates, vector_math
from porting_kit.engine.debug_info import DebugInfo
from porting_kit.engine.tables import Tables, entry
from porting_kit.errors import BuildError
from porting_kit.recording.layout import DeviceCode
from porting_kit.toolchains.clang import GpuDialect

# Every form has fibers. `split` adds the vector form of each kernel that can have one, and `checked` the checker.
Form = Literal["split", "fibers", "checked"]

_TARGET = (
    'target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"',
    'target triple = "x86_64-conda-linux-gnu"',
)
_THREAD_LOCAL = "thread_local(localexec)"
_RUNTIME_DECLARATIONS = (
    f"@pk_dynamic_shared = external dso_local {_THREAD_LOCAL} global [0 x i8], align 128",
    f"@pk_scratch_fill = external dso_local {_THREAD_LOCAL} constant i8",
    *convergence.DECLARATIONS,
    updates.DEFINITIONS,
)
_MEMSET = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"
_RENAMED = {"@vprintf": "@pk_vprintf", "@__assert_fail": "@pk_assert_fail", "@clock": "@pk_clock"}
_LINKAGE = r"(?:(?:private|internal|linkonce_odr|weak_odr|weak|available_externally|dso_local|hidden|protected) )*"
# `noalias` goes because a barrier lets other threads write through the same __restrict__ pointer.
_GPU_ONLY = re.compile(
    r' "(?:target-cpu|target-features|frame-pointer)"="[^"]*"| (?:norecurse|noinline|convergent|noalias|ptx_kernel)\b'
    r"|,? comdat\b(?:\(\$[^)]*\))?"
)
_CAST = re.compile(rf"addrspacecast \(ptr addrspace\(\d\) ({ir.SYMBOL}) to ptr\)")
_TEXTURE_HANDLE = re.compile(rf"call i64 @llvm\.nvvm\.texsurf\.handle\.internal\S+ addrspace\(1\) ({ir.SYMBOL})\)")
_OF_LANES = frozenset({"@pk_meet_active", "@pk_converge", "@pk_warp_size", "@pk_lane"})
_ATOMIC_CALL = re.compile(r"  (%\d+) = call .*@_Z\d+atomic[A-Z]")


@dataclass(frozen=True)
class Lowered:
    """`managed` names the variables whose storage the host's object file must export."""

    text: str
    managed: tuple[str, ...]
    code: DeviceCode


def describe(text: str) -> DeviceCode:
    """What a comparison needs to know of code that something else will run."""
    module = ir.read_module(text)
    return _describe(module, DebugInfo(module.other))


def lower(text: str, dialect: GpuDialect, optimise: passes.Optimiser, form: Form) -> Lowered:
    module = ir.read_module(_TEXTURE_HANDLE.sub(r"load i64, ptr \1", _CAST.sub(r"\1", text)))
    debug = DebugInfo(module.other)
    _refuse_assembly(module, debug)
    managed, code = _managed_symbols(module), _describe(module, debug)
    for function in module.functions:
        casts.saturate(function)
    splits, groups = _split(module, debug, managed, dialect, optimise) if form == "split" else ({}, "")
    names: list[str] = []
    if form == "checked":
        for function in module.functions:
            checking.mark_locals(function, debug, names)
    else:
        updates.instrument(module)
    convergence.instrument(module)

    shared = [each for each in module.globals if each.space == ir.SHARED_SPACE and not each.declared_only]
    tables = Tables()
    referenced = {name for function in module.functions for name in function.references}
    for kernel in _kernels(module):
        own = splits.get(kernel.symbol, split.Split(why="the program's vector form did not compile"))
        # What a kernel allocates comes from the host's heap, and may rightly be kept in a table.
        types, follow = code.kernels[ir.plain_name(kernel.symbol)], "@malloc" not in referenced
        held = [pointers.of(each, code.layouts, follow) for each in types]
        tables.add_kernel(kernel, debug.of(kernel.header)["name"], held, module, own)
    for name, variable in _variables(module, debug).items():
        tables.add_variable(variable, name, name in code.recorded, variable.symbol in managed)
    lowered = _write(module, debug, managed, only_arrays=form == "checked") + vector_math.definitions() + groups
    lowered += tables.text(dialect, "@pk_grid_barrier" in referenced)
    code = replace(code, uses_lanes=not referenced.isdisjoint(_OF_LANES))
    if form == "checked":
        result = checking.instrument(lowered + checking.MARKS, names, optimise)
        lowered, code = result.text, replace(code, sites=result.sites, shared=result.shared)
    elif shared:
        # LLVM must not conclude that nothing changes these while a group is suspended.
        listed = ", ".join(f"ptr {each.symbol}" for each in shared)
        lowered += f'@llvm.compiler.used = appending global [{len(shared)} x ptr] [{listed}], section "llvm.metadata"\n'
    return Lowered(_without_debug_info(lowered), tuple(map(ir.plain_name, sorted(managed))), code)


def _split(
    module: ir.Module, debug: DebugInfo, managed: set[str], dialect: GpuDialect, optimise: passes.Optimiser
) -> tuple[dict[str, split.Split], str]:
    kernels = _kernels(module)
    entries = {kernel.symbol: f"@pk.thread.{number}" for number, kernel in enumerate(kernels)}
    text = _write(module, debug, managed, only_arrays=False) + vector_math.DECLARATIONS
    text += "".join(entry(entries[kernel.symbol], kernel) for kernel in kernels)
    return split.split(_without_debug_info(text), entries, dialect, optimise) if kernels else ({}, "")


def _without_debug_info(text: str) -> str:
    """A version that LLVM does not know makes it drop it."""
    return text.replace('"Debug Info Version", i32 3', '"Debug Info Version", i32 0')


def _describe(module: ir.Module, debug: DebugInfo) -> DeviceCode:
    signatures = {
        ir.plain_name(kernel.symbol): tuple(debug.parameter_types(debug.of(kernel.header)))
        for kernel in _kernels(module)
    }
    for witness in (each for each in module.functions if "pk_element" in each.symbol):
        debug.parameter_types(debug.of(witness.header))
    symbols, recorded = {}, []
    for name, variable in _variables(module, debug).items():
        declared = debug.of(variable.rest)["type"]
        symbols[name] = debug.describe(declared)
        changes = not variable.constant or (variable.externally_initialized and not debug.is_const(declared))
        recorded += [name] if changes and not debug.layouts[symbols[name]].name.startswith("texture<") else []
    text = "\n".join(line for function in module.functions for line in function.body)
    formats = set(re.findall(rf"@vprintf\(ptr (?:[^@%]*?)({ir.SYMBOL}|%\d+)", text))
    whole_lines = {each.symbol for each in module.globals if '\\0A\\00"' in each.rest}
    return DeviceCode(
        debug.layouts,
        signatures,
        symbols,
        *_kinds_of_atomics(module),
        uses_lanes=any(name in text for name in _OF_LANES),
        recorded=tuple(recorded),
        fuses="@llvm.fmuladd" in text,
        prints=bool(formats),
        prints_fragments=bool(formats - whole_lines),
    )


def _kernels(module: ir.Module) -> list[ir.Function]:
    return [function for function in module.functions if " ptx_kernel " in function.header]


def _variables(module: ir.Module, debug: DebugInfo) -> dict[str, ir.Global]:
    found, seen = {}, Counter[str]()
    variables = [(each, debug.of(each.rest)) for each in filter(_is_device_variable, module.globals)]
    # clang emits the instances of a variable template in no fixed order, and they share one name.
    for variable, described in sorted(variables, key=lambda each: (int(each[1].get("line", 0)), each[0].symbol)):
        if "name" in described and not variable.symbol.startswith("@_ZZ"):  # not a static local
            seen[described["name"]] += 1
            found[f"{described['name']}#{seen[described['name']]}".removesuffix("#1")] = variable
    return found


def _is_device_variable(variable: ir.Global) -> bool:
    return variable.space in {ir.GLOBAL_SPACE, ir.CONSTANT_SPACE} and not variable.declared_only


def _managed_symbols(module: ir.Module) -> set[str]:
    marks = {each.symbol for each in module.globals if 'c"pk.managed\\00"' in each.rest}
    annotations = "".join(each.rest for each in module.globals if each.symbol == "@llvm.global.annotations")
    return {
        name for name, mark in re.findall(rf"{{ ptr ({ir.SYMBOL}), ptr ({ir.SYMBOL})", annotations) if mark in marks
    }


def _refuse_assembly(module: ir.Module, debug: DebugInfo) -> None:
    for function in module.functions:
        for line in function.body:
            if re.search(r' asm (?:sideeffect )?"[^"]', line) or "@llvm.nvvm." in line:
                file = debug.attributes(debug.of(function.header).get("file", "")).get("filename")
                raise BuildError(f"{file}:{debug.of(line).get('line')}: error: the CPU engine cannot run inline PTX")


def _kinds_of_atomics(module: ir.Module) -> tuple[bool, bool]:
    """Whether the order of atomics can change rounding, and whether it can change where results go."""
    rounding = placement = False
    for function in module.functions:
        text = "\n".join(function.body)
        rounding |= "atomicrmw fadd" in text or any(
            re.match(r"@_Z\d+atomic(CAS|Exch|AddP\d+__)", name) for name in function.references
        )
        placement |= any(len(re.findall(rf"{result}\b", text)) > 1 for result in _ATOMIC_CALL.findall(text))
    return rounding, placement


def _write(module: ir.Module, debug: DebugInfo, managed: set[str], only_arrays: bool) -> str:
    dynamic = {each.symbol for each in module.globals if each.space == ir.SHARED_SPACE and each.declared_only}
    renamed = _RENAMED | vector_math.RENAMED | dict.fromkeys(dynamic, "@pk_dynamic_shared")

    def rename(line: str) -> str:
        return re.sub(ir.SYMBOL, lambda found: renamed.get(found[0], found[0]), line) if "@" in line else line

    lines = [*_TARGET, *(line for line in module.other if line.startswith("%")), *_RUNTIME_DECLARATIONS]
    for variable in module.globals:
        if variable.symbol not in dynamic and not variable.symbol.startswith("@llvm."):
            lines += _global(variable, variable.symbol in managed)
    for function in module.functions:
        # Internal, because the host's object file has functions of the same names with another calling convention.
        lines.append(_GPU_ONLY.sub("", re.sub(rf"^define {_LINKAGE}", "define internal ", function.header)))
        lines += [
            *(rename(line.replace(" ptx_kernel", "")) for line in _fill_locals(function, debug, only_arrays)),
            "}",
        ]
    for line in module.other:
        if line.startswith(("declare", "attributes")) and vector_math.RENAMED.keys().isdisjoint(
            re.findall(ir.SYMBOL, line)
        ):
            lines.append(rename(_GPU_ONLY.sub("", line)).replace("= { }", "= { nounwind }").replace("dso_local ", ""))
        elif line.startswith("!") and not line.startswith("!nvvm") and '!"texture"' not in line:
            lines.append(line)
    if not any(line.startswith("declare void @llvm.memset.p0.i64") for line in module.other):
        lines.append(_MEMSET)
    return "\n".join(lines) + "\n"


def _global(variable: ir.Global, managed: bool) -> list[str]:
    symbol, rest = variable.symbol, re.sub(r", comdat(?:\(\$[^)]*\))?(?=,|$)", "", variable.rest)
    if symbol.startswith("@pk_"):
        return [f"{symbol} = external dso_local {_THREAD_LOCAL} constant {rest}"]
    if managed:
        return [
            f"{symbol} = external global {variable.type}",
            f"{Tables.initial_value(symbol)} = internal constant {rest}",
        ]
    if variable.space == ir.SHARED_SPACE:
        return [f"{symbol} = internal {_THREAD_LOCAL} global {rest}"]
    mutability = "constant" if variable.constant and not variable.externally_initialized else "global"
    return [f"{symbol} = {'external' if variable.declared_only else 'internal'} {mutability} {rest}"]


def _fill_locals(function: ir.Function, debug: DebugInfo, only_arrays: bool) -> list[str]:
    """Fills each local variable where it is declared, so that a result that rests on an unset one shows."""
    types = dict(re.findall(r"^  (%\d+) = alloca (.*), align \d+$", "\n".join(function.body), re.MULTILINE))
    body = []
    for number, line in enumerate(function.body):
        if not line.lstrip().startswith("#dbg_"):
            body.append(line)
        elif (found := re.search(r"declare\(ptr (%\d+), (!\d+)", line)) and found[1] in types:
            described = debug.attributes(found[2])
            if "arg" not in described and "name" in described and (types[found[1]][0] == "[" or not only_arrays):
                body.append(f"  %fill.{number} = load i8, ptr @pk_scratch_fill")
                size = ir.size_of(types[found[1]])
                body.append(f"  call void @llvm.memset.p0.i64(ptr {found[1]}, i8 %fill.{number}, i64 {size}, i1 false)")
    return body
