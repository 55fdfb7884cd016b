"""Runs LLVM's own passes over a lowered module, to bring each kernel into one function."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from porting_kit.engine import ir

# Takes a module's text and a list of passes, and gives the new text.
Optimiser = Callable[[str, str], str]
_MOST_INLINED = 200_000  # instructions


def inlined(module: ir.Module, passes: str, optimise: Optimiser, apart: Set[str] = frozenset()) -> ir.Module:
    """All that can be is inlined, except the functions that stay `apart`. Then `passes` run on each function."""
    module = module.without_attributes(lambda word, _: word == "alwaysinline") if apart else module
    marked = module.with_functions(
        function if function.symbol in apart else replace(function, traits=_marked(function.traits))
        for function in module.functions
    )
    return ir.read_module(optimise(marked.text(), f"always-inline,globaldce,function({passes})"))


def too_large_to_inline(module: ir.Module) -> set[str]:
    """The functions on which LLVM would spend minutes, since calls within calls multiply."""
    functions, sizes = {function.symbol: function for function in module.functions}, dict[str, int]()

    def size(symbol: str) -> int:
        if symbol in functions and symbol not in sizes:
            sizes[symbol] = 1  # for a recursive call, which stays one
            sizes[symbol] = sum(size(instruction.callee) for instruction in functions[symbol].body)
        return sizes.get(symbol, 1)

    return {symbol for symbol in functions if size(symbol) > _MOST_INLINED}


def keeping(symbols: Sequence[str]) -> str:
    """The line that makes LLVM take these as used in ways that it cannot see."""
    listed = ", ".join(f"ptr {symbol}" for symbol in symbols)
    line = f'@llvm.compiler.used = appending global [{len(symbols)} x ptr] [{listed}], section "llvm.metadata"\n'
    return line if symbols else ""


def _marked(traits: tuple[str, ...]) -> tuple[str, ...]:
    at = sum(trait.endswith("unnamed_addr") for trait in traits)  # which must come first
    return (*traits[:at], "alwaysinline", *traits[at:])
