"""The timed runs of a verification, and what they show together."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from porting_kit.compare import timings
from porting_kit.recording.journal import Run
from porting_kit.verify.platform import Platform

# One process may be faster than the next throughout, so a difference has to hold in this many more of each.
_CONFIRMATIONS = 2


@dataclass(frozen=True)
class Times:
    kernels: tuple[timings.Timing, ...] = ()
    overheads: tuple[timings.Overhead, ...] = ()
    remarks: tuple[str, ...] = ()


def measured(
    runners: Mapping[str, Callable[[], Run]], platforms: Mapping[str, Platform], work: timings.Work
) -> Iterator[Times]:
    """All that is known, after each run. The original comes first among the `platforms`."""
    runs: dict[str, list[Run]] = defaultdict(list)
    original = next(iter(platforms))
    for dialect, runner in runners.items():
        runs[dialect].append(runner())
        yield _summary(runs, platforms, work)
    for _ in range(_CONFIRMATIONS):
        if not (differing := timings.differing(_summary(runs, platforms, work).kernels, original)):
            return
        for dialect in (original, *differing):
            runs[dialect].append(runners[dialect]())
        yield _summary(runs, platforms, work)


def _summary(runs: Mapping[str, Sequence[Run]], platforms: Mapping[str, Platform], work: timings.Work) -> Times:
    kernels: list[timings.Timing] = []
    overheads, remarks, original = [], [], next(iter(platforms))
    for dialect, own in runs.items():
        device = platforms[dialect].device
        pooled = timings.pooled([timings.summarise(run.times, dialect, device) for run in own])
        # A saved run's device may share only its name with this one.
        kernels += timings.related(
            timings.with_paths(pooled, own[0]), () if platforms[original].saved_in else kernels, work, original
        )
        overheads += timings.overheads(own[0], dialect, device)
        remarks += [f"The timed run of {dialect.upper()} {ending}." for ending in [own[0].abnormal_end()] if ending]
        if counts := own[0].ended_early:
            remarks.append(
                f"The timed run of {dialect.upper()} was ended after {counts[0]:,} of its {counts[1]:,} launches, "
                "since the rest repeat those. Its copies have no totals."
            )
    return Times(tuple(kernels), tuple(overheads), (*remarks, *timings.unmatched(work, kernels)))
