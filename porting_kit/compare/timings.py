"""The times of a timed run, summarised: kernels, and the work around them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from porting_kit.recording.intervals import median_interval
from porting_kit.recording.journal import COSTS, CostKind, KernelTime, Run

# Two runs of one program differ by about this much, however tight each is.
_LEAST_DIFFERENCE = 0.05
EVERY_KERNEL = ""


@dataclass(frozen=True)
class Timing:
    """Per launch. `low_ms` and `high_ms` are the quartiles, `spread_ms` apart; `warm_up_ms` is the cold launch.

    The true median is likely between `least_ms` and `most_ms`. `against_cuda` is only for times from one device.
    """

    kernel: str
    dialect: str
    device: str
    launches: int
    samples: int
    median_ms: float
    spread_ms: float
    warm_up_ms: float
    low_ms: float
    high_ms: float
    least_ms: float | None = None
    most_ms: float | None = None
    against_cuda: str = ""
    gb_per_s: float | None = None
    gflop_per_s: float | None = None
    path: str = ""


@dataclass(frozen=True)
class Work:
    """What one launch does, by kernel, as the user counts it."""

    bytes: Mapping[str, float] = field(default_factory=dict)
    flops: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Overhead:
    """The total of one kind of work outside kernels. `count` is of copies, or of programs compiled."""

    dialect: str
    device: str
    kind: CostKind
    count: int
    bytes: int
    total_ms: float


def summarise(times: list[KernelTime], dialect: str, device: str) -> list[Timing]:
    by_kernel: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    launches: Counter[str] = Counter()
    for time in times:
        launches[time.kernel] += time.role != "repeat"
        if time.role == "warm-up":  # a second one is of a far larger launch, which replaces those before
            by_kernel[time.kernel].clear()
        by_kernel[time.kernel][time.role].append(time.seconds * 1e3)
    timings = []
    for kernel, roles in by_kernel.items():
        if calls := roles["call"]:  # a library's, which are not repeated
            roles["warm-up"], roles["repeat"] = calls, calls[1:] or calls
        if not roles["repeat"]:
            continue
        # The repeated launch counts once among many; among few, its repeats are all that has an interval.
        samples = [float(np.median(roles["repeat"])), *roles["launch"]]
        samples = samples if median_interval(samples) else roles["repeat"]
        low, median, high = map(float, np.percentile(samples, [25, 50, 75]))
        figures = launches[kernel], len(samples), median, high - low, roles["warm-up"][0], low, high
        timings.append(Timing(kernel, dialect, device, *figures, *(median_interval(samples) or (None, None))))
    return timings


def pooled(runs: Sequence[Sequence[Timing]]) -> list[Timing]:
    """Of several runs of one program: each kernel's middle one, with an interval that takes in all of theirs."""

    def one(kernel: str) -> Timing:
        own = sorted(
            (timing for run in runs for timing in run if timing.kernel == kernel), key=lambda timing: timing.median_ms
        )
        ends = [end for timing in own for end in (timing.least_ms, timing.most_ms) if end is not None]
        return replace(own[len(own) // 2], least_ms=min(ends, default=None), most_ms=max(ends, default=None))

    return [one(timing.kernel) for timing in runs[0]]


def with_paths(timings: Sequence[Timing], run: Run) -> list[Timing]:
    """Says how the CPU engine ran each kernel, since fibers are many times slower."""
    paths = {kernel: f"fibers: {why}" if why else "split loops" for kernel, why in run.paths.items()}
    return [replace(timing, path=paths.get(timing.kernel, "")) for timing in timings]


def related(timings: Sequence[Timing], earlier: Sequence[Timing], work: Work, original: str = "cuda") -> list[Timing]:
    """With their rates, and set against the original's."""
    originals = {(timing.kernel, timing.device): timing for timing in earlier if timing.dialect == original}

    def rate(counts: Mapping[str, float], timing: Timing) -> float | None:
        count = next((counts[name] for name in _names(timing) if name in counts), None)
        return count / timing.median_ms / 1e6 if count and timing.median_ms else None

    return [
        replace(
            timing,
            against_cuda=compared(timing, theirs) if (theirs := originals.get((timing.kernel, timing.device))) else "",
            gb_per_s=rate(work.bytes, timing),
            gflop_per_s=rate(work.flops, timing),
        )
        for timing in timings
    ]


def compared(one: Timing, other: Timing) -> str:
    """For two times from one device."""
    if not _have_intervals(one, other):
        return "too few samples to say"
    if not _are_apart(one, other):
        return "within the noise"
    ratio = one.median_ms / other.median_ms
    return f"{ratio:.2f} times as long" if ratio > 1 else f"{1 / ratio:.2f} times as fast"


def differing(timings: Sequence[Timing], original: str = "cuda") -> set[str]:
    """The dialects in which some kernel was set against the original's, and is beyond the noise."""
    originals = {(timing.kernel, timing.device): timing for timing in timings if timing.dialect == original}
    return {
        timing.dialect
        for timing in timings
        if timing.against_cuda and _are_apart(timing, originals[timing.kernel, timing.device])
    }


def _have_intervals(one: Timing, other: Timing) -> bool:
    return None not in (one.least_ms, one.most_ms) and all((other.least_ms, other.most_ms, one.median_ms))


def _are_apart(one: Timing, other: Timing) -> bool:
    if not _have_intervals(one, other) or abs(one.median_ms / other.median_ms - 1) < _LEAST_DIFFERENCE:
        return False
    return (one.least_ms or 0) > (other.most_ms or 0) or (other.least_ms or 0) > (one.most_ms or 0)


def unmatched(work: Work, timings: Sequence[Timing]) -> Iterator[str]:
    for name in sorted({*work.bytes, *work.flops} - {name for timing in timings for name in _names(timing)}):
        yield f"No kernel called {name} was timed, so it has no rate."


def _names(timing: Timing) -> tuple[str, ...]:
    return timing.kernel, timing.kernel.partition("<")[0], EVERY_KERNEL


def overheads(run: Run, dialect: str, device: str) -> list[Overhead]:
    """A run that ended early has not made all its copies."""
    return [
        Overhead(dialect, device, kind, cost.count, cost.bytes, cost.seconds * 1e3)
        for kind in COSTS
        if (cost := run.costs.get(kind)) and not (run.ended_early and kind.startswith("copy"))
    ]
