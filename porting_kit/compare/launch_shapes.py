"""The rows and columns of a buffer, from its pitch or the launches that it was passed to."""

import math

from porting_kit.recording.journal import Allocation, FlatLaunch

Shape = tuple[int, int]


def launch_shape(allocation: Allocation, count: int) -> Shape | None:
    """(rows, columns) of a buffer of `count` elements, with x as the column. None unless the launches agree on one."""
    if allocation.pitch:
        rows = allocation.size // allocation.pitch
        if count % rows == 0 and count > rows:
            return rows, count // rows  # with the padding, since `count` includes it
    # From the strongest evidence to the weakest. A launch that cannot cover the buffer says nothing about it.
    for reading in (_element_per_thread, _square_tiles, _square_grid):
        if fits := [shapes for launch in allocation.flat_launches if (shapes := reading(launch, count))]:
            agreed = set.intersection(*fits)
            best = {shape for shape in agreed if shape[0] == shape[1]} or agreed
            return best.pop() if len(best) == 1 else None
    return None


def _element_per_thread(launch: FlatLaunch, count: int) -> set[Shape]:
    return _covered(launch.grid, launch.block, count)


def _square_tiles(launch: FlatLaunch, count: int) -> set[Shape]:
    """A block of 32x8 threads that steps down a tile of 32x32."""
    across, down = launch.block
    return _covered(launch.grid, (across, across), count) if down > 1 and across % down == 0 else set()


def _square_grid(launch: FlatLaunch, count: int) -> set[Shape]:
    """Square tiles of any size, with several elements to a thread."""
    across, down = launch.grid
    side = math.isqrt(count)
    fits = across == down > 1 and side * side == count >= math.prod(launch.grid + launch.block)
    return {(side, side)} if fits else set()


def _covered(grid: tuple[int, int], tile: tuple[int, int], count: int) -> set[Shape]:
    """The shapes that round up to exactly this grid of tiles."""
    widths, heights = (
        range(max((tiles - 1) * size + 1, 2), tiles * size + 1) for tiles, size in zip(grid, tile, strict=True)
    )
    return {(count // width, width) for width in widths if count % width == 0 and count // width in heights}
