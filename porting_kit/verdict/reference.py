"""The original's runs: whether they can be trusted, and what they expect of a port."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Doubt, Expectation
from porting_kit.compare.contents import RunContents, View
from porting_kit.compare.elements import Element
from porting_kit.compare.pairing import pair_reruns
from porting_kit.compare.text import ExpectedText, Slack
from porting_kit.compare.tolerance import SMALL_OF_PEAK, Tolerance
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Allocation, Observation, Run
from porting_kit.verdict.failures import gap_in_record
from porting_kit.verdict.printed_text import printed_on
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.written_files import ExpectedFile

CAUSES: dict[Doubt, Code] = {"fill": Code.UNINITIALISED_MEMORY, "rounding": Code.ORDER_OF_ATOMICS, "order": Code.RACE}


@dataclass(frozen=True)
class SourceFacts:
    """What the original's text adds to its runs. `printed_places` are from __FILE__ and __LINE__, in its output."""

    printed_places: tuple[str, ...] = ()
    reads_library_version: bool = False
    need_not_launch: bool = False
    results: frozenset[str] = frozenset()  # buffers that go to a caller


@dataclass(frozen=True)
class ExpectedBuffer:
    allocation: Allocation
    element: Element
    last: Expectation
    copied: Expectation | None
    states: Expectation | None = None

    @property
    def expectations(self) -> list[Expectation]:
        return [self.last, self.copied] if self.copied else [self.last]

    @property
    def is_seen_by_host(self) -> bool:
        own = self.allocation
        return bool(own.host_copies) or own.space == "managed" or (own.space == "pinned" and bool(own.bindings))


