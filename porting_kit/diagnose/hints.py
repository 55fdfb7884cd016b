"""Patterns in a wrong buffer that point to a cause. Each is offered only if the data shows it."""

import math
from collections.abc import Iterator

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.numbers import Array, Baseline, Poll
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code

_MOST_BUFFERS = 6
_MOST_SHAPES = 64


def hints(judgement: Judgement, poll: Poll) -> list[str]:
    found = []
    if (width := judgement.reason.find(Code.ONE_WIDTH_ONLY)) and width.fields["lanes"] == 64:
        found.append(
            "It is right with 32 lanes and wrong with 64. Look for a 32 that stands for warpSize, or a 32-bit mask."
        )
    wrong = [(row.buffer, row.comparison) for row in judgement.buffers if row.wrong and row.comparison]
    for name, comparison in wrong[:_MOST_BUFFERS]:
        found += _of_buffer(name, comparison, poll)
    return found


def _of_buffer(name: str, comparison: Comparison, poll: Poll) -> Iterator[str]:
    expected = comparison.expected
    if expected.multiset or comparison.view != "last":
        return
    count, wrong = len(expected.output.data) // expected.element.size, 0
    first, never_written = count, True
    for leaf, baseline in enumerate(expected.baselines):
        actual, per_element = comparison.values(leaf), baseline.values.size // count
        fill = int.from_bytes(bytes([comparison.actual.fills[0]]) * actual.itemsize, "little")
        for difference in numbers.differences(baseline, actual, comparison.tolerance, poll):
            if len(places := difference.places[difference.wrong]):
                first, wrong = min(first, int(places[0]) // per_element), wrong + len(places)
                never_written &= bool(np.all(numbers.bits(actual[np.unravel_index(places, actual.shape)]) == fill))
    compared = sum(baseline.compared for baseline in expected.baselines)
    in_tail = (count - first) * compared / count
    # Half of the tail may be right by chance, but a few scattered errors near the end are no tail.
    if 0 < count - first <= count / 2 and wrong >= in_tail / 2 and _ends_wrong(comparison):
        unwritten = ", and was never written" * never_written
        yield (
            f"Only the tail of {name} is wrong, from element {first} of {count}{unwritten}. "
            "Check a bound, or how the grid is rounded up."
        )
    elif never_written:
        part = name if wrong == compared else f"The wrong part of {name}"
        yield f"{part} was never written. Check that the kernel is launched, given this buffer, and reaches its store."
    elif len(expected.baselines) == 1 and (shape := _transposed(expected.baselines[0], comparison, poll)):
        yield (
            f"{name} is the transpose of the original's, taken as {shape[0]} rows of {shape[1]}. "
            "Two indices or dimensions are swapped."
        )


def _ends_wrong(comparison: Comparison) -> bool:
    tails = (
        (baseline.values[-1:], comparison.values(leaf)[-1:])
        for leaf, baseline in enumerate(comparison.expected.baselines)
    )
    return not all(numbers.same_bits(want, got) for want, got in tails)


def _transposed(baseline: Baseline, comparison: Comparison, poll: Poll) -> tuple[int, int] | None:
    want, got, count = baseline.values, comparison.values(0), baseline.values.size
    small = [index for index in range(math.isqrt(count), 1, -1) if count % index == 0][:_MOST_SHAPES]

    def agrees(one: Array, other: Array) -> bool:
        return not numbers.measure(Baseline(one), other, comparison.tolerance, poll).wrong

    for rows in (name for side in small for name in dict.fromkeys([side, count // side]) if want.ndim == 1):
        turned = want.reshape(rows, -1).T
        # The first row rules out nearly every shape cheaply.
        if agrees(turned[0], got[:rows]) and agrees(turned.ravel(), got):
            return rows, count // rows
    return None
