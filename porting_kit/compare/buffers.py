"""The verdict on one buffer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Expectation
from porting_kit.compare.numbers import Array, Check
from porting_kit.compare.outputs import Output, Outputs, bytes_missing
from porting_kit.compare.reference import ExpectedBuffer
from porting_kit.compare.verdicts import SPREAD_MULTIPLE, Tolerance, Verdict, rank
from porting_kit.recording.journal import Bytes

TOO_WIDE = "is within a tolerance too wide to tell rounding from a fault. Give rtol or atol"


@dataclass(frozen=True)
class BufferResult:
    """`values` were compared; `wrong` of them differ by more than is allowed."""

    buffer: str
    type: str
    verdict: Verdict
    values: int = 0
    wrong: int = 0
    max_abs: float = 0.0
    max_rel: float = 0.0
    max_ulp: float = 0
    detail: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two outputs that can be laid side by side. `copied`: they are what went to the host, not the last contents."""

    expected: Expectation
    actual: Output
    tolerance: Tolerance
    copied: bool = False

    @cached_property
    def arranged(self) -> Bytes:
        return self.expected.arrange(self.actual.data)

    def values(self, leaf: int) -> Array:
        element = self.expected.element
        return element.view(self.arranged, element.leaves[leaf])

    def value(self, leaf: int, place: tuple[int, ...]) -> Any:
        element, (row, *within) = self.expected.element, place
        return element.view(self.arranged[row * element.size :][: element.size], element.leaves[leaf])[0, *within]


def judge_buffer(
    buffer: ExpectedBuffer, outputs: Outputs, index: int, tolerance: Tolerance, check: Check
) -> tuple[BufferResult, Comparison | None]:
    """The result, and the comparison that its figures come from."""
    name, theirs = buffer.allocation.name, outputs.allocation(index)

    def unmatched(verdict: Verdict, detail: str) -> tuple[BufferResult, None]:
        return BufferResult(name, buffer.element.name, verdict, detail=detail), None

    if theirs is None:
        unseen = ", and a sycl::buffer cannot be recorded" if "sycl-buffer" in outputs.run.mentions else ""
        return unmatched(
            "inconclusive", f"{name} has no partner in the port{unseen}. Ignore it if the port has no need of it"
        )
    if theirs.size != buffer.allocation.size:
        return unmatched("different", f"{name} has {theirs.size} bytes where the original has {buffer.allocation.size}")
    last = Comparison(buffer.last, outputs.of(theirs, buffer.element, copied=False), tolerance)
    results = [(compare_output(name, last, check), last)]

    def also(verdict: Verdict, detail: str) -> None:
        results.append((replace(results[0][0], verdict=verdict, detail=detail), last))

    if theirs.used_too_early and not buffer.allocation.used_too_early:
        also(
            "different",
            f"the host uses {name} before it has waited for work that changes it, and the original does not",
        )
    copied = outputs.of(theirs.without_own_fetches(buffer.allocation), buffer.element, copied=True)
    if buffer.copied and copied.pieces == buffer.copied.output.pieces:
        delivered = Comparison(buffer.copied, copied, tolerance, copied=True)
        results.append((compare_output(name, delivered, check), delivered))
    elif buffer.copied and (missing := bytes_missing(buffer.copied.output, copied)):
        if theirs.space in {"managed", "pinned"} and theirs.space != buffer.allocation.space:
            also("inconclusive", f"the host reads {name} in place, and what it reads cannot be recorded")
        else:
            also("different", f"the port copies {missing} bytes fewer of {name} to the host than the original does")
    elif copied.pieces:
        also(
            "inconclusive",
            f"the port copies more of {name} to the host than the original does, and that has no partner",
        )
    return max(results, key=lambda each: rank(each[0].verdict))


def compare_output(name: str, comparison: Comparison, check: Check) -> BufferResult:
    expected, actual, element = comparison.expected, comparison.actual, comparison.expected.element
    errors = [
        numbers.measure(baseline, comparison.values(leaf), comparison.tolerance, check)
        for leaf, baseline in enumerate(expected.baselines)
    ]
    values, wrong = sum(each.compared for each in errors), sum(each.wrong for each in errors)
    details = []
    if wrong:
        first, number = min((each.first, number) for number, each in enumerate(errors) if each.first)
        leaf = element.leaves[number]
        round_number, index = map(int, expected.output.locate(np.array(first[0]), element))
        place = f"{name}[{index}]{leaf.field(first[1:])}{' as copied to the host' * comparison.copied}"
        place += f" for time number {round_number + 1}" if round_number else ""
        baseline, got = expected.baselines[number], comparison.value(number, first)
        shown, want = baseline.number(got), baseline.number(baseline.values[first])
        found = (
            "points elsewhere than in the original"
            if leaf.pointee
            else f"{'was never written' if actual.is_fill(got) else f'is {shown!s}'} where the original has {want!s}"
        )
        details.append(f"{place} {found} ({wrong} of {values} values differ)")
    if unsure := 0 if wrong else sum(each.unsure for each in errors):
        details.append(f"{name} {TOO_WIDE}")
    if expected.multiset:
        details.append("compared as a multiset, since atomics fill it in any order")
    if spread := max(baseline.spread for baseline in expected.baselines):
        details.append(
            f"atomics move the original by {spread:.2g} relatively, and {SPREAD_MULTIPLE} times that is allowed"
        )
    if unwritten := sum(baseline.values.size for baseline in expected.baselines) - values:
        details.append(f"{unwritten} values that the original never writes do not count")

    reordered = expected.multiset is not None and not numbers.same_bits(expected.output.data, actual.data)
    changed = reordered or any(each.changed for each in errors)
    verdict: Verdict = "different" if wrong else "inconclusive" if unsure else "close" if changed else "identical"
    largest = (
        max(each.max_abs for each in errors),
        max(each.max_rel for each in errors),
        max(each.max_ulp for each in errors),
    )
    return BufferResult(name, element.name, verdict, values, wrong, *largest, "; ".join(details))
