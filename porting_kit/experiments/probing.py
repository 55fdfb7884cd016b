"""Tries the original and a port on another input. A probe counts only if the original is sound on it."""

import abc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.backends.base import Invocation
from porting_kit.checks.checker import PATIENCE
from porting_kit.checks.sampling import SampledCheck, sampling
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import BuildError, ClusterLost, ToolchainError
from porting_kit.experiments import trials
from porting_kit.experiments.chaos import is_chaotic
from porting_kit.experiments.pair import Checkable, Original, Pair
from porting_kit.experiments.port_check import Checks, with_findings
from porting_kit.experiments.rounding_noise import RoundingNoise
from porting_kit.monitor import Monitor
from porting_kit.recording.journal import Run
from porting_kit.source.files import Sources
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.line_coverage import Coverage
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.runs import judge_runs

# Rounding and scratch memory leave a verdict open without speaking against the port.
_SHOWS_NOTHING = frozenset(
    {Code.LARGE_ROUNDING, Code.AMONG_UNSTABLE, Code.LINE_WITHIN_NOISE, Code.ROUNDING_STEERS, Code.NOISE_UNKNOWN}
    | {Code.ONLY_SCRATCH_DIFFERS, Code.FILE_MAY_BE_ROUNDED, Code.OTHER_SIZE, Code.ITEMS_MOVE_FURTHER}
    | {Code.NEGATIVE_TIME}  # the engine may take two streams' timestamps in either order
)
_LEAST_SECONDS, _SLOWER = 2.0, 5  # before the original is taken to hang


@dataclass(frozen=True)
class Probe:
    """`rerun` are the options that repeat it. With `only_buffers`, the host's own data is as it was, so neither what
    the programs print nor their own checks mean anything. `doubt` is why a difference would prove nothing.
    `is_likely` guesses whether it will count, and decides only what is built ahead.
    """

    title: str
    rerun: str
    original: Sources
    port: Sources
    original_invocation: Invocation
    port_invocation: Invocation
    only_buffers: bool = False
    resizes: bool = False
    grows: bool = False
    unwritten_counts: bool = False
    is_non_finite: bool = False
    doubt: Reason | None = None
    is_likely: bool = True


@dataclass(frozen=True)
class Attempt:
    """A probe that counts."""

    probe: Probe
    pair: Pair
    judgement: Judgement


@dataclass(frozen=True)
class Probed:
    """What is kept of an experiment's attempts: the buffers only of one that `failed`."""

    passed: tuple[str, ...] = ()
    coverage: tuple[dict[str, Coverage], ...] = ()
    failed: Attempt | None = None
    is_exact: bool = True


