"""Where in a buffer two outputs differ, and by how much, in a summary whose size does not grow with the buffer's."""

import base64
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from porting_kit.compare import numbers
from porting_kit.compare.baselines import Expectation
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import pointer_text
from porting_kit.compare.numbers import Array, Differences, Mask, Poll
from porting_kit.errors import InputError

MOST_SAMPLES = 8
WRONG, NON_FINITE = 0x80, 0x7F  # in a cell's byte
_MOST_CELLS_2D, _MOST_CELLS_1D = 64, 512


@dataclass(frozen=True)
class Grid:
    """Cells over a window of a buffer that is `width` elements wide."""

    width: int
    window: tuple[int, int, int, int]
    cell: tuple[int, int]
    shape: tuple[int, int]

    @staticmethod
    def over(count: int, columns: int | None, window: Sequence[int] | None) -> "Grid":
        height, width = (-(-count // columns), columns) if columns else (1, count)
        top, bottom, left, right = (0, height, 0, width) if window is None else _checked(window, height, width)
        most = _MOST_CELLS_2D if columns else _MOST_CELLS_1D
        tall, wide = (max(1, -(-extent // most)) for extent in (bottom - top, right - left))
        shape = -((top - bottom) // tall), -((left - right) // wide)
        return Grid(width, (top, bottom, left, right), (tall, wide), shape)

    def edges(self, low: int, high: int) -> Array:
        """The elements at which a cell or the window may begin or end, in the rows from element `low` to `high`."""
        left, right = self.window[2:]
        columns = np.concatenate([[0], np.arange(left, right, self.cell[1]), [right]])
        starts = np.arange(low // self.width, high // self.width + 1) * self.width
        edges: Array = starts[:, None] + columns
        return edges.ravel()

    def cell_of_all(self, low: int, high: int) -> int | None:
        """If the elements from `low` to `high` are in one row of one cell."""
        top, bottom, left, right = self.window
        (row, first), (last_row, last) = divmod(low, self.width), divmod(high, self.width)
        column = (first - left) // self.cell[1]
        is_inside = top <= row == last_row < bottom and left <= first <= last < right
        is_one = is_inside and column == (last - left) // self.cell[1]
        return (row - top) // self.cell[0] * self.shape[1] + column if is_one else None

    def cells_of(self, indices: Array) -> tuple[Mask, Array]:
        """Which elements are in the window, and the cell of each that is."""
        top, bottom, left, right = self.window
        rows = indices // self.width
        columns = indices - rows * self.width
        inside = (rows >= top) & (rows < bottom) & (columns >= left) & (columns < right)
        return inside, ((rows - top) // self.cell[0] * self.shape[1] + (columns - left) // self.cell[1])[inside]


def _checked(window: Sequence[int], height: int, width: int) -> tuple[int, int, int, int]:
    try:
        top, bottom, left, right = map(operator.index, window)
    except (TypeError, ValueError):
        top = bottom = left = right = 0
    if not (0 <= top < bottom <= height and 0 <= left < right <= width):
        raise InputError(
            "the window must be [first row, end row, first column, end column], not empty, "
            f"and within [0, {height}, 0, {width}], not {window!r}"
        )
    return top, bottom, left, right


@dataclass(frozen=True, order=True)
class _Value:
    """One value that differs: in the element at `row` of the output, its field `leaf`, and `place` in that."""

    row: int
    leaf: int
    place: int
    distance: float
    relative: float
    ulps: int | None
    wrong: bool


def summarise(comparison: Comparison, grid: Grid, names: Sequence[str], poll: Poll) -> dict[str, Any]:
    """`names` are the reference's buffers, which stored pointers lead to. Only the counts ignore the window."""
    expected = comparison.expected
    # A cell takes its largest error, so that a lone one shows among millions. Below 0, nothing differs.
    largest, wrong = np.full(np.prod(grid.shape), -1.0), np.zeros(np.prod(grid.shape), bool)
    ulps, non_finite = np.zeros(65, np.int64), 0
    first: list[_Value] = []
    worst: list[_Value] = []
    for leaf, baseline in enumerate(expected.baselines):
        per_element = int(np.prod(baseline.values.shape[1:]))
        ulps[0] += baseline.compared if baseline.values.dtype.kind == "f" else 0
        for found in numbers.differences(baseline, comparison.values(leaf), comparison.tolerance, poll):
            if found.ulps is not None:
                non_finite += (count := int(np.count_nonzero(found.non_finite)))
                ulps += _by_bit_length(found.ulps[~found.non_finite] if count else found.ulps)
                ulps[0] -= len(found.ulps)
            starts, cells = _stretches(found.places, per_element, expected, grid)
            shown = cells >= 0
            np.maximum.at(largest, cells[shown], np.maximum.reduceat(found.distance, starts)[shown])
            wrong[cells[shown & np.logical_or.reduceat(found.wrong, starts)]] = True
            inside = None if shown.all() else np.repeat(shown, np.diff(starts, append=len(found.places)))
            if _has_samples(found, first, worst, per_element):
                kinds = (found.wrong, ~found.wrong) if inside is None else (inside & found.wrong, inside & ~found.wrong)
                for kind in map(np.flatnonzero, kinds):
                    first += _values(found, kind[:MOST_SAMPLES], leaf, per_element)
                    worst += _values(found, kind[_largest(found.distance[kind])], leaf, per_element)
                first = sorted(first, key=lambda value: (not value.wrong, value))[:MOST_SAMPLES]
                worst = sorted(worst, key=lambda value: (not value.wrong, -value.distance, value))[:MOST_SAMPLES]
    levels, extremes = _levels(largest)
    return {
        "window": list(grid.window),
        "cell": list(grid.cell),
        "grid": list(grid.shape),
        "cells": base64.b64encode((levels | wrong * np.uint8(WRONG)).tobytes()).decode(),
        "range": extremes,
        "ulps": np.trim_zeros(ulps, "b").tolist(),
        "non_finite": non_finite,
        "first": [_sample(comparison, value, names) for value in first if value.wrong == first[0].wrong],
        "worst": [_sample(comparison, value, names) for value in worst],
        "remark": _remark(comparison),
    }


def _stretches(places: Array, per_element: int, expected: Expectation, grid: Grid) -> tuple[Array, Array]:
    """Where each stretch of `places` begins that lies in one cell, and that cell: -1 outside the window."""

    def cells_at(chosen: Array) -> Array:
        inside, cells = grid.cells_of(expected.output.locate(chosen // per_element, expected.element)[1])
        found = np.full(len(chosen), -1)
        found[inside] = cells
        return found

    rows = places[[0, -1]] // per_element
    copies, indices = expected.output.locate(rows, expected.element)
    shift, low, high = int(rows[0] - indices[0]), int(indices[0]), int(indices[1])
    is_one_piece = copies[0] == copies[1] and rows[1] - high == shift
    if is_one_piece and (cell := grid.cell_of_all(low, high)) is not None:
        return np.zeros(1, np.intp), np.array([cell])
    if is_one_piece and (high // grid.width - low // grid.width + 1) * (grid.shape[1] + 2) < len(places):
        edges = (grid.edges(low, high) + shift) * per_element
        within = edges[(edges > places[0]) & (edges <= places[-1])]
        starts = np.unique(np.append(0, np.searchsorted(places, within)))
    else:
        starts = np.arange(len(places))
    return starts, cells_at(places[starts])


def _has_samples(found: Differences, first: list[_Value], worst: list[_Value], per_element: int) -> bool:
    """Whether any of them could take the place of one that is kept."""
    if len(first) < MOST_SAMPLES or not first[-1].wrong:
        return True
    row, furthest = int(found.places[0]) // per_element, found.distance.max()
    ties = furthest == worst[-1].distance and row <= worst[-1].row
    return bool(row <= first[-1].row or furthest > worst[-1].distance or ties)


def _by_bit_length(counts: Array) -> Array:
    """How many have each length, from 0 to 64 bits."""
    found = np.zeros(65, np.int64)
    if not len(counts):
        return found
    left = len(counts)
    for length in range(int(counts.max()).bit_length(), 0, -1):
        is_shorter = counts < 1 << (length - 1)
        found[length] = left - (left := int(np.count_nonzero(is_shorter)))
        if not left:
            break
        if left < len(counts) // 16:
            counts = counts.take(np.flatnonzero(is_shorter))  # quicker than by a mask
    found[0] = left
    return found


def _largest(errors: Array) -> Array:
    """The places of the largest few, and of the earliest among equals."""
    if len(errors) <= MOST_SAMPLES:
        return np.arange(len(errors))
    least = np.partition(errors, -MOST_SAMPLES)[-MOST_SAMPLES]
    return np.concatenate([np.flatnonzero(errors > least), np.flatnonzero(errors == least)[:MOST_SAMPLES]])


def _values(found: Differences, chosen: Array, leaf: int, per_element: int) -> Iterator[_Value]:
    for at in chosen.tolist():
        row, place = divmod(int(found.places[at]), per_element)
        ulps = None if found.ulps is None or found.non_finite[at] else int(found.ulps[at])
        yield _Value(
            row, leaf, place, float(found.distance[at]), float(found.relative(at)), ulps, bool(found.wrong[at])
        )


def _levels(largest: Array) -> tuple[Array, list[float] | None]:
    levels = np.where(np.isinf(largest), NON_FINITE, largest >= 0).astype(np.uint8)
    scaled = np.isfinite(largest) & (largest > 0)
    if not scaled.any():
        return levels, None
    logs = np.log(largest[scaled])
    share = (logs - logs.min()) / np.ptp(logs) if np.ptp(logs) else 1
    levels[scaled] = 1 + np.rint(share * (NON_FINITE - 2))
    return levels, [float(largest[scaled].min()), float(largest[scaled].max())]


def _sample(comparison: Comparison, value: _Value, names: Sequence[str]) -> dict[str, Any]:
    expected, leaf = comparison.expected, comparison.expected.element.leaves[value.leaf]
    within = tuple(map(int, np.unravel_index(value.place, leaf.shape))) if leaf.shape else ()
    want = expected.baselines[value.leaf].values[value.row, *within]
    got = comparison.value(value.leaf, (value.row, *within))

    def text(number: Any) -> str:
        return pointer_text(int(number), names) if leaf.pointee else str(number)

    return {
        "index": int(expected.output.locate(np.array(value.row), expected.element)[1]),
        "field": leaf.field(within),
        "expected": text(want),
        "actual": "never written" if comparison.actual.is_fill(got) else text(got),
        "abs": value.distance if value.distance < np.inf else None,
        "rel": value.relative if value.relative < np.inf else None,
        "ulp": value.ulps,
        "wrong": value.wrong,
    }


def _remark(comparison: Comparison) -> str:
    remarks = []
    if comparison.view == "states":
        remarks.append("This is the managed buffer as the host could read it after each wait.")
    if comparison.view == "copied":
        rounds = comparison.actual.pieces[-1][0] + 1
        remarks.append("This is the buffer as copied to the host" + (f", over {rounds} copies." if rounds > 1 else "."))
    if comparison.expected.multiset:
        remarks.append("Atomics fill it in any order, so both sides are sorted and compared as multisets.")
    return " ".join(remarks)
