"""What a reader should know of the original's runs, beside the verdicts."""

from collections.abc import Iterator

from porting_kit.backends.base import Invocation
from porting_kit.recording.journal import Observation
from porting_kit.recording.kernel_names import template_of
from porting_kit.verdict.reference import Reference
from porting_kit.verify.forecasts import Forecast, stopped
from porting_kit.verify.subject import Subject


def on_original(subject: Subject, reference: Reference, invocation: Invocation) -> Iterator[str]:
    run = reference.run
    yield from subject.parsed.sources.remarks
    if run.progress:
        yield stopped("The original", subject.parsed.sources, Forecast(run.progress))
    if Observation.ABSENT_LANES in run.observations:
        yield "A warp function's mask names lanes that never call it, or lacks one that does. On a GPU that may hang."
    if supplied := subject.parsed.sources.supplied:
        yield f"{', '.join(supplied)} not found, so the kit's own versions were used. Give -I for the real ones."
    ran = {template_of(name) for name in run.launched}
    idle = sorted(
        {function.name for function in subject.parsed.functions if function.is_kernel and function.compiled} - ran
    )
    if idle and (ran or Observation.LIBRARY_CALL in run.observations) and not subject.link_flags:
        yield f"The verdicts say nothing of kernels that were never launched: {', '.join(idle)}."
    if run.refused:
        yield f"In the original, {run.refusals()}. The verdicts say nothing of what that would have computed."
    if early := [allocation.name for allocation in run.allocations if allocation.used_too_early]:
        yield f"The original's host code uses {early[0]} while work that changes it may still be running."
    if run.read_stdin and not invocation.stdin:
        yield "The program reads standard input, and was given none. Pass some with the stdin option."
