"""The verdict on the values of one buffer, beside the port's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.numbers import Errors, Poll
from porting_kit.verdict.levels import Verdict
from porting_kit.verdict.reasons import Code, Reason

COLUMNS = (
    *("buffer", "type", "verdict", "values", "wrong", "max_abs", "max_rel", "max_ulp", "detail"),
    *("partner", "paired_by", "digits"),
)
# Some values flip too seldom for a few runs of the original to show it. They are taken to be among many that did.
_UNSTABLE_FOR_EACH_OUTLIER = 4


@dataclass(frozen=True)
class BufferResult:
    """`values` were compared; `wrong` of them differ by more than is allowed. The figures are from `comparison`.

    `digits` are the significant ones that rounding leaves the original, where that decided.
    """

    buffer: str
    type: str
    reason: Reason
    values: int = 0
    wrong: int = 0
    max_abs: float = 0.0
    max_rel: float = 0.0
    max_ulp: float = 0
    comparison: Comparison | None = None
    partner: str = ""
    paired_by: str = ""
    digits: float | None = None

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def detail(self) -> str:
        return str(self.reason)

    @property
    def holds_floats(self) -> bool:
        return self.comparison is not None and self.comparison.expected.element.holds_floats


def judge_values(name: str, comparison: Comparison, poll: Poll) -> BufferResult:
    expected = comparison.expected
    by_leaf = [
        numbers.measure(baseline, comparison.values(leaf), comparison.tolerance, poll)
        for leaf, baseline in enumerate(expected.baselines)
    ]
    values, wrong = sum(errors.compared for errors in by_leaf), sum(errors.wrong for errors in by_leaf)
    noisy, digits = sum(errors.noisy for errors in by_leaf), round(min(errors.digits for errors in by_leaf), 1)
    if wrong:
        reason = _wrong_values(name, comparison, by_leaf)
    elif expected.times and (unlike := expected.times.unlike_in(comparison.actual.data)):
        reason = Code.OTHER_TIMES(buffer=name, count=unlike)
    elif unsure := sum(errors.unsure for errors in by_leaf):
        reason = Code.LARGE_ROUNDING(buffer=name, count=unsure, values=values, digits=digits)
    else:
        reordered = expected.multiset and not numbers.same_bits(expected.output.data, comparison.actual.data)
        reason = Code.WITHIN_TOLERANCE() if reordered or any(errors.changed for errors in by_leaf) else Code.SAME_BITS()
        reason = reason.noting(Code.WITHIN_NOISE(count=noisy, digits=digits)) if noisy else reason
    return BufferResult(
        name,
        expected.element.name,
        reason.noting(*_notes(name, comparison, values)),
        values,
        wrong,
        max(errors.max_abs for errors in by_leaf),
        max(errors.max_rel for errors in by_leaf),
        max(errors.max_ulp for errors in by_leaf),
        comparison,
        digits=digits if noisy else None,
    )


def _wrong_values(name: str, comparison: Comparison, by_leaf: Sequence[Errors]) -> Reason:
    values, wrong = sum(errors.compared for errors in by_leaf), sum(errors.wrong for errors in by_leaf)
    first, leaf = min((errors.first, leaf) for leaf, errors in enumerate(by_leaf) if errors.first)
    place, found = _place(name, comparison, leaf, first), _found(comparison, leaf, first)
    reason = Code.WRONG_VALUES(place=place, found=found, wrong=wrong, values=values)
    if (multiset := comparison.expected.multiset) and multiset.may_be_same_list(comparison.actual.data):
        return Code.ITEMS_MOVE_FURTHER(buffer=name)
    unstable = sum(baseline.unstable for baseline in comparison.expected.baselines)
    if found.code is Code.OTHER_VALUE and wrong * _UNSTABLE_FOR_EACH_OUTLIER <= unstable:
        return Code.AMONG_UNSTABLE(cause=reason, count=unstable)
    return reason


def _place(name: str, comparison: Comparison, leaf: int, position: tuple[int, ...]) -> Reason:
    expected = comparison.expected
    copy, index = map(int, expected.output.locate(np.array(position[0]), expected.element))
    element = f"{name}[{index}]{expected.element.leaves[leaf].field(position[1:])}"
    if comparison.view == "states":
        return Code.ELEMENT_AFTER_WAIT(element=element, ordinal=_ordinal(copy + 1))
    if copy:
        return Code.ELEMENT_IN_LATER_COPY(element=element, ordinal=_ordinal(copy + 1))
    return (Code.ELEMENT_IN_FIRST_COPY if comparison.view == "copied" else Code.ELEMENT)(element=element)


def _found(comparison: Comparison, leaf: int, position: tuple[int, ...]) -> Reason:
    if comparison.expected.element.leaves[leaf].pointee:
        return Code.OTHER_POINTER()
    baseline, actual = comparison.expected.baselines[leaf], comparison.value(leaf, position)
    expected = baseline.number(baseline.values[position])
    if comparison.actual.is_fill(actual):
        return Code.NEVER_WRITTEN(expected=expected)
    return Code.OTHER_VALUE(actual=baseline.number(actual), expected=expected)


def _notes(name: str, comparison: Comparison, compared: int) -> Iterator[Reason]:
    baselines = comparison.expected.baselines
    if comparison.expected.multiset:
        yield Code.MULTISET()
    if unordered := sum(baseline.unordered for baseline in baselines):
        yield Code.UNORDERED_VALUES(count=unordered)
    if times := comparison.expected.times.count if comparison.expected.times else 0:
        yield Code.TIMES_IN(buffer=name, count=times)
    if unwritten := sum(baseline.values.size for baseline in baselines) - compared - unordered - times:
        yield Code.UNWRITTEN_VALUES(count=unwritten)


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
