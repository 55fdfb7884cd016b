"""Lists that atomics fill."""

import numpy as np
import pytest

from porting_kit.compare.elements import Element, Leaf
from porting_kit.compare.multisets import Multiset

INT = Element("int", 4, (Leaf("", 0, np.dtype("i4")),))


def raw(items):
    return np.array(items, np.int32).view(np.uint8)


@pytest.mark.parametrize(
    ("runs", "port", "is_doubtful"),
    [
        ([[1, 2, 1, 2], [2, 1, 2, 1]], [1, 1, 2, 2], True),
        ([[1, 2, 1, 2], [2, 1, 2, 1]], [1, 1, 1, 2], False),
        ([[1, 2, 3, 4], [2, 1, 4, 3]], [1, 3, 2, 4], False),
        ([[1, 2, 1, 2, 7], [2, 1, 2, 1, 7]], [1, 1, 2, 2, 8], False),
        ([[1, 2, 2, 1], [2, 2, 1, 1]], [1, 1, 2, 2], True),
    ],
    ids=[
        "stretches of like items",
        "another item",
        "an item in the wrong bucket",
        "a fixed item",
        "one that is fixed by chance",
    ],
)
def test_only_a_move_between_stretches_of_like_items_is_in_doubt(runs, port, is_doubtful):
    multiset = Multiset.of(INT, list(map(raw, runs)), np.zeros(len(port), bool))
    assert multiset.may_be_same_list(raw(port)) == is_doubtful
