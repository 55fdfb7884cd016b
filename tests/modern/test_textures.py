"""Textures and surfaces in all three dialects, against NumPy."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

FEATURES = Path(__file__).parent.parent / "features"
DIALECTS = ("cuda", "hip", "sycl")
LANE = np.arange(64)
AT = [LANE * (7 + 6 * axis) % (67 - 8 * axis) / 8 - 2 for axis in range(3)]
DIRECTION = np.array([LANE * 5 % 13 - 6.137, LANE * 7 % 11 - 5.271, LANE * 3 % 17 - 8.419])
MARGIN = 8


def texels(*shape, level=0):
    """The slowest axis comes first."""
    return (np.arange(np.prod(shape)) ** 2 % 23 + 100.0 * level).reshape(shape)


def padded(array, modes):
    for axis, mode in enumerate(modes):
        widths = [(MARGIN, MARGIN) if own == axis else (0, 0) for own in range(array.ndim)]
        array = np.pad(array, widths, mode, **({"constant_values": -5} if mode == "constant" else {}))
    return array


def sampled(array, at, linear, modes=None):
    """A linear filter weights each texel by a tent around its centre."""
    array = padded(array, modes or ["edge"] * array.ndim)
    if not linear:
        return array[tuple(np.floor(own).astype(int) + MARGIN for own in at)]
    tents = (
        np.maximum(0, 1 - abs(own[:, None] + MARGIN - 0.5 - np.arange(size)))
        for own, size in zip(at, array.shape, strict=True)
    )
    axes = "xyz"[: array.ndim]
    return np.einsum(f"{axes},{','.join(f'n{axis}' for axis in axes)}->n", array, *tents)


def on_cube(faces):
    """By the table of faces in CUDA's programming guide."""
    (x, y, z), axis = DIRECTION, abs(DIRECTION).argmax(0)
    face = 2 * axis + (DIRECTION[axis, LANE] < 0)
    s, t = np.array([(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)])[face, :, LANE].T
    s, t = (((own / abs(DIRECTION).max(0) + 1) / 2 * faces.shape[-1]).astype(int) for own in (s, t))
    return faces[face, t, s]


def of_levels():
    x, y, level = (LANE % 8 + 0.25) / 8, (LANE // 8 + 0.25) / 8, np.clip(LANE % 13 * 0.3125 - 0.25, 0, 2.75)

    def mipmap(layers, sizes, linear, read):
        levels = [read(texels(*layers, *(max(1, size >> n) for size in sizes), level=n)) for n in range(4)]
        weights = np.maximum(0, 1 - abs((level if linear else np.floor(level + 0.5)) - np.arange(4)[:, None]))
        return (weights * levels).sum(0)

    def point(array, *at):
        return sampled(array, [own * size for own, size in zip(at, array.shape, strict=True)], False)

    return [
        mipmap([], [8], False, lambda array: point(array, x)),
        mipmap([], [4, 8], True, lambda array: point(array, y, x)),
        mipmap([], [8, 2, 4], True, lambda array: point(array, x, y, x)),
        mipmap([2], [8], True, lambda array: point(array[1], x)),
        mipmap([2], [4, 8], False, lambda array: point(array[1], y, x)),
        mipmap([6], [8, 8], True, on_cube),
        mipmap([2, 6], [8, 8], False, lambda array: on_cube(array[1])),
    ]


def of_formats():
    words = ((np.arange(256) * 2731 + 32768) & 0xBFFF).astype(np.uint16)
    colours = words.view(np.uint8)[:256].reshape(64, 4) / 255
    blue = np.where(colours[:, 2] <= 0.04045, colours[:, 2] / 12.92, ((colours[:, 2] + 0.055) / 1.055) ** 2.4)
    return [words.view(np.float16)[129::2], blue, colours[:, 3], np.maximum(-1, words.view(np.int16)[:64] / 32767)]


def assert_holds(report, expected):
    for dialect in DIALECTS:
        for name, values in expected.items():
            found = report.arrays[dialect][name]
            found = found.view(np.float32) if found.dtype.names else found
            np.testing.assert_allclose(found, np.ravel(values), rtol=1e-6, err_msg=f"{name} in {dialect}")


@pytest.mark.slow
def test_volumes_layers_cubemaps_gathers_and_mipmaps():
    modes, layer = ["wrap", "edge", "symmetric", "constant"], np.minimum(LANE % 4, 2)
    pairs = padded(texels(4, 5, 2), ["edge"] * 2)
    i, j = (np.floor(own - 0.5).astype(int) + MARGIN for own in AT[:2])
    expected = {
        "of_volume": [
            sampled(texels(2, 4, 4), AT[::-1], k % 2, [modes[(k // 2 + axis) % 4] for axis in (2, 1, 0)])
            for k in range(8)
        ],
        "of_layers": [
            np.choose(layer, [sampled(line, AT[:1], True) for line in texels(3, 5)]),
            np.choose(layer, [sampled(plane, AT[1::-1], True) for plane in texels(3, 4, 5)]),
        ],
        "of_cubes": [on_cube(texels(6, 8, 8)), np.choose(LANE % 2, [*map(on_cube, texels(2, 6, 8, 8))])],
        "gathered": np.transpose([pairs[j + dy, i + dx, LANE % 2] for dx, dy in ((0, 1), (1, 1), (1, 0), (0, 0))]),
        "of_levels": of_levels(),
        "of_formats": of_formats(),
    }
    report = pk.load(FEATURES / "texture_shapes.cu").verify(timed=False)
    assert report.ok, report
    assert_holds(report, expected)


def test_surfaces_their_boundaries_and_copies_of_arrays():
    z, y, x = np.indices((12, 4, 4))
    written = 1 + x + 10 * y + 100 * z

    def read(rows, slices, mode):
        """An axis that a surface lacks has no boundary."""
        array = written[: slices or 1, : rows or 1]
        array = np.pad(array, ((1, 13 - slices) if slices else (0, 0), (1, 1) if rows else (0, 0), (1, 1)), mode)
        return np.broadcast_to(array, (14, 6, 6))

    shapes = [(0, 0), (4, 0), (4, 3), (0, 2), (4, 5), (4, 6), (4, 12)]
    plane = written[0].copy()
    plane[1, 1] += 0x0201 << 16
    plane[3, 3] = -7
    other = plane.copy()
    other[:2, :2] = plane[2:, 2:]
    expected = {
        "values": [[read(*shape, mode) for shape in shapes] for mode in ("constant", "edge")],
        "copied": np.concatenate([plane, other[:, 1:3], written[1:3, 2:, 1:3]], None),
    }
    report = pk.load(FEATURES / "surfaces.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    for dialect in DIALECTS:
        for name, values in expected.items():
            np.testing.assert_array_equal(report.arrays[dialect][name], np.ravel(values), f"{name} in {dialect}")
