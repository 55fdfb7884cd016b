"""Simple relations between a wrong buffer's values and the original's: such as a shift, a factor or lost digits."""

import numpy as np

from porting_kit.compare.comparison import Comparison
from porting_kit.compare.numbers import Array, Mask

_MOST_VALUES = 1 << 20  # of each field. A larger buffer is given no such hint, since it would be from a sample
_FEWEST_DISTINCT = 4  # with fewer, most relations hold by chance
_FEWEST_ALIKE = 3
_STEADY = 0.01  # of a relation's size, by which the values may stray from it
_DIGITS_LEFT = 1.0
_BY_CHANCE = 1e-4


def value_pattern(name: str, comparison: Comparison, has_indices: bool) -> str | None:
    """`has_indices`: the port's own code places the values, and not a library."""
    baselines = comparison.expected.baselines
    if any(own.values.size > _MOST_VALUES for own in baselines):
        return None
    sides = [
        [own.number(values if own.set_aside is None else values[~own.set_aside]) for values in both]
        for leaf, own in enumerate(baselines)
        for both in [(own.values, comparison.values(leaf))]
    ]
    with np.errstate(all="ignore"):
        want, got = (np.concatenate([pair[side].astype(np.float64).ravel() for pair in sides]) for side in (0, 1))
        if not np.isfinite([want, got]).all() or len(np.unique(want)) < _FEWEST_DISTINCT:
            return None
        if not got.any():
            return f"Every value of {name} is 0. Look for a factor that is 0, as rounding a fraction too early gives."
        if len(baselines) == 1 and (shift := _shift(want, got)):
            return (
                f"{name}[i] holds the original's {name}[i {shift}]. "
                "An index is off by one, or a sum takes in one element too many or too few."
            )
        if not got[want == 0].any() and (factor := _steady(got[want != 0] / want[want != 0], 1)):
            return f"Every value of {name} is {factor:.4g} times the original's. A factor is wrong."
        if offset := _steady(got - want, 0):
            side = "more" if offset > 0 else "less"
            return f"Every value of {name} is {abs(offset):.4g} {side} than the original's. A term is extra or missing."
        if all(own.holds_floats for own in baselines) and (digits := _digits(want, got)):
            return (
                f"{name} agrees with the original's to about {digits} significant digit{'s' * (digits > 1)}. "
                "Precision is lost: look for a subtraction of nearly equal numbers, a long sum, a narrow type or a "
                "short constant."
            )
    wrong = ~np.isclose(got, want, _STEADY / 10, 0)
    if has_indices and _are_misplaced(want, got[wrong]):
        return f"{name} has the original's values, but in other places. Look at an index, or at the length of a row."
    return _only_where(name, want, wrong)


def _are_misplaced(want: Array, wrong: Array) -> bool:
    """Whole numbers must be sparse enough in their range for that to be no chance."""
    known, own = np.unique(want), np.unique(wrong)
    density = 0.5 if (known % 1).any() else len(known) / (np.ptp(known) + 1)
    return bool(np.isin(own, known).all() and density ** len(own) < _BY_CHANCE)


def _only_where(name: str, want: Array, wrong: Mask) -> str | None:
    """The wrong values are all of one kind, and most of that kind are wrong, while other kinds are right."""
    if np.count_nonzero(wrong) < _FEWEST_ALIKE:
        return None
    first = want[wrong][0]
    kinds = (
        (want == first, f"is {first:g}. Look at the bound of a condition"),
        (want < 0, "is negative. Look at how a sign is treated: in rounding, a shift, a cast or a starting value"),
    )
    for is_of_kind, words in kinds:
        if is_of_kind[wrong].all() and wrong[is_of_kind].mean() > 0.75 and is_of_kind.mean() < 0.75:
            return f"{name} is wrong only where the original's value {words}."
    return None


def _shift(want: Array, got: Array) -> str | None:
    shifts = (("+ 1", want[1:], got[:-1]), ("- 1", want[:-1], got[1:]))
    return next((text for text, ours, theirs in shifts if np.allclose(theirs, ours, 1e-6, 0)), None)


def _steady(values: Array, neutral: float) -> float | None:
    """Their common value, if it stands well clear of their spread."""
    middle = float(np.median(values))
    return middle if np.ptp(values) < _STEADY * min(abs(middle - neutral), abs(middle)) else None


def _digits(want: Array, got: Array) -> int | None:
    """Rounding errors are small in every value, and in most values."""
    errors = np.abs(got - want) / np.abs(want)
    digits = -np.log10(errors.max(where=got != want, initial=0))
    return int(digits) if _DIGITS_LEFT <= digits < np.inf and np.count_nonzero(got != want) > len(want) / 2 else None
