"""The differences between two arrays of numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare.tolerance import SPREAD_MULTIPLE, Tolerance

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Poll = Callable[[], None]  # called between chunks, and raises to end the work

_CHUNK = 1 << 16
_SCALE_SAMPLE = 1 << 16
_FEW = 16
SURE = 5e-4  # half of the 0.1% that must never pass


@dataclass(frozen=True)
class Baseline:
    """What is known of one field of the reference. `spread` is how far the `varying` values move, relatively.

    With `bfloat`, the values are the bits of bfloat16s. A `scale` takes the place of their typical magnitude.
    Values that are one `whole` share that magnitude, however few they are.
    """

    values: Array
    unwritten: Mask | None = None
    varying: Mask | None = None
    spread: float = 0.0
    bfloat: bool = False
    scale: float | None = None
    whole: bool = False

    @cached_property
    def typical(self) -> float:
        return scale_of(self.number(self.values), self.unwritten) if self.scale is None else self.scale

    def number(self, value: Any) -> Any:
        return widened(np.asarray(value))[()] if self.bfloat else value

    @property
    def compared(self) -> int:
        return self.values.size - (0 if self.unwritten is None else int(np.count_nonzero(self.unwritten)))


@dataclass(frozen=True)
class Differences:
    """Values whose bits differ, at `places` in the flattened field. Integers have no `ulps`.

    `non_finite` ones have a NaN or an infinity that the other side lacks.
    """

    places: Array
    distance: Array
    relative: Array
    ulps: Array | None
    wrong: Mask
    unsure: Mask
    non_finite: Mask


@dataclass
class Errors:
    """`changed` values differ in their bits, and `wrong` ones by more than is allowed, from `first` on.

    `unsure` ones are within what is allowed, but so is an error of 0.1%. An integer's last place is 1.
    """

    compared: int = 0
    changed: int = 0
    wrong: int = 0
    unsure: int = 0
    max_abs: float = 0.0
    max_rel: float = 0.0
    max_ulp: float = 0
    first: tuple[int, ...] | None = None


def never_stop() -> None:
    """The check of work that cannot be stopped."""


def bits(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


def widened(bfloats: Array) -> Array:
    return np.asarray(bfloats.astype(np.uint32) << np.uint32(16)).view(np.float32)


def chunks(values: Array) -> Iterator[slice]:
    step = max(1, _CHUNK * len(values) // max(1, values.size))
    return (slice(start, start + step) for start in range(0, len(values), step))


def same_bits(left: Array, right: Array) -> bool:
    return left.shape == right.shape and all(
        np.array_equal(bits(left[part]), bits(right[part])) for part in chunks(left)
    )


def scale_of(values: Array, unwritten: Mask | None) -> float:
    """A typical magnitude: the median of the distinct ones, which neither an outlier nor a sentinel moves."""
    every = slice(None, None, max(1, values.size // _SCALE_SAMPLE) | 1)
    sample = np.abs(values[every] if unwritten is None else values[every][~unwritten[every]])
    distinct = np.unique(sample[np.isfinite(sample) & (sample > 0)])
    return float(distinct[(len(distinct) - 1) // 2]) if len(distinct) else 0.0


def peak_of(values: Array, unwritten: Mask | None) -> float:
    """The largest finite magnitude."""
    peak = 0.0
    for part in chunks(values):
        counted = np.isfinite(values[part]) & (True if unwritten is None else ~unwritten[part])
        peak = max(peak, float(np.abs(values[part]).max(initial=0, where=counted)))
    return peak


def ulp_distance(left: Array, right: Array) -> Array:
    """How many floats lie between each pair; the two zeros are one."""
    sign = np.uint64(1 << (8 * left.itemsize - 1))
    a, b = bits(left).astype(np.uint64), bits(right).astype(np.uint64)
    size_a, size_b = a & ~sign, b & ~sign
    return np.where((a ^ b) & sign, size_a + size_b, np.maximum(size_a, size_b) - np.minimum(size_a, size_b))


def measure(baseline: Baseline, actual: Array, tolerance: Tolerance, poll: Poll = never_stop) -> Errors:
    errors = Errors(compared=baseline.compared)
    for found in differences(baseline, actual, tolerance, poll, errors):
        errors.changed += len(found.places)
        errors.wrong += int(np.count_nonzero(found.wrong))
        errors.unsure += int(np.count_nonzero(found.unsure))
        errors.max_abs = max(errors.max_abs, float(found.distance.max()))
        errors.max_rel = max(errors.max_rel, float(found.relative.max()))
        ulps = found.distance if found.ulps is None else found.ulps
        errors.max_ulp = max(errors.max_ulp, np.inf if found.non_finite.any() else int(ulps.max()))
        if errors.first is None and found.wrong.any():
            errors.first = tuple(map(int, np.unravel_index(found.places[found.wrong.argmax()], actual.shape)))
    return errors


def differences(
    baseline: Baseline, actual: Array, tolerance: Tolerance, poll: Poll, tally: Errors | None = None
) -> Iterator[Differences]:
    """The one rule for each value, which verdicts and maps share. It goes by chunks, and leaves out those alike.

    With a `tally`, those that are plainly close are counted there, and left out too.
    """
    expected, few = baseline.values, baseline.compared < _FEW and not baseline.whole
    for part in chunks(expected):
        poll()
        changed = bits(expected[part]) != bits(actual[part])
        if baseline.unwritten is not None:
            changed &= ~baseline.unwritten[part]
        if tally and expected.dtype.kind == "f" and np.count_nonzero(changed) > changed.size // 16:
            changed = _beyond_rounding(expected[part], actual[part], changed, tolerance, tally)
        if not changed.any():
            continue
        places = np.flatnonzero(changed) + part.start * (expected.size // len(expected))
        want, got = expected[part][changed], actual[part][changed]
        if baseline.bfloat:
            scale = baseline.typical
            found = _of_floats(
                places, widened(want), widened(got), tolerance.for_bfloat(scale), scale, np.zeros(1), few
            )
            yield replace(found, ulps=ulp_distance(want, got))
        elif want.dtype.kind == "f":
            varying = False if baseline.varying is None else baseline.varying[part][changed]
            yield _of_floats(
                places, want, got, tolerance, baseline.typical, np.where(varying, baseline.spread, 0.0), few
            )
        else:
            yield _of_integers(places, want, got)


def _beyond_rounding(want: Array, got: Array, changed: Mask, tolerance: Tolerance, tally: Errors) -> Mask:
    """A port that rounds otherwise changes most values. Their own type is enough to pass those, and far quicker."""
    with np.errstate(all="ignore"):
        distance = np.abs(got - want)
        relative = distance / np.abs(want)
        plain = changed & (relative < 0.5 * min(tolerance.relative(want.itemsize), SURE))
        steps = np.abs((bits(got) - bits(want)).view(f"i{want.itemsize}"))
    if not plain.all():
        distance, relative, steps = (np.where(plain, errors, 0) for errors in (distance, relative, steps))
    tally.changed += int(np.count_nonzero(plain))
    tally.max_abs, tally.max_rel = max(tally.max_abs, float(distance.max())), max(tally.max_rel, float(relative.max()))
    tally.max_ulp = max(tally.max_ulp, int(steps.max()))
    rest: Mask = changed & ~plain
    return rest


def _of_integers(places: Array, want: Array, got: Array) -> Differences:
    distance = (np.maximum(want, got).astype(np.uint64) - np.minimum(want, got).astype(np.uint64)).astype(np.float64)
    with np.errstate(all="ignore"):
        relative = np.where(distance == 0, 0, distance / np.abs(want.astype(np.float64)))
    none = np.zeros(len(want), bool)
    return Differences(places, distance, relative, None, wrong=~none, unsure=none, non_finite=none)


def _of_floats(
    places: Array, want: Array, got: Array, tolerance: Tolerance, scale: float, spread: Array, few: bool
) -> Differences:
    """Two NaNs agree, whatever their bits, and so do the two zeros. An infinity agrees only with itself."""
    finite = np.isfinite(want) & np.isfinite(got)
    with np.errstate(all="ignore"):
        size = np.abs(want.astype(np.float64))
        distance = np.where(
            finite, np.abs(got.astype(np.float64) - want), np.where(np.isnan(want) & np.isnan(got), 0, np.inf)
        )
        allowed = tolerance.absolute(want.itemsize, scale) + tolerance.relative(want.itemsize) * size
        magnitude = np.maximum(size, scale)
        noisy = distance > np.maximum(allowed, SURE * magnitude)
        # So few values are often unrelated figures, and the others' magnitude says nothing of this one's.
        masked = few & (tolerance.atol is None) & (distance > max(SURE, tolerance.relative(want.itemsize)) * size)
        allowed += SPREAD_MULTIPLE * spread * magnitude
        unsure = finite & (distance <= allowed) & (noisy | masked)
        relative = np.where(distance == 0, 0, np.where(finite, distance / size, np.inf))
    wrong = np.where(finite, distance > allowed, distance > 0)
    return Differences(places, distance, relative, ulp_distance(want, got) * finite, wrong, unsure, wrong & ~finite)


def relative_spread(expected: Array, other: Array, where: Mask, scale: float) -> float:
    """The largest move of the values at `where`, relative to their size or to `scale`."""
    want, got = expected[where].astype(np.float64), other[where].astype(np.float64)
    with np.errstate(all="ignore"):
        moved = np.abs(got - want) / np.maximum(np.abs(want), scale)
    agree = (got == want) | (np.isnan(got) & np.isnan(want))
    return float(np.nan_to_num(moved[~agree], nan=np.inf, posinf=np.inf).max(initial=0.0))
