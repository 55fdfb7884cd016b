"""The original's runs: whether they can be trusted, and what they expect of a port."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Doubt, Expectation, expect
from porting_kit.compare.contents import RunContents, pair_allocations
from porting_kit.compare.elements import Element, find_elements
from porting_kit.compare.text import ExpectedText, Slack
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Allocation, Observation, Run
from porting_kit.recording.layout import DeviceCode
from porting_kit.verdict.failures import last_words, unusable
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.written_files import ExpectedFile, expect_file

_CAUSES: dict[Doubt, Code] = {"fill": Code.UNINITIALISED_MEMORY, "rounding": Code.ORDER_OF_ATOMICS, "order": Code.RACE}
# Printed numbers below this may be figures of rounding error, if the buffers' own tolerance is as large.
_MOST_NOISE = 1e-3
_MOST_LISTS = 64


@dataclass(frozen=True)
class SourceFacts:
    """What the original's text adds to its runs. `printed_places` are from __FILE__ and __LINE__, in its stdout."""

    printed_places: tuple[str, ...] = ()
    reads_library_version: bool = False
    need_not_launch: bool = False


@dataclass(frozen=True)
class OriginalRuns:
    """`varied` differ from `base` in fill and order; `perturbed` in the clock or the device's properties."""

    base: Run
    varied: tuple[Run, ...] = ()
    perturbed: tuple[Run, ...] = ()
    facts: SourceFacts = field(default_factory=SourceFacts)


@dataclass(frozen=True)
class ExpectedBuffer:
    allocation: Allocation
    element: Element
    last: Expectation
    copied: Expectation | None

    @property
    def expectations(self) -> list[Expectation]:
        return [self.last, self.copied] if self.copied else [self.last]


@dataclass
class Reference:
    """`problem` says why no port can be judged, whatever the options. `unsteady`: more runs would tell more."""

    run: Run
    problem: Reason | None = None
    buffers: list[ExpectedBuffer] = field(default_factory=list)
    parallel: list[tuple[str, str]] = field(default_factory=list)  # lists whose items belong together
    text: ExpectedText | None = None
    text_doubt: Reason | None = None
    files: list[ExpectedFile] = field(default_factory=list)
    unsteady: bool = False
    by_device: frozenset[str] = frozenset()  # buffers that change with the device's properties

    def doubt(self, tolerance: Tolerance) -> Reason | None:
        """Why no port can be judged."""
        if self.problem:
            return self.problem
        buffers = [buffer for buffer in self.buffers if not tolerance.skips(buffer.allocation)]
        if doubt := next(filter(None, map(self._doubt_of, buffers)), None):
            return doubt
        if self.text_doubt and not tolerance.ignores("stdout"):
            return self.text_doubt
        writes_files = any(file.contents and not tolerance.ignores(file.name) for file in self.files)
        if not self.prints(tolerance) and not writes_files and not any(map(_is_written, buffers)):
            return Code.NOTHING_TO_COMPARE()
        return None

    def prints(self, tolerance: Tolerance) -> bool:
        return self.text is not None and self.text.has_content and not tolerance.ignores("stdout")

    def slack(self, tolerance: Tolerance, rounded: bool) -> Slack:
        """For printed numbers, whose type is not known: that of the least precise floats in the buffers."""
        baselines = (baseline for buffer in self.buffers for baseline in buffer.last.baselines)
        floats = [baseline for baseline in baselines if baseline.values.dtype.kind == "f"]
        noises = (tolerance.absolute(baseline.values.itemsize, baseline.typical) for baseline in floats)
        relative = tolerance.relative(min((baseline.values.itemsize for baseline in floats), default=4))
        noise = min(max(noises, default=0.0), _MOST_NOISE) if rounded else 0.0
        return Slack(relative, tolerance.atol or 0.0, noise, rounded)

    def _doubt_of(self, buffer: ExpectedBuffer) -> Reason | None:
        name = buffer.allocation.name
        if doubt := next((expectation.doubt for expectation in buffer.expectations if expectation.doubt), None):
            if doubt == "order" and Observation.KERNEL_CLOCK in self.run.observations:
                return Code.BUFFER_VARIES_WITH_CLOCK(buffer=name)
            return Code.BUFFER_VARIES(buffer=name, cause=_CAUSES[doubt](), advice=_where_to_look(self.run, doubt))
        return Code.ALL_NAN(buffer=name) if any(map(_all_nan, buffer.last.baselines)) else None


