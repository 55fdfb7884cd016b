"""Tells the constants that set a program's sizes from those that shape its algorithm."""

import itertools
import math
import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from porting_kit.source import syntax
from porting_kit.source.files import Sources

Key = TypeVar("Key")

LEAST = 6
_PLAINLY_A_SIZE, _MOST_HALO, _MOST_SIZES = 64, 64, 12
# With another value for one of these, the original may run to its end and compute nonsense.
_TUNING = re.compile(
    r"warp|wave|lane|block|thread|tile|grid|align|mask|bit|radix|log|shift|pad|bank|unroll|vec", re.IGNORECASE
)


def is_tuning(name: str) -> bool:
    return bool(_TUNING.search(name))


def in_shared_memory(sources: Sources) -> set[str]:
    return {
        word for token in sources.tokens if token.text == "__shared__" for word in syntax.statement_around(token).words
    }


def sizes_among(numbers: Mapping[Key, int], buffers: Collection[int]) -> dict[Key, int]:
    """Those that the bytes in one of the `buffers` go by."""
    values = sorted({value for value in numbers.values() if value >= LEAST})[-_MOST_SIZES:]
    counts = {size // width for size in buffers for width in (1, 2, 4, 8, 12, 16) if size % width == 0}
    products = (factors for count in (1, 2, 3) for factors in itertools.combinations_with_replacement(values, count))
    exact = {value for factors in products if math.prod(factors) in counts for value in factors}

    def is_size(value: int) -> bool:
        fits = (
            count % value == 0 or 0 < count - value <= _MOST_HALO or 0 < math.isqrt(count) - value <= 4
            for count in counts
        )
        return value in exact or (value >= _PLAINLY_A_SIZE and any(fits))

    return {key: value for key, value in numbers.items() if value in values and is_size(value)}


def is_side(value: int, sizes: Collection[int], buffers: Collection[int]) -> bool:
    """Of a matrix, and not the length of a whole buffer."""
    return any(size % (value * other) == 0 for size in buffers for other in sizes)
