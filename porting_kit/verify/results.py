"""All that a verification has found so far."""

from dataclasses import dataclass, field, replace

from porting_kit.checks.checker import CheckResult
from porting_kit.compare.timings import Overhead, Timing
from porting_kit.compare.tolerance import Tolerance
from porting_kit.diagnose.diagnosis import Diagnosis
from porting_kit.diagnose.hints import hints
from porting_kit.monitor import Monitor
from porting_kit.resources.compiled import Compiled
from porting_kit.resources.roofline import Bound
from porting_kit.source.constants import Constant
from porting_kit.source.files import Sources
from porting_kit.translate.port import Port
from porting_kit.verdict.evidence import Evidence
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reference import Reference
from porting_kit.verify.concluding import conclude
from porting_kit.verify.forecasts import LongRun
from porting_kit.verify.platform import Platform


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """Whatever is not done yet has its `activity`: the original, a port, `numpy`, or a later step."""

    sources: Sources
    ports: dict[str, Port]
    platforms: dict[str, Platform]
    tolerance: Tolerance
    activity: dict[str, str] = field(default_factory=dict)
    long_runs: dict[str, LongRun | None] = field(default_factory=dict)  # within those activities
    reference: Reference | None = None
    judgements: dict[str, Judgement] = field(default_factory=dict)
    unfinished: dict[str, Judgement] = field(default_factory=dict)  # what each was before its last experiment
    timings: tuple[Timing, ...] = ()
    remarks: tuple[str, ...] = ()
    suggested_calls: str = ""
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    args: tuple[str, ...] = ()
    constants: tuple[Constant, ...] = ()
    written: dict[str, Sources] = field(default_factory=dict)  # by dialect, before any constant was overridden
    overheads: tuple[Overhead, ...] = ()
    build_errors: dict[str, str] = field(default_factory=dict)
    compiled: tuple[Compiled, ...] = ()
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    check_results: tuple[CheckResult, ...] = ()
    bounds: tuple[Bound, ...] = ()
    evidence: dict[str, Evidence] = field(default_factory=dict)  # for each judgement
    diagnosing: bool = False
    dialect: str = "cuda"  # the original's
    verified: "Results | None" = None  # as the verification left them, if these were judged again

    @property
    def activity_in_full(self) -> dict[str, str]:
        return {
            name: f"{doing}: {run.text}" if (run := self.long_runs.get(name)) else doing
            for name, doing in self.activity.items()
        }

    @property
    def all_remarks(self) -> tuple[str, ...]:
        """With those that depend on the tolerance."""
        if self.reference is None or self.reference.problem:
            return self.remarks
        run = self.reference.run
        names = [allocation.name for allocation in run.allocations]
        unknown = ", ".join(
            name for name in self.tolerance.ignore if name not in {"stdout", "stderr", *names, *run.files}
        )
        remark = f"There is no {unknown} to ignore. The buffers are: {', '.join(names[:30])}."
        theirs = {
            one.name for judgement in self.judgements.values() if judgement.run for one in judgement.run.allocations
        }
        unpaired = [
            f"{own}={other}"
            for own, other in self.tolerance.pairs
            if own not in names or (theirs and other not in theirs)
        ]
        of_pairs = f"The pair {', '.join(unpaired)} names a buffer that is not there."
        return (*[remark] * bool(unknown), *[of_pairs] * bool(unpaired), *self.remarks)


def rejudged(results: Results, tolerance: Tolerance, monitor: Monitor) -> Results:
    """What a verification at another tolerance makes of the same runs, with any experiment that is now called for."""
    reference, verified = results.reference, results.verified or results
    if reference is None:
        return replace(results, tolerance=tolerance)
    judgements, evidence = {}, {}
    for name, known in results.evidence.items():
        judgements[name], evidence[name] = conclude(reference, known, tolerance, results.shapes, monitor)
    # The first launch that differs depends on the tolerance, and takes new runs to find. Hints need none.
    kept = verified.diagnoses if _agree_on_every_value(verified.tolerance, tolerance, reference) else {}
    diagnoses = {}
    for dialect, judgement in judgements.items():
        if results.diagnosing and dialect in results.ports and judgement.verdict == "different":
            if dialect in kept:
                diagnoses[dialect] = kept[dialect]
            elif found := hints(judgement.shown, results.ports[dialect].sources, dialect, monitor.check):
                diagnoses[dialect] = Diagnosis(hints=tuple(found))
    return replace(
        results, tolerance=tolerance, judgements=judgements, evidence=evidence, diagnoses=diagnoses, verified=verified
    )


def _agree_on_every_value(one: Tolerance, other: Tolerance, reference: Reference) -> bool:
    floats = any(buffer.element.holds_floats for buffer in reference.buffers if not one.skips(buffer.allocation))
    return one == other if floats else one.ignore == other.ignore
