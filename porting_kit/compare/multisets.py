"""Lists that atomics fill in any order. Items may change places only as far as they do in the reference's own runs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare import numbers
from porting_kit.compare.elements import Element
from porting_kit.recording.journal import Bytes

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class Multiset:
    """`sections` numbers each `movable` element by the stretch that it stays within, such as its bucket.

    `keys` are those of the sorted reference, and `seen` those of each reference run as it lay.
    """

    element: Element
    movable: NDArray[np.intp]
    sections: NDArray[np.int64]
    keys: Keys
    seen: tuple[Keys, ...]

    @staticmethod
    def of(element: Element, runs: list[Bytes], unwritten: NDArray[np.bool_]) -> "Multiset":
        seen = tuple(np.where(unwritten, np.uint64(0), _keys(element, data)) for data in runs)
        # A stretch ends wherever every run holds the same items up to there.
        totals = [np.cumsum(keys) for keys in seen]
        ends = np.logical_and.reduce([total == totals[0] for total in totals])
        sections = np.cumsum(ends) - ends
        movable, keys = np.flatnonzero(~(ends & np.concatenate([[True], ends[:-1]]))), seen[0].copy()
        keys[movable] = keys[_order(element, runs[0], sections[movable], movable)]
        return Multiset(element, movable, sections[movable], keys, seen)

    def arrange(self, data: Bytes) -> Bytes:
        items, arranged = data.reshape(-1, self.element.size), data.reshape(-1, self.element.size).copy()
        arranged[self.movable] = items[_order(self.element, data, self.sections, self.movable)]
        return arranged.reshape(-1)

    def keys_of(self, data: Bytes) -> Keys:
        """The key of the reference's item that each element stands for, given that the two agree as multisets."""
        keys = self.keys.copy()
        keys[_order(self.element, data, self.sections, self.movable)] = self.keys[self.movable]
        return keys

    def may_be_same_list(self, data: Bytes) -> bool:
        """Whether it differs only among the longest stretch and those of like items. These may have ended by chance."""
        if not len(self.movable):
            return False
        ours, theirs = self.seen[0], _keys(self.element, data)
        stretches = np.arange(len(ours)) + len(ours)
        stretches[self.movable] = self.sections
        longest = np.bincount(self.sections).argmax()
        is_unlike = np.isin(stretches, stretches[~np.isin(ours, ours[stretches == longest])])
        labels = _mix(np.where(is_unlike, stretches, longest).astype(np.uint64))
        found, known = (np.sort(_mix(keys + labels)[ours != 0]) for keys in (theirs, ours))
        return np.array_equal(found, known)

    def moves_with(self, other: "Multiset") -> bool:
        """Whether the two are parallel arrays, whose items keep their partners in every run."""
        alike = len(self.keys) == len(other.keys)
        return alike and len({pairing(mine, theirs) for mine, theirs in zip(self.seen, other.seen, strict=True)}) == 1


def pairing(left: Keys, right: Keys) -> int:
    """The same for any order of the same pairs."""
    return int(_mix(_mix(left) ^ right).sum())


def _columns(element: Element, data: Bytes) -> list[numbers.Array]:
    count = len(data) // element.size
    return [column for leaf in element.leaves for column in element.view(data, leaf).reshape(count, -1).T]


def _order(element: Element, data: Bytes, sections: NDArray[np.int64], movable: NDArray[np.intp]) -> NDArray[np.intp]:
    columns = [column[movable] for column in _columns(element, data)]
    return movable[np.lexsort([*columns[::-1], sections])]


def _keys(element: Element, data: Bytes) -> Keys:
    keys = np.ones(len(data) // element.size, np.uint64)
    for column in _columns(element, data):
        keys = _mix(keys + numbers.bits(column).astype(np.uint64))
    return keys


def _mix(keys: Keys) -> Keys:
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)
