"""The fast way to run a kernel: a group of threads at a time, each in a lane of a vector, and cut at its barriers.

LLVM inlines a kernel and makes its control flow structured. `flow` reads that, `uniformity` finds what the lanes share,
and `control` and `lanes` write the vector form. runtime/groups.cpp runs it.
"""

import contextlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from porting_kit.engine import ir, passes
from porting_kit.engine.split import control, safety, swaps, uniformity
from porting_kit.engine.split.flow import Flow, Unsuited
from porting_kit.engine.targets import split_copy

_TIDY = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg"
_LOOPS = "loop-mssa(loop-rotate,licm),loop(loop-unroll-full)"
_SCALARS = "scalarizer<load-store>"  # HIP's vector types compute as vectors
_STRUCTURE = "adce,lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg,lcssa"
_MOST_INSTRUCTIONS, _MOST_IN_ALL = 6000, 40_000  # beyond these, compiling takes longer than fibers would
_MOST_IN_FULL_FORMS = 4000  # for each architecture
_MEETINGS = frozenset({"@pk_barrier", "@pk_meet_mask", "@pk_meet_active", "@pk_lane_value", "@pk_lane_votes"})


@dataclass(frozen=True)
class Entry:
    """The function that runs one thread of a kernel, and the sizes of warp that the kernel may be run with."""

    symbol: str
    lanes: tuple[int, ...]


@dataclass(frozen=True)
class Form:
    """A function that runs a group of `width` threads."""

    function: str = "null"
    width: int = 0


@dataclass(frozen=True)
class Split:
    """A kernel's forms for warps of 32 and of 64 lanes, or `why` it has none.

    The `full` ones need blocks whose rows are whole groups. With `by_warps`, a group must be a warp.
    """

    masked: tuple[Form, Form] = (Form(), Form())
    full: tuple[Form, Form] = (Form(), Form())
    by_warps: bool = False
    waits: bool = True  # whether a group may suspend
    why: str = ""

    @property
    def functions(self) -> set[str]:
        return {form.function for form in (*self.masked, *self.full) if form.width}


def split(
    whole: ir.Module, entries: Mapping[str, Entry], optimise: passes.Optimiser, with_full: bool
) -> tuple[dict[str, Split], str]:
    """`entries` are by kernel. Also returns the IR to add to `whole`."""
    symbols = {variable.symbol for variable in whole.globals} | {
        declaration.symbol for declaration in whole.declarations
    }
    module = passes.inlined(_prepared(whole), f"{_TIDY},{_LOOPS},{_SCALARS},{_TIDY},{_STRUCTURE}", optimise)
    functions, types = {function.symbol: function for function in module.functions}, ir.Types(module)
    # LLVM may have turned one call of the C library into another.
    fresh = (declaration for declaration in module.declarations if declaration.symbol not in symbols)
    lines = [
        line
        for function in fresh
        if not function.symbol.startswith("@llvm.")
        for line in function.declaration().lines()
    ]
    lines += [control.DECLARATIONS, swaps.DEFINITIONS]
    reachable = symbols | {declaration.symbol for declaration in module.declarations}
    in_shared = {variable.symbol for variable in module.globals if variable.is_thread_local}
    results, total, spare = {}, 0, defaultdict[int, int](lambda: _MOST_IN_FULL_FORMS * with_full)
    waiting: list[str] = []

    def written(flow: Flow, name: str, width: int, by_warps: bool, is_full: bool) -> Form:
        found = uniformity.Uniformity(flow, width, types, whole_warp=by_warps)
        safety.check(flow, found)
        form = Form(f"{name}.{width}{'.full' * is_full}", width)
        writer = control.ControlFlowWriter(flow, found, in_shared)
        lines.extend(writer.function(form.function, is_full))
        waiting.extend([form.function] * writer.waits)
        return form

    for number, (kernel, entry) in enumerate(entries.items()):
        try:
            function = functions[entry.symbol]
            if (size := len(function.body)) > _MOST_INSTRUCTIONS or total + size > _MOST_IN_ALL:
                raise Unsuited("it is too large" if size > _MOST_INSTRUCTIONS else "the program is too large")
            if function.references - reachable:
                raise Unsuited("it is recursive, or calls through a pointer")
            name, (flow, retries) = f"@pk.group.{number}", swaps.outlined(function, number)
            width = safety.group_width(flow)
            masked = [written(flow, name, lanes, not width, False) for lanes in ([width] if width else entry.lanes)]
            lines += retries
            total += size * len(masked)
            full = []
            if size * len(masked) <= spare[copy := split_copy(kernel)[1]]:
                spare[copy] -= size * len(masked)
                with contextlib.suppress(Unsuited):  # a wider group may hold threads that part at a barrier
                    widths = [safety.full_width(width, size)] if width else entry.lanes
                    full = [written(flow, name, lanes, not width, True) for lanes in widths]
            results[kernel] = Split(
                _by_warp_size(masked, not width),
                _by_warp_size(full, not width),
                not width,
                any(own.function in waiting for own in (*masked, *full)),
            )
        except Unsuited as reason:
            results[kernel] = Split(why=str(reason))
    return results, "\n".join([*lines, ""])


def _by_warp_size(forms: list[Form], by_warps: bool) -> tuple[Form, Form]:
    narrow, wide = (next((own for own in forms if own.width == lanes or not by_warps), Form()) for lanes in (32, 64))
    return narrow, wide


def _going_on_after_traps(function: ir.Function) -> ir.Function:
    """A trap never comes back, so what follows it may as well be the other side of its branch, or else a return."""
    if all(instruction.operation != "unreachable" for instruction in function.body):
        return function
    ways_in: dict[str, list[ir.Instruction]] = defaultdict(list)
    block, blocks = "", []
    for instruction in function.body:
        blocks.append(block := instruction.result if instruction.operation == "label" else block)
        for target in instruction.values if instruction.operation in {"br", "switch"} else ():
            ways_in[target].append(instruction)
    closed = {own for own, one in zip(blocks, function.body, strict=True) if one.operation in {"phi", "unreachable"}}

    def way_out(block: str) -> ir.Instruction:
        others = [target for way in ways_in[block] for target in way.targets if target != block]
        if len(ways_in[block]) == 1 and ways_in[block][0].operation == "br" and others and others[0] not in closed:
            return ir.code(f"br label {others[0]}")[0]
        return ir.code(f"ret {function.return_type}{' undef' * (function.return_type != 'void')}")[0]

    pairs = zip(blocks, function.body, strict=True)
    return function.with_body(way_out(own) if one.operation == "unreachable" else one for own, one in pairs)


def _prepared(module: ir.Module) -> ir.Module:
    """Structured control flow has one way out, and lanes that seem to leave by a trap would seem to miss a barrier."""
    declarations = tuple(
        replace(declaration, traits=("convergent", "nounwind")) if declaration.symbol in _MEETINGS else declaration
        for declaration in module.declarations
    )
    module = replace(module.with_functions(map(_going_on_after_traps, module.functions)), declarations=declarations)
    return module.without_attributes(lambda word, _: word == "noreturn")
