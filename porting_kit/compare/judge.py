"""A port's verdict, from its runs and the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from porting_kit.compare.answers import Answer
from porting_kit.compare.buffers import TOO_WIDE, BufferResult, Comparison, judge_buffer
from porting_kit.compare.multisets import Keys, pairing
from porting_kit.compare.numbers import SURE, Check, carry_on, peak_of
from porting_kit.compare.outputs import Outputs, pair_allocations
from porting_kit.compare.reference import Reference, misbehaviour, shortcoming
from porting_kit.compare.verdicts import Tolerance, Verdict, worst
from porting_kit.recording.journal import Allocation, Run

ROUGH = "roughly-relayed"  # the mention of a run in which a library call agreed only beside its largest result
_AGREED = frozenset({"identical", "close"})
_IN_SOME_RUNS = "It is right in some runs, so look for a race, a missing wait or uninitialised memory"


@dataclass(frozen=True)
class Unfused:
    """The original and a port once more, both built so that no multiply is fused with an add.

    With `same_math`, the port was also given the original's math functions in place of AMD's.
    """

    reference: Reference
    runs: tuple[Run, ...]
    same_math: bool = False


@dataclass(frozen=True)
class Judgement:
    """`run` is the one that the verdict rests on, and `outputs` its buffers by their names in the original.

    `comparisons` are behind the rows of `buffers`. `answers` are a function's, kept for judging again. evidence.py
    fills in `maps` and `stdout_diff`.
    """

    verdict: Verdict
    reason: str
    run: Run | None = None
    buffers: tuple[BufferResult, ...] = ()
    outputs: dict[str, Allocation] = field(default_factory=dict)
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    stdout: Verdict | Literal["ignored"] = "inconclusive"
    answers: dict[str, Answer] | None = None
    maps: dict[str, dict[str, Any]] = field(default_factory=dict)
    stdout_diff: dict[str, Any] | None = None

    def holds_floats(self, buffer: str) -> bool:
        return buffer in self.comparisons and self.comparisons[buffer].expected.element.holds_floats


def judge(
    reference: Reference,
    runs: Sequence[Run],
    tolerance: Tolerance,
    check: Check = carry_on,
    unfused: Unfused | None = None,
    relayed: tuple[Run, ...] = (),
) -> Judgement:
    deciding = _decide(reference, runs, tolerance, check)
    if relayed and tolerance.is_default and may_be_libraries(deciding):
        helped = _decide(reference, relayed, tolerance, check)
        if helped.verdict in _AGREED:
            rough = any(ROUGH in each.mentions for each in relayed)
            deciding = _allowing_for_libraries(deciding, helped, reference, runs, tolerance, rough)
    if unfused and tolerance.is_default and may_be_fusion(deciding, unfused.same_math):
        apart = _decide(unfused.reference, unfused.runs, tolerance, check)
        if apart.verdict in _AGREED:
            widened = _decide(reference, runs, replace(tolerance, rtol=SURE), check)
            deciding = _allowing_for_fusion(deciding, apart, widened, unfused.same_math)
    stdout = "ignored" if tolerance.ignores("stdout") else deciding.stdout
    return replace(deciding, stdout=stdout)


def may_be_libraries(judgement: Judgement) -> bool:
    """Whether all that stands against a port could be a library's rounding."""
    return _may_be_rounding(judgement) or (judgement.verdict == "inconclusive" and TOO_WIDE in judgement.reason)


def _may_be_rounding(judgement: Judgement) -> bool:
    """Whether a port is different in every run, and ends as it should."""
    steady = judgement.verdict == "different" and not judgement.reason.endswith(_IN_SOME_RUNS)
    return bool(steady and judgement.run and not misbehaviour(judgement.run))


def _allowing_for_libraries(
    own: Judgement, helped: Judgement, reference: Reference, runs: Sequence[Run], tolerance: Tolerance, rough: bool
) -> Judgement:
    """The port is right, but only a difference that is small beside its buffer's largest value is called close."""
    reason = (
        f"each library call agrees within {'the rounding of its largest result' if rough else 'tolerance'}, "
        f"and given the original's results from each, {helped.reason}. With its own library's rounding, {own.reason}"
    )
    peaks = {
        buffer.allocation.name: max(peak_of(each.values, each.unwritten) for each in floats)
        for buffer in reference.buffers
        if (floats := [each for each in buffer.last.baselines if each.values.dtype.kind == "f"])
    }
    slight = all(each.max_abs <= SURE * peaks.get(each.buffer, 0.0) for each in own.buffers if each.wrong)
    widened = _decide(reference, runs, replace(tolerance, atol=SURE * max(peaks.values(), default=0.0)), carry_on)
    if slight and not rough and widened.verdict in _AGREED:
        return replace(widened, verdict="close", reason=reason)
    return replace(own, verdict="inconclusive", reason=reason)


def may_be_fusion(judgement: Judgement, own_math: bool = False) -> bool:
    """Whether a port is different in every run, and only as rounding could make it: by little, or in few places.

    With `own_math`, by any amount. Nothing but those functions may part a HIP port from its original, and a long
    iteration can magnify their last bits without bound.
    """
    if own_math:
        return _may_be_rounding(judgement)
    different = [each for each in judgement.buffers if each.verdict == "different"]
    rounded = different or any(each.verdict == "close" for each in judgement.buffers)
    slight = (
        row.wrong and (row.wrong <= row.values / 10 or (judgement.holds_floats(row.buffer) and row.max_rel < SURE))
        for row in different
    )
    return bool(_may_be_rounding(judgement) and rounded and all(slight))


