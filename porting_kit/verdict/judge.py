"""From evidence and a tolerance to a verdict. A verification and the workbench's Judge again both end here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from porting_kit.compare.numbers import Poll, never_stop
from porting_kit.compare.tolerance import Tolerance
from porting_kit.verdict.caveats import with_caveats
from porting_kit.verdict.evidence import Evidence, Experiment, OracleEvidence, PortEvidence
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.oracle import judge_answers
from porting_kit.verdict.reasons import Code, Reason
from porting_kit.verdict.reference import Reference
from porting_kit.verdict.runs import judge_runs


def judge(
    reference: Reference | None,
    evidence: Evidence,
    tolerance: Tolerance,
    poll: Poll = never_stop,
    result_of: Callable[[Experiment[Any], Judgement], Any] | None = None,
) -> tuple[Judgement, Experiment[Any] | None]:
    """Also the experiment that must come next. Until there is none, the judgement is unfinished and is no verdict.

    With `result_of`, that is asked for each result that the evidence lacks, and none is left to come.
    Only a bare reason can do without a reference.
    """
    if isinstance(evidence, Reason):
        return Judgement(evidence, reference), None
    assert reference
    if isinstance(evidence, OracleEvidence):
        judgement = judge_answers(reference, evidence.answers, tolerance, poll)
    elif evidence.runs:
        judgement = judge_runs(reference, evidence.runs, tolerance, poll)
    else:
        return Judgement(reference.doubt(tolerance) or Code.PORT_NOT_RUN(), reference), None
    for rerun in evidence.reruns:
        if not rerun.experiment.applies(judgement, tolerance):
            continue
        if rerun.is_done_for(tolerance):
            result = rerun.result
        elif result_of:
            result = result_of(rerun.experiment, judgement)
        else:
            return judgement, rerun.experiment
        judgement = rerun.experiment.interpret(result, judgement, tolerance)
    if isinstance(evidence, PortEvidence):
        judgement = with_caveats(judgement, evidence.caveats, reference.run)
    return (replace(judgement, stdout="ignored") if tolerance.ignores("stdout") else judgement), None
