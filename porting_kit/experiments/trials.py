"""The runs that every verdict needs."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace

from porting_kit import settings
from porting_kit.backends import kept_runs
from porting_kit.backends.base import Build, Invocation
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation, Run
from porting_kit.source.parse import Parsed
from porting_kit.source.places import printed_places, reads_library_version
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.failures import unusable
from porting_kit.verdict.generator_states import mark_states
from porting_kit.verdict.original_runs import OriginalRuns, establish
from porting_kit.verdict.reference import Reference, SourceFacts

_VARIED = (Conditions(fill=1, order=1), Conditions(order=2))
# These tell the fill from the order as the cause of a difference, and measure the spread that atomics bring.
_MORE_VARIED = (Conditions(fill=1), Conditions(order=1), Conditions(order=3), Conditions(order=4))
_HOST_BOUND = 1.25  # cores


def run_original(
    parsed: Parsed, build: Build, invocation: Invocation, monitor: Monitor, results: dict[str, str] | None = None
) -> tuple[OriginalRuns, Reference]:
    """`results` are the buffers that a caller gets, with their types."""
    base = build.run(Conditions(), invocation, monitor)
    _add_declared_types(parsed, base)
    mark_states(build.code, base)
    for allocation in base.allocations:
        allocation.declared_type = (results or {}).get(allocation.name, allocation.declared_type)
    facts = replace(_source_facts(parsed, base), results=frozenset(results or ()))
    return varied(OriginalRuns(base, facts=facts), build, with_outside_files(invocation, base), monitor)


def with_outside_files(invocation: Invocation, original: Run) -> Invocation:
    return replace(invocation, outside_files=original.outside_files)


def varied(
    runs: OriginalRuns,
    build: Build,
    invocation: Invocation,
    monitor: Monitor,
    as_compared: Callable[[Run], Run] = lambda run: run,
) -> tuple[OriginalRuns, Reference]:
    """Adds the original's other runs to its first."""

    def run(*trials: Conditions) -> tuple[Run, ...]:
        jobs = (functools.partial(build.run, conditions, invocation, monitor) for conditions in trials)
        return tuple(map(as_compared, side_by_side(jobs, _at_once(build, runs.base))))

    if not unusable(runs.base):
        made = run(*_VARIED, *_perturbations(runs.base))
        runs = replace(runs, varied=made[: len(_VARIED)], perturbed=made[len(_VARIED) :])
    if (reference := establish(build.code, runs)).unsteady:
        runs = replace(runs, varied=(*runs.varied, *run(*_MORE_VARIED)))
        reference = establish(build.code, runs)
    return runs, reference


def typed_like(base: Run, run: Run) -> Run:
    """With the declared types of another run's buffers. Setting a constant moves the text that those are found by."""
    types = {allocation.name: allocation.declared_type for allocation in base.allocations}
    for allocation in run.allocations:
        allocation.declared_type = types.get(allocation.name) or types.get(allocation.name.partition("#")[0])
    return run


def run_port(
    build: Build, trials: list[Conditions], invocation: Invocation, monitor: Monitor, original: Run | None = None
) -> tuple[Run, ...]:
    """It stops at the first run that passes a limit. The `original` shows how many may go side by side."""
    runs: list[Run] = []
    step = _at_once(build, original)
    for start in range(0, len(trials), step):
        jobs = (functools.partial(build.run, own, invocation, monitor) for own in trials[start : start + step])
        for run in side_by_side(jobs):
            runs.append(run)
            if run.outcome.exceeded:
                return tuple(runs)
            # Only a first run looks up where its copies are made.
            for own, first in zip(run.allocations, runs[0].allocations, strict=False):
                own.destinations = first.destinations if own.name == first.name else own.destinations
    return tuple(runs)


def _at_once(build: Build, like: Run | None) -> int:
    """Runs that leave cores idle, as host code does, go side by side. Together they keep to one run's memory."""
    if not like or build.device.kind != "cpu" or not build.can_step or like.ranks > 1:
        return 1
    if Observation.OUTSIDE_FILE in like.observations or not kept_runs.may_keep(build.sources):
        return 1  # they might meet in a file
    outcome = like.outcome
    if outcome.cores_used > _HOST_BOUND or (like.timeout or 0) < 3 * outcome.seconds:
        return 1
    return max(1, min(settings.cores(), like.memory_limit // max(outcome.resident, like.memory_limit // 4)))


def run_timed(build: Build, lanes: int, invocation: Invocation, monitor: Monitor, recorded: Run | None = None) -> Run:
    """With a `recorded` run of the same, it may end where only repeats are left."""
    if recorded and recorded.repeats and invocation.ranks == 1:
        numbers = " ".join(map(str, recorded.repeats))
        invocation = replace(invocation, requests={**invocation.requests, "PK_REPEATS": numbers})
    # Each kernel's first launch is repeated, so this may take a few times as long.
    return build.run(Conditions("time", lanes=lanes), replace(invocation, timeout=3 * invocation.timeout), monitor)


def _perturbations(base: Run) -> list[Conditions]:
    reads_clock = Observation.CLOCK in base.observations and bool(base.stdout or base.stderr or base.files)
    reads_clock |= Observation.KERNEL_CLOCK in base.observations
    reads_device = Observation.DEVICE_PROPERTIES in base.observations
    return [Conditions(other_clock=True)] * reads_clock + [Conditions(other_device=True)] * reads_device


def _source_facts(parsed: Parsed, base: Run) -> SourceFacts:
    return SourceFacts(
        tuple(printed_places(parsed, base.stdout + base.stderr)),
        reads_library_version(parsed),
        _only_includes_kernels(parsed) or (base.calls_library and _has_only_dead_kernels(parsed)),
    )


def _only_includes_kernels(parsed: Parsed) -> bool:
    """A program that launches nothing may still share a header with some that do."""
    units = {unit.name for unit in parsed.sources.units}
    if any(function.is_kernel and function.at.file in units for function in parsed.functions):
        return False
    return not any(token.text == "<<<" or token.text.startswith("cudaLaunch") for token in parsed.tokens)


def _has_only_dead_kernels(parsed: Parsed) -> bool:
    """Whether no arguments could make it launch one."""
    declarations = {function.at for function in parsed.functions if function.is_kernel}
    names = {token.text for token in declarations}
    return not any(
        token.text == "<<<" or (token.text in names and token not in declarations) for token in parsed.tokens
    )


def _add_declared_types(parsed: Parsed, run: Run) -> None:
    types = {(token.file, token.start): meaning.type for token, meaning in parsed.meanings.items()}
    for allocation in run.allocations:
        if allocation.receiver and (declared := types.get(allocation.receiver[:2])):
            allocation.declared_type = _pointee(declared, allocation.receiver[2])


def _pointee(declared: str, subscripts: int) -> str | None:
    """The type that a variable points to, if it is a plain pointer or an element of an array of them."""
    if states := re.search(r"device_vector<(curandState\w*)", declared):
        return states[1]  # which are not compared. Another vector's type is known from its use
    bare = re.sub(r"\b(const|volatile|__restrict)\b", "", declared)
    levels = bare.count("*") + bare.count("[")
    return bare.partition("*")[0].strip().rpartition("::")[2] if levels == subscripts + 1 and "*" in bare else None
