"""The verdict that a port's runs give by themselves, before any experiment or caveat."""

import functools
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from porting_kit.compare.layouts import has_rearranged_input
from porting_kit.compare.multisets import Keys, pairing
from porting_kit.compare.numbers import Poll, never_stop
from porting_kit.compare.pairing import Partner, pair_buffers
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Observation, Run
from porting_kit.verdict.buffers import BufferResult
from porting_kit.verdict.failures import failure, gap_in_record
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import PASSING, rank
from porting_kit.verdict.partners import PairedRun
from porting_kit.verdict.printed_text import judge_text, printed_on
from porting_kit.verdict.reasons import Code, Reason, gravest
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.written_files import judge_file

_FROM_OUTSIDE = frozenset({signal.SIGTERM, signal.SIGKILL, signal.SIGHUP, signal.SIGINT})


def judge_runs(reference: Reference, runs: Sequence[Run], tolerance: Tolerance, poll: Poll = never_stop) -> Judgement:
    if doubt := reference.doubt(tolerance):
        return Judgement(doubt, reference)
    # Only a first run keeps its inputs, so the others are paired as it is.
    first = pair_buffers(reference.run, runs[0], dict(tolerance.pairs))
    pairs = ((reference.run.allocations[index], runs[0].allocations[own.allocation]) for index, own in first.items())
    rearranged = functools.cache(
        lambda: next((own.name for own, other in pairs if has_rearranged_input(own, other)), "")
    )
    judged = [
        (
            run,
            _judge_run(reference, run, first if _allocates_alike(run, runs[0]) else None, tolerance, poll, rearranged),
        )
        for run in runs
    ]
    # A fault that the engine saw tells more than the wrong values that it may have left in another run.
    _, deciding = max(judged, key=lambda pair: (rank(pair[1].verdict), bool(pair[0].faults)))
    if deciding.verdict != "different":
        return deciding
    failing = {run.conditions for run, judgement in judged if judgement.verdict == "different"}
    others = {run.conditions for run in runs} - failing
    names = {conditions.architecture for conditions in failing}
    widths = {conditions.lanes for conditions in failing}
    if len(runs) > 2 and len(widths) == 1 and widths.isdisjoint(conditions.lanes for conditions in others):
        return deciding.qualified(Code.ONE_WIDTH_ONLY, lanes=widths.pop())
    if len(runs) > 2 and others and names.isdisjoint(conditions.architecture for conditions in others):
        return deciding.qualified(Code.SOME_ARCHITECTURES_ONLY, architectures=" and ".join(sorted(names)))
    return deciding.qualified(Code.INTERMITTENT) if others else deciding


def _allocates_alike(run: Run, other: Run) -> bool:
    return [(own.name, own.size) for own in run.allocations] == [(own.name, own.size) for own in other.allocations]


def _was_cut_short(run: Run, original: Run) -> bool:
    """By a limit that a right port could meet too, or from outside, as when a batch job ends."""
    if run.outcome.exceeded == "output":
        return max(len(run.stdout), len(run.stderr)) < max(len(original.stdout), len(original.stderr))
    return run.outcome.exceeded is not None or -run.outcome.status in _FROM_OUTSIDE


