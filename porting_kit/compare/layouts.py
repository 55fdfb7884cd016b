"""A port's memory that is padded, pitched or merged with other buffers, in the layout of the original's buffer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from porting_kit.recording.journal import Allocation, Bytes


@dataclass(frozen=True)
class Rows:
    """`count` rows of `width` bytes, `own_pitch` apart in the original, and `pitch` apart from `start` in the port."""

    count: int
    width: int
    own_pitch: int
    start: int
    pitch: int

    @staticmethod
    def between(original: Allocation, port: Allocation, offset: int) -> "Rows":
        pitched = port if port.pitch else original
        count = pitched.size // pitched.pitch if pitched.pitch and original.size != port.size else 1
        if count > 1 and not offset and original.size % count == port.size % count == 0:
            own_pitch, pitch = original.size // count, port.size // count
            return Rows(count, min(own_pitch, pitch), own_pitch, 0, pitch)
        return Rows(1, min(original.size, port.size - offset), original.size, offset, port.size)

    def gathered(self, data: Bytes, fill: int) -> Bytes:
        """As the original has it. What the port has no room for holds `fill`."""
        if self.count == 1 and self.width == self.own_pitch:
            return data[self.start : self.start + self.width]
        rows = np.full((self.count, self.own_pitch), fill, np.uint8)
        rows[:, : self.width] = self._of_port(data)
        return rows.ravel()

    def scatter(self, own: Bytes, into: Bytes) -> None:
        self._of_port(into)[:] = own.reshape(self.count, -1)[:, : self.width]

    def pieces(self, offset: int, size: int) -> Iterator[tuple[int, slice]]:
        """Of a stretch of the port's memory: the offset in the original's of each part that has one, and that part."""
        first, last = ((at - self.start) // self.pitch for at in (offset, offset + size - 1))
        for row in range(max(first, 0), min(last + 1, self.count)):
            row_start = self.start + row * self.pitch
            start, end = max(offset, row_start), min(offset + size, row_start + self.width)
            if start < end:
                yield row * self.own_pitch + start - row_start, slice(start - offset, end - offset)

    def _of_port(self, data: Bytes) -> Bytes:
        return data[self.start :].reshape(self.count, -1)[:, : self.width]


def has_rearranged_input(own: Allocation, partner: Allocation) -> bool:
    """Whether it is given the same 4-byte words in another order, as after a change from structs to arrays."""
    if own.size != partner.size or not (own.inputs and partner.inputs):
        return False
    ours, theirs = own.inputs[0].data, partner.inputs[0].data
    if ours is None or theirs is None or len(ours) != len(theirs) or len(ours) % 4 or np.array_equal(ours, theirs):
        return False
    return np.array_equal(np.sort(ours.view(np.uint32)), np.sort(theirs.view(np.uint32)))


def laid_out_as(original: Allocation, port: Allocation, offset: int) -> Allocation:
    if port.size == original.size or port.contents is None:
        return port
    rows, fill = Rows.between(original, port, offset), port.fill or 0
    copies = [(at, data[part]) for start, data in port.host_copies for at, part in rows.pieces(start, len(data))]
    inputs = [
        replace(given, offset=at, size=part.stop - part.start, data=None if given.data is None else given.data[part])
        for given in port.inputs
        for at, part in rows.pieces(given.offset, given.size)
    ]
    return replace(
        port,
        size=original.size,
        contents=rows.gathered(port.contents, fill),
        host_copies=copies,
        landings=[],
        inputs=inputs,
        states={launches: rows.gathered(state, fill) for launches, state in port.states.items()},
    )
