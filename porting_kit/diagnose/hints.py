"""Patterns in a wrong buffer that point to a cause. Each is offered only if the data shows it."""

import math
from collections.abc import Iterator

import numpy as np

from porting_kit.checks import widths
from porting_kit.compare import numbers
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.numbers import Array, Baseline, Poll
from porting_kit.diagnose.value_patterns import value_pattern
from porting_kit.source.files import Sources
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code

_MOST_BUFFERS = 6
_MOST_SHAPES = 64


def hints(judgement: Judgement, port: Sources, dialect: str, poll: Poll) -> list[str]:
    found = []
    if (run := judgement.run) and run.refused and judgement.reference and not judgement.reference.run.refused:
        found.append(f"In the port, {run.refusals()}.")
    if (width := judgement.reason.find(Code.ONE_WIDTH_ONLY)) and width.fields["lanes"] == 64:
        suspects = [
            f" At {token.file}:{token.line}, {assumption}. {fix}."
            for token, assumption, fix in widths.suspects(port, dialect)[:1]
        ]
        return ["".join(["It is right with 32 lanes and wrong with 64.", *suspects])]
    wrong = [(row.buffer, row.comparison) for row in judgement.buffers if row.wrong and row.comparison]
    for name, comparison in wrong[:_MOST_BUFFERS]:
        found += _of_buffer(name, comparison, not (run and run.calls_library), poll)
    return found


def _of_buffer(name: str, comparison: Comparison, has_indices: bool, poll: Poll) -> Iterator[str]:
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
    is_tail = 0 < first < count and wrong >= in_tail / 2 and _ends_wrong(comparison)
    if is_tail and first >= count / 2:
        unwritten = ", and was never written" * never_written
        yield (
            f"Only the tail of {name} is wrong, from element {first} of {count}{unwritten}. "
            "Check a bound, or how the grid is rounded up."
        )
    elif never_written and wrong == compared:
        yield f"{name} was never written. Check that the kernel is launched, given this buffer, and reaches its store."
    elif never_written and is_tail and wrong == in_tail:
        yield f"Only the first {first} of the {count} elements of {name} are written. No thread reaches the rest."
    elif never_written:
        yield f"{wrong} of the {compared} values of {name} are never written. Check which threads reach which elements."
    elif len(expected.baselines) == 1 and (shape := _transposed(expected.baselines[0], comparison, poll)):
        yield (
            f"{name} is the transpose of the original's, taken as {shape[0]} rows of {shape[1]}. "
            "Two indices or dimensions are swapped."
        )
    elif pattern := value_pattern(name, comparison, has_indices):
        yield pattern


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
