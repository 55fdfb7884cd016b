"""wmma in all three dialects, against NumPy and the PTX manual."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

PROGRAMS = Path(__file__).with_name("tensor_cores")
WARPS, IDLE_WARP, LD = 5, 2, 48  # as in products.cuh
SHAPES = (16, 16, 16), (32, 8, 16), (8, 32, 16)
slow = pytest.mark.slow


@dataclass(frozen=True)
class Product:
    shape: tuple[int, int, int]
    types: tuple[str, str, str]  # of the operands, of C and of D
    layouts: tuple[str, str, str, str]

    @property
    def call(self):
        a, b, c, d = self.layouts
        given = ", ".join([*map(str, self.shape), *self.types])
        return f"show<{given}, tc::{a}_major, tc::{b}_major>(tc::mem_{c}_major, tc::mem_{d}_major);"

    def expected(self):
        (m, n, k), (operands, before, after) = self.shape, self.types
        memory = [numbers(*pair) for pair in ((operands, 2), (operands, 3), (before, 5), (after, 7))]
        views = (own if layout == "row" else own.mT for own, layout in zip(memory, self.layouts, strict=True))
        a, b, c, d = views
        for warp in set(range(WARPS)) - {IDLE_WARP}:
            d[warp, :m, :n] = a[warp, :m, :k] @ b[warp, :k, :n] + c[warp, :m, :n]
        return memory[3].ravel()


def numbers(kind, seed):
    index = np.arange(WARPS * 32 * LD).reshape(WARPS, 32, LD)
    drawn = (index * index % 1009 * seed + index) % 1013
    whole = {"signed char": np.int8, "unsigned char": np.uint8, "int": np.int32}.get(kind)
    return drawn.astype(whole).astype(float) if whole else (drawn % 17 - 8) / 4


def all_products():
    types = [("half", "float", "float"), ("half", "half", "half"), ("__nv_bfloat16", "float", "float")]
    types += [(operands, "int", "int") for operands in ("signed char", "unsigned char")]
    kinds = [*itertools.product(SHAPES, types)]
    kinds += [(SHAPES[0], ("half", "half", "float")), (SHAPES[0], ("half", "float", "half"))]
    kinds += [((16, 16, 8), ("tc::precision::tf32", "float", "float")), ((8, 8, 4), ("double",) * 3)]
    layouts = list(itertools.product(("row", "col"), repeat=4))
    return [Product(*kind, layouts[7 * number % 16]) for number, kind in enumerate(kinds)]


def products_program(products):
    calls = "\n".join(product.call for product in products)
    return pk.loads(f"{(PROGRAMS / 'products.cuh').read_text()}\nint main() {{\n{calls}\n}}\n")


def rows_of(result):
    assert result.outcome.status == 0, result.outcome.stderr
    return [np.array(line.split(), float) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("dialect", "widths", "step"),
    [
        ("cuda", [32], 1),
        ("hip", [32, 64], 7),
        pytest.param("hip", [32, 64], 1, marks=slow),
        pytest.param("sycl", [32], 1, marks=slow),
    ],
)
def test_each_type_shape_and_layout_multiplies_as_numpy_does(run, dialect, widths, step):
    products = all_products()[::step]
    program = products_program(products)
    for lanes in widths:
        for product, row in zip(products, rows_of(run(program, dialect, lanes)), strict=True):
            np.testing.assert_array_equal(row, product.expected(), err_msg=f"{product} at {lanes} lanes")


def manuals_places():
    """Rows and columns by lane and element, from the manual's figures for mma.m16n8k16 and mma.m16n8k8."""
    group, thread = np.divmod(np.arange(32), 4)
    pair = [2 * thread, 2 * thread + 1]
    a = [(row, column + right) for right in (0, 8) for row in (group, group + 8) for column in pair]
    b = [(row + down, group + right) for right in (0, 8) for down in (0, 8) for row in pair]
    short_a = [(group, thread), (group + 8, thread), (group, thread + 4), (group + 8, thread + 4)]
    short_b = [(thread, group), (thread + 4, group), (thread, group + 8), (thread + 4, group + 8)]
    return a + a, b + b, a, short_a, short_b


@pytest.mark.parametrize("dialect", ["cuda", pytest.param("hip", marks=slow), pytest.param("sycl", marks=slow)])
def test_elements_are_where_nvidia_has_them_and_round_and_saturate_as_there(run, dialect):
    *shown, above, below = rows_of(run(pk.load(PROGRAMS / "elements.cu"), dialect))
    *tiles, truncated, rounded, ties = (row.reshape(32, 16) for row in shown)
    for tile, places in zip(tiles, manuals_places(), strict=True):
        numbered = [16 * row + column for row, column in places] + [np.full(32, -1)] * (16 - len(places))
        np.testing.assert_array_equal(tile, np.transpose(numbered))
    assert (truncated[:, :8] == 1).all() and (rounded[:, :8] == 1 + 2**-10).all()
    np.testing.assert_array_equal(ties[:, :8].ravel(), -1 - np.floor(np.arange(256) / 4 + 0.5) / 1024)
    whole = 2**31 - 6 + 16 * 100 * 100
    assert [*above, *below] == [whole - 2**32, 2**31 - 1, 2**32 - whole, -(2**31)]
