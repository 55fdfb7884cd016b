"""Makes a reference of the original's runs."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Expectation, expect, expect_apart_from_times, without_padding
from porting_kit.compare.contents import RunContents, View
from porting_kit.compare.elements import Element, find_elements
from porting_kit.compare.pairing import pair_reruns
from porting_kit.compare.text import ExpectedText, Slack
from porting_kit.compare.times import kernels_print_only_times
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Observation, Run
from porting_kit.recording.kernel_names import plain_kernel_name, template_of
from porting_kit.recording.layout import DeviceCode
from porting_kit.verdict.failures import last_words, unusable
from porting_kit.verdict.printed_text import STREAMS, printed_on
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import CAUSES, ExpectedBuffer, Reference, SourceFacts, checkers_word
from porting_kit.verdict.written_files import expect_file

_MOST_LISTS = 64


@dataclass(frozen=True)
class OriginalRuns:
    """`varied` differ from `base` in fill and order; `perturbed` in the clock or the device's properties.

    `faults` are what the checker found, if it was asked and saw the program to its end.
    """

    base: Run
    varied: tuple[Run, ...] = ()
    perturbed: tuple[Run, ...] = ()
    facts: SourceFacts = field(default_factory=SourceFacts)
    faults: tuple[Fault, ...] | None = None


def establish(code: DeviceCode, runs: OriginalRuns) -> Reference:
    base, notes = runs.base, [checkers_word(runs.faults)] if runs.faults else []
    for run in [base, *runs.varied]:
        if cause := unusable(run):
            failure = Code.ORIGINAL_FAILS if run is base else Code.ORIGINAL_FAILS_WHEN_VARIED
            return Reference(base, failure(cause=cause).noting(*notes), faults=runs.faults)
    if code.kernels and not base.launched_its_own and not runs.facts.need_not_launch:
        return Reference(base, Code.NO_LAUNCH(last_words=last_words(base)))
    if unlike := [run for run in runs.varied if _sizes(run) != _sizes(base)]:
        problem = Code.ALLOCATIONS_VARY(cause=_cause(base, unlike)).noting(*notes)
        return Reference(base, problem, unsteady=True, faults=runs.faults)

    reference = Reference(base, faults=runs.faults, facts=runs.facts, is_varied=bool(runs.varied))
    reads_clock = Observation.KERNEL_CLOCK in base.observations
    clocked = [run for run in runs.perturbed if reads_clock and run.conditions.other_clock]
    if any(unusable(run) or _sizes(run) != _sizes(base) for run in clocked):
        return Reference(base, Code.RUN_VARIES_WITH_CLOCK(), faults=runs.faults)
    contents = [RunContents(run, pair_reruns(base, run)) for run in [base, *runs.varied, *clocked]]
    # With no race, what varies is down to the order of atomics, which any GPU may choose.
    ordering = set(code.ordering_kernels if runs.faults == () and not reads_clock else ())
    given = [
        bool(ordering) and (own.fill is None or any(kernel in ordering for kernel, *_ in own.bindings))
        for own in base.allocations
    ]
    landings = {at for own in itertools.compress(base.allocations, given) for at in own.landings}
    for index, element in enumerate(find_elements(code, base.allocations)):
        own = base.allocations[index]
        unordered = given[index] or (own.space == "pinned" and any(0 <= at - own.address < own.size for at in landings))
        has_states = any(
            own.contents is None or not numbers.same_bits(state, own.contents) for state in own.states.values()
        )
        views: dict[View, bool] = {"last": True, "copied": bool(own.host_copies), "states": has_states}
        last, copied, states = (
            _expect(contents, index, element, view, code, unordered) if wanted else None
            for view, wanted in views.items()
        )
        assert last
        reference.buffers.append(
            ExpectedBuffer(own, element, last, copied, None if not states or states.doubt else states)
        )
    if runs.faults == ():
        _set_padding_aside(reference, contents)
    lists = [(buffer.allocation.name, buffer.last.multiset) for buffer in reference.buffers if buffer.last.multiset]
    reference.parallel = [
        (a, b) for (a, one), (b, other) in itertools.combinations(lists[:_MOST_LISTS], 2) if one.moves_with(other)
    ]
    reference.by_device = frozenset(
        name for run in runs.perturbed if run.conditions.other_device for name in _changed_buffers(base, run)
    )
    slack = reference.slack(Tolerance(), rounded=code.atomics_round)
    launched = {template_of(name) for name in base.launched}
    for stream in STREAMS:
        _expect_text(reference, stream, runs, slack, any(plain_kernel_name(name) in launched for name in ordering))
    if not all(kernels_print_only_times(base, run) for run in clocked):
        reference.text_doubts["stdout"] = Code.OUTPUT_VARIES_WITH_CLOCK()
    reference.files = [expect_file(name, base, runs.varied, runs.perturbed, slack) for name in base.files]
    reference.unsteady |= any(expected.varies for buffer in reference.buffers for expected in buffer.expectations)
    return reference


def _expect(
    contents: list[RunContents], index: int, element: Element, view: View, code: DeviceCode, unordered: bool
) -> Expectation:
    base, *others = (one.of(one.run.allocations[one.pairs[index]], element, view) for one in contents)
    if contents[-1].run.conditions.other_clock:
        return expect_apart_from_times(base, others[:-1], others[-1], element, code)
    return expect(base, others, element, code, unordered)


def _set_padding_aside(reference: Reference, contents: list[RunContents]) -> None:
    """Kernels may work on the padding of scratch memory too. If that reached a result, the result would vary."""
    for index, buffer in enumerate(reference.buffers):
        if buffer.last.doubt == "fill" and reference.is_scratch(buffer):
            base, *others = (one.of(one.run.allocations[one.pairs[index]], buffer.element, "last") for one in contents)
            reference.buffers[index] = replace(
                buffer, last=without_padding(base, others, buffer.element) or buffer.last
            )


def _expect_text(reference: Reference, stream: str, runs: OriginalRuns, slack: Slack, unordered: bool) -> None:
    text = reference.texts[stream] = ExpectedText(base := printed_on(stream, runs.base))
    text.set_aside_places(runs.facts.printed_places)
    if runs.facts.reads_library_version:
        text.set_aside_library_versions()
    for run in runs.perturbed:
        text.learn_incidental(printed_on(stream, run), slack)
    unlike = [
        (run, line)
        for run in (printed_on(stream, varied) for varied in runs.varied)
        if run.stdout != base.stdout and (line := text.learn_variation(run, slack, unordered))
    ]
    if unlike:
        doubt = Code.OUTPUT_VARIES(
            line=unlike[0][1].number, stream=stream, cause=_cause(base, [run for run, _ in unlike])
        )
        reference.text_doubts[stream] = doubt.noting(*[checkers_word(runs.faults)] if runs.faults else [])
    reference.unsteady |= bool(unlike or text.noise)


def _changed_buffers(base: Run, other: Run) -> list[str]:
    theirs = {allocation.name: allocation.contents for allocation in other.allocations}
    both = ((allocation.name, allocation.contents, theirs.get(allocation.name)) for allocation in base.allocations)
    return [name for name, one, two in both if one is None or two is None or not numbers.same_bits(one, two)]


def _sizes(run: Run) -> list[int]:
    return sorted(allocation.size for allocation in run.allocations)


def _cause(base: Run, differing: Sequence[Run]) -> Reason:
    return CAUSES["order" if any(run.conditions.fill == base.conditions.fill for run in differing) else "fill"]()
