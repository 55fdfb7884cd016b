"""Writes a test such as `threadIdx.x < step` as one number with a bit for each lane.

It then takes no vector to tell whether a group takes the branch, and its lanes are often known beforehand.
"""

from porting_kit.engine.ir import Instruction, Operand
from porting_kit.engine.split.values import Values

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
_NEGATED = frozenset({"ge", "gt", "ne"})


def mask_of(out: Values, comparison: Instruction) -> str | None:
    """None unless one operand is a thread's index, and the lanes share the other."""
    predicate, relation, (index, limit) = comparison.predicate, comparison.predicate[-2:], comparison.pair
    if out.is_shared(index):
        index, limit, relation = limit, index, _MIRRORED[relation]
    if not out.shapes.is_thread_index(index.value) or not out.is_shared(limit):
        return None
    first, bound = Operand(index.type, out.scalar(index)), out.scalar(limit)
    if bound.isdecimal() and int(bound) < 1 << 30:
        groups, lane = divmod(int(bound) + (relation in {"le", "gt"}), out.width)
        is_one_lane, word = relation in {"eq", "ne"}, f"i{out.width}"
        is_at, is_before = (out.let(f"icmp {how} {first}, {groups * out.width}") for how in ("eq", "ult"))
        part, otherwise = (
            (1 << lane, "0") if is_one_lane else ((1 << lane) - 1, out.let(f"sext i1 {is_before} to {word}"))
        )
        bits = out.let(f"select i1 {is_at}, {word} {part}, {word} {otherwise}")
        if is_one_lane or not groups:
            lanes = out.let(f"bitcast {word} {part} to {out.mask_type}")
            out.only_lanes[comparison.result, relation not in _NEGATED] = lanes
    elif relation in {"lt", "ge"}:
        bits = _below(out, first, bound, predicate[0])
    else:
        return None
    bits = out.let(f"xor i{out.width} {bits}, -1") if relation in _NEGATED else bits
    # Opaque, since LLVM 21's back end never finishes adding a mask that it knows to be one of two constants.
    bits = out.let(f'call i{out.width} asm "", "=r,0"(i{out.width} {bits}) nounwind willreturn memory(none)')
    return out.let(f"bitcast i{out.width} {bits} to {out.mask_type}")


def _below(out: Values, first: Operand, bound: str, sign: str) -> str:
    word, kind = f"i{out.width}", first.type
    count = out.let(f"sub {kind} {bound}, {first.value}")
    few = (
        count
        if kind == word
        else out.let(f"{'trunc' if int(kind[1:]) > out.width else 'zext'} {kind} {count} to {word}")
    )
    part = out.let(f"xor {word} {out.let(f'shl {word} -1, {few}')}, -1")
    some = out.let(f"select i1 {out.let(f'icmp ult {kind} {count}, {out.width}')}, {word} {part}, {word} -1")
    return out.let(f"select i1 {out.let(f'icmp {sign}lt {first}, {bound}')}, {word} {some}, {word} 0")