@dataclass(frozen=True)
class Probing(abc.ABC):
    pair: Pair

    @abc.abstractmethod
    def attempts(self, tolerance: Tolerance, monitor: Monitor) -> Iterator[Attempt]: ...

    @abc.abstractmethod
    def basis(self, passed: tuple[str, ...]) -> Reason: ...

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        return judgement.passes

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Probed:
        found = Probed(is_exact=not tolerance.ignore)
        for made in self.attempts(tolerance, monitor):
            found = replace(found, coverage=(*found.coverage, made.judgement.coverage))
            if not made.judgement.passes:
                return replace(found, failed=made, is_exact=False)
            is_exact = found.is_exact and made.judgement.verdict == "identical"
            found = replace(found, passed=(*found.passed, made.probe.title), is_exact=is_exact)
        return found

    def holds_at_any_tolerance(self, result: Probed) -> bool:
        return result.is_exact

    def interpret(self, result: Probed, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        coverage = judgement.coverage
        for more in result.coverage:
            coverage = {dialect: own.plus(more.get(dialect)) for dialect, own in coverage.items()}
        judgement = replace(judgement, coverage=coverage)
        if not (failed := result.failed):
            return judgement.resting_on(self.basis(result.passed))
        reason = Code.FAILS_PROBE(probe=failed.probe.title, cause=failed.judgement.reason, rerun=failed.probe.rerun)
        return replace(judgement, reason=reason, counterexample=failed.judgement, faults=failed.judgement.faults)


def first_that_counts(pair: Pair, probes: Iterable[Probe], tolerance: Tolerance, monitor: Monitor) -> Attempt | None:
    return next(filter(None, (_attempt(pair, probe, tolerance, monitor) for probe in probes)), None)


def _attempt(base: Pair, probe: Probe, tolerance: Tolerance, monitor: Monitor) -> Attempt | None:
    """One run of each decides a probe that passes. One that fails gets all that the program's own input would."""
    ours = base.original.program.on(probe.original, probe.original_invocation)
    theirs = base.program.on(probe.port, probe.port_invocation)
    if not (original := _sound_original(base.original, ours, probe, monitor)) or original.reference.doubt(tolerance):
        return None
    if not (pair := _run_port(base, original, theirs, probe, monitor)):
        return None
    if not (judgement := _judged(pair, tolerance, monitor)).passes:
        if not (original := _steady_original(original, probe, monitor)) or original.reference.doubt(tolerance):
            return None
        judgement = _judged(pair := replace(pair, original=original), tolerance, monitor)
    # The user's atol suits the program's own input. With other data, rounding may leave the original no digits.
    is_by_atol = tolerance.atol is not None and not judgement.passes
    by_noise = _judged(pair, replace(tolerance, atol=None), monitor) if is_by_atol else judgement
    if shows_nothing(by_noise) or is_chaotic(by_noise):
        return None
    if judgement.verdict == "different" and probe.doubt:
        judgement = judgement.qualified(Code.PROBE_IN_DOUBT, why=probe.doubt)
    return Attempt(probe, pair, judgement)


def shows_nothing(judgement: Judgement) -> bool:
    return judgement.verdict == "inconclusive" and not _SHOWS_NOTHING.isdisjoint(judgement.reason.codes)


def with_noise(original: Original, runs: Sequence[Run], tolerance: Tolerance, monitor: Monitor) -> Judgement:
    """The verdict on these runs, for which the rounding noise is measured if need be."""

    def judged(reference: Reference, tolerance: Tolerance) -> Judgement:
        return judge_runs(reference, runs, tolerance, monitor.check)

    judgement, noise = judged(original.reference, tolerance), RoundingNoise(original, judged)
    if original.reference.is_varied and noise.applies(judgement, tolerance):
        return noise.interpret(noise.run(judgement, tolerance, monitor), judgement, tolerance)
    return judgement


def _judged(pair: Pair, tolerance: Tolerance, monitor: Monitor) -> Judgement:
    checks = Checks(
        pair.dialect, pair.original.program.dialect, pair.original.program.checked(monitor), pair.program.check
    )
    return with_findings(with_noise(pair.original, pair.runs, tolerance, monitor), checks)


def _sound_original(base: Original, program: Checkable, probe: Probe, monitor: Monitor) -> Original | None:
    if not (known := base.program.checked(monitor)) or not known.sample:
        return None
    seconds = min(probe.original_invocation.timeout, _LEAST_SECONDS + _SLOWER * known.runs[0].outcome.seconds)
    program.invocation = replace(probe.original_invocation, timeout=seconds / PATIENCE)
    if not (check := program.checked(monitor)) or not _is_as_sound(check, known, probe):
        return None
    program.invocation = sampling(probe.original_invocation)
    run = trials.typed_like(base.reference.run, _as_compared(check.runs[0], probe))
    reference = establish(check.build.code, OriginalRuns(run, facts=base.reference.facts))
    if not probe.is_non_finite and _non_finite(reference) and not _non_finite(base.reference):
        return None  # outside the domain of its functions
    reference.unwritten_counts = probe.unwritten_counts
    return Original(base.parsed, program, check.build, check.build.code, reference)


def _is_as_sound(check: SampledCheck, known: SampledCheck, probe: Probe) -> bool:
    faults, allowed = ({fault.key for fault in (*one.faults, *one.lockstep)} for one in (check, known))
    if not check.sample or not known.sample or faults - allowed:
        return False
    if check.sample.has_undefined_arithmetic and not known.sample.has_undefined_arithmetic:
        return False
    if not probe.resizes:
        return not _is_reordered(check.runs[0], known.runs[0])
    sizes, old = ([allocation.size for allocation in one.runs[0].allocations] for one in (check, known))
    # One that needs whole blocks drops the rest in silence.
    return sizes != old and known.sample.ends <= check.sample.ends


def _is_reordered(run: Run, known: Run) -> bool:
    """Other data goes to allocations by their order, which the host's threads may change."""
    names, expected = ([allocation.name for allocation in one.allocations] for one in (run, known))
    return any(own.thread for own in run.allocations) and names != expected and sorted(names) == sorted(expected)


def _steady_original(original: Original, probe: Probe, monitor: Monitor) -> Original | None:
    assert original.build
    base = OriginalRuns(original.reference.run, facts=original.reference.facts)
    runs, reference = trials.varied(
        base, original.build, original.invocation, monitor, lambda run: _as_compared(run, probe)
    )
    if reference.may_be_faulty and (check := original.program.checked(monitor)):
        reference = establish(original.code, replace(runs, faults=(*check.faults, *check.lockstep)))
    reference.unwritten_counts = probe.unwritten_counts
    return replace(original, reference=reference)


def _run_port(base: Pair, original: Original, program: Checkable, probe: Probe, monitor: Monitor) -> Pair | None:
    if base.runs_on_engine:
        program.invocation = replace(program.invocation, timeout=program.invocation.timeout / PATIENCE)
        if not (check := program.checked(monitor)) or program.build_error:
            return None
        build, runs = check.build, check.runs
        program.invocation = sampling(probe.port_invocation)
        if (
            not probe.resizes
            and base.program.check
            and any(_is_reordered(run, base.program.check.runs[0]) for run in runs)
        ):
            return None
    else:
        try:
            build = base.backend.build(probe.port, program.link_flags, monitor)
            runs = trials.run_port(build, base.backend.trials(build)[:1], program.invocation, monitor)
        except ClusterLost:
            raise  # this probe may well count, so the port must not pass without it
        except (BuildError, ToolchainError):
            return None
    if probe.grows and _unchanged(runs[0], base.runs[0]) > _unchanged(
        original.reference.run, base.original.reference.run
    ):
        return None  # it pads to a fixed size, which was enough
    # The original's own check of its results has stopped it short, and the port has no such check.
    stops = (original.reference.run.launches or 0) < (base.original.reference.run.launches or 0)
    if probe.only_buffers and stops and runs[0].launches == base.runs[0].launches and not runs[0].outcome.status:
        return None
    return Pair(
        original, program, base.backend, build, program.invocation, tuple(_as_compared(run, probe) for run in runs)
    )


def _unchanged(run: Run, base: Run) -> int:
    return sum(one.size == other.size for one, other in zip(run.allocations, base.allocations, strict=False))


def _as_compared(run: Run, probe: Probe) -> Run:
    if not probe.only_buffers or run.abnormal_end():
        return run
    return replace(run, outcome=replace(run.outcome, status=0, stdout=b"", stderr=b""), device_output=[], files={})


def _non_finite(reference: Reference) -> bool:
    baselines = (
        baseline for buffer in reference.buffers for view in buffer.expectations for baseline in view.baselines
    )
    return any(
        baseline.holds_floats and not np.isfinite(baseline.number(baseline.values)).all() for baseline in baselines
    )
