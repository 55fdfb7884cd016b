"""Makes the experiments that a verdict asks for, until it asks for no more."""

from collections.abc import Callable

from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.verdict.difference_maps import Shapes, with_maps
from porting_kit.verdict.evidence import Evidence
from porting_kit.verdict.judge import judge
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Reason
from porting_kit.verdict.reference import Reference


def conclude(
    reference: Reference | None,
    evidence: Evidence,
    tolerance: Tolerance,
    shapes: Shapes,
    monitor: Monitor,
    on_unfinished: Callable[[Judgement, str], None] = lambda judgement, activity: None,
) -> tuple[Judgement, Evidence]:
    judgement, experiment = judge(reference, evidence, tolerance, monitor.check)
    while experiment and not isinstance(evidence, Reason):
        on_unfinished(judgement, experiment.activity)
        evidence = evidence.with_result(experiment, tolerance, experiment.run(judgement, tolerance, monitor))
        judgement, experiment = judge(reference, evidence, tolerance, monitor.check)
    return with_maps(judgement, shapes, monitor.check), evidence
