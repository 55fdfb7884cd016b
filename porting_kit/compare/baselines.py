"""What the reference's runs, taken together, say that one output must be."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.contents import Contents
from porting_kit.compare.elements import Element, Leaf
from porting_kit.compare.multisets import Multiset
from porting_kit.compare.numbers import Baseline, Mask
from porting_kit.compare.times import Times, find_times
from porting_kit.compare.tolerance import MOST_SPREAD, NOISE_MULTIPLE, SPREAD_MULTIPLE
from porting_kit.recording.journal import Bytes
from porting_kit.recording.layout import DeviceCode

Doubt = Literal["fill", "order", "rounding"]


@dataclass(frozen=True)
class Expectation:
    """With a `multiset`, the baselines are of the sorted data. With a `doubt`, nothing can be expected."""

    output: Contents
    element: Element
    baselines: tuple[Baseline, ...] = ()
    multiset: Multiset | None = None
    doubt: Doubt | None = None
    times: Times | None = None

    @property
    def varies(self) -> bool:
        moves = any(baseline.noise is not None or baseline.unordered for baseline in self.baselines)
        return bool(self.doubt) or self.multiset is not None or moves

    def arrange(self, data: Bytes) -> Bytes:
        return self.multiset.arrange(data) if self.multiset else data

    def with_noise(self, rounded: Contents) -> "Expectation":
        """`rounded` is the same output from a run with random rounding."""
        if self.doubt or rounded.pieces != self.output.pieces or numbers.same_bits(rounded.data, self.output.data):
            return self
        data, leaves = self.arrange(rounded.data), self.element.leaves
        baselines = [
            baseline if leaf.pointee else baseline.moved_by(self.element.view(data, leaf), NOISE_MULTIPLE)
            for baseline, leaf in zip(self.baselines, leaves, strict=True)
        ]
        # One part of a complex number or of a vector may be all rounding error.
        peak = max(baseline.peak for baseline in baselines)
        return replace(self, baselines=tuple(replace(baseline, peak_beside=peak) for baseline in baselines))


def expect(
    base: Contents, others: list[Contents], element: Element, code: DeviceCode, may_be_unordered: bool = False
) -> Expectation:
    """With `may_be_unordered`, values that change with the order of threads are set aside."""
    if unlike := [other for other in others if other.pieces != base.pieces]:
        return Expectation(base, element, doubt=_blame(base, unlike))
    differing = [other for other in others if not numbers.same_bits(base.data, other.data)]
    found = _baselines(base, differing, element, code)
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
    if isinstance(found, str) and found != "fill" and may_be_unordered:
        found = tuple(_without_unordered(base, differing, element, leaf) for leaf in element.leaves)
    return Expectation(base, element, doubt=found) if isinstance(found, str) else Expectation(base, element, found)


def expect_apart_from_times(
    base: Contents, others: list[Contents], other_clock: Contents, element: Element, code: DeviceCode
) -> Expectation:
    """For kernels that read the clock. Only times may change with it."""
    if not (times := find_times(base, others, other_clock, element)):
        return expect(base, [*others, other_clock], element, code)
    rest = expect(base, [times.alike_in(other) for other in (*others, other_clock)], element, code)
    if rest.doubt or rest.multiset:
        return Expectation(base, element, doubt=rest.doubt or "order")
    baselines = (
        replace(baseline, set_aside=mask if baseline.set_aside is None else mask | baseline.set_aside)
        for baseline, mask in zip(rest.baselines, times.values, strict=True)
    )
    return Expectation(base, element, tuple(baselines), times=times)


def without_padding(base: Contents, others: list[Contents], element: Element) -> Expectation | None:
    """Sets aside what changes with fresh memory, as if it were never written. None unless that is the lesser part."""
    found = tuple(replace(_without_unordered(base, others, element, leaf), unordered=0) for leaf in element.leaves)
    is_lesser = all(2 * baseline.compared > baseline.values.size for baseline in found)
    return Expectation(base, element, found) if is_lesser else None


def _blame(base: Contents, differing: list[Contents]) -> Doubt:
    return "order" if any(other.fills[-1] == base.fills[-1] for other in differing) else "fill"


def _baselines(
    base: Contents, others: list[Contents], element: Element, code: DeviceCode
) -> tuple[Baseline, ...] | Doubt:
    baselines = []
    for leaf in element.leaves:
        values = element.view(base.data, leaf)
        baseline = Baseline(values, _unwritten(base, others, element, leaf), bfloat=leaf.bfloat)
        rounding = code.atomics_round and values.dtype.kind == "f"
        largest, unexplained = 0.0, []
        for other in others:
            theirs = element.view(other.data, leaf)
            if not (moved := baseline.changed_in(theirs)).any():
                continue
            move = numbers.relative_spread(baseline, theirs, moved) if rounding else np.inf
            if move > MOST_SPREAD:
                unexplained.append(other)
            else:
                baseline = baseline.moved_by(theirs, SPREAD_MULTIPLE)
            largest = max(largest, move)
        if unexplained:
            blame = _blame(base, unexplained)
            return "rounding" if blame == "order" and largest < np.inf else blame
        baselines.append(baseline)
    return tuple(baselines)


def _without_unordered(base: Contents, others: list[Contents], element: Element, leaf: Leaf) -> Baseline:
    baseline = Baseline(element.view(base.data, leaf), _unwritten(base, others, element, leaf), bfloat=leaf.bfloat)
    moved = _any(baseline.changed_in(element.view(other.data, leaf)) for other in others)
    unwritten = moved if baseline.set_aside is None else moved | baseline.set_aside
    return replace(baseline, set_aside=unwritten, unordered=int(np.count_nonzero(moved)))


def _unwritten(base: Contents, others: list[Contents], element: Element, leaf: Leaf) -> Mask | None:
    """The values that hold the fill of fresh memory under both fills."""
    refilled = next((other for other in others if other.fills[-1] != base.fills[-1]), None)
    if refilled is None:
        return None
    unwritten = _any(
        holds_fill(element.view(base.data, leaf), leaf, one) & holds_fill(element.view(refilled.data, leaf), leaf, two)
        for one, two in zip(base.fills, refilled.fills, strict=True)
        if one != two
    )
    return unwritten if unwritten.any() else None


def holds_fill(values: numbers.Array, leaf: Leaf, fill: int) -> Mask:
    pattern = int.from_bytes(bytes([fill & (leaf.bits or 0xFF)]) * leaf.dtype.itemsize, "little")
    return np.equal(numbers.bits(values), pattern)


def _any(masks: Iterable[Mask]) -> Mask:
    union: Mask = np.logical_or.reduce(list(masks))
    return union