def _judge_run(
    reference: Reference,
    run: Run,
    partners: dict[int, Partner] | None,
    tolerance: Tolerance,
    poll: Poll,
    rearranged: Callable[[], str],
) -> Judgement:
    """`rearranged` names an input that the port lays out in its own way, if there is one."""
    if gap := gap_in_record(run):
        return Judgement(Code.PORT_UNPROVEN(cause=gap), reference, run)
    reasons: list[Reason] = []
    if cause := failure(run):
        # A port that found no device has shown nothing.
        unproven = _was_cut_short(run, reference.run)
        reasons.append((Code.PORT_UNPROVEN if unproven or not run.device else Code.PORT_FAILS)(cause=cause))
    if not run.ended:
        return Judgement(reasons[0], reference, run)

    port = PairedRun(reference, run, partners or pair_buffers(reference.run, run, dict(tolerance.pairs)))
    wanted = [index for index, buffer in enumerate(reference.buffers) if not tolerance.skips(buffer.allocation)]
    buffers = tuple(
        replace(result, reason=Code.OTHER_LAYOUT(cause=result.reason, input=rearranged()))
        if result.reason.code is Code.WRONG_VALUES and rearranged()
        else result
        for result in (port.judge(index, tolerance, poll) for index in wanted)
    )
    rounded = {result.buffer for result in buffers if result.verdict == "close" or result.digits is not None}
    scratch = {buffer.allocation.name for buffer in reference.buffers if reference.is_scratch(buffer)}
    of_results = [result.reason for result in buffers if result.buffer not in scratch or not result.wrong]
    of_results += [*_mispaired_lists(port, rounded), *_extra_buffers(port, tolerance)]
    slack = reference.slack(tolerance, rounded=bool(rounded))
    texts = {
        stream: judge_text(stream, text, printed_on(stream, run), slack)
        for stream, text in reference.texts.items()
        if not tolerance.ignores(stream)
    }
    of_results += texts.values()
    of_results += [judge_file(file, run, slack) for file in reference.files if not tolerance.ignores(file.name)]
    extra_files = sorted(run.files.keys() - reference.run.files.keys())
    of_results += [Code.EXTRA_FILE(file=name) for name in extra_files if not tolerance.ignores(name)]
    if reference.run.launched_its_own and run.launches == 0 and Observation.LIBRARY_CALL not in run.observations:
        reasons.append(Code.PORT_LAUNCHES_NOTHING())
    if gravest([*reasons, *of_results]).verdict == "different":
        reasons += [result.reason for result in buffers]  # the first that is wrong, even if it is no result
    reasons += of_results
    reasons += [
        Code.ONLY_SCRATCH_DIFFERS(cause=result.reason, buffer=result.buffer)
        for result in buffers
        if result.buffer in scratch and result.wrong
    ]

    if (reason := gravest(reasons)).verdict in PASSING:
        reason = _summary(reference, buffers, reason, tolerance)
    outputs = {reference.buffers[index].allocation.name: partner for index, partner in sorted(port.allocations.items())}
    judgement = Judgement(reason, reference, run, buffers, outputs)
    return replace(judgement, stdout=texts["stdout"].verdict) if "stdout" in texts else judgement


def _extra_buffers(port: PairedRun, tolerance: Tolerance) -> Iterator[Reason]:
    paired = {partner.allocation for partner in port.partners.values()}
    for index, allocation in enumerate(port.run.allocations):
        is_asked_for = allocation.without_own_fetches(None).host_copies and not allocation.is_sycl_buffer
        if index not in paired and is_asked_for and not tolerance.skips(allocation):
            yield Code.EXTRA_BUFFER(buffer=allocation.name)


def _mispaired_lists(port: PairedRun, reordered: set[str]) -> Iterator[Reason]:
    """Parallel lists may each hold the right items, and still pair them wrongly."""
    keys: dict[str, tuple[Keys, Keys]] = {}
    for index, buffer in enumerate(port.reference.buffers):
        if (multiset := buffer.last.multiset) and (partner := port.allocations.get(index)):
            actual = multiset.keys_of(port.contents.of(partner, buffer.element, "last").data)
            keys[buffer.allocation.name] = multiset.seen[0], actual
    for one, other in port.reference.parallel:
        judged = {one, other} <= keys.keys() and {one, other} & reordered
        if judged and len({pairing(*both) for both in zip(keys[one], keys[other], strict=True)}) > 1:
            yield Code.MISPAIRED_LISTS(one=one, other=other)


def _summary(reference: Reference, buffers: Sequence[BufferResult], worst: Reason, tolerance: Tolerance) -> Reason:
    files = sum(not tolerance.ignores(file.name) for file in reference.files)
    compared, streams = sum(result.comparison is not None for result in buffers), reference.printed(tolerance)
    parts = [f"{compared} buffer{'s' * (compared != 1)}"] * bool(compared)
    parts += streams + [f"{files} file{'s' * (files != 1)}"] * bool(files)
    agree = " and ".join(parts) + (" agrees" if compared + len(streams) + files == 1 else " agree")
    notes = [
        Code.UNORDERED_IN(buffer=result.buffer, count=note.fields["count"])
        for result in buffers
        if (note := result.reason.find(Code.UNORDERED_VALUES))
    ][:1]
    notes += [note for result in buffers if (note := result.reason.find(Code.TIMES_IN))][:1]
    if worst.verdict == "identical":
        return Code.ALL_IDENTICAL(outputs_agree=agree).noting(*notes)
    if (largest := max(buffers, key=lambda result: result.max_abs, default=None)) and largest.max_abs:
        notes.append(Code.LARGEST_ERROR(error=largest.max_abs, buffer=largest.buffer))
    notes += [note for result in buffers if (note := result.reason.find(Code.WITHIN_NOISE))][:1]
    return Code.ALL_CLOSE(outputs_agree=agree).noting(*notes)
