"""Other values for one input: not constant, symmetric, sorted or of one sign, as a program's own often are."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import holds_fill
from porting_kit.compare.elements import BYTE, Element
from porting_kit.compare.numbers import Array, Mask
from porting_kit.recording.journal import Bytes

_FEW = 16  # so few integers are sizes, counters or flags
_LEAST_RANGE = 8


@dataclass(frozen=True)
class Style:
    """Floats are `signed` or keep their signs, and spread over this many `octaves` about their own size.

    Integers go anywhere about their range, or stay within it, or keep their order too, or are left alone.
    """

    name: str
    title: str
    signed: bool
    octaves: float
    integers: Literal["anywhere", "in range", "in order", "kept"]


def other_values(old: Bytes, given: Mask, element: Element, fills: tuple[int, ...], style: Style, seed: int) -> Bytes:
    """`given` are the bytes of `old` that are an input. Pointers, bit-fields and untyped bytes stay as they are."""
    new, random = old.copy(), np.random.default_rng(seed)
    for leaf in element.leaves if element is not BYTE else ():
        if leaf.pointee or leaf.bits is not None:
            continue
        values = element.view(new, leaf)
        unset = np.logical_or.reduce([holds_fill(values, leaf, fill) for fill in fills])
        # One byte may hold a fill's value by chance.
        chosen = (numbers.bits(element.view(given.view(np.uint8), leaf)) != 0) & ~(
            unset if values.itemsize > 1 else unset.all()
        )
        if not chosen.any():
            continue
        if leaf.bfloat:
            values[chosen] = numbers.bits(_floats(numbers.widened(values[chosen]), style, random)) >> 16
        elif values.dtype.kind == "f":
            values[chosen] = _floats(values[chosen], style, random)
        elif style.integers != "kept" and np.count_nonzero(chosen) >= _FEW:
            values[chosen] = _integers(values[chosen], style, random)
    return new


def _floats(old: Array, style: Style, random: np.random.Generator) -> Array:
    """Each keeps its order of magnitude, since the fields of a buffer may have units of their own."""
    wide = np.float64 if old.itemsize == 8 else np.float32
    sizes = np.abs(old.astype(wide))
    sizes[sizes == 0] = numbers.scale_of(old, None) or 1.0
    octaves = style.octaves if old.itemsize > 2 else min(style.octaves, 4)
    signs = random.choice(np.array([-1, 1], wide), len(old)) if style.signed else np.where(old < 0, -1, 1)
    with np.errstate(over="ignore"):
        new = (signs * sizes * np.exp2(octaves * (random.random(len(old), wide) - 0.5))).astype(old.dtype)
    return np.where(np.isfinite(new) & (sizes < np.finfo(old.dtype).max / 16), new, old)  # a sentinel stays


def _integers(old: Array, style: Style, random: np.random.Generator) -> Array:
    if old.dtype.kind == "b":
        return random.random(len(old)) < 0.5
    low, high, limits = int(old.min()), int(old.max()), np.iinfo(old.dtype)
    if style.integers == "anywhere":
        reach = max(-low, high, _LEAST_RANGE)
        low, high = max(-reach, limits.min), min(reach, limits.max)
    elif style.integers == "in range" and len(np.unique(old)) == len(old):
        return random.permutation(old)  # as a scatter needs
    new = random.integers(low, high, len(old), old.dtype, endpoint=True)
    if style.integers == "in order" and bool((old[1:] >= old[:-1]).all()):
        new.sort()
        new[[0, -1]] = low, high  # as offsets need
    return new
