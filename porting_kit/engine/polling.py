"""Lets a fiber give way where it reads a flag by an atomic that changes nothing, as `atomicAdd(flag, 0)` does."""

from collections.abc import Iterator

from porting_kit.engine import ir

_KEEP_WITH_ZERO = frozenset({"add", "sub", "or", "xor", "umax"})


def instrumented(module: ir.Module, in_step: bool) -> ir.Module:
    """Lanes that move `in_step` give way only to other wavefronts, so a wait within one still never ends."""
    updating = {function.symbol for function in module.functions if any(map(_keeps_with_zero, function.body))}
    atomics = {
        function.symbol
        for function in module.functions
        if len(function.parameters) == 2 and function.returns != "void" and module.reachable(function) & updating
    }

    def with_polls(function: ir.Function) -> Iterator[ir.Instruction]:
        for instruction in function.body:
            yield instruction
            if instruction.callee in atomics:
                address, value = instruction.call.arguments
                if address.type == "ptr" and value.value == "0":
                    yield from ir.code(f"call void {f'@pk_spin_on({address}, i1 false)' if in_step else '@pk_poll()'}")

    polled = module.with_functions(
        function.with_body(with_polls(function)) if function.references & atomics else function
        for function in module.functions
    )
    return polled.plus(ir.read_module("declare void @pk_poll()\ndeclare void @pk_spin_on(ptr, i1 zeroext)"))


def _keeps_with_zero(instruction: ir.Instruction) -> bool:
    return instruction.operation == "atomicrmw" and bool(
        instruction.access and instruction.access.update in _KEEP_WITH_ZERO
    )
