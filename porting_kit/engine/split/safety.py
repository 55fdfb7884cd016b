"""What lanes that move in step would do otherwise than threads that are free."""

from porting_kit import machine
from porting_kit.engine import child_launches
from porting_kit.engine.ir import Instruction
from porting_kit.engine.split import operations, retries, uniformity
from porting_kit.engine.split.flow import Block, Flow, Unsuited

_NARROW, _WIDE = 16, 32
_MOST_WAYS = 2000
_FEW_INSTRUCTIONS = 300
_APART = {
    "@pk_barrier": "threads may wait at different barriers",
    "@pk_meet_mask": "lanes may reach a warp collective from different sides of a branch",
}


def group_width(flow: Flow) -> int:
    """0 if the kernel can tell its warp's lanes. Blocks of several rows are often only 16 wide."""
    callees = {instruction.callee for instruction in flow.instructions}
    if "@pk_spin" in callees:
        raise Unsuited("a thread may wait for another")
    if callees & child_launches.NEEDING_FIBERS:
        raise Unsuited("it launches work of its own")
    if "@pk_grid_barrier" in callees:
        raise Unsuited("it waits for the whole grid")
    if "@pk_enter_work_group_scope" in callees:
        raise Unsuited("its work-items read the first one's private memory")
    if callees & operations.OF_WARPS or any("volatile" in instruction.flags for instruction in flow.instructions):
        return 0
    has_rows = any(
        instruction.access and uniformity.thread_axis(instruction.access.pointer) == 1
        for instruction in flow.instructions
    )
    return _NARROW if has_rows else _WIDE


def full_width(width: int, instructions: int) -> int:
    """Four registers for each value halve a short kernel's cost of starting and resuming groups."""
    return max(width, 4 * machine.vector_abi()[1]) if width == _WIDE and instructions <= _FEW_INSTRUCTIONS else width


def check(flow: Flow, found: uniformity.Uniformity) -> None:
    _refuse_polling(flow)
    calls = {name: {instruction.callee for instruction in block.body} for name, block in flow.blocks.items()}
    for name in found.divergent:
        inside = {callee for block in flow.controlled_by(name) for callee in calls[block]}
        for meeting, why in _APART.items():
            if meeting in inside and any(meeting in calls[block] for block in _ahead_of_the_others(flow, name)):
                raise Unsuited(why)


def _refuse_polling(flow: Flow) -> None:
    """A loop that ends by what it reads of other threads' work would never let them do it."""
    for latch in flow.latches.values():
        inside = [flow.blocks[name] for name in flow.controlled_by(latch)]
        polls = {own.result for block in inside for own in block.body if _reads_others_work(own)} - {""}
        if polls and flow.blocks[latch].condition in _depending_on(polls, flow, inside):
            raise Unsuited("a loop may wait for another thread")


def _reads_others_work(instruction: Instruction) -> bool:
    is_atomic = instruction.operation == "atomicrmw" or instruction.callee.startswith((retries.SWAP, retries.LOOP))
    return is_atomic or not {"volatile", "atomic"}.isdisjoint(instruction.flags)


def _depending_on(values: set[str], flow: Flow, blocks: list[Block]) -> set[str]:
    """Through operands, through the branches that choose a phi's value, and through memory."""
    found, before = set(values), 0
    while before != (before := len(found)):
        deciding = [block.name for block in blocks if block.condition and block.condition in found]
        steered = {name for branch in deciding for name in (*flow.controlled_by(branch), flow.joins[branch])}
        written = {
            flow.base_of(own.access.pointer)
            for block in blocks
            for own in block.body
            if own.access and own.operation == "store" and (block.name in steered or found.intersection(own.values))
        }
        for block in blocks:
            found |= {
                phi.result for phi in block.phis if block.name in steered or found.intersection(phi.incoming.values())
            }
            found |= {
                own.result
                for own in block.body
                if found.intersection(own.values) or (own.access and flow.base_of(own.access.pointer) in written)
            }
    return found - {""}


def _known_at(flow: Flow, name: str, before: str, known: dict[str, str]) -> dict[str, str]:
    values = ((phi.result, phi.incoming.get(before, "")) for phi in flow.blocks[name].phis if phi.type == "i1")
    return {
        result: value
        for result, value in (known | {result: known.get(value, value) for result, value in values}).items()
        if value in {"true", "false"}
    }


def _ahead_of_the_others(flow: Flow, name: str) -> set[str]:
    """Where the lanes that skip a branch or leave a loop may go. One that has returned only passes flags to the end."""
    reached: set[str] = set()
    seen: set[object] = set()
    for before, block, known in (pending := [(name, flow.joins[name], dict[str, str]())]):
        known = _known_at(flow, block, before, known)
        if (state := (block, frozenset(known.items()))) in seen:
            continue
        if len(seen) > _MOST_WAYS:
            return set(flow.blocks)
        seen.add(state)
        reached.add(block)
        successors, way = flow.blocks[block].successors, known.get(flow.blocks[block].condition)
        pending += [(block, successor, known) for successor in ([successors[way == "false"]] if way else successors)]
    return reached
