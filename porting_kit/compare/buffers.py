"""The verdict on one buffer."""

from dataclasses import dataclass, replace

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Expectation
from porting_kit.compare.outputs import Output, Outputs, bytes_missing
from porting_kit.compare.reference import ExpectedBuffer
from porting_kit.compare.verdicts import SPREAD_MULTIPLE, Tolerance, Verdict, worst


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
    max_ulp: int = 0
    detail: str = ""


def judge_buffer(buffer: ExpectedBuffer, outputs: Outputs, index: int, tolerance: Tolerance) -> BufferResult:
    name, theirs = buffer.allocation.name, outputs.allocation(index)

    def result(verdict: Verdict, detail: str) -> BufferResult:
        return BufferResult(name, buffer.element.name, verdict, detail=detail)

    if theirs is None:
        unseen = ", and a sycl::buffer cannot be recorded" if "sycl-buffer" in outputs.run.mentions else ""
        return result(
            "inconclusive", f"{name} has no partner in the port{unseen}. Ignore it if the port has no need of it"
        )
    if theirs.size != buffer.allocation.size:
        return result("different", f"{name} has {theirs.size} bytes where the original has {buffer.allocation.size}")
    results = [compare_output(name, buffer.last, outputs.of(theirs, buffer.element, copied=False), tolerance)]
    if theirs.used_too_early and not buffer.allocation.used_too_early:
        detail = f"the host uses {name} before it has waited for work that changes it, and the original does not"
        results.append(replace(results[0], verdict="different", detail=detail))
    copied = outputs.of(theirs, buffer.element, copied=True)
    if buffer.copied and copied.pieces == buffer.copied.output.pieces:
        results.append(compare_output(name, buffer.copied, copied, tolerance, " as copied to the host"))
    elif buffer.copied and (missing := bytes_missing(buffer.copied.output, copied)):
        if theirs.space in {"managed", "pinned"} and theirs.space != buffer.allocation.space:
            detail = f"the host reads {name} in place, and what it reads cannot be recorded"
            results.append(replace(results[0], verdict="inconclusive", detail=detail))
        else:
            detail = f"the port copies {missing} bytes fewer of {name} to the host than the original does"
            results.append(replace(results[0], verdict="different", detail=detail))
    elif copied.pieces:
        detail = f"the port copies more of {name} to the host than the original does, and that has no partner"
        results.append(replace(results[0], verdict="inconclusive", detail=detail))
    verdict = worst(each.verdict for each in results)
    return next(each for each in results if each.verdict == verdict)


def compare_output(
    name: str, expected: Expectation, actual: Output, tolerance: Tolerance, when: str = ""
) -> BufferResult:
    element, data = expected.element, expected.arrange(actual.data)
    measured = [
        (leaf, baseline, numbers.measure(baseline, element.view(data, leaf), tolerance))
        for leaf, baseline in zip(element.leaves, expected.baselines, strict=True)
    ]
    errors = [each for _, _, each in measured]
    values, wrong = sum(each.compared for each in errors), sum(each.wrong for each in errors)
    details = []
    if wrong:
        leaf, baseline, first = min(
            ((leaf, baseline, each.first) for leaf, baseline, each in measured if each.first),
            key=lambda found: found[2],
        )
        round_number, index = expected.output.locate(first[0], element)
        place = f"{name}[{index}]{leaf.path.replace('[]', '[{}]').format(*first[1:])}{when}"
        place += f" for time number {round_number + 1}" if round_number else ""
        got, want = element.view(data, leaf)[first], baseline.values[first]
        blank = set(got.tobytes()) == {actual.fills[0]}
        found = (
            "points elsewhere than in the original"
            if leaf.pointee
            else f"{'was never written' if blank else f'is {got!s}'} where the original has {want!s}"
        )
        details.append(f"{place} {found} ({wrong} of {values} values differ)")
    if unsure := 0 if wrong else sum(each.unsure for each in errors):
        details.append(f"{name} is within a tolerance too wide to tell rounding from a fault. Give rtol or atol")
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
