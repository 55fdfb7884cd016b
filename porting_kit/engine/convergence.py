"""Gives the lanes of a warp the reconvergence that hardware gives them.

A warp function without a mask acts on "the active lanes", and code that shares `volatile` memory may rely on lanes
moving in step. Fibers have neither, so each thread keeps its position in the program: the calls that led to where it
waits, numbered in source order. The runtime lets the lanes with the earliest position go first. The end of each loop
is a position too, so that no lane laps another. Where lanes move `in_step`, as a wavefront's do, those that have left
a loop also wait there for the rest.
"""

from porting_kit.engine import ir

_IN_STEP = frozenset({"@pk_meet_active", "@pk_spin_on"})

DECLARATIONS = "declare void @pk_enter(i32)\ndeclare void @pk_leave()\ndeclare void @pk_converge(i32)\n"


def instrumented(module: ir.Module, in_step: bool) -> ir.Module:
    direct = _IN_STEP | {function.symbol for function in module.functions if any(map(_is_volatile, function.body))}
    converging = {function.symbol for function in module.functions if module.reachable(function) & direct}
    return module.with_functions(
        _instrumented(function, converging, in_step) if function.symbol in converging else function
        for function in module.functions
    )


def _is_volatile(instruction: ir.Instruction) -> bool:
    return instruction.operation in {"load", "store"} and "volatile" in instruction.flags


def _instrumented(function: ir.Function, converging: set[str], in_step: bool) -> ir.Function:
    body: list[ir.Instruction] = []
    labels: dict[str, int] = {}
    last_site, leaving = -1, False
    for site, instruction in enumerate(function.body):
        if instruction.operation == "label":
            labels[instruction.result] = site
        elif leaving and instruction.operation != "phi":  # clang puts a loop's exit right after its end
            body += ir.code(f"call void @pk_converge(i32 {2 * site - 1})")
            leaving = False
        if instruction.callee == "@pk_spin_on":
            last_site = site
        elif instruction.callee in converging or instruction.is_indirect_call:
            body += [*ir.code(f"call void @pk_enter(i32 {2 * site})"), instruction, *ir.code("call void @pk_leave()")]
            last_site = site
            continue
        closes_loop = instruction.operation == "br" and instruction.note("llvm.loop")
        if _is_volatile(instruction) or (
            closes_loop and min(labels.get(to, site) for to in instruction.targets) < last_site
        ):
            body += ir.code(f"call void @pk_converge(i32 {2 * site})")
            last_site, leaving = site, in_step and instruction.operation == "br"
        body.append(instruction)
    return function.with_body(body)
