"""Tells rounding from a fault. Runs of the original with random rounding show how far each value may move."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from porting_kit.backends.base import Build
from porting_kit.backends.engine import EngineBackend
from porting_kit.compare.text import differ_only_in_numbers
from porting_kit.compare.tolerance import SMALL, Tolerance
from porting_kit.errors import BuildError, ToolchainError
from porting_kit.experiments.pair import Original
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation, Run
from porting_kit.verdict.failures import failure, gap_in_record
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code
from porting_kit.verdict.reference import Reference

# The first few runs nearly always decide. More are made only while the port is still outside the noise.
_FEWEST_RUNS, _MOST_RUNS, _MOST_FAILURES = 3, 8, 3
_GENTLE = 8  # seeds above this move results less; see engine/random_rounding.py
_PATIENCE = 5
_MANY_VALUES = 64
_OF_VALUES = frozenset({Code.OTHER_VALUE, Code.WRONG_LINE, Code.MISSING_HOST_COPY})


@dataclass(frozen=True)
class RoundingNoise:
    """`judged` gives the verdict on the same runs or answers, by another reference."""

    original: Original
    judged: Callable[[Reference, Tolerance], Judgement]
    activity: str = "measuring the original's rounding noise"

    def applies(self, judgement: Judgement, tolerance: Tolerance) -> bool:
        if tolerance.atol is not None or judgement.passes or (judgement.run and failure(judgement.run)):
            return False
        rounds = self.original.code.rounds or Observation.LIBRARY_CALL in self.original.reference.run.observations
        codes = {
            code for reason in (judgement.reason, *(row.reason for row in judgement.buffers)) for code in reason.codes
        }
        return rounds and not _OF_VALUES.isdisjoint(codes) and not judgement.reason.find(Code.NEVER_WRITTEN)

    def run(self, judgement: Judgement, tolerance: Tolerance, monitor: Monitor) -> Reference | None:
        """None if the engine cannot run the original so."""
        program, reference, count, failures = self.original.program, self.original.reference, 0, 0
        try:
            backend = EngineBackend(self.original.parsed.dialect, form="rounding")
            build = backend.build(program.sources, program.link_flags, monitor).as_original()
        except (BuildError, ToolchainError):
            return None
        while count < _MOST_RUNS and failures < _MOST_FAILURES:
            if run := self._rounded(build, 1 + count + (_GENTLE + failures if failures else 0), monitor):
                reference, count = reference.with_noise(run), count + 1
                if count >= _FEWEST_RUNS and _is_decided(self.judged(reference, tolerance)):
                    break
            else:
                failures += 1
        return reference if count else None

    def holds_at_any_tolerance(self, result: Reference | None) -> bool:
        return result is None

    def interpret(self, result: Reference | None, judgement: Judgement, tolerance: Tolerance) -> Judgement:
        if result:
            return self.judged(result, tolerance)
        wrong = [row for row in judgement.buffers if row.wrong]
        slight = all(row.holds_floats and (row.max_rel < SMALL or 10 * row.wrong <= row.values) for row in wrong)
        # A number that is printed of buffers that agree closely may be their rounding error itself.
        line, is_rounded = judgement.reason.find(Code.WRONG_LINE), any(row.max_abs for row in judgement.buffers)
        in_numbers = bool(line and differ_only_in_numbers(str(line.fields["actual"]), str(line.fields["expected"])))
        in_doubt = slight if wrong else in_numbers and is_rounded
        return judgement.qualified(Code.NOISE_UNKNOWN) if in_doubt else judgement

    def _rounded(self, build: Build, seed: int, monitor: Monitor) -> Run | None:
        """Its own check of its results may fail now. That matters only if it then stops short."""
        asked, base = self.original.invocation, self.original.reference.run
        invocation = replace(
            asked, timeout=_PATIENCE * asked.timeout, requests={**asked.requests, "PK_ROUNDING": str(seed)}
        )
        run = build.run(Conditions(), invocation, monitor)
        is_whole = run.outcome.status == base.outcome.status or run.launches == base.launches
        return run if run.ended and is_whole and not run.faults and not gap_in_record(run) else None


def _is_decided(judgement: Judgement) -> bool:
    """It passes, or is so far outside that more runs would not bring it in. Nor can they make the noise smaller."""
    if judgement.verdict == "inconclusive" and any(row.reason.find(Code.LARGE_ROUNDING) for row in judgement.buffers):
        return True
    return judgement.passes or any(
        row.values >= _MANY_VALUES and 2 * row.wrong > row.values for row in judgement.buffers
    )
