"""Tells when a probe has made the original chaotic, as it does an iteration that no longer converges."""

import numpy as np

from porting_kit.compare.numbers import Array, Baseline
from porting_kit.verdict.buffers import BufferResult
from porting_kit.verdict.judgement import Judgement
from porting_kit.verdict.reasons import Code

# A value has lost its digits if rounding alone moves it by this share of its size.
_NO_DIGITS = 0.01
_MOST_VALUES = 0.75
# Such runs part so unevenly that a few of them do not show how far the next one may go.
_FARTHEST = 1000


def is_chaotic(judgement: Judgement) -> bool:
    """Rounding leaves the original hardly a digit anywhere, and the port differs only there, and not out of scale."""
    wrong = [row for row in judgement.buffers if row.wrong]
    if not wrong or judgement.faults or not judgement.reason.find(Code.OTHER_VALUE):
        return False
    return _lack_digits([own for row in judgement.buffers for own in _moved(row)]) and all(map(_is_explained, wrong))


def _moved(row: BufferResult) -> list[Baseline]:
    baselines = row.comparison.expected.baselines if row.comparison else ()
    return [baseline for baseline in baselines if baseline.holds_floats and baseline.noise is not None]


def _noise(baseline: Baseline) -> Array:
    assert baseline.noise is not None
    return baseline.noise


def _lack_digits(baselines: list[Baseline]) -> bool:
    lost = sum(np.count_nonzero(_noise(own) > _NO_DIGITS * np.abs(own.number(own.values))) for own in baselines)
    return bool(lost > _MOST_VALUES * sum(own.compared for own in baselines))


def _is_explained(row: BufferResult) -> bool:
    moved = _moved(row)
    is_whole = row.comparison is not None and len(moved) == len(row.comparison.expected.baselines)
    return is_whole and _lack_digits(moved) and row.max_abs <= _FARTHEST * max(_noise(own).max() for own in moved)
