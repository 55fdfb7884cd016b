import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from porting_kit.compare.numbers import Baseline, measure, ulp_distance
from porting_kit.compare.tolerance import Tolerance


def wrong(expected, actual, dtype=np.float32, **tolerance):
    return measure(Baseline(np.array(expected, dtype)), np.array(actual, dtype), Tolerance(**tolerance)).wrong


@pytest.mark.parametrize(
    ("expected", "actual", "count"),
    [
        ([0.0], [-0.0], 0),
        ([np.nan], [-np.nan], 0),
        ([np.nan], [1], 1),
        ([1], [np.nan], 1),
        ([np.inf], [-np.inf], 1),
        ([np.inf], [3e38], 1),
        ([3e38], [np.inf], 1),
        ([1, 2, 1e-9], [1, 2, 2e-9], 1),  # only its own noise can excuse a small value
        ([1e-9, 2e-9], [1e-9, 2.002e-9], 1),
        ([1, 2, 1e30], [1.001, 2, 1e30], 1),  # an outlier widens no tolerance
        ([3e38] * 9 + [1], [3e38] * 9 + [1.001], 1),  # nor does a sentinel
        ([0, 0], [0, 1e-30], 1),
    ],
)
def test_floats(expected, actual, count):
    assert wrong(expected, actual) == count


def test_a_double_that_went_through_a_float_is_wrong():
    assert wrong([1 / 3], [np.float32(1 / 3)], np.float64) == 1


def test_integers_are_exact_whatever_the_tolerance():
    assert wrong([2**62, -(2**63)], [2**62 + 1, 2**63 - 1], np.int64, rtol=1, atol=10) == 2


def test_one_wrong_value_among_millions_is_found():
    expected = np.ones(3_000_000, np.float32)
    actual = expected.copy()
    actual[2_500_001] = 1.001
    errors = measure(Baseline(expected), actual, Tolerance())
    assert (errors.wrong, errors.first) == (1, (2_500_001,))


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-(2.0**100), 2.0**100, width=32), st.integers(0, 40))
def test_ulp_distance_counts_steps_of_nextafter(start, steps):
    end = np.float32(start)
    for _ in range(steps):
        end = np.nextafter(end, np.float32(np.inf))
    assert ulp_distance(np.float32([start]), np.float32([end])).tolist() == [steps]


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-30, 30), st.integers(0, 999))
def test_a_tenth_of_a_per_cent_is_wrong_at_any_scale(exponent, index):
    expected = np.linspace(1, 10, 1000) * 10**exponent
    actual = expected * np.where(np.arange(1000) == index, 1.001, 1 + 1e-6)
    assert wrong(expected, actual) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("atol", [None, 0.01])
def test_a_large_buffer_that_is_mostly_wrong_is_counted_as_numpy_does(dtype, atol):
    random = np.random.default_rng(5)
    want = random.standard_normal(200_000).astype(dtype)
    got = (want * (1 + random.choice([-1, 1], len(want)) * 10 ** random.uniform(-5, 2, len(want)))).astype(dtype)
    want[150_000], got[160_000] = 0, want[160_000]
    errors = measure(Baseline(want), got, Tolerance(1e-4, atol))
    wide, other = want.astype(np.float64), got.astype(np.float64)
    wrong = ~np.isclose(other, wide, 1e-4, atol or 0)
    assert (errors.changed, errors.wrong, errors.first) == (np.sum(want != got), wrong.sum(), (wrong.argmax(),))
    assert errors.max_abs == pytest.approx(np.abs(other - wide).max(), 1e-7) and errors.max_rel == np.inf
