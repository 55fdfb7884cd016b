"""From a kernel's counts and a GPU's peaks to a lower bound on its time. docs/cost.md has the model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from porting_kit.resources.gpus import GPUS, KINDS, Gpu, Kind

MODEL = (
    "Each time is a lower bound, not a prediction: the longer of moving each distinct byte once at the GPU's peak "
    "bandwidth, and of doing the floating-point operations at its peak rate on the units that the grid fills. It "
    "assumes that caches start empty and never overflow, and leaves out latency, launches and integer work."
)
_MORE_DATA, _LESS_OCCUPANCY = 1.05, 0.8  # beyond what padding, or another size of warp, brings


@dataclass(frozen=True)
class Counts:
    """Of each of some `launches` that are alike. Reads and writes are of global memory, as the threads ask for them."""

    kernel: str
    launches: int
    blocks: int
    read: int
    written: int
    shared: int
    distinct: int
    operations: Mapping[Kind, int]


@dataclass(frozen=True)
class Bound:
    """For all the launches of one kernel, on one GPU."""

    kernel: str
    dialect: str
    gpu: str
    launches: int
    read_bytes: int
    written_bytes: int
    shared_bytes: int
    distinct_bytes: int
    half_operations: int
    float_operations: int
    double_operations: int
    matrix_operations: int
    occupancy: float | None
    bound_ms: float
    limited_by: str

    @property
    def operations(self) -> dict[Kind, int]:
        return {kind: getattr(self, f"{kind}_operations") for kind in KINDS}

    @property
    def moved_bytes(self) -> int:
        return self.read_bytes + self.written_bytes


def bounds(counts: Sequence[Counts], gpu: Gpu, occupancies: Mapping[str, float | None]) -> Iterator[Bound]:
    by_kernel = defaultdict(list)
    for own in counts:
        by_kernel[own.kernel].append(own)
    for kernel, alike in by_kernel.items():
        seconds: dict[str, float] = defaultdict(float)
        totals = Counter[str]()
        for own in alike:
            limit, time = _limit(own, gpu)
            seconds[limit] += own.launches * time
            figures = {f"{name}_bytes": getattr(own, name) for name in ("read", "written", "shared", "distinct")}
            figures |= {f"{kind}_operations": own.operations[kind] for kind in KINDS} | {"launches": 1}
            totals.update({name: own.launches * figure for name, figure in figures.items()})
        yield Bound(
            kernel,
            gpu.dialect,
            gpu.name,
            **totals,
            occupancy=occupancies.get(kernel),
            bound_ms=1e3 * sum(seconds.values()),
            limited_by=max(seconds, key=seconds.__getitem__),
        )


def _limit(launch: Counts, gpu: Gpu) -> tuple[str, float]:
    """Units of different kinds may work at once, so their times do not add up."""
    filled = min(1.0, launch.blocks / gpu.units)
    few = f", on {launch.blocks} of {gpu.units} units" * (filled < 1)
    times = {"memory": launch.distinct / gpu.bandwidth}
    times |= {f"{kind} operations{few}": launch.operations[kind] / (filled * gpu.peaks[kind]) for kind in KINDS}
    return max(times.items(), key=lambda pair: pair[1])


def hottest_first(found: Sequence[Bound], original: str) -> tuple[Bound, ...]:
    """By the original's bound. Each kernel's rows stay together, and the original's lead them."""
    heat = {own.kernel: own.bound_ms for own in sorted(found, key=lambda own: own.dialect == original)}
    names = [gpu.name for gpu in GPUS]
    return tuple(
        sorted(found, key=lambda own: (-heat[own.kernel], own.kernel, own.dialect != original, names.index(own.gpu)))
    )


def flags(found: Sequence[Bound], original: str) -> Iterator[str]:
    """Where a port moves more data than its original, or keeps fewer threads resident."""
    first = next((own.gpu for own in found if own.dialect == original), None)
    originals = {own.kernel: own for own in found if own.gpu == first}
    for gpu in (gpu for gpu in GPUS if gpu.dialect != original and originals):
        ported = {own.kernel: own for own in found if own.gpu == gpu.name}
        port = f"In {gpu.dialect.upper()} for the {gpu.name}"
        # Kernels that a port has split, fused or named otherwise are compared as one.
        groups = {name: ([originals[name]], [ported[name]]) for name in originals if name in ported}
        groups[""] = tuple([side[name] for name in side if name not in groups] for side in (originals, ported))  # type: ignore[assignment]
        for name, (ours, theirs) in groups.items():
            if excess := _excess(ours, theirs):
                who = f"{name} moves" if name else "the kernels that have no match by name move"
                yield f"{port}, {who} {excess}."
            old, new = (ours[0].occupancy, theirs[0].occupancy) if name else (None, None)
            if old and new is not None and new < _LESS_OCCUPANCY * old:
                yield f"{port}, {name} has an occupancy of {new:.0%}. The original has {old:.0%} on the {first}."


def _excess(ours: Sequence[Bound], theirs: Sequence[Bound]) -> str:
    for what, measure in (("distinct bytes", "distinct_bytes"), ("bytes to and from global memory", "moved_bytes")):
        old, new = (sum(getattr(own, measure) for own in side) for side in (ours, theirs))
        if new > _MORE_DATA * old:
            return f"{new:,} {what}, where the original moves {old:,}"
    return ""
