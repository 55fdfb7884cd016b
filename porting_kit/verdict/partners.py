"""The verdict on one of the original's buffers, by all that the port did with its partner."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import holds_fill
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import Contents, RunContents, bytes_missing
from porting_kit.compare.layouts import laid_out_as
from porting_kit.compare.numbers import Poll
from porting_kit.compare.pairing import Partner
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Allocation, Observation, Run
from porting_kit.verdict.buffers import BufferResult, judge_values
from porting_kit.verdict.levels import PASSING, rank
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import ExpectedBuffer, Reference


class PairedRun:
    """One run of a port. `allocations` are its partners of the original's buffers, each in that one's layout."""

    def __init__(self, reference: Reference, run: Run, partners: Mapping[int, Partner]) -> None:
        self.reference, self.run, self.partners = reference, run, partners
        self.contents = RunContents(run, {index: partner.allocation for index, partner in partners.items()})
        self.allocations = {
            index: laid_out_as(reference.run.allocations[index], run.allocations[partner.allocation], partner.offset)
            for index, partner in partners.items()
        }

    def judge(self, index: int, tolerance: Tolerance, poll: Poll) -> BufferResult:
        buffer = self.reference.buffers[index]
        own, name = buffer.allocation, buffer.allocation.name
        if not (partner := self.partners.get(index)):
            return BufferResult(name, buffer.element.name, self._without_partner(buffer))
        whole = self.run.allocations[partner.allocation]
        if whole.size != own.size and name in self.reference.by_device and not buffer.is_seen_by_host:
            result = BufferResult(name, buffer.element.name, Code.SIZED_BY_DEVICE())
        else:
            results = self._results(buffer, self.allocations[index], tolerance, poll)
            result = max(
                results, key=lambda result: (rank(result.verdict), whole.size != own.size and _is_sure(result))
            )
        if result.verdict not in PASSING and partner.ground == "guess" and self.reference.is_scratch(buffer):
            return BufferResult(name, buffer.element.name, Code.SCRATCH_NOT_NEEDED())
        if result.verdict not in PASSING and whole.size != own.size and not _is_sure(result):
            result = replace(result, reason=Code.OTHER_SIZE(buffer=name, size=whole.size, expected=own.size))
        elif result.verdict == "different" and partner.ground == "guess":
            result = replace(result, reason=Code.GUESSED_PARTNER(cause=result.reason, buffer=name, partner=whole.name))
        elif result.verdict == "different" and name in self.reference.by_device and self._is_on_other_hardware:
            result = replace(result, reason=Code.DEPENDS_ON_DEVICE(cause=result.reason))
        place = whole.name + f" + {partner.offset} bytes" * bool(partner.offset)
        return replace(result, partner=place, paired_by=partner.ground)

    @property
    def _is_on_other_hardware(self) -> bool:
        return self.run.hardware != self.reference.run.hardware

    def _without_partner(self, buffer: ExpectedBuffer) -> Reason:
        if self.reference.is_scratch(buffer):
            return Code.SCRATCH_NOT_NEEDED()
        is_unused = not buffer.is_seen_by_host and not any(baseline.compared for baseline in buffer.last.baselines)
        if is_unused and buffer.allocation.name in self.reference.by_device:
            return Code.SIZED_BY_DEVICE()
        return Code.NO_PARTNER(buffer=buffer.allocation.name)

    def _results(
        self, buffer: ExpectedBuffer, partner: Allocation, tolerance: Tolerance, poll: Poll
    ) -> Iterator[BufferResult]:
        own, name = buffer.allocation, buffer.allocation.name
        final = self.contents.of(partner, buffer.element, "last")
        yield (last := judge_values(name, Comparison(buffer.last, final, tolerance), poll))
        if partner.used_too_early and not own.used_too_early:
            yield replace(last, reason=Code.MISSING_WAIT(buffer=name))
        if self.reference.unwritten_counts and (count := _written_beyond(buffer, final)):
            yield replace(last, reason=Code.WRITES_BEYOND(buffer=name, count=count))
        # What a library copies in on the engine is not recorded, and would pass for computed.
        if Observation.LIBRARY_CALL not in self.reference.run.observations and _is_given_result(own, partner):
            yield replace(last, reason=Code.RESULT_COPIED_IN(buffer=name))
        copied = self.contents.of(partner.without_own_fetches(own), buffer.element, "copied")
        if buffer.copied and copied.pieces == buffer.copied.output.pieces:
            yield judge_values(name, Comparison(buffer.copied, copied, tolerance, "copied"), poll)
            if misplaced := _misplaced_copies(own, partner):
                yield replace(last, reason=misplaced)
        elif unlike := _unlike_copies(buffer, partner, copied):
            steered = self.reference.rounding_steers and unlike.verdict == "different"
            yield replace(last, reason=Code.ROUNDING_STEERS(cause=unlike) if steered else unlike)
        # States go by the count of launches, which means the same only if both make as many.
        if buffer.states and self.run.launches == self.reference.run.launches and own.states.keys() & partner.states:
            yield self._judge_states(buffer, partner, tolerance, poll)

    def _judge_states(
        self, buffer: ExpectedBuffer, partner: Allocation, tolerance: Tolerance, poll: Poll
    ) -> BufferResult:
        assert buffer.states
        states = {launches: partner.states.get(launches, own) for launches, own in buffer.allocation.states.items()}
        seen = self.contents.of(replace(partner, states=states), buffer.element, "states")
        result = judge_values(buffer.allocation.name, Comparison(buffer.states, seen, tolerance, "states"), poll)
        same_kernels = not self.run.launched or self.run.launched.keys() == self.reference.run.launched.keys()
        if result.verdict == "different" and not same_kernels:
            return replace(result, reason=Code.OTHER_KERNELS(cause=result.reason))
        return result


def _is_sure(result: BufferResult) -> bool:
    """The host gets other values, or gets them too early, however the buffer is laid out."""
    copies_differ = bool(result.wrong and result.comparison and result.comparison.view == "copied")
    return copies_differ or result.reason.code is Code.MISSING_WAIT


def _written_beyond(buffer: ExpectedBuffer, final: Contents) -> int:
    element, count = buffer.element, 0
    for leaf, baseline in zip(element.leaves, buffer.last.baselines, strict=True):
        if baseline.set_aside is not None and not (baseline.unordered or buffer.last.multiset or buffer.last.times):
            fresh = np.logical_or.reduce(
                [holds_fill(element.view(final.data, leaf), leaf, fill) for fill in final.fills]
            )
            count += int(np.count_nonzero(baseline.set_aside & ~fresh))
    return count


def _is_given_result(own: Allocation, partner: Allocation) -> bool:
    """Whether the port copies in what the original's kernels compute."""

    def is_input(allocation: Allocation) -> bool:
        given, final = [one for one in allocation.inputs if one.how == "copied"], allocation.contents
        return (
            final is not None
            and sum(one.size for one in given) == allocation.size
            and all(
                one.data is not None and numbers.same_bits(one.data, final[one.offset :][: one.size]) for one in given
            )
        )

    if not own.bindings or own.contents is None or is_input(own) or not is_input(partner):
        return False
    return bool((own.contents != own.contents[0]).any())  # a memset may become a copy


