"""Defines the SPIR-V built-ins that a module calls, by instantiating the templates in device/."""

from collections.abc import Iterator
from pathlib import Path

from porting_kit.engine import ir
from porting_kit.engine.ir import mangling
from porting_kit.errors import BuildError
from porting_kit.recording.kernel_names import plain_kernel_name

DEVICE = Path(__file__).with_name("device")
# A GPU's convention, under which a vector is passed as itself, as SPIR-V passes it.
FLAGS = (
    *("--target=nvptx64", "-x", "c++", "-std=c++20", "-nostdinc", "-w", "-fconvergent-functions", f"-I{DEVICE}"),
    *("-O1", "-ffp-contract=off", "-fno-builtin", "-fno-exceptions", "-Xclang", "-no-enable-noundef-analysis"),
    *("-c", "-emit-llvm"),
)
PRINTF = "ocl_printf"
_MANGLED = {"i8": "a b c h", "i16": "s t Dh DF16_", "i32": "i j f", "i64": "l m x y d"}
_PREFIXES = "__spirv_", "__devicelib_"


def name_of(symbol: str) -> str | None:
    """Without its prefix and its parameters. None for what is no built-in."""
    name = plain_kernel_name(ir.plain_name(symbol))
    return next((name.removeprefix(prefix) for prefix in _PREFIXES if name.startswith(prefix)), None)


def reader_of(variable: str) -> str:
    """The function that gives a built-in variable's value."""
    return f"{variable}_value"


def source(externals: ir.Module) -> str:
    readers = (ir.Function(reader_of(own.symbol), (), own.type, ()) for own in externals.globals)
    return "\n".join(['#include "builtins.h"', *_definitions((*externals.declarations, *readers)), ""])


def unknown(error: BuildError, externals: ir.Module) -> BuildError:
    """For a `source` that does not compile. The compiler quotes the definition at fault."""
    symbols = [own.symbol for own in externals.declarations] + [own.symbol for own in externals.globals]
    name = next(filter(None, (name_of(symbol) for symbol in symbols if symbol[1:] in str(error))), None)
    return BuildError(f"error: the CPU engine cannot run SPIR-V's {name}") if name else error


def _definitions(declarations: tuple[ir.Function, ...]) -> Iterator[str]:
    for function in declarations:
        if not (name := name_of(function.symbol)) or name == PRINTF:
            continue
        arguments = [result := _type(function.return_type)]
        if "Convert" in name:  # as in ConvertFToS_Rint_rte
            name, *options = name.split("_")
            arguments += options[1:]
        if name == "GroupAsyncCopy":
            arguments += _copied(function.symbol)
        name, names = name.removesuffix(reader_of("")), [f"a{index}" for index in range(len(function.parameters))]
        parameters = (f"{_type(own.type)} {given}" for own, given in zip(function.parameters, names, strict=True))
        call = f"{name}<{', '.join(arguments)}>({', '.join(names)})"
        yield f'extern "C" {result} {function.symbol[1:]}({", ".join(parameters)}) {{ return {call}; }}'


def _copied(symbol: str) -> list[str]:
    """The type of an element, and whether it goes to local memory. Only the mangled name tells."""
    space, count, element = mangling.first_pointer(symbol)
    kind = next(kind for kind, codes in _MANGLED.items() if element in codes.split())
    return [f"Vector<{kind}, {count}>" if count else kind, str(space == ir.SHARED_SPACE).lower()]


def _type(kind: str) -> str:
    count, _, element = kind.strip("<>").partition(" x ")
    return f"Vector<{element}, {count}>" if element else kind
