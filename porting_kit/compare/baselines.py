"""What the reference's runs, taken together, say that one output must be."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.contents import Contents
from porting_kit.compare.elements import Element, Leaf
from porting_kit.compare.multisets import Multiset
from porting_kit.compare.numbers import Baseline, Mask
from porting_kit.compare.tolerance import MOST_SPREAD
from porting_kit.recording.journal import Bytes
from porting_kit.recording.layout import DeviceCode

Doubt = Literal["fill", "order", "rounding"]
# With a float's tolerance this is five units in the last place of the peak: room for a transform and its inverse.
_SHARE_OF_PEAK = 1 / 16


@dataclass(frozen=True)
class Expectation:
    """With a `multiset`, the baselines are of the sorted data. With a `doubt`, nothing can be expected."""

    output: Contents
    element: Element
    baselines: tuple[Baseline, ...] = ()
    multiset: Multiset | None = None
    doubt: Doubt | None = None

    @property
    def varies(self) -> bool:
        return bool(self.doubt) or self.multiset is not None or any(baseline.spread for baseline in self.baselines)

    def arrange(self, data: Bytes) -> Bytes:
        return self.multiset.arrange(data) if self.multiset else data


def expect(base: Contents, others: list[Contents], element: Element, code: DeviceCode) -> Expectation:
    if unlike := [other for other in others if other.pieces != base.pieces]:
        return Expectation(base, element, doubt=_blame(base, unlike))
    found = _baselines(base, [other for other in others if not numbers.same_bits(base.data, other.data)], element, code)
    if isinstance(found, str) and code.atomics_place:
        # Atomics that hand out places fill a list in any order.
        fresh = [
            np.all(contents.data.reshape(-1, element.size) == contents.fills[0], axis=1) for contents in [base, *others]
        ]
        unwritten = np.logical_and.reduce(fresh)
        multiset = Multiset.of(element, [contents.data for contents in [base, *others]], unwritten)
        arranged = [replace(contents, data=multiset.arrange(contents.data)) for contents in [base, *others]]
        if not isinstance(as_multiset := _baselines(arranged[0], arranged[1:], element, code), str):
            return Expectation(base, element, as_multiset, multiset)
    return Expectation(base, element, doubt=found) if isinstance(found, str) else Expectation(base, element, found)


def _blame(base: Contents, differing: list[Contents]) -> Doubt:
    return "order" if any(other.fills[-1] == base.fills[-1] for other in differing) else "fill"


def _baselines(
    base: Contents, others: list[Contents], element: Element, code: DeviceCode
) -> tuple[Baseline, ...] | Doubt:
    baselines = []
    for leaf in element.leaves:
        values = element.view(base.data, leaf)
        unwritten = _unwritten(base, others, element, leaf)
        varying, spread, unexplained = None, 0.0, []
        for other in others:
            theirs = element.view(other.data, leaf)
            moved = numbers.bits(values) != numbers.bits(theirs)
            moved = moved if unwritten is None else moved & ~unwritten
            if not moved.any():
                continue
            rounding = code.atomics_round and values.dtype.kind == "f"
            move = (
                numbers.relative_spread(values, theirs, moved, numbers.scale_of(values, unwritten))
                if rounding
                else np.inf
            )
            if move > MOST_SPREAD:
                unexplained.append(other)
            varying, spread = moved if varying is None else varying | moved, max(spread, move)
        if unexplained:
            blame = _blame(base, unexplained)
            return "rounding" if blame == "order" and spread < np.inf else blame
        baselines.append(Baseline(values, unwritten, varying, spread, leaf.bfloat))
    if element.is_complex or (element.peak and len(baselines) == 1 and baselines[0].values.dtype.kind == "f"):
        # A kernel may have scaled the transform down. What is far above its peak is no part of it.
        peak = element.peak and max(numbers.peak_of(baseline.values, baseline.unwritten) for baseline in baselines)
        peak = min(peak, element.peak) if peak <= 2 * element.peak else 0.0
        scale = max(peak * _SHARE_OF_PEAK, *(baseline.typical for baseline in baselines))
        return tuple(replace(baseline, scale=scale) for baseline in baselines)
    return tuple(baselines)


def _unwritten(base: Contents, others: list[Contents], element: Element, leaf: Leaf) -> Mask | None:
    """The values that hold the fill of fresh memory under both fills."""
    refilled = next((other for other in others if other.fills[-1] != base.fills[-1]), None)
    if refilled is None:
        return None

    def holds(output: Contents, fill: int) -> Mask:
        pattern = int.from_bytes(bytes([fill & (leaf.bits or 0xFF)]) * leaf.dtype.itemsize, "little")
        return np.equal(numbers.bits(element.view(output.data, leaf)), pattern)

    masks = [
        holds(base, one) & holds(refilled, two)
        for one, two in zip(base.fills, refilled.fills, strict=True)
        if one != two
    ]
    unwritten: Mask = np.logical_or.reduce(masks)
    return unwritten if unwritten.any() else None