def _allowing_for_fusion(fused: Judgement, unfused: Judgement, widened: Judgement, same_math: bool) -> Judgement:
    """Two other builds that agree cannot vouch for a large error: a wrong term may be zero unless it is fused."""
    alike, unlike = "no fused multiply-adds", "The two compilers fuse different ones"
    if same_math:
        alike, unlike = f"the same math functions and {alike}", "AMD's functions round otherwise"
    reason = f"with {alike}, {unfused.reason}. {unlike}, and then {fused.reason}"
    if widened.verdict in _AGREED:
        return replace(widened, verdict="close", reason=reason)
    return replace(fused, verdict="inconclusive", reason=reason)


def _decide(reference: Reference, runs: Sequence[Run], tolerance: Tolerance, check: Check) -> Judgement:
    if doubt := reference.doubt(tolerance):
        return Judgement("inconclusive", doubt)
    judgements = [_judge_run(reference, run, tolerance, check) for run in runs]
    verdict = worst(each.verdict for each in judgements)
    # A fault that the engine saw tells more than the wrong values that it may have left in another run.
    deciding = max(
        (each for each in judgements if each.verdict == verdict), key=lambda each: bool(each.run and each.run.faults)
    )
    if verdict != "different":
        return deciding
    failing = {run.conditions for run, each in zip(runs, judgements, strict=True) if each.verdict == "different"}
    passing = {run.conditions for run in runs} - failing
    widths = {each.lanes for each in failing}
    if len(runs) > 2 and len(widths) == 1 and not widths & {each.lanes for each in passing}:
        return replace(deciding, reason=f"with {widths.pop()} lanes only, {deciding.reason}")
    if passing:
        return replace(deciding, reason=f"{deciding.reason}. {_IN_SOME_RUNS}")
    return deciding


def _judge_run(reference: Reference, run: Run, tolerance: Tolerance, check: Check) -> Judgement:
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
    expected = [(index, each) for index, each in enumerate(reference.buffers) if not tolerance.skips(each.allocation)]
    judged = [judge_buffer(buffer, outputs, index, tolerance, check) for index, buffer in expected]
    buffers = tuple(_excused(result, reference, run) for result, _ in judged)
    findings += [(each.verdict, each.detail) for each in buffers]
    findings += _broken_pairs(reference, outputs, {each.buffer for each in buffers if each.verdict == "close"})
    paired = set(outputs.pairs.values())
    for index, extra in enumerate(run.allocations):
        if index not in paired and extra.without_own_fetches(None).deliveries and not tolerance.skips(extra):
            findings.append(
                ("inconclusive", f"the port copies {extra.name} to the host, which has no partner in the original")
            )
    printed: Verdict = "inconclusive"
    slack = reference.slack(tolerance, rounded=any(each.verdict == "close" for each in buffers))
    if reference.text and not tolerance.ignores("stdout"):
        check()
        printed, contrast = reference.text.judge(run, slack)
        findings.append((printed, contrast))
    findings += [file.judge(run, slack) for file in reference.files if not tolerance.ignores(file.name)]
    for name in sorted(run.files.keys() - reference.run.files.keys()):
        if not tolerance.ignores(name):
            findings.append(("inconclusive", f"the port writes the file {name}, which the original does not"))

    verdict = worst(each for each, _ in findings)
    agreed = verdict in _AGREED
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
    comparisons = {result.buffer: comparison for result, comparison in judged if comparison}
    return Judgement(verdict, reason, run, buffers, partners, comparisons, printed)


def _excused(result: BufferResult, reference: Reference, run: Run) -> BufferResult:
    """A buffer that is sized by the number of multiprocessors, say, must differ between two kinds of device."""
    if (
        result.verdict != "different"
        or run.hardware == reference.run.hardware
        or result.buffer not in reference.by_device
    ):
        return result
    detail = f"{result.detail}, but it depends on the device's properties. Use one device for both, or ignore it"
    return replace(result, verdict="inconclusive", detail=detail)


def _broken_pairs(reference: Reference, outputs: Outputs, reordered: set[str]) -> Iterator[tuple[Verdict, str]]:
    """Parallel lists may each hold the right items, and still pair them wrongly."""
    keys: dict[str, tuple[Keys, Keys]] = {}
    for index, buffer in enumerate(reference.buffers):
        multiset, theirs = buffer.last.multiset, outputs.allocation(index)
        if multiset and theirs and theirs.size == buffer.allocation.size:
            actual = multiset.keys_of(outputs.of(theirs, buffer.element, copied=False).data)
            keys[buffer.allocation.name] = multiset.seen[0], actual
    for one, other in reference.parallel:
        judged = {one, other} <= keys.keys() and {one, other} & reordered
        if judged and len({pairing(*both) for both in zip(keys[one], keys[other], strict=True)}) > 1:
            yield "different", f"{one} and {other} hold the right items, but not paired as in the original"


def _summary(reference: Reference, buffers: tuple[BufferResult, ...], verdict: Verdict, tolerance: Tolerance) -> str:
    parts = [f"{len(buffers)} buffer{'s' * (len(buffers) != 1)}"] if buffers else []
    if reference.text and reference.text.has_content and not tolerance.ignores("stdout"):
        parts.append("stdout")
    if files := sum(not tolerance.ignores(file.name) for file in reference.files):
        parts.append(f"{files} file{'s' * (files != 1)}")
    subject = " and ".join(parts) + (" agrees" if parts in (["stdout"], ["1 buffer"], ["1 file"]) else " agree")
    largest = max(buffers, key=lambda each: each.max_abs, default=None)
    if verdict == "identical":
        return f"{subject} bit for bit"
    if largest and largest.max_abs:
        return f"{subject} within tolerance; the largest error is {largest.max_abs:.3g}, in {largest.buffer}"
    return f"{subject} within tolerance"
