"""Tells a compare-and-swap loop that only retries from one that may wait for another thread, as a lock does.

A retry ends as soon as its swap succeeds, and after a failure expects what the memory holds. So one thread can take
it to its end while all others stand still.
"""

from dataclasses import dataclass

from porting_kit.engine.ir import Instruction
from porting_kit.engine.split.flow import Flow

SWAP = "@pk_compare_and_swap"  # with the type as a suffix. It gives the old value
LOOP = "@pk_retry"  # how the name of a function begins that is one such loop

# The name of the first value with the same bits. That of a load comes with its address.
_Term = str | tuple["_Term", ...]
_SAME_BITS = frozenset({"bitcast", "freeze"})
_EQUAL, _UNEQUAL = frozenset({"eq", "oeq", "ueq"}), frozenset({"ne", "one", "une"})
_OPPOSITE: dict[_Term, _Term] = {"true": "false", "false": "true"}
_MOST_BLOCKS = 24  # every path is walked


@dataclass(frozen=True)
class _Turn:
    """One way around the loop. `again` is what the header's phis get for the next."""

    again: dict[str, _Term]
    address: _Term = ""
    expected: _Term = ""


def only_retries(flow: Flow, header: str) -> bool:
    inside = flow.controlled_by(flow.latches[header])
    swaps = [own for name in inside for own in flow.blocks[name].body if own.callee.startswith(SWAP)]
    if len(swaps) != 1 or len(inside) > _MOST_BLOCKS or inside & (flow.latches.keys() - {header}):
        return False
    return not _turns(flow, header, succeeds=True) and all(
        turn.expected[1:] == (turn.address,) or turn.again.get(str(turn.expected)) == "seen"
        for turn in _turns(flow, header, succeeds=False)
    )


def _turns(flow: Flow, header: str, succeeds: bool) -> list[_Turn]:
    found, leaving = [], flow.joins[flow.latches[header]]
    for name, before in (pending := [(header, dict[str, _Term]())]):
        terms, block = dict(before), flow.blocks[name]
        for instruction in block.body:
            terms[instruction.result] = _term(instruction, terms, succeeds)
        way = terms.get(block.condition, block.condition)
        for successor in [block.successors[way == "false"]] if way in _OPPOSITE else block.successors:
            given = {phi.result: phi.incoming.get(name, "undef") for phi in flow.blocks[successor].phis}
            passed = {result: terms.get(value, value) for result, value in given.items()}
            if successor == header:
                found.append(_Turn(passed, terms.get("address", ""), terms.get("expected", "")))
            elif successor != leaving:
                pending.append((successor, terms | passed))
    return found


def _term(instruction: Instruction, terms: dict[str, _Term], succeeds: bool) -> _Term:
    def of(value: str) -> _Term:
        return terms.get(value, value)

    if instruction.callee.startswith(SWAP):
        terms["address"], terms["expected"], _ = (of(given.value) for given in instruction.call.arguments)
        return terms["expected"] if succeeds else "seen"
    if instruction.operation in _SAME_BITS:
        return of(instruction.cast[0].value if instruction.operation == "bitcast" else instruction.operand(0).value)
    if instruction.operation == "load" and instruction.access:
        return instruction.result, of(instruction.access.pointer)
    if instruction.operation == "select":
        condition, first, second = (of(instruction.operand(index).value) for index in range(3))
        return (
            first if condition == "true" or first == second else second if condition == "false" else instruction.result
        )
    if instruction.predicate in _EQUAL | _UNEQUAL:
        left, right = (of(given.value) for given in instruction.pair)
        has_failed = not succeeds and {left, right} == {"seen", terms.get("expected")}
        is_decided = left == right or has_failed
        return str((left == right) == (instruction.predicate in _EQUAL)).lower() if is_decided else instruction.result
    if instruction.operation in {"and", "or", "xor"} and instruction.pair[0].type == "i1":
        return _logical(instruction, *(of(given.value) for given in instruction.pair))
    return instruction.result


def _logical(instruction: Instruction, left: _Term, right: _Term) -> _Term:
    known, other = (left, right) if left in _OPPOSITE else (right, left)
    match instruction.operation, known:
        case ("and", "true") | ("or" | "xor", "false"):
            return other
        case ("and", "false") | ("or", "true"):
            return known
        case "xor", "true":
            return _OPPOSITE.get(other, instruction.result)
    return instruction.result
