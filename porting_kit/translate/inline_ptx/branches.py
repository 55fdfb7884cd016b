"""Finds the loops and the ifs in an asm's branches, since SYCL's barriers can only be repaired in those."""

from dataclasses import dataclass, replace

from porting_kit.ptx import Instruction, Label


@dataclass(frozen=True)
class Region:
    """A loop goes round while its `branch` is taken. Otherwise that skips the body."""

    is_loop: bool
    branch: Instruction
    body: tuple["Part", ...]


Part = Instruction | Label | Region


def structured(statements: tuple[Instruction | Label, ...]) -> list[Part]:
    """Any branch that does not nest stays one, with its label."""
    parts: list[Part] = list(statements)
    while any(_folded(parts, at) for at in range(len(parts))):
        pass
    return parts


def _target(part: Part) -> Label | None:
    read = part.read if isinstance(part, Instruction) else []
    return next((value for value in read if isinstance(value, Label)), None)


def _folded(parts: list[Part], at: int) -> bool:
    """Changes `parts`, if the one at `at` is the only branch to its label."""
    branch, label = parts[at], _target(parts[at])
    if not label or not isinstance(branch, Instruction) or not branch.guard or [*map(_target, parts)].count(label) > 1:
        return False
    first, last = sorted((at, parts.index(label)))
    inside = parts[first + 1 : last]
    if first == at and len(inside) == 1 and isinstance(other := inside[0], Instruction) and _target(other):
        if other.guard:
            return False
        # It only skips another branch.
        guard = replace(branch.guard, negated=not branch.guard.negated)
        parts[first : last + 1] = [replace(other, guard=guard, text=f"{branch.text}; {other.text}")]
    elif any(isinstance(part, Label) or _target(part) for part in inside):
        return False
    else:
        parts[first : last + 1] = [Region(last == at, branch, tuple(inside))]
    return True
