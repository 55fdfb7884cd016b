"""The differences between two arrays of numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare.tolerance import SMALL, SMALL_OF_PEAK, Tolerance

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Poll = Callable[[], None]  # called between chunks, and raises to end the work

_CHUNK = 1 << 16
_SCALE_SAMPLE = 1 << 16
_WIDE_FLOATS = np.dtype(np.float32), np.dtype(np.float64)
_FAR = 0.05  # of the peak. Rounding does that only by way of a branch or a chaotic iteration

# Once it has freed a block this large, glibc keeps a chunk's temporaries, and does not map and fault them in each time.
np.empty(1 << 24, np.uint8)


@dataclass(frozen=True)
class Baseline:
    """What is known of one field of the reference. `noise` is how far rounding may take each value.

    Values that are `set_aside` do not count: they were never written, or are among the `unordered` ones that the order
    of atomics decides. With `bfloat`, the values are the bits of bfloat16s. `peak_beside` is the other fields'.
    """

    values: Array
    set_aside: Mask | None = None
    noise: Array | None = None
    bfloat: bool = False
    unordered: int = 0
    peak_beside: float = 0.0

    def number(self, value: Any) -> Any:
        return widened(np.asarray(value))[()] if self.bfloat else value

    @property
    def holds_floats(self) -> bool:
        return self.bfloat or self.values.dtype.kind == "f"

    @property
    def compared(self) -> int:
        return self.values.size - (0 if self.set_aside is None else int(np.count_nonzero(self.set_aside)))

    @cached_property
    def peak(self) -> float:
        """The largest value that rounding moves, which a sentinel is not."""
        if self.noise is None or not self.holds_floats:
            return 0.0
        sizes = np.abs(self.number(self.values)[self.noise > 0])
        return float(sizes.max(initial=self.peak_beside, where=np.isfinite(sizes)))

    @cached_property
    def unstable(self) -> int:
        """How many values rounding or the order of atomics can take far."""
        if self.noise is None:
            return self.unordered
        return self.unordered + int(np.count_nonzero(self.noise > _FAR * self.peak))

    def changed_in(self, other: Array, part: slice = slice(None)) -> Mask:
        changed: Mask = bits(self.values[part]) != bits(other[part])
        return changed if self.set_aside is None else changed & ~self.set_aside[part]

    def moved_by(self, other: Array, multiple: float) -> "Baseline":
        """With noise of at least `multiple` times the distance to each of `other`."""
        if not (changed := self.changed_in(other)).any():
            return self
        wide = np.float64 if self.values.itemsize == 8 else np.float32
        noise = np.zeros(self.values.shape, wide) if self.noise is None else self.noise.copy()
        with np.errstate(over="ignore"):
            moves = multiple * _distance(self.number(self.values[changed]), self.number(other[changed]))
            noise[changed] = np.maximum(noise[changed], moves)
        return replace(self, noise=noise)

    def digits_at(self, places: Array) -> float:
        """The significant digits of the typical one of these values."""
        assert self.noise is not None
        at = np.unravel_index(places, self.values.shape)
        with np.errstate(all="ignore"):
            shares = np.abs(self.number(self.values[at]).astype(np.float64)) / self.noise[at]
            return float(np.log10(max(1.0, np.median(np.nan_to_num(shares)))))


@dataclass(frozen=True)
class Differences:
    """Values whose bits differ, at `places` in the flattened field. `size` is that of each of the reference's.

    Integers have no `floats`, which are the two sides as they are stored. `non_finite` ones have a NaN or an infinity
    that the other side lacks.
    """

    places: Array
    distance: Array
    size: Array
    floats: tuple[Array, Array] | None
    wrong: Mask
    noisy: Mask
    unsure: Mask
    non_finite: Mask

    def relative(self, at: int | slice = slice(None)) -> Array:
        with np.errstate(all="ignore"):
            ratios: Array = np.asarray(self.distance[at] / self.size[at])
        return np.where(self.distance[at] == 0, 0, ratios) if np.isnan(ratios.max()) else ratios

    @cached_property
    def ulps(self) -> Array | None:
        """Two NaNs are 0 apart. It means nothing for one that is `non_finite`."""
        if not self.floats:
            return None
        steps = ulp_distance(*self.floats)
        return steps if self.distance.min() else steps * (self.distance > 0)


@dataclass
class Errors:
    """`changed` values differ in their bits, and `wrong` ones by more than is allowed, from `first` on.

    `noisy` ones are allowed only by the noise, and of those the `unsure` ones are far off. `digits` are the fewest
    significant digits that the noise leaves one of them. An integer's last place is 1.
    """

    compared: int = 0
    changed: int = 0
    wrong: int = 0
    noisy: int = 0
    unsure: int = 0
    digits: float = np.inf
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


def scale_of(values: Array, set_aside: Mask | None) -> float:
    """A typical magnitude: the median of the distinct ones, which neither an outlier nor a sentinel moves."""
    every = slice(None, None, max(1, values.size // _SCALE_SAMPLE) | 1)
    sample = np.abs(values[every] if set_aside is None else values[every][~set_aside[every]])
    distinct = np.unique(sample[np.isfinite(sample) & (sample > 0)])
    return float(distinct[(len(distinct) - 1) // 2]) if len(distinct) else 0.0


def ulp_distance(left: Array, right: Array) -> Array:
    """How many floats lie between each pair; the two zeros are one."""
    a, b = (side.view(f"i{side.itemsize}") for side in (left, right))
    sign = 8 * a.itemsize - 1
    opposed, size_a, size_b = a ^ b, a & ((1 << sign) - 1), b & ((1 << sign) - 1)
    opposed >>= sign
    larger, smaller = np.maximum(size_a, size_b), np.minimum(size_a, size_b, out=size_a)
    # With opposed signs, the smaller is negated. All in place, since every value of a wrong buffer comes here.
    smaller ^= opposed
    smaller -= opposed
    larger -= smaller
    return bits(larger)


def measure(baseline: Baseline, actual: Array, tolerance: Tolerance, poll: Poll = never_stop) -> Errors:
    errors = Errors(compared=baseline.compared)
    for found in differences(baseline, actual, tolerance, poll, errors):
        errors.changed += len(found.places)
        errors.wrong += int(np.count_nonzero(found.wrong))
        errors.unsure += int(np.count_nonzero(found.unsure))
        if found.noisy.any():
            errors.noisy += int(np.count_nonzero(found.noisy))
            errors.digits = min(errors.digits, baseline.digits_at(found.places[found.noisy]))
        errors.max_abs = max(errors.max_abs, float(found.distance.max()))
        errors.max_rel = max(errors.max_rel, float(found.relative().max()))
        ulps = found.distance if found.ulps is None else found.ulps
        errors.max_ulp = max(errors.max_ulp, np.inf if found.non_finite.any() else int(ulps.max()))
        if errors.first is None and found.wrong.any():
            errors.first = tuple(map(int, np.unravel_index(found.places[found.wrong.argmax()], actual.shape)))
    return errors


def differences(
    baseline: Baseline, actual: Array, tolerance: Tolerance, poll: Poll, tally: Errors | None = None
) -> Iterator[Differences]:
    """The one rule for each value, which verdicts and maps share. It goes by chunks, and leaves out those alike.

    With a `tally`, those that are plainly close or plainly wrong are counted there, and left out too.
    """
    expected = baseline.values
    for part in chunks(expected):
        poll()
        changed = baseline.changed_in(actual, part)
        is_dense = np.count_nonzero(changed) > changed.size // 16
        if tally and is_dense and expected.dtype.kind == "f" and _seems_close(expected[part], actual[part]):
            changed = _beyond_rounding(expected[part], actual[part], changed, tolerance, tally)
        elif tally and tally.first and is_dense and baseline.noise is None and expected.dtype in _WIDE_FLOATS:
            changed = _near_enough_to_doubt(expected[part], actual[part], changed, tolerance, tally)
        if not changed.any():
            continue
        start, chosen = part.start * (expected.size // len(expected)), ... if changed.all() else changed
        places = np.arange(start, start + changed.size) if chosen is ... else np.flatnonzero(changed) + start
        want, got = expected[part][chosen].ravel(), actual[part][chosen].ravel()
        noise = None if baseline.noise is None else baseline.noise[part][chosen].ravel()
        if baseline.bfloat:
            found = _of_floats(places, widened(want), widened(got), tolerance.for_bfloat(), noise, baseline.peak)
            yield replace(found, floats=(want, got))
        elif want.dtype.kind == "f":
            yield _of_floats(places, want, got, tolerance, noise, baseline.peak)
        else:
            yield _of_integers(places, want, got, noise)


def _seems_close(want: Array, got: Array) -> bool:
    """By a few values. This only picks the quicker of two ways to the same result."""
    few = slice(None, None, len(want) // 16 + 1)
    with np.errstate(all="ignore"):
        return bool(np.count_nonzero(np.abs(got[few] - want[few]) <= SMALL * np.abs(want[few])) > want[few].size // 4)


def _beyond_rounding(want: Array, got: Array, changed: Mask, tolerance: Tolerance, tally: Errors) -> Mask:
    """A port that rounds otherwise changes most values. Their own type is enough to pass those, and far quicker."""
    with np.errstate(all="ignore"):
        distance = np.abs(got - want)
        relative = distance / np.abs(want)
        plain = changed & (relative < 0.5 * min(tolerance.relative(want.itemsize), SMALL))
        steps = np.abs((bits(got) - bits(want)).view(f"i{want.itemsize}"))
    if not plain.all():
        steps[np.nonzero(~plain)] = 0
    tally.max_ulp = max(tally.max_ulp, int(steps.max()))
    return _without(plain, changed, tally, distance, relative)


def _near_enough_to_doubt(want: Array, got: Array, changed: Mask, tolerance: Tolerance, tally: Errors) -> Mask:
    """Likewise where most values are far off."""
    with np.errstate(all="ignore"):
        distance, size = np.abs(got - want), np.abs(want)
        relative = distance / size
        plain = changed & (relative > 3 * tolerance.relative(want.itemsize)) & (relative < np.inf)
        if tolerance.atol:
            plain &= distance > 3 * tolerance.atol
    tally.wrong += int(np.count_nonzero(plain))
    # No two floats are further apart than both are from zero, and an earlier chunk has mostly set the record.
    farthest = bits(size)
    farthest += bits(np.abs(got))
    if (may_be_record := farthest > tally.max_ulp).any() and (may_be_record := may_be_record & plain).any():
        tally.max_ulp = max(tally.max_ulp, int(ulp_distance(want[may_be_record], got[may_be_record]).max()))
    return _without(plain, changed, tally, distance, relative)


def _without(plain: Mask, changed: Mask, tally: Errors, distance: Array, relative: Array) -> Mask:
    """Counts the `plain` values, and returns the others that have changed."""
    if (count := int(np.count_nonzero(plain))) < plain.size:
        others = np.nonzero(~plain)
        distance[others] = relative[others] = 0
    tally.changed += count
    tally.max_abs, tally.max_rel = max(tally.max_abs, float(distance.max())), max(tally.max_rel, float(relative.max()))
    rest: Mask = changed & ~plain
    return rest


def _distance(want: Array, got: Array) -> Array:
    """Two NaNs agree, whatever their bits, and so do the two zeros. An infinity agrees only with itself."""
    if want.dtype.kind != "f":
        return (bits(np.maximum(want, got)) - bits(np.minimum(want, got))).astype(np.float64)
    with np.errstate(all="ignore"):
        alike = (want == got) | (np.isnan(want) & np.isnan(got))
        return np.where(alike, 0, np.nan_to_num(np.abs(got.astype(np.float64) - want), nan=np.inf, posinf=np.inf))


def _of_integers(places: Array, want: Array, got: Array, noise: Array | None) -> Differences:
    distance, none = _distance(want, got), np.zeros(len(want), bool)
    noisy = none if noise is None else (distance <= noise) & (noise > 0)
    return Differences(places, distance, np.abs(want, dtype=np.float64), None, ~noisy, noisy, noisy, none)


def _of_floats(
    places: Array, want: Array, got: Array, tolerance: Tolerance, noise: Array | None, peak: float
) -> Differences:
    """Most chunks have only finite values, and need none of the steps for the others."""
    rtol, none = tolerance.relative(want.itemsize), np.zeros(len(want), bool)
    with np.errstate(all="ignore"):
        size, distance, non_finite = want.astype(np.float64), got.astype(np.float64), none
        distance -= size
        np.abs(distance, out=distance)
        np.abs(size, out=size)
        if not np.isfinite(distance.max()):
            finite, distance = np.isfinite(want) & np.isfinite(got), _distance(want, got)
            size, non_finite = np.where(finite, size, 0), ~finite & (distance > 0)
        allowed = tolerance.atol + rtol * size if tolerance.atol else rtol * size
        beyond = distance > allowed
        if noise is None:
            return Differences(places, distance, size, (want, got), beyond, none, none, non_finite)
        wrong = distance > allowed + noise
        noisy = beyond & ~wrong
        unsure = noisy & (distance > np.maximum(SMALL * size, max(SMALL_OF_PEAK, rtol) * peak)) if noisy.any() else none
    return Differences(places, distance, size, (want, got), wrong, noisy, unsure, non_finite)


def relative_spread(baseline: Baseline, other: Array, where: Mask) -> float:
    """The largest move of the values at `where`, relative to their size or to a typical one."""
    want = baseline.values[where]
    with np.errstate(all="ignore"):
        distance = _distance(want, other[where])
        moved = distance / np.maximum(np.abs(want.astype(np.float64)), scale_of(baseline.values, baseline.set_aside))
    return float(np.nan_to_num(moved[distance > 0], nan=np.inf, posinf=np.inf).max(initial=0.0))
