"""The verdict on one buffer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import Contents, RunContents, bytes_missing
from porting_kit.compare.numbers import Poll
from porting_kit.compare.tolerance import SPREAD_MULTIPLE, Tolerance
from porting_kit.recording.journal import Allocation, Observation
from porting_kit.verdict.levels import Verdict, rank
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import ExpectedBuffer

COLUMNS = ("buffer", "type", "verdict", "values", "wrong", "max_abs", "max_rel", "max_ulp", "detail")


@dataclass(frozen=True)
class BufferResult:
    """`values` were compared; `wrong` of them differ by more than is allowed. The figures are from `comparison`."""

    buffer: str
    type: str
    reason: Reason
    values: int = 0
    wrong: int = 0
    max_abs: float = 0.0
    max_rel: float = 0.0
    max_ulp: float = 0
    comparison: Comparison | None = None

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def detail(self) -> str:
        return str(self.reason)

    @property
    def holds_floats(self) -> bool:
        return self.comparison is not None and self.comparison.expected.element.holds_floats


def judge_buffer(
    buffer: ExpectedBuffer, port: RunContents, index: int, tolerance: Tolerance, poll: Poll
) -> BufferResult:
    name, partner = buffer.allocation.name, port.allocation(index)
    if partner is None:
        cause = Code.SYCL_BUFFER() if Observation.SYCL_BUFFER in port.run.observations else ""
        return BufferResult(name, buffer.element.name, Code.NO_PARTNER(buffer=name, cause=cause))
    if partner.size != buffer.allocation.size:
        reason = Code.OTHER_SIZE(buffer=name, size=partner.size, expected=buffer.allocation.size)
        return BufferResult(name, buffer.element.name, reason)
    last = judge_values(name, Comparison(buffer.last, port.of(partner, buffer.element, copied=False), tolerance), poll)
    results = [last]
    if partner.used_too_early and not buffer.allocation.used_too_early:
        results.append(replace(last, reason=Code.MISSING_WAIT(buffer=name)))
    copied = port.of(partner.without_own_fetches(buffer.allocation), buffer.element, copied=True)
    if buffer.copied and copied.pieces == buffer.copied.output.pieces:
        results.append(judge_values(name, Comparison(buffer.copied, copied, tolerance, copied=True), poll))
    elif unlike := _unlike_copies(buffer, partner, copied):
        results.append(replace(last, reason=unlike))
    return max(results, key=lambda result: rank(result.verdict))


def _unlike_copies(buffer: ExpectedBuffer, partner: Allocation, copied: Contents) -> Reason | None:
    name = buffer.allocation.name
    if buffer.copied and (missing := bytes_missing(buffer.copied.output, copied)):
        if partner.space in {"managed", "pinned"} and partner.space != buffer.allocation.space:
            return Code.READ_IN_PLACE(buffer=name)
        return Code.MISSING_HOST_COPY(buffer=name, missing=missing)
    return Code.EXTRA_HOST_COPY(buffer=name) if copied.pieces else None


def judge_values(name: str, comparison: Comparison, poll: Poll) -> BufferResult:
    expected = comparison.expected
    by_leaf = [
        numbers.measure(baseline, comparison.values(leaf), comparison.tolerance, poll)
        for leaf, baseline in enumerate(expected.baselines)
    ]
    values, wrong = sum(errors.compared for errors in by_leaf), sum(errors.wrong for errors in by_leaf)
    if wrong:
        first, leaf = min((errors.first, leaf) for leaf, errors in enumerate(by_leaf) if errors.first)
        place, found = _place(name, comparison, leaf, first), _found(comparison, leaf, first)
        reason = Code.WRONG_VALUES(place=place, found=found, wrong=wrong, values=values)
    elif any(errors.unsure for errors in by_leaf):
        reason = Code.TOLERANCE_TOO_WIDE(buffer=name)
    else:
        reordered = expected.multiset and not numbers.same_bits(expected.output.data, comparison.actual.data)
        reason = Code.WITHIN_TOLERANCE() if reordered or any(errors.changed for errors in by_leaf) else Code.SAME_BITS()
    return BufferResult(
        name,
        expected.element.name,
        reason.noting(*_notes(comparison, values)),
        values,
        wrong,
        max(errors.max_abs for errors in by_leaf),
        max(errors.max_rel for errors in by_leaf),
        max(errors.max_ulp for errors in by_leaf),
        comparison,
    )


def _place(name: str, comparison: Comparison, leaf: int, position: tuple[int, ...]) -> Reason:
    expected = comparison.expected
    copy, index = map(int, expected.output.locate(np.array(position[0]), expected.element))
    element = f"{name}[{index}]{expected.element.leaves[leaf].field(position[1:])}"
    if copy:
        return Code.ELEMENT_IN_LATER_COPY(element=element, ordinal=_ordinal(copy + 1))
    return (Code.ELEMENT_IN_FIRST_COPY if comparison.copied else Code.ELEMENT)(element=element)


def _found(comparison: Comparison, leaf: int, position: tuple[int, ...]) -> Reason:
    if comparison.expected.element.leaves[leaf].pointee:
        return Code.OTHER_POINTER()
    baseline, actual = comparison.expected.baselines[leaf], comparison.value(leaf, position)
    expected = baseline.number(baseline.values[position])
    if comparison.actual.is_fill(actual):
        return Code.NEVER_WRITTEN(expected=expected)
    return Code.OTHER_VALUE(actual=baseline.number(actual), expected=expected)


def _notes(comparison: Comparison, compared: int) -> Iterator[Reason]:
    expected = comparison.expected
    if expected.multiset:
        yield Code.MULTISET()
    if spread := max(baseline.spread for baseline in expected.baselines):
        yield Code.ATOMIC_SPREAD(spread=spread, multiple=SPREAD_MULTIPLE)
    if unwritten := sum(baseline.values.size for baseline in expected.baselines) - compared:
        yield Code.UNWRITTEN_VALUES(count=unwritten)


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in {11, 12, 13} else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
