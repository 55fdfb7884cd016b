"""Interval arithmetic, to tell where a real number plainly fits an integer."""

import itertools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass

from porting_kit.source.parse import Formula
from porting_kit.translate.accesses import keeps_its_value
from porting_kit.translate.translation import Translation

_ROUNDING = 1 + 2**-20  # room for what float arithmetic adds
_LARGEST_FLOAT = 3.4e38
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_TO_WHOLE = frozenset({"floor", "ceil", "trunc", "round", "rint", "nearbyint"})


@dataclass(frozen=True)
class _Range:
    low: float = -math.inf
    high: float = math.inf
    may_be_nan: bool = False

    @property
    def is_finite(self) -> bool:
        return not self.may_be_nan and -_LARGEST_FLOAT < self.low <= self.high < _LARGEST_FLOAT

    def __neg__(self) -> "_Range":
        return _Range(-self.high, -self.low, self.may_be_nan)


_ANY = _Range(may_be_nan=True)


def fits(translation: Translation, formula: Formula, least: int, most: int) -> bool:
    value = _range_of(translation, formula)
    return value.is_finite and least - 1 < value.low * _ROUNDING and value.high * _ROUNDING < most + 1


def _range_of(translation: Translation, formula: Formula) -> _Range:
    match formula:
        case ("between", low, high):
            return _ANY if math.isnan(low) else _Range(low, high)
        case ("variable", name, first_value):
            return _range_of(translation, first_value) if keeps_its_value(translation, name) else _ANY
        case (operation, *operands):
            return _result(operation, [_range_of(translation, operand) for operand in operands])
    return _ANY


def _result(operation: str, operands: list[_Range]) -> _Range:
    match operation.removesuffix("f"), operands:
        case (("__saturate" | "curand_uniform" | "curand_uniform_double"), _):
            return _Range(0, 1)
        case (("fmin" | "min"), [one, other]):
            return _smaller(one, other)
        case (("fmax" | "max"), [one, other]):
            return -_smaller(-one, -other)
        case (("fabs" | "abs"), [x]):
            return _Range(0, max(-x.low, x.high), x.may_be_nan)
        case ("sqrt", [x]) if x.is_finite and x.low >= 0:
            return _Range(math.sqrt(x.low), math.sqrt(x.high))
        case (name, [x]) if name in _TO_WHOLE and x.is_finite:
            return _Range(math.floor(x.low), math.ceil(x.high))
        case (sign, [left, right]) if sign in _OPERATORS and left.is_finite and right.is_finite:
            if sign != "/" or right.low * right.high > 0:
                corners = itertools.product((left.low, left.high), (right.low, right.high))
                results = list(itertools.starmap(_OPERATORS[sign], corners))
                return _Range(min(results), max(results))
    return _ANY


def _smaller(one: _Range, other: _Range) -> _Range:
    """Where one is NaN, the result is the other."""
    highs = [min(one.high, other.high), *[other.high] * one.may_be_nan, *[one.high] * other.may_be_nan]
    return _Range(min(one.low, other.low), max(highs), one.may_be_nan and other.may_be_nan)
