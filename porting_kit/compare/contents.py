"""Brings the same buffer from different runs into one form, so that their bytes can be laid side by side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from porting_kit.compare.elements import Element
from porting_kit.recording.journal import Allocation, Bytes, Run

# A buffer at its end, as copied to the host, or as managed memory after each wait.
View = Literal["last", "copied", "states"]

_FOREIGN_POINTER = 1
_OFFSET_BITS = 40


@dataclass(frozen=True)
class Contents:
    """A buffer's last contents, or all that was copied from it, joined. `fills` are what unwritten bytes may hold.

    `pieces` are (round, offset, size): each byte's first copy to the host is in round 0, its second in round 1.
    """

    data: Bytes
    fills: tuple[int, ...]
    pieces: tuple[tuple[int, int, int], ...]

    def locate(self, rows: NDArray[np.int64], element: Element) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rounds, and the indices in the buffer, of elements of `data`."""
        rounds, offsets, sizes = self._table
        firsts = offsets // element.size
        counts = -(-(offsets + sizes) // element.size) - firsts
        ends = np.cumsum(counts)
        pieces = np.searchsorted(ends, rows, side="right")
        return rounds[pieces], rows + (firsts + counts - ends)[pieces]

    def is_fill(self, value: np.generic) -> bool:
        return set(value.tobytes()) == {self.fills[0]}

    @cached_property
    def _table(self) -> NDArray[np.int64]:
        return np.array(self.pieces, np.int64).T


def pointer_text(relocated: int, names: Sequence[str]) -> str:
    """A stored pointer, as `Outputs` has rewritten it. `names` are those of the reference's allocations."""
    number, offset = divmod(relocated, 1 << _OFFSET_BITS)
    if 0 < number <= len(names):
        return f"{names[number - 1]} + {offset} bytes"
    return "no known buffer" if relocated else "null"


class RunContents:
    """The outputs of one run. `pairs` leads from the reference's allocations to this run's."""

    def __init__(self, run: Run, pairs: Mapping[int, int]) -> None:
        self.run, self.pairs = run, pairs
        self._reference_index = {own: index for index, own in pairs.items()}

    def allocation(self, index: int) -> Allocation | None:
        return self.run.allocations[self.pairs[index]] if index in self.pairs else None

    def of(self, allocation: Allocation, element: Element, view: View) -> Contents:
        fills = (allocation.fill or 0, self.run.conditions.host_fill)
        if view == "copied":
            data, pieces = _join(allocation.host_copies, element.size)
        elif view == "states":
            data, pieces = _join([(0, state) for state in allocation.states.values()], element.size)
        else:
            assert allocation.contents is not None
            data, pieces = _join([(0, allocation.contents)], element.size)
        data = element.as_original(data, self.run)
        return Contents(self._relocate(data, element, allocation, fills), fills, pieces)

    def _relocate(self, data: Bytes, element: Element, holder: Allocation, fills: tuple[int, ...]) -> Bytes:
        """Rewrites each stored pointer as (the reference's allocation, offset)."""
        pointers = [leaf for leaf in element.leaves if leaf.pointee]
        data = data.copy() if pointers else data
        for leaf in pointers:
            stored = element.view(data, leaf)
            addresses = stored.copy()
            stored[(addresses != 0) & ~np.isin(addresses, [fill * 0x0101010101010101 for fill in fills])] = (
                _FOREIGN_POINTER
            )
            # In order of allocation, so that a reused address means its latest owner.
            for index, target in enumerate(self.run.allocations[: holder.known]):
                inside = (addresses >= target.address) & (addresses <= target.address + target.size)
                if index in self._reference_index and target.rank == holder.rank and inside.any():
                    base = (self._reference_index[index] + 1) << _OFFSET_BITS
                    stored[inside] = addresses[inside] - np.uint64(target.address) + np.uint64(base)
        return data


def _join(host_copies: list[tuple[int, Bytes]], size: int) -> tuple[Bytes, tuple[tuple[int, int, int], ...]]:
    """The same however the copies were split or interleaved. Each piece is padded with zeros to whole elements."""
    cuts = np.unique([edge for offset, data in host_copies for edge in (offset, offset + len(data))])
    copies_so_far = np.zeros(len(cuts), np.int64)
    ordered = []
    for offset, data in host_copies:
        covered = copies_so_far[slice(*np.searchsorted(cuts, [offset, offset + len(data)]))]
        ordered.append((int(covered.max(initial=0)), offset, data))
        covered[:] = ordered[-1][0] + 1
    pieces: list[tuple[int, int, list[Bytes]]] = []
    end = (-1, -1)
    for round_number, offset, data in sorted(ordered, key=lambda copy: copy[:2]):
        if (round_number, offset) == end:
            pieces[-1][2].append(data)
        else:
            pieces.append((round_number, offset, [data]))
        end = round_number, offset + len(data)

    kept: list[tuple[int, int, int]] = []
    arrays: list[Bytes] = []
    for round_number, offset, parts in pieces:
        length = sum(map(len, parts))
        kept.append((round_number, offset, length))
        padded = [np.zeros(offset % size, np.uint8), *parts, np.zeros(-(offset + length) % size, np.uint8)]
        arrays += [part for part in padded if len(part)]
    return (arrays[0] if len(arrays) == 1 else np.concatenate([np.zeros(0, np.uint8), *arrays])), tuple(kept)


def bytes_missing(wanted: Contents, given: Contents) -> int:
    """How many of the bytes that `wanted` delivered `given` did not."""
    by_round = defaultdict(list)
    for round_number, offset, size in given.pieces:
        by_round[round_number].append((offset, offset + size))
    spans: dict[int, NDArray[np.int64]] = {number: np.array(found) for number, found in by_round.items()}
    missing = 0
    for round_number, offset, size in wanted.pieces:
        covered = np.clip(spans.get(round_number, np.zeros((0, 2), np.int64)), offset, offset + size)
        missing += size - int(np.diff(covered).sum())
    return missing
