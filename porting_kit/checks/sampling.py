"""The check that is part of every verdict. It watches the blocks at each launch's edges, and records coverage."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from porting_kit.backends.base import Build, Invocation
from porting_kit.checks.checker import confirmed_faults, with_patience
from porting_kit.checks.faults import hand_overs_of
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.findings import Fault
from porting_kit.recording.journal import Run
from porting_kit.toolchains.compiler import side_by_side
from porting_kit.verdict.line_coverage import Coverage

SAMPLES = "PK_SAMPLES"


@dataclass(frozen=True)
class Sample:
    """How much of one run was watched. `ends` are the buffers whose last byte a watched block used.

    With `has_fences`, a watched block released its writes to other blocks. With `skips_atomics`, some kernel has
    atomics, and none of its largest launches was watched whole.
    """

    launches: int
    watched_launches: int
    blocks: int
    watched_blocks: int
    is_whole: bool
    ends: frozenset[str]
    has_undefined_arithmetic: bool
    has_fences: bool
    skips_atomics: bool


@dataclass(frozen=True)
class SampledCheck:
    """`lockstep` are races within a wavefront, between two places. There is no `sample` unless every run ended.

    `hand_overs` are the accesses that rest on a memory order, by their kinds in `faults.MEMORY_ORDERS`.
    """

    build: Build
    runs: tuple[Run, ...]
    faults: tuple[Fault, ...]
    lockstep: tuple[Fault, ...]
    sample: Sample | None
    coverage: Coverage | None
    hand_overs: dict[str, tuple[Fault, ...]]


def sampling(invocation: Invocation) -> Invocation:
    return replace(invocation, requests={SAMPLES: "1", **invocation.requests})


def sampling_lightly(invocation: Invocation) -> Invocation:
    """For other data, which takes a program down the same paths as before, or down new ones in most blocks."""
    return replace(invocation, requests={SAMPLES: "8", **invocation.requests})


def watching_atomics(invocation: Invocation) -> Invocation:
    """The sample takes in a whole launch of each kernel that has atomics, within a far larger budget."""
    return replace(invocation, requests={"PK_WATCH_ATOMICS": "1", **invocation.requests})


def sampled_check(trials: Sequence[tuple[Build, Conditions]], invocation: Invocation, monitor: Monitor) -> SampledCheck:
    invocation, builds = with_patience(sampling(invocation)), [build for build, _ in trials]
    runs = tuple(side_by_side(functools.partial(build.run, trial, invocation, monitor) for build, trial in trials))
    made = list(zip(runs, builds, strict=True))
    found = [fault for run, build in made for fault in confirmed_faults(run, build, invocation, monitor)]
    faults = sorted({fault.key: fault for fault in reversed(found)}.values(), key=lambda fault: fault.key)
    lockstep = {fault.key for fault in faults} - {fault.key for fault in found if not fault.needs_lockstep}
    entries = [(entry, build) for run, build in made for entry in run.for_checker if entry["kind"] == "sample"]
    sample = coverage = None
    if len(entries) == len(runs) * invocation.ranks:
        first = [entry for entry, _ in entries[: invocation.ranks]]
        names = "launches", "watched_launches", "blocks", "watched_blocks"
        counts = {name: sum(entry[name] for entry in first) for name in names}
        is_whole = counts["blocks"] == counts["watched_blocks"] and not any(entry["cut_short"] for entry in first)
        ends = frozenset(runs[0].allocations[int(number)].name for entry in first for number in entry["ends"].split())
        is_undefined = any(entry["undefined"] for entry in first)
        has_fences, skips = (any(entry[name] for entry, _ in entries) for name in ("has_fences", "skips_atomics"))
        sample = Sample(
            **counts,
            is_whole=is_whole,
            ends=ends,
            has_undefined_arithmetic=is_undefined,
            has_fences=has_fences,
            skips_atomics=skips,
        )
        each = (Coverage.of(build.code.regions, [entry["ran"]]) for entry, build in entries)
        coverage = functools.reduce(Coverage.plus, each)
    hand_overs = [hand_overs_of(run, build) for run, build in made]
    return SampledCheck(
        builds[0],
        runs,
        tuple(fault for fault in faults if fault.key not in lockstep),
        tuple(fault for fault in faults if fault.key in lockstep),
        sample,
        coverage,
        {kind: tuple(own for of_run in hand_overs for own in of_run[kind]) for kind in hand_overs[0]},
    )
