"""One check of a program."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from porting_kit.backends import sycl_on_engine
from porting_kit.backends.base import Build, Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.checks import widths
from porting_kit.checks.faults import faults_of
from porting_kit.checks.tasks import task_faults
from porting_kit.checks.traffic import Traffic, traffic_of
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Observation, Run
from porting_kit.source.files import Sources
from porting_kit.verdict.failures import gap_in_record
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.runs import judge_runs

# A checked run is slower by about this much.
PATIENCE = 5
# A port that names none of these has only a library's.
_HOST_ACCESSORS = frozenset({"host_accessor", "get_host_access", "get_access", "accessor"})


@dataclass(frozen=True)
class CheckResult:
    """`unfinished` says why the run shows less than the whole program, if no fault accounts for that."""

    dialect: str
    faults: tuple[Fault, ...]
    traffic: tuple[Traffic, ...]
    unfinished: str = ""
    kernels: tuple[str, ...] = ()
    calls_libraries: bool = False


def checked_build(
    sources: Sources, dialect: str, link_flags: tuple[str, ...], monitor: Monitor, whole: bool = True
) -> Build:
    """The `whole` check of SYCL also watches the host's code, which takes a build of its own."""
    if dialect == "sycl":
        return sycl_on_engine.build(sources, link_flags, monitor, watches_host=whole)
    return EngineBackend("hip" if dialect == "hip" else "cuda", form="checked").build(sources, link_flags, monitor)


def needs_host_watched(sources: Sources, runs: Sequence[Run]) -> bool:
    """Whether a SYCL port has accessors on the host that it could misuse. To see that takes another, slower build."""
    observed, words = {own for run in runs for own in run.observations}, {token.text for token in sources.tokens}
    may_write = Observation.READ_ONLY_HOST_ACCESSOR in observed and "const_cast" in words
    return (Observation.PARTIAL_HOST_ACCESSOR in observed or may_write) and not words.isdisjoint(_HOST_ACCESSORS)


def with_patience(invocation: Invocation) -> Invocation:
    return replace(invocation, timeout=PATIENCE * invocation.timeout)


def check(
    build: Build, dialect: str, link_flags: tuple[str, ...], invocation: Invocation, monitor: Monitor
) -> CheckResult:
    invocation = with_patience(invocation)
    run = build.run(Conditions(), invocation, monitor)
    faults = confirmed_faults(run, build, invocation, monitor)
    problem = run.abnormal_end() or gap_in_record(run)
    if build.code.kernels and not run.launched and not problem:
        problem = "launched none of its kernels. Does it need arguments?"
    if build.code.uses_lanes and not faults and not problem:
        faults = _by_width(run, build, dialect, link_flags, invocation, monitor)
    explained = any(fault.kind in {"device-pointer", "launch-config", "missing-wait"} for fault in faults)
    unfinished = f"the program {problem}" if problem and not explained else ""
    faults.sort(key=lambda fault: (fault.file, fault.line))
    traffic = tuple(traffic_of(run, build.code))
    return CheckResult(
        dialect, tuple(faults), traffic, unfinished, tuple(run.launched), Observation.LIBRARY_CALL in run.observations
    )


def confirmed_faults(run: Run, build: Build, invocation: Invocation, monitor: Monitor) -> list[Fault]:
    """Some memory is taken to be unset while it holds the fill, as right data may by chance."""
    faults = [*faults_of(run, build, monitor), *task_faults(run, build, invocation, monitor)]
    if not any(fault.kind == "uninitialized" for fault in faults):
        return faults
    refilled = build.run(replace(run.conditions, fill=1), invocation, monitor)
    again = {(fault.key, fault.index) for fault in faults_of(refilled, build, monitor)}
    return [fault for fault in faults if fault.kind != "uninitialized" or (fault.key, fault.index) in again]


def _by_width(
    narrow: Run, build: Build, dialect: str, link_flags: tuple[str, ...], invocation: Invocation, monitor: Monitor
) -> list[Fault]:
    if not widths.asks_the_width(build.sources, dialect) or not (suspects := widths.suspects(build.sources, dialect)):
        return []
    trials = sycl_on_engine.trials(build, link_flags, monitor) if dialect == "sycl" else [(build, Conditions(lanes=64))]
    if (of_64 := next((made for made, trial in trials if trial.lanes == 64), None)) is None:
        return []
    refilled, wide = (
        build.run(Conditions(fill=1), invocation, monitor),
        of_64.run(Conditions(lanes=64), invocation, monitor),
    )
    perturbed = (
        [build.run(Conditions(other_device=True), invocation, monitor)]
        if Observation.DEVICE_PROPERTIES in narrow.observations
        else []
    )
    reference = establish(build.code, OriginalRuns(narrow, (refilled,), tuple(perturbed)))
    # A work area, such as hipCUB's, is sized for the width. What is computed with it is still compared.
    resized = tuple(
        one.name
        for one, other in zip(narrow.allocations, wide.allocations, strict=False)
        if one.size != other.size and not one.host_copies
    )
    judgement = judge_runs(reference, [wide], Tolerance(ignore=resized), monitor.check)
    if judgement.verdict == "different":
        difference = judgement.reason.worded(original_has="32 lanes give", port="it")
    elif wide_faults := confirmed_faults(wide, of_64, invocation, monitor):
        difference = wide_faults[0].message
    else:
        return []
    return widths.faults_at(suspects, difference)
