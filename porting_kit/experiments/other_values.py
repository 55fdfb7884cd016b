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
_LARGE = 1 << 20  # whose products and long sums need 64 bits, while short sums do not
_SENTINEL = 1e9
_TIES = np.array([-2, -1.5, -1, -0.5, 0, 0, 0, 0.5, 1, 1.5, 2, 2.5])
_RUN = 1024  # of zeros, which is a whole row of most arrays


@dataclass(frozen=True)
class Style:
    """Floats get these `signs`, and spread over this many `octaves` about their own size. With `ties` they are few.

    Integers fill their type, are large, go anywhere about their range, stay within it, or keep their order too. With
    `scalars`, a float argument that is 0 or 1 changes as well. With `non_finite`, up to that many floats are NaN or
    infinite, and the rest stay. With `may_not_occur`, the original does not show that it expects such values.
    """

    title: str
    signs: Literal["both", "own", "negative", "positive"] | None
    octaves: float = 3
    integers: Literal["any", "large", "about", "in range", "in order"] | None = None
    ties: Literal["with zeros", "without"] | None = None
    scalars: bool = False
    non_finite: int = 0
    may_not_occur: bool = False


def other_values(old: Bytes, given: Mask, element: Element, fills: tuple[int, ...], style: Style, seed: int) -> Bytes:
    """`given` are the bytes of `old` that are an input. Pointers, bit-fields and untyped bytes stay as they are."""
    new, random = old.copy(), np.random.default_rng(seed)
    for leaf in element.leaves if element is not BYTE else ():
        is_float = leaf.bfloat or leaf.dtype.kind == "f"
        if leaf.pointee or leaf.bits is not None or not (style.signs if is_float else style.integers):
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
        elif is_float:
            values[chosen] = _floats(values[chosen], style, random)
        elif np.count_nonzero(chosen) >= _FEW:
            values[chosen] = _integers(values[chosen], style, random)
    return new


def _floats(old: Array, style: Style, random: np.random.Generator) -> Array:
    """Each keeps its order of magnitude, since the fields of a buffer may have units of their own."""
    if style.non_finite:
        new, places = old.copy(), random.permutation(len(old))[: min(style.non_finite, len(old) // 4)]
        new[places] = np.resize([np.nan, np.inf, -np.inf], len(places))
        return new
    if style.signs == "positive" and not (old < 0).any():
        return old
    wide = np.float64 if old.itemsize == 8 else np.float32
    sizes = np.abs(old.astype(wide))
    # Among a few values, a huge one is where a minimum or a maximum starts. As a scale it would swamp a sum.
    is_sentinel = sizes >= (_SENTINEL if len(old) < _FEW else np.inf)
    is_sentinel |= sizes >= np.finfo(old.dtype).max / 16
    sizes[sizes == 0] = numbers.scale_of(old, is_sentinel) or 1.0
    octaves = style.octaves if old.itemsize > 2 else min(style.octaves, 4)
    with np.errstate(over="ignore"):
        if style.ties:
            new = _ties(len(old), style, random).astype(old.dtype)
        else:
            factors = np.exp2(octaves * (random.random(len(old), wide) - 0.5))
            new = (_signs(old, style, random) * sizes * factors).astype(old.dtype)
    return np.where(np.isfinite(new) & ~is_sentinel, new, old)


def _signs(old: Array, style: Style, random: np.random.Generator) -> Array:
    if style.signs == "both":
        return random.choice(np.array([-1, 1], np.int8), len(old))
    return np.where(old < 0 if style.signs == "own" else style.signs == "negative", np.int8(-1), np.int8(1))


def _ties(count: int, style: Style, random: np.random.Generator) -> Array:
    if style.ties == "without":
        return random.choice(_TIES[_TIES > 0], count)
    values = random.choice(_TIES, count)
    values[: min(count // 4, _RUN)] = 0
    return values


def _integers(old: Array, style: Style, random: np.random.Generator) -> Array:
    if old.dtype.kind == "b":
        return random.random(len(old)) < 0.5
    low, high, limits = int(old.min()), int(old.max()), np.iinfo(old.dtype)
    if style.integers in {"any", "large", "about"}:
        reach = max(-low, high, {"any": limits.max, "large": _LARGE, "about": _LEAST_RANGE}[style.integers])
        low, high = max(-reach, limits.min), min(reach, limits.max)
        if style.signs in {"negative", "positive"}:
            if not low or (style.signs == "positive" and old.min() >= 0):
                return old
            low, high = (low, -1) if style.signs == "negative" else (1, high)
    elif style.integers == "in range" and len(np.unique(old)) == len(old):
        return random.permutation(old)  # as a scatter needs
    new = random.integers(low, high, len(old), old.dtype, endpoint=True)
    if style.integers == "any" and old.itemsize == 4:
        # So that adding even a little saturates. No nearer, where a float would round them out of range.
        margins, sides = random.integers(512, 4096, len(old), old.dtype), random.integers(0, 16, len(old))
        new = np.select(
            [(sides == 0) & (high == limits.max), (sides == 1) & (low == -limits.max)],
            [high - margins, low + margins],
            new,
        )
    if style.integers == "in order" and bool((old[1:] >= old[:-1]).all()):
        new.sort()
        new[[0, -1]] = low, high  # as offsets need
    return new
