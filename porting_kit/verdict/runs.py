"""The verdict that a port's runs give by themselves, before any experiment or caveat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from porting_kit.compare.contents import RunContents, pair_allocations
from porting_kit.compare.multisets import Keys, pairing
from porting_kit.compare.numbers import Poll, never_stop
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Run
from porting_kit.verdict.buffers import BufferResult, judge_buffer
from porting_kit.verdict.failures import failure, gap_in_record
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import PASSING, rank
from porting_kit.verdict.printed_text import judge_text
from porting_kit.verdict.reasons import Code, Reason, gravest
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.written_files import judge_file


def judge_runs(reference: Reference, runs: Sequence[Run], tolerance: Tolerance, poll: Poll = never_stop) -> Judgement:
    if doubt := reference.doubt(tolerance):
        return Judgement(doubt)
    judged = [(run, _judge_run(reference, run, tolerance, poll)) for run in runs]
    # A fault that the engine saw tells more than the wrong values that it may have left in another run.
    _, deciding = max(judged, key=lambda pair: (rank(pair[1].verdict), bool(pair[0].faults)))
    if deciding.verdict != "different":
        return deciding
    failing = {run.conditions for run, judgement in judged if judgement.verdict == "different"}
    others = {run.conditions for run in runs} - failing
    widths = {conditions.lanes for conditions in failing}
    if len(runs) > 2 and len(widths) == 1 and widths.isdisjoint(conditions.lanes for conditions in others):
        return deciding.qualified(Code.ONE_WIDTH_ONLY, lanes=widths.pop())
    return deciding.qualified(Code.INTERMITTENT) if others else deciding


def _judge_run(reference: Reference, run: Run, tolerance: Tolerance, poll: Poll) -> Judgement:
    if gap := gap_in_record(run):
        return Judgement(Code.PORT_UNPROVEN(cause=gap), run)
    reasons: list[Reason] = []
    if cause := failure(run):
        # A port that found no device has shown nothing.
        unproven = run.outcome.exceeded in {"time", "memory"}
        reasons.append((Code.PORT_UNPROVEN if unproven or not run.device else Code.PORT_FAILS)(cause=cause))
    if not run.ended:
        return Judgement(reasons[0], run)

    port = RunContents(run, pair_allocations(reference.run.allocations, run.allocations))
    buffers = tuple(
        _allowing_for_device(judge_buffer(buffer, port, index, tolerance, poll), reference, run)
        for index, buffer in enumerate(reference.buffers)
        if not tolerance.skips(buffer.allocation)
    )
    rounded = {result.buffer for result in buffers if result.verdict == "close"}
    reasons += [result.reason for result in buffers]
    reasons += _mispaired_lists(reference, port, rounded)
    reasons += _extra_buffers(port, tolerance)
    slack, stdout = reference.slack(tolerance, rounded=bool(rounded)), None
    if reference.text and not tolerance.ignores("stdout"):
        poll()
        reasons.append(stdout := judge_text("stdout", reference.text, run, slack))
    reasons += [judge_file(file, run, slack) for file in reference.files if not tolerance.ignores(file.name)]
    extra_files = sorted(run.files.keys() - reference.run.files.keys())
    reasons += [Code.EXTRA_FILE(file=name) for name in extra_files if not tolerance.ignores(name)]

    if (reason := gravest(reasons)).verdict in PASSING:
        reason = _summary(reference, buffers, reason, tolerance)
    partners = {
        buffer.allocation.name: partner
        for index, buffer in enumerate(reference.buffers)
        if (partner := port.allocation(index))
    }
    judgement = Judgement(reason, run, buffers, partners)
    return replace(judgement, stdout=stdout.verdict) if stdout else judgement


def _allowing_for_device(result: BufferResult, reference: Reference, run: Run) -> BufferResult:
    """A buffer that is sized by the number of multiprocessors, say, must differ between two kinds of device."""
    if (
        result.verdict == "different"
        and run.hardware != reference.run.hardware
        and result.buffer in reference.by_device
    ):
        return replace(result, reason=Code.DEPENDS_ON_DEVICE(cause=result.reason))
    return result


def _extra_buffers(port: RunContents, tolerance: Tolerance) -> Iterator[Reason]:
    paired = set(port.pairs.values())
    for index, allocation in enumerate(port.run.allocations):
        if index not in paired and allocation.without_own_fetches(None).host_copies and not tolerance.skips(allocation):
            yield Code.EXTRA_BUFFER(buffer=allocation.name)


def _mispaired_lists(reference: Reference, port: RunContents, reordered: set[str]) -> Iterator[Reason]:
    """Parallel lists may each hold the right items, and still pair them wrongly."""
    keys: dict[str, tuple[Keys, Keys]] = {}
    for index, buffer in enumerate(reference.buffers):
        multiset, partner = buffer.last.multiset, port.allocation(index)
        if multiset and partner and partner.size == buffer.allocation.size:
            actual = multiset.keys_of(port.of(partner, buffer.element, copied=False).data)
            keys[buffer.allocation.name] = multiset.seen[0], actual
    for one, other in reference.parallel:
        judged = {one, other} <= keys.keys() and {one, other} & reordered
        if judged and len({pairing(*both) for both in zip(keys[one], keys[other], strict=True)}) > 1:
            yield Code.MISPAIRED_LISTS(one=one, other=other)


def _summary(reference: Reference, buffers: Sequence[BufferResult], worst: Reason, tolerance: Tolerance) -> Reason:
    files = sum(not tolerance.ignores(file.name) for file in reference.files)
    parts = [f"{len(buffers)} buffer{'s' * (len(buffers) != 1)}"] * bool(buffers)
    parts += ["stdout"] * reference.prints(tolerance) + [f"{files} file{'s' * (files != 1)}"] * bool(files)
    agree = " and ".join(parts) + (" agrees" if len(buffers) + reference.prints(tolerance) + files == 1 else " agree")
    if worst.verdict == "identical":
        return Code.ALL_IDENTICAL(outputs_agree=agree)
    largest = max(buffers, key=lambda result: result.max_abs, default=None)
    notes = [Code.LARGEST_ERROR(error=largest.max_abs, buffer=largest.buffer)] if largest and largest.max_abs else []
    return Code.ALL_CLOSE(outputs_agree=agree).noting(*notes)
