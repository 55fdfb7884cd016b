"""What the runs cannot show of a port that calls a solver, hipBLASLt or oneMKL."""

from porting_kit.recording.journal import Observation, Run
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code

_OF_VALUES = frozenset({Code.OTHER_VALUE, Code.WRONG_LINE, Code.WRONG_FILE_BYTE})


def with_solvers_caveats(judgement: Judgement, original: Run) -> Judgement:
    if not (port := judgement.run):
        return judgement
    if judgement.passes and Observation.NEWER_ROCM in port.observations:
        return judgement.qualified(Code.NEEDS_NEWER_ROCM)
    if Observation.LIBRARY_BUFFER in port.observations and judgement.reason.find(Code.ELEMENT):
        return judgement.qualified(Code.LIBRARY_BUFFER_UNSEEN)
    if Observation.FREE_CHOICE not in original.observations:
        return judgement
    if Observation.NORMAL_FORM in port.observations:
        return judgement.resting_on(Code.SAME_FREE_CHOICES())
    if judgement.verdict == "different" and not _OF_VALUES.isdisjoint(judgement.reason.codes):
        return judgement.qualified(Code.OTHER_FREE_CHOICES)
    return judgement