def _misplaced_copies(own: Allocation, partner: Allocation) -> Reason | None:
    """Parts that make one array on the original's host must do so on the port's."""
    if len(own.landings) != len(own.host_copies) or len(partner.landings) != len(partner.host_copies):
        return None
    ours, theirs = (
        {
            offset: landing - offset
            for (offset, _), landing in reversed(list(zip(one.host_copies, one.landings, strict=True)))
        }
        for one in (own, partner)
    )
    for before, offset in itertools.pairwise(sorted(ours.keys() & theirs.keys())):
        if ours[before] == ours[offset] and (shift := theirs[offset] - theirs[before]):
            cause = Code.COPY_LANDS_ELSEWHERE(buffer=own.name, offset=offset, shift=shift)
            same_variable = own.destinations and own.destinations.keys() == partner.destinations.keys()
            return cause if same_variable else Code.MAY_BE_STAGED(cause=cause)
    return None


def _unlike_implicit_copies(buffer: ExpectedBuffer, partner: Allocation) -> Reason | None:
    """SYCL copies all of a buffer back whenever the host may look. It must have seen what the original's host did."""
    own = buffer.allocation
    is_last = own.contents is not None and all(
        numbers.same_bits(data, own.contents[offset:][: len(data)]) for offset, data in own.host_copies
    )
    offset, data = partner.host_copies[-1]
    sees_last = partner.contents is not None and numbers.same_bits(data, partner.contents[offset:][: len(data)])
    return None if not own.host_copies or (is_last and sees_last) else Code.READ_THROUGH_ACCESSORS(buffer=own.name)


def _unlike_copies(buffer: ExpectedBuffer, partner: Allocation, copied: Contents) -> Reason | None:
    name = buffer.allocation.name
    if partner.is_sycl_buffer and partner.host_copies:
        return _unlike_implicit_copies(buffer, partner)
    if buffer.copied and (missing := bytes_missing(buffer.copied.output, copied)):
        if partner.space in {"managed", "pinned"} and partner.space != buffer.allocation.space:
            return Code.READ_IN_PLACE(buffer=name)
        return Code.MISSING_HOST_COPY(buffer=name, missing=missing)
    return Code.EXTRA_HOST_COPY(buffer=name) if copied.pieces else None
