"""From evidence and a tolerance to a verdict. A verification and the workbench's Judge again both end here."""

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
    reference: Reference | None, evidence: Evidence, tolerance: Tolerance, poll: Poll = never_stop
) -> tuple[Judgement, Experiment[Any] | None]:
    """Also the experiment that could still better the verdict. Only a bare reason can do without a reference."""
    if isinstance(evidence, Reason):
        return Judgement(evidence), None
    assert reference
    if isinstance(evidence, OracleEvidence):
        return judge_answers(reference, evidence.answers, tolerance, poll), None
    return _judge_port(reference, evidence, tolerance, poll)


def _judge_port(
    reference: Reference, port: PortEvidence, tolerance: Tolerance, poll: Poll
) -> tuple[Judgement, Experiment[Any] | None]:
    if not port.runs:
        return Judgement(reference.doubt(tolerance) or Code.PORT_NOT_RUN()), None
    judgement, pending = judge_runs(reference, port.runs, tolerance, poll), None
    # A tolerance that the user gave is theirs to hold a port to.
    for rerun in port.reruns if tolerance.is_default else ():
        if not rerun.experiment.applies(judgement):
            continue
        if not rerun.done:
            pending = pending or rerun.experiment
        elif rerun.result is not None:
            judgement = rerun.experiment.interpret(rerun.result, judgement, tolerance)
    judgement = with_caveats(judgement, port.caveats, reference.run)
    if tolerance.ignores("stdout"):
        judgement = replace(judgement, stdout="ignored")
    return (judgement.qualified(Code.EXPERIMENT_PENDING) if pending else judgement), pending
