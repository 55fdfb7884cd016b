"""Makes the experiments that a verdict asks for, until it asks for no more."""

from collections.abc import Callable
from typing import Any

from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.verdict.difference_maps import Shapes, with_maps
from porting_kit.verdict.evidence import Evidence, Experiment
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
    def result_of(experiment: Experiment[Any], judgement: Judgement) -> Any:
        nonlocal evidence
        assert not isinstance(evidence, Reason)
        on_unfinished(judgement, experiment.activity)
        result = experiment.run(judgement, tolerance, monitor)
        evidence = evidence.with_result(experiment, tolerance, result)
        return result

    judgement, _ = judge(reference, evidence, tolerance, monitor.check, result_of)
    return with_maps(judgement, shapes, monitor.check), evidence
