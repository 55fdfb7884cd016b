"""Marks each basic block of the user's device code as it runs. checker/sampling.cpp writes the marks down."""

import posixpath
from collections.abc import Iterator, Mapping

from porting_kit.engine import ir
from porting_kit.engine.kernels import KernelFacts
from porting_kit.recording.kernel_names import kernel_name, template_of
from porting_kit.recording.layout import Region, SourcePlace

_MARKS = "@pk.ran"
_LEADING = frozenset({"label", "phi", "alloca"})
_FAILING = ("assert_fail", "@llvm.trap", "@pk_trap", "@pk.llvm.trap", "__trap", "abort")


def instrumented(
    module: ir.Module, debug: ir.DebugInfo, facts: Mapping[str, KernelFacts]
) -> tuple[ir.Module, tuple[Region, ...], str]:
    """Also the regions, in the order of their marks, and the table that leads to those."""
    regions: list[Region] = []
    reaching: dict[str, set[str]] = {}
    for kernel in module.kernels:
        # A functor of the user's is reached from a library's kernel.
        for symbol in module.reachable(kernel):
            reaching.setdefault(symbol, set()).add(template_of(kernel_name(facts[kernel.symbol].name)))

    def marked(function: ir.Function) -> Iterator[ir.Instruction]:
        blocks = _blocks(function)
        branches = [(block[-1].targets or _cases(block[-1]), _places(block[-1:], debug)) for block in blocks]
        for block in blocks:
            first = next(index for index, instruction in enumerate(block) if instruction.operation not in _LEADING)
            yield from block[:first]
            if (places := _places(block, debug)) and not _only_fails(block):
                deciding = (at for targets, own in branches if targets[1:] and block[0].result in targets for at in own)
                kernels = tuple(sorted(reaching[function.symbol]))
                regions.append(Region(places, tuple(deciding), kernels, function.symbol))
                mark = f"getelementptr inbounds (i8, ptr {_MARKS}, i64 {len(regions) - 1})"
                yield from ir.code(f"store i8 1, ptr {mark}, align 1")
            yield from block[first:]

    functions = [
        function.with_body(marked(function))
        if function.symbol in reaching and not debug.is_library(debug.of(function.node))
        else function
        for function in module.functions
    ]
    marks = ir.read_module(f"{_MARKS} = internal global [{len(regions) + 1} x i8] zeroinitializer\n")
    table = f"@pk_coverage = constant {{ ptr, i64 }} {{ ptr {_MARKS}, i64 {len(regions)} }}\n"
    return module.with_functions(functions).plus(marks), tuple(regions), table


def _blocks(function: ir.Function) -> list[list[ir.Instruction]]:
    blocks: list[list[ir.Instruction]] = []
    for instruction in function.body:
        if instruction.operation == "label" or not blocks:
            blocks.append([])
        blocks[-1].append(instruction)
    return blocks


def _cases(last: ir.Instruction) -> list[str]:
    return last.values if last.operation == "switch" else []


def _places(block: list[ir.Instruction], debug: ir.DebugInfo) -> tuple[SourcePlace, ...]:
    found: dict[SourcePlace, None] = {}
    for instruction in block:
        if not instruction.callee.startswith("@llvm.lifetime") and (node := instruction.note("dbg")):
            file, line = debug.places(node)[0]
            if line and not posixpath.isabs(file) and not debug.is_compilers_own(node):
                found[posixpath.normpath(file), line, int(debug.of(node).get("column", 0))] = None
    return tuple(found)


def _only_fails(block: list[ir.Instruction]) -> bool:
    """No right program comes here, as after a failed assertion."""
    calls = (instruction.callee for instruction in block)
    return block[-1].operation == "unreachable" or any(name in callee for callee in calls for name in _FAILING)
