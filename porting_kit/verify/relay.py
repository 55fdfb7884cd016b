"""Tells a library's rounding from a fault in the port.

The port runs beside the original. Each BLAS or FFT call must agree within tolerance, and the port then goes on with the
original's results. Whatever still differs in the end is the port's own doing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.base import Build, Invocation
from porting_kit.compare import numbers, tuples
from porting_kit.compare.baselines import expect
from porting_kit.compare.buffers import Comparison, compare_output
from porting_kit.compare.judge import ROUGH
from porting_kit.compare.outputs import Output, pair_allocations
from porting_kit.compare.reference import ExpectedBuffer, Reference
from porting_kit.compare.verdicts import Tolerance
from porting_kit.diagnose.lockstep import Stepper, stepping
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Bytes, Run

_CALLS = ("blas::", "dft::")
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
class Relay:
    original: Build
    port: Build
    reference: Reference
    invocation: Invocation
    monitor: Monitor

    def runs_like(self, real: Sequence[Run]) -> tuple[Run, ...]:
        """None at all if a call disagrees, or if the waits that this needs would change the port's results."""
        relayed = []
        for run in real:
            if not (made := self._relayed(run)) or not self._is_same_with_waits(run):
                return ()
            made.mentions |= run.mentions & {tuples.MENTION}
            relayed.append(made)
        return tuple(relayed)

    def _relayed(self, real: Run) -> Run | None:
        pairs, helped, rough = pair_allocations(self.reference.run.allocations, real.allocations), False, False
        with (
            stepping(self.original, Conditions(), self.invocation, self.monitor) as original,
            stepping(self.port, real.conditions, self.invocation, self.monitor) as port,
        ):
            while (ours := _next_call(original)) and (theirs := _next_call(port)):
                if ours.name != theirs.name:
                    return None
                given = {}
                for index, partner in pairs.items():
                    if index in ours.before or partner in theirs.before:
                        sides = original.contents(index), port.contents(partner)
                        befores = ours.before.get(index), theirs.before.get(partner)
                        mended = self._mended(self.reference.buffers[index], sides, befores, ours.name)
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
            made = port.finish()
        made.mentions |= {ROUGH} if rough else set()
        return made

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
        whole = call.startswith("dft::") and self._agree_at(written, buffer, befores[0], befores[1])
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
        chosen = (each.reshape(len(where), -1)[where].ravel() for each in (want, got))
        expected, actual = (Output(each, (0, 0), ((0, 0, len(got)),)) for each in chosen)
        expectation = expect(expected, [], buffer.element, self.original.code)
        floats = [each for each in expectation.baselines if by_peak and each.values.dtype.kind == "f"]
        peak = max((numbers.peak_of(each.values, each.unwritten) for each in floats), default=0.0)
        baselines = tuple(replace(each, whole=whole, scale=peak or each.scale) for each in expectation.baselines)
        comparison = Comparison(replace(expectation, baselines=baselines), actual, Tolerance())
        return compare_output("", comparison, self.monitor.check).verdict in {"identical", "close"}

    def _is_same_with_waits(self, real: Run) -> bool:
        """Or else a missing wait could pass for rounding."""
        with stepping(self.port, real.conditions, self.invocation, self.monitor) as port:
            waited = port.finish()
        if (waited.outcome.stdout, waited.files) != (real.outcome.stdout, real.files):
            return False
        one, other = (list(_results(each)) for each in (waited, real))
        return len(one) == len(other) and all(map(numbers.same_bits, one, other))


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
            return _Call(after.kernel, {each: before[each] for each in after.changed & before.keys()}, result)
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
            yield from (allocation.contents, *(data for _, data in allocation.deliveries))
