"""The bounds as a report stores them, with the geometry of one roofline plot for each GPU. All have the same axes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from porting_kit.resources.gpus import GPUS, KINDS, Gpu, Kind
from porting_kit.resources.roofline import MODEL, Bound
from porting_kit.view.wording import amount, label

_WIDTH, _HEIGHT = 190, 150
_VIEW_BOX = f"-42 -18 {_WIDTH + 52} {_HEIGHT + 52}"
_MOST_ROWS, _MOST_POINTS, _MOST_TICKS = 300, 9, 4
_APART, _NEAR = 15, 6  # pixels: between roofs that have a label each, and between points that are drawn as one
_LEGEND = (
    "A point is the kernel of that number, at its bound. Its dashes reach to where it would be if no cache helped, "
    "and every read and write went to memory."
)


def stored(bounds: Sequence[Bound]) -> dict[str, Any]:
    numbers = {kernel: number for number, kernel in enumerate(dict.fromkeys(own.kernel for own in bounds), 1)}
    drawn = [own for own in bounds if numbers[own.kernel] <= _MOST_POINTS and _operations(own) and own.distinct_bytes]
    gpus = [gpu for gpu in GPUS if any(own.gpu == gpu.name for own in drawn)]
    kinds = [kind for kind in KINDS if any(own.operations[kind] for own in drawn)]
    axes = _Axes.around(drawn, gpus, kinds) if drawn else None
    return {
        "rows": [{"number": numbers[own.kernel]} | asdict(own) for own in bounds[:_MOST_ROWS]],
        "plots": [
            _plot(gpu, [own for own in drawn if own.gpu == gpu.name], kinds, axes, numbers) for gpu in gpus if axes
        ],
        "model": MODEL,
        "legend": _LEGEND,
    }


def _operations(bound: Bound) -> int:
    return sum(bound.operations.values())


def _ends(bound: Bound, gpu: Gpu) -> list[tuple[float, float]]:
    """Its operations for each byte and in each second: with every cache's help, and with none."""
    count, seconds = _operations(bound), bound.bound_ms / 1e3
    return [
        (count / bound.distinct_bytes, count / seconds),
        (count / bound.moved_bytes, count / max(seconds, bound.moved_bytes / gpu.bandwidth)),
    ]


@dataclass(frozen=True)
class _Axes:
    """The powers of ten at the ends of each."""

    across: tuple[int, int]
    up: tuple[int, int]

    @staticmethod
    def around(bounds: Sequence[Bound], gpus: Sequence[Gpu], kinds: Sequence[Kind]) -> "_Axes":
        points = [point for gpu in gpus for own in bounds if own.gpu == gpu.name for point in _ends(own, gpu)]
        ridges = [(gpu.peaks[kind] / gpu.bandwidth, gpu.peaks[kind]) for gpu in gpus for kind in kinds]
        across, up = ([math.log10(value) for value in values] for values in zip(*points, *ridges, strict=True))
        return _Axes(
            (math.floor(min(across) - 0.1), math.ceil(max(across) + 0.6)),
            (math.floor(min(up) - 0.3), math.ceil(max(up) + 0.1)),
        )

    def place(self, intensity: float, rate: float) -> tuple[float, float]:
        (left, right), (bottom, top) = self.across, self.up
        x, y = (math.log10(intensity) - left) / (right - left), (top - math.log10(rate)) / (top - bottom)
        return round(_WIDTH * x, 1), round(_HEIGHT * y, 1)

    def path(self, *points: tuple[float, float]) -> str:
        return "M" + "L".join("{} {}".format(*self.place(*point)) for point in points)


def _label(x: float, y: float, text: str, anchor: str = "start") -> dict[str, Any]:
    return {"x": x, "y": round(y, 1), "text": text, "anchor": anchor}


def _ticks(ends: tuple[int, int]) -> list[float]:
    return [10.0**power for power in range(ends[0], ends[1] + 1, math.ceil((ends[1] - ends[0]) / _MOST_TICKS))]


def _plot(
    gpu: Gpu, bounds: Sequence[Bound], kinds: Sequence[Kind], axes: _Axes, numbers: dict[str, int]
) -> dict[str, Any]:
    leftmost, rightmost, lowest = 10.0 ** axes.across[0], 10.0 ** axes.across[1], 10.0 ** axes.up[0]
    across = [(axes.place(tick, lowest)[0], amount(tick)) for tick in _ticks(axes.across)]
    up = [(axes.place(leftmost, tick)[1], amount(tick)) for tick in _ticks(axes.up)]
    labels = [_label(x, _HEIGHT + 14, text, "middle") for x, text in across]
    labels += [_label(-6, y + 4, text, "end") for y, text in up]
    labels += [_label(_WIDTH / 2, _HEIGHT + 29, "operations a byte", "middle"), _label(-40, -8, "operations a second")]

    start, highest = max(leftmost, lowest / gpu.bandwidth), max(gpu.peaks[kind] for kind in kinds)
    roofs = axes.path((start, start * gpu.bandwidth), (highest / gpu.bandwidth, highest))
    named: dict[float, list[str]] = defaultdict(list)
    above = -math.inf
    for kind in sorted(kinds, key=lambda kind: -gpu.peaks[kind]):
        peak = gpu.peaks[kind]
        roofs += axes.path((peak / gpu.bandwidth, peak), (rightmost, peak))
        # Roofs with no room between them share a label, from the highest down.
        y = axes.place(rightmost, peak)[1]
        named[next(reversed(named)) if y - above < _APART else y].append(kind)
        above = y
    labels += [_label(_WIDTH, y - 4, ", ".join(names), "end") for y, names in named.items()]

    def on_roof(x: float, y: float) -> bool:
        """Its number then goes above the slope, where nothing else can be."""
        (left, bottom), (right, top) = (
            axes.place(start, start * gpu.bandwidth),
            axes.place(highest / gpu.bandwidth, highest),
        )
        return x <= right and y - (bottom + (x - left) * (top - bottom) / (right - left)) < _NEAR

    points: dict[tuple[float, float], list[str]] = defaultdict(list)
    for bound in bounds:
        place = axes.place(*_ends(bound, gpu)[0])
        points[next((near for near in points if math.dist(near, place) < _NEAR), place)].append(
            str(numbers[bound.kernel])
        )
    return {
        "title": f"{label(gpu.dialect)} on {gpu.name}",
        "view_box": _VIEW_BOX,
        "axes": f"M0 0V{_HEIGHT}H{_WIDTH}"
        + "".join([*(f"M{x} {_HEIGHT}v3" for x, _ in across), *(f"M0 {y}h-3" for y, _ in up)]),
        "roofs": roofs,
        "whiskers": "".join(axes.path(*_ends(bound, gpu)) for bound in bounds),
        "labels": labels,
        "points": [
            _label(x, y, ",".join(names), "end" if on_roof(x, y) else "start") for (x, y), names in points.items()
        ],
    }
