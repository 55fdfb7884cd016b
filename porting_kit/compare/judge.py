"""A port's verdict, from its runs and the reference."""

from dataclasses import dataclass, field, replace

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Expectation
from porting_kit.compare.outputs import Output, Outputs, bytes_missing, pair_allocations
from porting_kit.compare.reference import ExpectedBuffer, Reference, misbehaviour, shortcoming
from porting_kit.compare.verdicts import SPREAD_MULTIPLE, Tolerance, Verdict, worst
from porting_kit.recording.journal import Allocation, Run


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


@dataclass(frozen=True)
class Judgement:
    """`run` is the one that the verdict rests on, and `outputs` its buffers by their names in the original."""

    verdict: Verdict
    reason: str
    run: Run | None = None
    buffers: tuple[BufferResult, ...] = ()
    outputs: dict[str, Allocation] = field(default_factory=dict)


def judge(reference: Reference, runs: list[Run], tolerance: Tolerance) -> Judgement:
    if doubt := reference.doubt(tolerance):
        return Judgement("inconclusive", doubt)
    judgements = [_judge_run(reference, run, tolerance) for run in runs]
    verdict = worst(each.verdict for each in judgements)
    deciding = next(each for each in judgements if each.verdict == verdict)
    if verdict != "different":
        return deciding
    failing = {run.conditions for run, each in zip(runs, judgements, strict=True) if each.verdict == "different"}
    passing = {run.conditions for run in runs} - failing
    widths = {each.lanes for each in failing}
    if len(runs) > 2 and len(widths) == 1 and not widths & {each.lanes for each in passing}:
        return replace(deciding, reason=f"with {widths.pop()} lanes only, {deciding.reason}")
    if passing:
        hint = "It is right in some runs, so look for a race, a missing wait or uninitialised memory"
        return replace(deciding, reason=f"{deciding.reason}. {hint}")
    return deciding


def _judge_run(reference: Reference, run: Run, tolerance: Tolerance) -> Judgement:
    if problem := shortcoming(run):
        return Judgement("inconclusive", f"the port {problem}", run)
    findings: list[tuple[Verdict, str]] = []
    if problem := misbehaviour(run):
        # A slower or larger port may still be right; and one that found no device has shown nothing.
        unproven = run.outcome.exceeded in {"time", "memory"} or not run.device
        findings.append(("inconclusive" if unproven else "different", f"the port {problem}"))
    if not run.ended:
        return Judgement(*findings[0], run)

    outputs = Outputs(run, pair_allocations(reference.run.allocations, run.allocations))
    expected = [
        (index, each) for index, each in enumerate(reference.buffers) if not tolerance.ignores(each.allocation.name)
    ]
    buffers = tuple(_judge_buffer(buffer, outputs, index, tolerance) for index, buffer in expected)
    findings += [(each.verdict, each.detail) for each in buffers]
    paired = set(outputs.pairs.values())
    for index, extra in enumerate(run.allocations):
        if index not in paired and extra.deliveries and not tolerance.ignores(extra.name):
            findings.append(
                ("inconclusive", f"the port copies {extra.name} to the host, which has no partner in the original")
            )
    if reference.text and not tolerance.ignores("stdout"):
        rounded = any(each.verdict == "close" for each in buffers)
        findings.append(reference.text.judge(run, reference.slack(tolerance, rounded)))
    for name in sorted(reference.run.files.keys() | run.files.keys()):
        if reference.run.files.get(name) != run.files.get(name) and not tolerance.ignores(name):
            findings.append(
                ("inconclusive", f"the file {name} is not the original's byte for byte. Ignore it if it holds times")
            )

    verdict = worst(each for each, _ in findings)
    agreed = verdict in {"identical", "close"}
    reason = (
        _summary(reference, buffers, verdict, tolerance)
        if agreed
        else next(text for each, text in findings if each == verdict)
    )
    partners = {
        buffer.allocation.name: found
        for index, buffer in enumerate(reference.buffers)
        if (found := outputs.allocation(index))
    }
    return Judgement(verdict, reason, run, buffers, partners)


def _summary(reference: Reference, buffers: tuple[BufferResult, ...], verdict: Verdict, tolerance: Tolerance) -> str:
    parts = [f"{len(buffers)} buffer{'s' * (len(buffers) != 1)}"] if buffers else []
    if reference.text and reference.text.has_content and not tolerance.ignores("stdout"):
        parts.append("stdout")
    subject = " and ".join(parts) + (" agrees" if parts in (["stdout"], ["1 buffer"]) else " agree")
    largest = max(buffers, key=lambda each: each.max_abs, default=None)
    if verdict == "identical":
        return f"{subject} bit for bit"
    if largest and largest.max_abs:
        return f"{subject} within tolerance; the largest error is {largest.max_abs:.3g}, in {largest.buffer}"
    return f"{subject} within tolerance"


def _judge_buffer(buffer: ExpectedBuffer, outputs: Outputs, index: int, tolerance: Tolerance) -> BufferResult:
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
    if expected.unordered is not None:
        details.append("compared as a multiset, since atomics fill it in any order")
    if spread := max(baseline.spread for baseline in expected.baselines):
        details.append(
            f"atomics move the original by {spread:.2g} relatively, and {SPREAD_MULTIPLE} times that is allowed"
        )
    if unwritten := sum(baseline.values.size for baseline in expected.baselines) - values:
        details.append(f"{unwritten} values that the original never writes do not count")

    reordered = expected.unordered is not None and not numbers.same_bits(expected.output.data, actual.data)
    verdict: Verdict = (
        "different" if wrong else "close" if reordered or any(each.changed for each in errors) else "identical"
    )
    largest = (
        max(each.max_abs for each in errors),
        max(each.max_rel for each in errors),
        max(each.max_ulp for each in errors),
    )
    return BufferResult(name, element.name, verdict, values, wrong, *largest, "; ".join(details))
