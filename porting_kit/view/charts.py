"""The geometry of a report's pictures. templates/charts.html draws them."""

import base64
import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from porting_kit.compare.maps import NON_FINITE, WRONG
from porting_kit.compare.numbers import Array

Data = dict[str, Any]

# From small errors to large. It darkens steadily, and both ends show on white and on black.
SCALE = ((255, 214, 112), (244, 132, 58), (204, 51, 139))
_SHADES = 16  # more would not be told apart, and would compress badly
_CLEAR, _INK, _PAPER = 0, _SHADES + 1, _SHADES + 2
_MAP_PIXELS, _LARGEST_TILE = 384, 24
_MOST_RINGS = 12
_PLOT_WIDTH, _PLOT_HEIGHT, _LOWEST_BAR = 512, 100, 8
_MOST_BUCKETS = 12
PLOT_SIZE = _PLOT_WIDTH, _PLOT_HEIGHT


@dataclass(frozen=True)
class HeatMap:
    """`rings` are the centres of wrong cells, where they are few enough to be overlooked."""

    uri: str
    width: int
    height: int
    rings: list[tuple[float, float]]


@dataclass(frozen=True)
class Plot:
    """SVG paths: the bars of cells that agree, those of wrong ones, and the marks above wrong and non-finite ones."""

    width: int
    height: int
    close: str
    wrong: str
    dots: str
    crosses: str


def heat_map(error_map: Data) -> HeatMap:
    """A PNG, since a shape for each cell would take ten times the room."""
    levels, wrong = _cells(error_map)
    size = min(_MAP_PIXELS // max(levels.shape), _LARGEST_TILE)
    shades = np.where(levels == 0, _CLEAR, 1 + (levels - 1) * _SHADES // (NON_FINITE - 1))
    tiles = np.tile(np.where(levels == NON_FINITE, _PAPER, shades)[..., None, None], (size, size))
    y, x = np.abs(np.indices((size, size)) - (size - 1) / 2)
    tiles[(wrong & (levels != NON_FINITE))[..., None, None] & (np.hypot(x, y) <= max(1, size / 6))] = _INK
    tiles[(levels == NON_FINITE)[..., None, None] & (x == y)] = _INK
    pixels = tiles.swapaxes(1, 2).reshape(len(levels) * size, -1)
    centres = (np.argwhere(wrong)[:, ::-1] + 0.5) * size
    rings = [(x, y) for x, y in centres.tolist()] if len(centres) <= _MOST_RINGS and size < _LARGEST_TILE else []
    uri = "data:image/png;base64," + base64.b64encode(_png(pixels)).decode()
    return HeatMap(uri, pixels.shape[1], pixels.shape[0], rings)


def plot(error_map: Data) -> Plot:
    levels, wrong = (cell[0] for cell in _cells(error_map))
    edges = np.linspace(0, _PLOT_WIDTH, len(levels) + 1).round(1)
    heights = np.where(levels, _LOWEST_BAR + (levels - 1) * (_PLOT_HEIGHT - _LOWEST_BAR) // (NON_FINITE - 2), 0)

    def bars(chosen: Array) -> str:
        tops = _PLOT_HEIGHT - heights * chosen
        steps = "".join(f"H{edges[at]:g}V{tops[at]}" for at in np.flatnonzero(np.diff(tops, prepend=_PLOT_HEIGHT)))
        return f"M0 {_PLOT_HEIGHT}{steps}H{_PLOT_WIDTH}V{_PLOT_HEIGHT}z"

    def marks(chosen: Array, shape: str) -> str:
        # Neighbours would overlap, so there is one mark for each few pixels.
        centres = ((edges[:-1] + edges[1:]) / 2)[chosen]
        return "".join(f"M{x:.0f} -7{shape}" for x in centres[np.unique(centres // 8, return_index=True)[1]])

    dots, crosses = marks(wrong & (levels < NON_FINITE), "h0"), marks(levels == NON_FINITE, "m-3-3l6 6m0-6l-6 6")
    return Plot(_PLOT_WIDTH, _PLOT_HEIGHT, bars(~wrong), bars(wrong), dots, crosses)


def histogram(error_map: Data) -> list[tuple[str, int, float]]:
    """Each bar's label, count and length from 0 to 1. Lengths go by the logarithm, so that a count of 1 shows."""
    counts = error_map["ulps"]
    used = [bucket for bucket, count in enumerate(counts) if count and bucket]
    merged = -(-(used[-1] - used[0] + 1) // _MOST_BUCKETS) if used else 1
    bars = [("0", count) for count in counts[:1]]
    for start in range(used[0], len(counts), merged) if used else ():
        end = min(start + merged, len(counts))
        bars.append((_span(start - 1, end - 1), sum(counts[start:end])))
    bars += [("NaN or ∞", error_map["non_finite"])] * bool(error_map["non_finite"])
    most = max((count for _, count in bars), default=0)
    return [(label, count, float(np.log1p(count) / np.log1p(most))) for label, count in bars]


def _span(low: int, high: int) -> str:
    """From one power of two to just below another."""
    if high <= 10:
        return "1" if high == 1 else f"{1 << low} to {(1 << high) - 1}"
    raised = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    return f"2{str(low).translate(raised)} to 2{str(high).translate(raised)}"


def _cells(error_map: Data) -> tuple[Array, Array]:
    cells = np.frombuffer(base64.b64decode(error_map["cells"]), np.uint8).reshape(error_map["grid"]).astype(int)
    return cells & NON_FINITE, cells >= WRONG


def _png(pixels: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    stops = np.linspace(0, _SHADES - 1, len(SCALE))
    shades = np.transpose([np.interp(range(_SHADES), stops, channel) for channel in zip(*SCALE, strict=True)])
    palette = np.vstack([(0, 0, 0), shades, (0, 0, 0), (255, 255, 255)]).astype(np.uint8)
    lines = np.pad(pixels, ((0, 0), (1, 0))).astype(np.uint8)  # each opens with its filter, which is none
    chunks = {
        b"IHDR": struct.pack(">2I5B", pixels.shape[1], pixels.shape[0], 8, 3, 0, 0, 0),
        b"PLTE": palette.tobytes(),
        b"tRNS": b"\0",
        b"IDAT": zlib.compress(lines.tobytes()),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(kind, data) for kind, data in chunks.items())


def growth(errors: list[list[float | None]]) -> tuple[str, float, float] | None:
    """The path of the error by launch, on a log scale with no error at its foot, and that scale's ends."""
    sizes = [error for _, error in errors if error]
    if len(errors) < 2 or not sizes:
        return None
    low, high, last = min(sizes), max(sizes), errors[-1][0] or 1

    def height(error: float | None) -> float:
        share = 1.0 if error is None or high == low else np.log(max(error, low) / low) / np.log(high / low)
        return _PLOT_HEIGHT - (_LOWEST_BAR + share * (_PLOT_HEIGHT - _LOWEST_BAR) if error != 0 else 0)

    points = (f"{_PLOT_WIDTH * ((launch or 1) - 1) / (last - 1):.1f} {height(error):.1f}" for launch, error in errors)
    return "M" + "L".join(points), low, high
