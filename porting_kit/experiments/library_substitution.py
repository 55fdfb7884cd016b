"""Tells a library's rounding from a fault in the port.

The port runs beside the original. Each library call must agree within tolerance, and the port then goes on with the
original's results. Whatever still differs in the end is the port's own doing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit import features
from porting_kit.backends.stepping import Stepper, stepping
from porting_kit.compare import numbers
from porting_kit.compare.baselines import expect
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import Contents, pair_allocations
from porting_kit.compare.numbers import SURE
from porting_kit.compare.tolerance import Tolerance
from porting_kit.experiments.pair import Pair, is_steadily_different
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Bytes, Run
from porting_kit.source import libraries
from porting_kit.verdict.buffers import judge_values
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.levels import PASSING
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.reference import ExpectedBuffer, Reference
from porting_kit.verdict.runs import judge_runs

_CALLS = tuple(library.calls.prefix for library in features.LIBRARIES if library.calls)
_WHOLES = tuple(library.calls.prefix for library in features.LIBRARIES if library.calls and library.calls.is_one_whole)
_FLOATS = {"float": np.float32, "double": np.float64}


@dataclass(frozen=True)
class _Call:
    """`before` is the old contents of what it changed, and `result` the float or complex number that the host got."""

    name: str
    before: dict[int, Bytes]
    result: numbers.Array | None


@dataclass(frozen=True)
class _Mended:
    contents: Bytes
    is_rough: bool


@dataclass(frozen=True)
class SubstitutedRuns:
    """`is_rough`: a library call agreed only beside its largest result."""

    runs: tuple[Run, ...]
    is_rough: bool


@dataclass(frozen=True)
class LibrarySubstitution:
    pair: Pair
    activity: str = "running with the original's results from each library call"

    @property
    def is_possible(self) -> bool:
        """On the CPU, a HIP port has the original's libraries already."""
        pair = self.pair
        calls_library = any(library.calls for library in libraries.used(pair.parsed.sources))
        can_step = pair.original.build.can_step and pair.port.build.can_step
        return pair.dialect == "sycl" and pair.is_on_cpu and calls_library and can_step

    def applies(self, judgement: Judgement) -> bool:
        too_wide = judgement.verdict == "inconclusive" and Code.TOLERANCE_TOO_WIDE in judgement.reason.codes
        return too_wide or is_steadily_different(judgement)

    def run(self) -> SubstitutedRuns | None:
        """None if a call disagrees, or if the waits that this needs would change the port's results."""
        runs, is_rough = [], False
        for real in self.pair.runs:
            if not (made := self._substituted(real)) or not self._is_same_with_waits(real):
                return None
            runs.append(made[0])
            is_rough |= made[1]
        return SubstitutedRuns(tuple(runs), is_rough)

    def interpret(self, result: SubstitutedRuns, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        """The port is right, but only a difference that is small beside its buffer's largest value is called close."""
        if not (substituted := judge_runs(self.pair.reference, result.runs, tolerance)).passes:
            return judgement
        bound = "the rounding of its largest result" if result.is_rough else "tolerance"
        cause = Code.LIBRARY_ROUNDING(bound=bound, rerun=substituted.reason, cause=judgement.reason)
        peaks = _peaks(self.pair.reference)
        slight = all(row.max_abs <= SURE * peaks.get(row.buffer, 0.0) for row in judgement.buffers if row.wrong)
        wider = replace(tolerance, atol=SURE * max(peaks.values(), default=0.0))
        if slight and not result.is_rough and (widened := self.pair.passing_at(wider)):
            return replace(widened, reason=Code.SMALL_ROUNDING(cause=cause))
        return replace(judgement, reason=Code.LARGE_ROUNDING(cause=cause))

    def _substituted(self, real: Run) -> tuple[Run, bool] | None:
        """Also whether it is rough."""
        pair, helped, rough = self.pair, False, False
        pairs = pair_allocations(pair.reference.run.allocations, real.allocations)
        with (
            stepping(pair.original.build, Conditions(), pair.invocation, pair.monitor) as original,
            stepping(pair.port.build, real.conditions, pair.invocation, pair.monitor) as port,
        ):
            while (ours := _next_call(original)) and (theirs := _next_call(port)):
                if ours.name != theirs.name:
                    return None
                given = {}
                for index, partner in pairs.items():
                    if index in ours.before or partner in theirs.before:
                        sides = original.contents(index), port.contents(partner)
                        befores = ours.before.get(index), theirs.before.get(partner)
                        mended = self._mended(pair.reference.buffers[index], sides, befores, ours.name)
                        if mended is None:
                            return None
                        given[partner], rough = mended.contents, rough or mended.is_rough
                if ours.result is not None and (landing := _landing(port, real, ours.result)) is not None:
                    if not _agree(ours.result, port.contents(landing)):
                        return None
                    given[landing] = ours.result.view(np.uint8)
                helped = helped or bool(given)
                original.go_on()
                port.go_on(given)
            if ours or not helped:
                return None
            return port.finish(), rough

    def _mended(
        self, buffer: ExpectedBuffer, sides: Sequence[Bytes | None], befores: Sequence[Bytes | None], call: str
    ) -> _Mended | None:
        """The port's contents with the original's wherever the call wrote. None unless the two agree there."""
        (want, got), size = sides, buffer.element.size
        if want is None or got is None or len(want) != len(got) or len(want) % size:
            return None
        written = np.zeros(len(want) // size, bool)
        for now, before in zip((want, got), befores, strict=True):
            if before is not None:
                written |= (now != before).reshape(-1, size).any(axis=1)
        # A transform's results are one whole, however few. That must not hide a fault in what it overwrites.
        whole = call.startswith(_WHOLES) and self._agree_at(written, buffer, befores[0], befores[1])
        is_rough = not self._agree_at(written, buffer, want, got, whole=whole)
        if is_rough and not self._agree_at(written, buffer, want, got, whole=True, by_peak=True):
            return None
        given = np.repeat(written & _defined(buffer, want), size)
        return _Mended(np.where(given, want, got), is_rough)

    def _agree_at(
        self,
        where: numbers.Mask,
        buffer: ExpectedBuffer,
        want: Bytes | None,
        got: Bytes | None,
        whole: bool = False,
        by_peak: bool = False,
    ) -> bool:
        """`by_peak` allows for a sum that cancels, which keeps the rounding error of its largest terms."""
        if want is None or got is None:
            return False
        if not (where := where & _defined(buffer, want)).any():
            return True
        chosen = (array.reshape(len(where), -1)[where].ravel() for array in (want, got))
        expected, actual = (Contents(array, (0, 0), ((0, 0, len(got)),)) for array in chosen)
        expectation = expect(expected, [], buffer.element, self.pair.original.build.code)
        floats = [baseline for baseline in expectation.baselines if by_peak and baseline.values.dtype.kind == "f"]
        peak = max((numbers.peak_of(baseline.values, baseline.unwritten) for baseline in floats), default=0.0)
        baselines = tuple(
            replace(baseline, whole=whole, scale=peak or baseline.scale) for baseline in expectation.baselines
        )
        comparison = Comparison(replace(expectation, baselines=baselines), actual, Tolerance())
        return judge_values("", comparison, self.pair.monitor.check).verdict in PASSING

    def _is_same_with_waits(self, real: Run) -> bool:
        """Or else a missing wait could pass for rounding."""
        with stepping(self.pair.port.build, real.conditions, self.pair.invocation, self.pair.monitor) as port:
            waited = port.finish()
        if (waited.outcome.stdout, waited.files) != (real.outcome.stdout, real.files):
            return False
        one, other = (list(_results(run)) for run in (waited, real))
        return len(one) == len(other) and all(map(numbers.same_bits, one, other))


def _peaks(reference: Reference) -> dict[str, float]:
    """The largest magnitude in each buffer of floats."""
    return {
        buffer.allocation.name: max(numbers.peak_of(baseline.values, baseline.unwritten) for baseline in floats)
        for buffer in reference.buffers
        if (floats := [baseline for baseline in buffer.last.baselines if baseline.values.dtype.kind == "f"])
    }


def _defined(buffer: ExpectedBuffer, contents: Bytes) -> numbers.Mask:
    """For each element. The engine marks what is undefined with the fill."""
    return np.asarray((contents.reshape(-1, buffer.element.size) != buffer.allocation.fill).any(axis=1))


def _next_call(run: Stepper) -> _Call | None:
    """Goes through the next library call."""
    while stop := run.wait():
        if stop.kernel.startswith(_CALLS):
            before = {number: np.array(run.contents(number)) for number in run.live()}
            run.go_on()
            if not (after := run.wait()):
                return None
            digits, _, kind = after.result.partition(" ")
            dtype = _FLOATS.get(kind.removeprefix("complex "))
            result = np.frombuffer(bytes.fromhex(digits), dtype) if dtype else None
            return _Call(
                after.kernel, {allocation: before[allocation] for allocation in after.changed & before.keys()}, result
            )
        run.go_on()
    return None


def _landing(port: Stepper, real: Run, result: numbers.Array) -> int | None:
    """oneMKL writes a result to device memory, so a port has just made room for it."""
    newest = max(port.live(), default=len(real.allocations))
    fits = newest < len(real.allocations) and real.allocations[newest].size == result.nbytes
    return newest if fits and real.allocations[newest].is_workspace else None


def _agree(want: numbers.Array, got: Bytes | None) -> bool:
    allowed = Tolerance().relative(want.itemsize) * np.abs(want).max()
    return got is not None and len(got) == want.nbytes and bool(np.abs(got.view(want.dtype) - want).max() <= allowed)


def _results(run: Run) -> Iterator[Bytes]:
    for allocation in run.allocations:
        if allocation.contents is not None and not allocation.is_workspace:
            yield from (allocation.contents, *(data for _, data in allocation.host_copies))
