"""Error maps of arrays made here, held against the same figures from plain NumPy."""

import base64
import json
import tracemalloc

import numpy as np
import pytest

from porting_kit.compare import maps
from porting_kit.compare.baselines import Expectation
from porting_kit.compare.comparison import Comparison
from porting_kit.compare.contents import Contents
from porting_kit.compare.elements import Element, Leaf
from porting_kit.compare.numbers import Baseline, never_stop
from porting_kit.compare.tolerance import Tolerance
from porting_kit.errors import InputError
from porting_kit.verdict.buffers import judge_values

FILL = 0x5A


def comparison(expected, actual, unwritten=None, pieces=None):
    dtype = expected.dtype
    leaves = [
        Leaf(f".{name}" + "[]" * field.ndim, offset, field.base, field.shape, (field.base.itemsize,) * field.ndim)
        for name, (field, offset) in (dtype.fields or {}).items()
    ]
    element = Element("T", dtype.itemsize, tuple(leaves) or (Leaf("", 0, dtype),))
    ours, theirs = (
        Contents(array.reshape(-1).view(np.uint8), (FILL,), pieces or ((0, 0, array.nbytes),))
        for array in (expected, actual)
    )
    baselines = tuple(Baseline(element.view(ours.data, leaf), unwritten) for leaf in element.leaves)
    return Comparison(Expectation(ours, element, baselines), theirs, Tolerance(), "copied" if pieces else "last")


def mapped(expected, actual, columns=None, window=None, count=None, **given):
    grid = maps.Grid.over(count or expected.size, columns, window)
    found = maps.summarise(comparison(expected, actual, **given), grid, [], never_stop)
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    return found, np.frombuffer(base64.b64decode(found["cells"]), np.uint8).reshape(found["grid"])


def indices(samples):
    return [sample["index"] for sample in samples]


@pytest.mark.parametrize("window", [None, (10, 333, 7, 90), (5, 6, 8, 9)])
def test_cells_hold_the_largest_error_of_their_elements(window):
    random = np.random.default_rng(1)
    expected = random.uniform(1, 2, (401, 333)).astype(np.float32)
    noise = 10 ** random.uniform(-7, -1, expected.shape) * (random.random(expected.shape) < 0.02)
    noise[5, 8] = 0.01
    actual = (expected + noise).astype(np.float32)
    found, cells = mapped(expected, actual, 333, window)

    top, bottom, left, right = window or (0, 401, 0, 333)
    error = np.abs(actual.astype(float) - expected)
    wrong = ~np.isclose(actual.astype(float), expected.astype(float), 1e-5, 0)

    def pooled(values):
        rows = np.maximum.reduceat(values[top:bottom, left:right], range(0, bottom - top, found["cell"][0]), 0)
        return np.maximum.reduceat(rows, range(0, right - left, found["cell"][1]), 1)

    largest = pooled(error)
    logs = np.log(largest[largest > 0])
    assert max(cells.shape) <= 64 and found["range"] == [largest[largest > 0].min(), largest.max()]
    assert np.array_equal(cells >= 128, pooled(wrong)) and np.array_equal(cells > 0, largest > 0)
    assert np.abs(cells[largest > 0] % 128 - np.interp(logs, [logs.min(), logs.max()], [1, 126])).max() <= 0.5001

    inside = np.zeros_like(wrong)
    inside[top:bottom, left:right] = True
    places = np.flatnonzero(wrong & inside)
    assert indices(found["first"]) == places[:8].tolist()
    assert indices(found["worst"]) == places[np.argsort(-error.flat[places], stable=True)][:8].tolist()
    steps = np.abs(actual.view(np.int32) - expected.view(np.int32))
    assert found["ulps"] == np.bincount([int(step).bit_length() for step in steps.flat]).tolist()
    assert judge_values("x", comparison(expected, actual), never_stop).wrong == wrong.sum()


def test_values_that_are_not_plain_numbers():
    expected = np.float32([1, 0.0, np.nan, np.inf, 2, 3, 4, 5])
    actual = np.float32([1, -0.0, -np.nan, 1, np.nan, 3, 4, 5])
    actual.view(np.uint8)[20:] = FILL
    found, cells = mapped(expected, actual, unwritten=np.arange(8) > 5)
    assert cells.tolist() == [[0, 1, 1, 255, 255, 254, 0, 0]]
    assert (found["non_finite"], found["ulps"][0], sum(found["ulps"])) == (2, 3, 4)
    assert [(sample["expected"], sample["actual"], sample["abs"] is None) for sample in found["first"]] == [
        ("inf", "1.0", True),
        ("2.0", "nan", True),
        ("3.0", "never written", False),
    ]
    assert indices(found["worst"]) == [3, 4, 5, 1, 2]


def test_a_distance_just_below_a_large_power_of_two_stays_in_its_bucket():
    found, _ = mapped(np.float64([0, 0]), np.uint64([2**62 - 1, 2**62]).view(np.float64))
    assert found["ulps"] == [0] * 62 + [1, 1]


def test_with_nothing_wrong_the_first_changed_values_are_shown():
    expected = np.linspace(1, 2, 100, dtype=np.float32)
    found, cells = mapped(expected, np.where(np.arange(100) >= 40, np.nextafter(expected, np.float32(3)), expected))
    assert indices(found["first"]) == list(range(40, 48)) and found["ulps"] == [40, 60] and cells.max() < 128


def test_a_cell_covers_whole_structs_and_samples_name_the_field():
    expected = np.ones(10, [("id", "i4"), ("at", "f4", 3)])
    actual = expected.copy()
    actual["id"][7], actual["at"][2, 1] = -4, 1.5
    found, cells = mapped(expected, actual, columns=4)
    assert cells.shape == (3, 4) and np.flatnonzero(cells).tolist() == [2, 7]
    assert [(sample["field"], sample["abs"], sample["ulp"]) for sample in found["first"]] == [
        (".at[1]", 0.5, int(np.float32(1.5).view(np.int32) - np.float32(1).view(np.int32))),
        (".id", 5, None),
    ]


def test_copies_to_the_host_are_placed_by_the_buffers_own_indices():
    expected = np.arange(30, dtype=np.int32)
    actual = np.where(np.isin(expected, [3, 12, 29]), -1, expected)
    found, cells = mapped(expected, actual, count=100, pieces=((0, 40, 40), (0, 200, 40), (1, 40, 40)))
    assert indices(found["first"]) == [13, 52, 19] and np.flatnonzero(cells).tolist() == [13, 19, 52]
    assert found["ulps"] == [] and "copied to the host, over 2 copies" in found["remark"]


@pytest.mark.parametrize("window", [(0, 1, 5, 5), (0, 2, 0, 5), (0, 1, -1, 5), (0, 1, 0, 11), (0, 1), "abcd", 3])
def test_a_bad_window_is_refused(window):
    with pytest.raises(InputError, match=r"within \[0, 1, 0, 10\]"):
        maps.Grid.over(10, None, window)


@pytest.mark.parametrize("count", [4_000_000, pytest.param(100_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("lone", [True, False])
def test_a_large_buffer_takes_little_memory_and_a_lone_error_shows(count, lone):
    expected, place = np.ones(count, np.float32), count * 5 // 7
    actual = expected.copy()
    actual[place if lone else slice(None)] = 1.001
    tracemalloc.start()
    try:
        found, cells = mapped(expected, actual)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 15e6 and sum(found["ulps"]) == count
    assert np.flatnonzero(cells >= 128).tolist() == ([place // found["cell"][1]] if lone else list(range(512)))
    assert indices(found["worst"]) == ([place] if lone else list(range(8)))
