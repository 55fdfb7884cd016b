"""An atomic's memory order and scope, in the terms that the checker and the fibers go by."""

from porting_kit.engine import ir

_ACQUIRES = frozenset({"acquire", "acq_rel", "seq_cst"})
_RELEASES = frozenset({"release", "acq_rel", "seq_cst"})
WITHIN_A_BLOCK = ("workgroup", "wavefront", "singlethread")


def is_atomic(instruction: ir.Instruction) -> bool:
    return instruction.access is not None and (
        instruction.operation in {"atomicrmw", "cmpxchg"} or "atomic" in instruction.flags
    )


def adapted(atomic: ir.Instruction, is_users: bool, own: str) -> list[ir.Instruction]:
    """The checker orders accesses by fences, so an order becomes those. It holds the user's atomics to their scopes."""
    assert atomic.access
    is_narrow, orders = atomic.scope.startswith(WITHIN_A_BLOCK), set(atomic.rest.replace(",", " ").split())
    fence = 'fence syncscope("singlethread")' if is_narrow else "fence"
    before = [f"{fence} release"] if orders & _RELEASES and atomic.operation != "load" else []
    after = [f"{fence} acquire"] if orders & _ACQUIRES and atomic.operation != "store" else []
    if atomic.exchanges:
        after += _watch_of_exchange(atomic, own)
    elif atomic.operation == "load" and is_users:  # it may be waiting for another wavefront
        after.append(f"call void @pk_spin_on(ptr {atomic.access.pointer}, i1 false)")
    return [*ir.code(*before), atomic if is_narrow and is_users else atomic.without_scope(), *ir.code(*after)]


def _watch_of_exchange(exchange: ir.Instruction, own: str) -> list[str]:
    """An exchange that changes nothing, or a compare that fails, may be a wait for a lock."""
    assert exchange.access
    kind, value, result = exchange.access.type, exchange.access.value, exchange.result
    if exchange.operation == "cmpxchg":
        test = f"extractvalue {{ {kind}, i1 }} {result}, 1"
    else:
        test = f"{'fcmp une' if kind in {'float', 'double'} else 'icmp ne'} {kind} {result}, {value}"
    return [f"{own} = {test}", f"call void @pk_spin_on(ptr {exchange.access.pointer}, i1 {own})"]
