"""Defines the SPIR-V built-ins that a module calls, by instantiating the templates in device/."""

import re
from collections.abc import Iterator
from pathlib import Path

from porting_kit.engine import ir
from porting_kit.errors import BuildError

DEVICE = Path(__file__).with_name("device")
# A GPU's convention, under which a vector is passed as itself, as SPIR-V passes it.
FLAGS = (
    *("--target=nvptx64", "-x", "c++", "-std=c++20", "-nostdinc", "-w", "-fconvergent-functions", f"-I{DEVICE}"),
    *("-O1", "-ffp-contract=off", "-fno-builtin", "-fno-exceptions", "-Xclang", "-no-enable-noundef-analysis"),
    *("-c", "-emit-llvm"),
)
PRINTF = "ocl_printf"
_PREFIXES = "__spirv_", "__devicelib_"
_MANGLED = re.compile(r"@_Z(\d+)(\w+)")
_CONVERSION = re.compile(r"(\w*Convert[A-Za-z]*)_R[a-z]+\d*(?:_(rt[ezpn]))?")
_VECTOR = re.compile(r"<(\d+) x (\w+)>")
_UNKNOWN = re.compile(r"undeclared identifier '(\w+)'|call to '(\w+)'")


def name_of(symbol: str) -> str | None:
    """Without its prefix and its parameters. None for what is no built-in."""
    name = found[2][: int(found[1])] if (found := _MANGLED.fullmatch(symbol)) else symbol[1:]
    return next((name.removeprefix(prefix) for prefix in _PREFIXES if name.startswith(prefix)), None)


def reader_of(variable: str) -> str:
    """The function that gives a built-in variable's value."""
    return f"{variable}_value"


def source(externals: ir.Module) -> str:
    readers = (ir.Function(reader_of(own.symbol), (), own.type, ()) for own in externals.globals)
    return "\n".join(['#include "builtins.h"', *_definitions((*externals.declarations, *readers)), ""])


def unknown(error: BuildError) -> BuildError:
    """For a `source` that does not compile."""
    found = _UNKNOWN.search(str(error))
    return BuildError(f"error: the CPU engine cannot run SPIR-V's {found[1] or found[2]}") if found else error


def _definitions(declarations: tuple[ir.Function, ...]) -> Iterator[str]:
    for function in declarations:
        if not (name := name_of(function.symbol)) or name == PRINTF:
            continue
        arguments = [result := _type(function.return_type)]
        if conversion := _CONVERSION.fullmatch(name):
            name, arguments = conversion[1], [result, *filter(None, [conversion[2]])]
        name, names = name.removesuffix(reader_of("")), [f"a{index}" for index in range(len(function.parameters))]
        parameters = (f"{_type(own.type)} {given}" for own, given in zip(function.parameters, names, strict=True))
        call = f"{name}<{', '.join(arguments)}>({', '.join(names)})"
        yield f'extern "C" {result} {function.symbol[1:]}({", ".join(parameters)}) {{ return {call}; }}'


def _type(kind: str) -> str:
    return f"Vector<{vector[2]}, {vector[1]}>" if (vector := _VECTOR.fullmatch(kind)) else kind
