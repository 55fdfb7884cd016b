"""What is wrong with one run by itself. Each reason is worded as a predicate: "crashed with ..."."""

from porting_kit.recording.journal import Observation, Run
from porting_kit.verdict.reasons import Code, Reason

_LIMITS = {"time": Code.TIME_LIMIT, "memory": Code.MEMORY_LIMIT, "output": Code.OUTPUT_LIMIT, None: Code.CRASH}


def failure(run: Run) -> Reason | None:
    """What it did that a sound program does not."""
    if run.faults and (run.outcome.exceeded is None or Observation.TRAP in run.observations):
        return Code.RUNTIME_FAULT(fault=run.faults[0])
    if ending := run.abnormal_end():
        return _LIMITS[run.outcome.exceeded](ending=ending)
    if run.outcome.status != 0:
        status = Code.EXIT_STATUS(status=run.outcome.status, last_words=last_words(run))
        return Code.READ_ALL_INPUT(cause=status) if run.read_stdin else status
    if overrun := next((allocation for allocation in run.allocations if allocation.overrun), None):
        return Code.BUFFER_OVERRUN(buffer=overrun.name)
    return None


def gap_in_record(run: Run) -> Reason | None:
    if Observation.OUT_OF_MEMORY in run.observations:
        return Code.OUT_OF_DEVICE_MEMORY()
    if run.gaps:
        return Code.INCOMPLETE_RECORD(gap=run.gaps[0])
    if not run.ended and not failure(run):
        return Code.NO_EXIT_HANDLERS()
    return None


def unusable(run: Run) -> Reason | None:
    return gap_in_record(run) or failure(run)


def last_words(run: Run) -> str:
    lines = (run.stderr.strip() or run.stdout.strip()).splitlines()[-1:]
    return "".join(f' after printing "{line.strip()[:160]}"' for line in lines)