@dataclass
class Reference:
    """`problem` says why no port can be judged, whatever the options. `unsteady`: more runs would tell more.

    `rounding_steers`: rounding can change what the original launches or copies. With `unwritten_counts`, a port must
    leave alone what the original does.
    """

    run: Run
    problem: Reason | None = None
    buffers: list[ExpectedBuffer] = field(default_factory=list)
    parallel: list[tuple[str, str]] = field(default_factory=list)  # lists whose items belong together
    texts: dict[str, ExpectedText] = field(default_factory=dict)  # by stream
    text_doubts: dict[str, Reason] = field(default_factory=dict)
    files: list[ExpectedFile] = field(default_factory=list)
    unsteady: bool = False
    by_device: frozenset[str] = frozenset()  # buffers that change with the device's properties
    faults: tuple[Fault, ...] | None = None
    rounding_steers: bool = False
    unwritten_counts: bool = False
    facts: SourceFacts = field(default_factory=SourceFacts)
    is_varied: bool = False  # by the order of threads and the fill

    def doubt(self, tolerance: Tolerance) -> Reason | None:
        """Why no port can be judged."""
        if self.problem:
            return self.problem
        buffers = [buffer for buffer in self.buffers if not tolerance.skips(buffer.allocation)]
        if doubt := next(filter(None, map(self._doubt_of, buffers)), None):
            return doubt
        if stream := next((stream for stream in self.text_doubts if not tolerance.ignores(stream)), None):
            return self.text_doubts[stream]
        writes_files = any(file.contents and not tolerance.ignores(file.name) for file in self.files)
        if not self.printed(tolerance) and not writes_files and not any(map(_is_written, buffers)):
            return Code.NOTHING_TO_COMPARE()
        return None

    @property
    def may_be_faulty(self) -> bool:
        """Whether the checker might say why its runs fail or disagree."""
        doubts = (expectation.doubt for buffer in self.buffers for expectation in buffer.expectations)
        failed = self.problem and self.run.launched and not self.run.outcome.exceeded and not gap_in_record(self.run)
        return bool(failed or self.text_doubts or any(doubts))

    def printed(self, tolerance: Tolerance) -> list[str]:
        return [stream for stream, text in self.texts.items() if text.has_content and not tolerance.ignores(stream)]

    def is_scratch(self, buffer: ExpectedBuffer) -> bool:
        """The host never sees it, and it is no last result: it is an input, or kernels hand it on."""
        if (own := buffer.allocation).name in self.facts.results:
            return False
        handed_on = len({binding[:2] for binding in own.bindings}) > 1
        has_results = any(other.is_seen_by_host for other in self.buffers)
        return has_results and not buffer.is_seen_by_host and (handed_on or bool(own.inputs) or own.space == "pinned")

    def slack(self, tolerance: Tolerance, rounded: bool) -> Slack:
        """For printed numbers, whose type is not known: that of the least precise floats in the buffers."""
        baselines = (baseline for buffer in self.buffers for baseline in buffer.last.baselines)
        floats = [baseline for baseline in baselines if baseline.values.dtype.kind == "f"]
        relative = tolerance.relative(min((baseline.values.itemsize for baseline in floats), default=4))
        # A printed figure of error moves as far as the largest value does, or as 1 does if it is relative.
        small = SMALL_OF_PEAK * max([1.0, *(baseline.peak for baseline in floats)])
        return Slack(relative, tolerance.atol or 0.0, small, rounded)

    def with_noise(self, rounded: Run) -> "Reference":
        """`rounded` is a run of the original with random rounding."""
        contents = RunContents(rounded, pair_reruns(self.run, rounded))
        buffers, steers = [], rounded.launches != self.run.launches and self.run.launches is not None
        for index, buffer in enumerate(self.buffers):
            views: dict[View, Expectation | None] = {
                "last": buffer.last,
                "copied": buffer.copied,
                "states": buffer.states,
            }
            if (own := contents.allocation(index)) and own.contents is not None:
                steers |= len(own.host_copies) != len(buffer.allocation.host_copies)
                views = {
                    view: old and old.with_noise(contents.of(own, buffer.element, view)) for view, old in views.items()
                }
            buffers.append(replace(buffer, **views))  # type: ignore[arg-type]
        texts = {stream: text.with_noise(printed_on(stream, rounded)) for stream, text in self.texts.items()}
        files = [file.with_noise(rounded) for file in self.files]
        return replace(self, buffers=buffers, texts=texts, files=files, rounding_steers=self.rounding_steers or steers)

    def _doubt_of(self, buffer: ExpectedBuffer) -> Reason | None:
        name = buffer.allocation.name
        if doubt := next((expectation.doubt for expectation in buffer.expectations if expectation.doubt), None):
            if doubt == "order" and Observation.KERNEL_CLOCK in self.run.observations:
                return Code.BUFFER_VARIES_WITH_CLOCK(buffer=name)
            return Code.BUFFER_VARIES(buffer=name, cause=CAUSES[doubt](), advice=self._where_to_look(doubt))
        return Code.ALL_NAN(buffer=name) if any(map(_all_nan, buffer.last.baselines)) else None

    def _where_to_look(self, doubt: Doubt) -> Reason:
        if self.faults:
            return checkers_word(self.faults)
        if doubt == "fill" and Observation.LIBRARY_CALL in self.run.observations:
            return (
                Code.LIBRARY_CALL_REFUSED(refusals=self.run.refusals())
                if self.run.refused
                else Code.TRY_LIBRARY_CALLS()
            )
        return Code.TRY_CHECK() if self.faults is None else Code.CHECKER_FINDS_NOTHING()


def checkers_word(faults: Sequence[Fault]) -> Reason:
    first = faults[0]
    return Code.CHECKER_FINDS(file=first.file, line=first.line, kind=first.kind, message=first.message)


def _is_written(buffer: ExpectedBuffer) -> bool:
    return any(baseline.compared for expectation in buffer.expectations for baseline in expectation.baselines)


def _all_nan(baseline: numbers.Baseline) -> bool:
    values = baseline.values if baseline.set_aside is None else baseline.values[~baseline.set_aside]
    if not values.size or not baseline.holds_floats:
        return False
    return bool(np.isnan(baseline.number(values.flat[0])) and np.isnan(baseline.number(values)).all())