def establish(code: DeviceCode, runs: OriginalRuns) -> Reference:
    base = runs.base
    for run in [base, *runs.varied]:
        if cause := unusable(run):
            return Reference(
                base, (Code.ORIGINAL_FAILS if run is base else Code.ORIGINAL_FAILS_WHEN_VARIED)(cause=cause)
            )
    if code.kernels and not base.launched and not runs.facts.need_not_launch:
        return Reference(base, Code.NO_LAUNCH(last_words=last_words(base)))
    if unlike := [run for run in runs.varied if _sizes(run) != _sizes(base)]:
        return Reference(base, Code.ALLOCATIONS_VARY(cause=_cause(base, unlike)), unsteady=True)

    reference = Reference(base)
    contents = [RunContents(run, pair_allocations(base.allocations, run.allocations)) for run in [base, *runs.varied]]
    for index, element in enumerate(find_elements(code, base.allocations)):
        allocation = base.allocations[index]
        last = _expect(contents, index, element, False, code)
        copied = _expect(contents, index, element, True, code) if allocation.host_copies else None
        reference.buffers.append(ExpectedBuffer(allocation, element, last, copied))
    lists = [(buffer.allocation.name, buffer.last.multiset) for buffer in reference.buffers if buffer.last.multiset]
    reference.parallel = [
        (a, b) for (a, one), (b, other) in itertools.combinations(lists[:_MOST_LISTS], 2) if one.moves_with(other)
    ]
    reference.by_device = frozenset(
        name for run in runs.perturbed if run.conditions.other_device for name in _changed_buffers(base, run)
    )
    slack = reference.slack(Tolerance(), rounded=code.atomics_round)
    _expect_text(reference, runs, slack)
    reference.files = [expect_file(name, base, runs.varied, runs.perturbed, slack) for name in base.files]
    reference.unsteady |= any(expected.varies for buffer in reference.buffers for expected in buffer.expectations)
    return reference


def _expect(contents: list[RunContents], index: int, element: Element, copied: bool, code: DeviceCode) -> Expectation:
    base, *others = (one.of(one.run.allocations[one.pairs[index]], element, copied) for one in contents)
    return expect(base, others, element, code)


def _expect_text(reference: Reference, runs: OriginalRuns, slack: Slack) -> None:
    text = reference.text = ExpectedText(runs.base)
    text.set_aside_places(runs.facts.printed_places)
    if runs.facts.reads_library_version:
        text.set_aside_library_versions()
    for run in runs.perturbed:
        text.learn_incidental(run, slack)
    unlike = [
        (run, line)
        for run in runs.varied
        if run.stdout != runs.base.stdout and (line := text.learn_variation(run, slack.rounded, slack))
    ]
    if unlike:
        cause = _cause(runs.base, [run for run, _ in unlike])
        reference.text_doubt = Code.STDOUT_VARIES(line=unlike[0][1].number, cause=cause)
    reference.unsteady |= bool(unlike or text.spreads)


def _changed_buffers(base: Run, other: Run) -> list[str]:
    theirs = {allocation.name: allocation.contents for allocation in other.allocations}
    both = ((allocation.name, allocation.contents, theirs.get(allocation.name)) for allocation in base.allocations)
    return [name for name, one, two in both if one is None or two is None or not numbers.same_bits(one, two)]


def _sizes(run: Run) -> list[int]:
    return sorted(allocation.size for allocation in run.allocations)


def _cause(base: Run, differing: Sequence[Run]) -> Reason:
    return _CAUSES["order" if any(run.conditions.fill == base.conditions.fill for run in differing) else "fill"]()


def _where_to_look(run: Run, doubt: Doubt) -> Reason:
    if doubt != "fill" or Observation.LIBRARY_CALL not in run.observations:
        return Code.TRY_CHECK()
    return Code.LIBRARY_CALL_REFUSED(refusals=run.refusals()) if run.refused else Code.TRY_CHECK_OR_LIBRARY_CALL()


def _is_written(buffer: ExpectedBuffer) -> bool:
    baselines = (baseline for expectation in buffer.expectations for baseline in expectation.baselines)
    return any(baseline.unwritten is None or not baseline.unwritten.all() for baseline in baselines)


def _all_nan(baseline: numbers.Baseline) -> bool:
    values = baseline.values if baseline.unwritten is None else baseline.values[~baseline.unwritten]
    if not values.size or (values.dtype.kind != "f" and not baseline.bfloat):
        return False
    return bool(np.isnan(baseline.number(values.flat[0])) and np.isnan(baseline.number(values)).all())
