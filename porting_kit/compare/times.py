"""Tells the times that kernels measure from results that they seed with the clock.

Each reading of the scripted clock is one more than a multiple of its tick, which is a prime. So a sum of readings, such
as `stop - start`, leaves the same remainder whatever the tick and the order of threads. A random number does not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.contents import Contents
from porting_kit.compare.elements import BYTE, Element, Leaf
from porting_kit.compare.numbers import Array, Mask
from porting_kit.recording.conditions import OTHER_TICK, TICK
from porting_kit.recording.journal import Bytes, Run

_WORD = re.compile(r"-?\d+(?:\.\d*)?|[^\s\d-]+|-")
_WHOLE = re.compile(r"(-?\d{1,20})(?:\.0*)?")
_UNTYPED = Element("long", 8, (Leaf("", 0, np.dtype("i8")),))


@dataclass(frozen=True)
class Times:
    """The values of a buffer that are times: a mask for each of its element's leaves."""

    data: Bytes
    element: Element
    masks: tuple[Mask, ...]

    @property
    def count(self) -> int:
        return sum(int(np.count_nonzero(mask)) for mask in self.values)

    @property
    def values(self) -> tuple[Mask, ...]:
        """The masks, as the buffer is compared. In untyped memory that is byte for byte."""
        return (self.masks[0].repeat(_UNTYPED.size),) if self.element is _UNTYPED else self.masks

    def alike_in(self, other: Contents) -> Contents:
        """Another run's values, with the first run's times in place of its own."""
        data = other.data.copy()
        for leaf, mask in zip(self.element.leaves, self.masks, strict=True):
            self.element.view(data, leaf)[mask] = self.element.view(self.data, leaf)[mask]
        return replace(other, data=data)

    def unlike_in(self, data: Bytes) -> int:
        """How many of a port's are another sum of readings, or none."""
        count = 0
        for leaf, mask in zip(self.element.leaves, self.masks, strict=True):
            ours, theirs = (self.element.view(one, leaf)[mask] for one in (self.data, data))
            count += int(np.count_nonzero(~_are_same_sums(ours, theirs, TICK)))
        return count


def find_times(base: Contents, varied: Sequence[Contents], other_clock: Contents, element: Element) -> Times | None:
    if any(other.pieces != base.pieces for other in (*varied, other_clock)):
        return None
    element = _UNTYPED if element is BYTE and len(base.data) % _UNTYPED.size == 0 else element

    def mask(leaf: Leaf) -> Mask:
        ours, theirs = element.view(base.data, leaf), element.view(other_clock.data, leaf)
        if leaf.pointee or leaf.dtype.itemsize < 4:
            return np.zeros(ours.shape, bool)
        found: Mask = (numbers.bits(ours) != numbers.bits(theirs)) & _are_same_sums(ours, theirs, OTHER_TICK)
        for other in varied:
            found &= _are_same_sums(ours, element.view(other.data, leaf), TICK)
        return found

    times = Times(base.data, element, tuple(map(mask, element.leaves)))
    return times if times.count else None


def kernels_print_only_times(base: Run, other_clock: Run) -> bool:
    """Whether all else that they print is the same under another clock."""

    def remainders(words: Counter[str], tick: int) -> Counter[int | str]:
        wholes = ((word, _WHOLE.fullmatch(word)) for word in words.elements())
        return Counter((int(whole[1]) + tick // 2) % tick - tick // 2 if whole else word for word, whole in wholes)

    ours, theirs = (Counter(_WORD.findall("".join(run.device_output))) for run in (base, other_clock))
    return remainders(ours - theirs, TICK) == remainders(theirs - ours, OTHER_TICK)


def _are_same_sums(ours: Array, theirs: Array, their_tick: int) -> Mask:
    with np.errstate(invalid="ignore"):
        same: Mask = (_remainders(ours, TICK) == _remainders(theirs, their_tick)) & (np.sign(ours) == np.sign(theirs))
    return same


def _remainders(values: Array, tick: int) -> Array:
    """The least in size. A float that is no whole number has none."""
    rest = np.remainder(values, tick).astype(np.float64)
    return np.where(rest == np.floor(rest), (rest + tick // 2) % tick - tick // 2, np.nan)
