"""What each program in this folder computes, by NumPy: (the buffer that holds the result, its values)."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent


def samples(count, seed):
    return 0.5 + ((np.arange(count, dtype=np.uint32) + np.uint32(seed)) * np.uint32(2654435761) >> 12) / 2**20


def saxpy():
    return "d_y", np.float32(2.5 * samples(10000, 1) + samples(10000, 77777) + 0.25)


def matmul():
    return "d_c", np.float32(samples(10000, 1).reshape(100, 100) @ samples(10000, 77777).reshape(100, 100))


def transpose():
    return "d_out", np.float32(samples(70 * 45, 1).reshape(45, 70).T)


def tree_reduction():
    return "d_out", np.bincount(np.arange(50001) // 128 % 8, samples(50001, 1) / 3)


def shuffle_reduction():
    return "d_out", np.float32([1.5 * samples(100000, 1).sum()])


def scan():
    return "d_values", np.cumsum(np.arange(5000) * 7 % 13 + 1, dtype=np.int32)


def histogram():
    bins = np.sqrt(np.float32(samples(30000, 1) - 0.5)) * 64
    return "d_bins", np.uint32(np.bincount(np.minimum(bins.astype(int), 63), minlength=64))


def stencil():
    grid = samples(61 * 37, 1).reshape(37, 61)
    for _ in range(10):
        around = grid[1:-1, :-2] + grid[1:-1, 2:] + grid[:-2, 1:-1] + grid[2:, 1:-1]
        grid[1:-1, 1:-1] = 0.6 * grid[1:-1, 1:-1] + 0.1 * around
    return "d_now", grid


def nbody():
    bodies = samples(2048, 1).reshape(512, 4)
    r = bodies[None, :, :3] - bodies[:, None, :3]
    strength = bodies[None, :, 3] * ((r**2).sum(axis=2) + 0.01) ** -1.5
    return "d_out", np.float32((r * strength[..., None]).sum(axis=1))


def streams():
    left, right = samples(8000, 1).reshape(2, 4000)
    return "d_out", np.float32((2 * left + 1) * (3 * right + 1))


ORACLES = {
    oracle.__name__: oracle
    for oracle in (
        saxpy,
        matmul,
        transpose,
        tree_reduction,
        shuffle_reduction,
        scan,
        histogram,
        stencil,
        nbody,
        streams,
    )
}


def agrees(raw, expected):
    """Whether bytes hold `expected`, to within what summing in another order or precision explains."""
    if len(raw) != expected.nbytes:
        return False
    found, expected = np.frombuffer(raw, expected.dtype), expected.ravel()
    allowed = {"float32": 5e-5, "float64": 1e-11}.get(expected.dtype.name, 0)
    return bool(np.allclose(found, expected, rtol=allowed, atol=allowed * np.abs(expected).mean()))
