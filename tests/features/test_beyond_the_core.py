"""Halves, groups, textures, rare intrinsics and repairs, in all three dialects, against NumPy or plain arithmetic."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

HERE = Path(__file__).parent
DIALECTS = ("cuda", "hip", "sycl")


def check(kernel, *arguments, expected, **options):
    report = kernel.verify(*arguments, expected=lambda *_: expected, timed=False, **options)
    assert report.ok and report.verdicts.keys() == {"hip", "sycl", "numpy"}, report
    return report


def bfloat(values):
    """To 8 significant bits, with ties to even."""
    fraction, exponent = np.frexp(np.asarray(values, float))
    return np.ldexp(np.rint(fraction * 256), exponent - 8)


def test_halves():
    half, lane = np.float16, np.arange(32)
    a, y = np.linspace(-3, 3, 32).astype(half), np.linspace(0.7, 4.1, 32, dtype=np.float32)
    b, c = y.astype(half), bfloat(y)

    def fused(x, y, z):
        return (x.astype(float) * y + z).astype(half)

    columns = [
        a * b - a, a + a + b, (a - b) / (b * b), fused(a, b, lane), np.maximum(abs(a), -b) + np.minimum(a, b),
        np.sqrt(b) + np.floor(a), (a > b) + 2 + 4 * (a < b), np.rint(a) + 77.0, fused(a, b, 1), fused(b, 0.5, 1),
        np.maximum(a, b).astype(np.float32) + (b + a), b > 2, a[lane ^ 1], b[lane ^ 2],
        np.ceil(a).clip(0) + np.floor(a) + lane, 2 * a, np.sign(a) * (abs(a) > 65520 / 60000),
        c, bfloat(c + bfloat(c * c)), bfloat(c * c), bfloat(3 * c),
    ]  # fmt: skip
    expected = {"out": np.stack(columns, axis=1).astype(np.float32), "sum": half([240, 256])}
    kernel = pk.load(HERE / "halves.cu").kernels["narrow"][1, 32]
    check(kernel, a, y, np.zeros_like(expected["out"]), len(columns), np.zeros(2, half), expected=expected)


@pytest.mark.slow
def test_complex_numbers():
    z = (np.arange(6) - 2.5 + 1j * np.arange(6) ** 2 / 4).astype(np.complex64)
    b, c = 1.5 + 1j * (np.arange(6) - 2), np.arange(6) - 2 + 1.5j
    wide = z.astype(complex)
    expected = np.stack([wide * b - wide.conj(), wide / c, wide * c + wide + c, abs(wide) + 1j * wide.real], axis=1)
    pairs = expected.view(float).reshape(-1, 2)
    kernel = pk.load(HERE / "halves.cu").kernels["complexes"][1, 6]
    check(kernel, z.view(np.float32).reshape(-1, 2), np.zeros_like(pairs), expected=pairs)


def directed(exact, toward):
    near = np.float32(exact)
    passed = (Fraction(float(near)) - Fraction(exact)) * toward < 0
    return float(np.nextafter(near, np.float32(toward * np.inf)) if passed else near)


@pytest.mark.slow
def test_conversions():
    xs = np.float32([0.5, 1.5, -2.5, -0.3, 7.9, 3e9, -3e9])
    ns = np.int64([1, 16777217, -16777217, 2**40 + 1, -(2**40) - 1, 99999999, 2**53 + 1])

    def within(value, least, most):
        return min(max(value, least), most)

    rows = [
        [
            within(round(x), -(2**31), 2**31 - 1), within(math.ceil(x), 0, 2**32 - 1), math.floor(x),
            within(int(x), -(2**31), 2**31 - 1), max(round(x), 0), directed(n, -1 if n > 0 else 1), directed(n, 1),
            directed(abs(n) % 10**8 * (1 if n > 0 else -1), -1), float(abs(n)), directed(float(n) / 3, -1), x,
        ]
        for x, n in zip(xs.tolist(), ns.tolist(), strict=True)
    ]  # fmt: skip
    expected = np.array(rows, float)
    kernel = pk.load(HERE / "rare_intrinsics.cu").kernels["conversions"][1, len(xs)]
    check(kernel, xs, ns, np.zeros_like(expected), expected.shape[1], expected=expected, rtol=0, atol=0)


def word(parts, dtype):
    return int(parts.astype(dtype).view(np.uint32)[0])


def test_word_intrinsics():
    v = np.random.default_rng(5).integers(0, 2**32, 64, dtype=np.uint32)
    values, rows = v.tolist(), []
    for i, (a, b) in enumerate(zip(values, np.roll(v, -1).tolist(), strict=True)):
        warp, both = values[i // 32 * 32 :][:32], np.uint32([a, b])
        raw, signed = both.view(np.uint8).astype(int), both.view(np.int8).astype(int)
        halved = [int(word / 2) for word in both.view(np.int32).tolist()]
        rows.append([
            int.from_bytes(bytes(raw[[0, 4, 1, 7]].tolist()), "little"), int(raw[:4] @ raw[4:]) + 5,
            (int(signed[:4] @ signed[4:]) - 5) % 2**32, a * 0x100000001 * (b * 0x100000003 % 2**64) >> 64,
            (abs(a - b) + 1 + abs(halved[0] - halved[1])) % 2**32,
            ((b << 32 | a) << i % 32 >> 32) % 2**32, ((b << 32 | a) >> i % 32) % 2**32, min(a, b),
            word(np.maximum(signed[:4], signed[4:]), "i1"),
            word(np.subtract(*both.view(np.uint16).reshape(2, 2)), "u2") ^ word(255 * (raw[:4] > raw[4:]), "u1"),
            sum(1 << lane for lane, other in enumerate(warp) if other % 3 == a % 3), sum(other % 100 for other in warp),
            max(warp) - min(warp),
        ])  # fmt: skip
    expected = {"out": np.array(rows, np.uint64), "total": [63 * 32, 63]}
    kernel = pk.load(HERE / "rare_intrinsics.cu").kernels["words"][1, 64]
    check(kernel, v, np.zeros_like(expected["out"]), 13, np.zeros(2, np.int32), expected=expected)


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_simd_intrinsics_give_what_the_hardware_does(to):
    rows = [line.split() for line in (HERE / "simd_on_h100.txt").read_text().splitlines()[1:]]
    table = {name: np.uint32([int(digits, 16) for digits in values]) for name, *values in rows}
    a, b = table.pop("a"), table.pop("b")
    unary = {f"__v{name}{count}" for name in ("abs", "absss", "neg", "negss") for count in (2, 4)}
    calls = "".join(f"*out++ = {name}(*a{', *b' * (name not in unary)});" for name in table)
    kernel = pk.loads(f"""__global__ void parts(const unsigned *a, const unsigned *b, unsigned *out) {{
        a += threadIdx.x, b += threadIdx.x, out += threadIdx.x * {len(table)}; {calls} }}""").kernels["parts"]
    expected = np.stack(list(table.values()), axis=1)
    report = kernel[1, len(a)].verify(a, b, np.zeros_like(expected), expected=lambda *_: expected, to=to, timed=False)
    assert report.ok and report.verdicts["numpy"] == "identical", report


def test_groups():
    rank = np.arange(64)
    value = rank * rank % 17
    warps, eights = value.reshape(2, 32), value.reshape(8, 8)
    columns = [
        warps.sum(1).repeat(32), eights.max(1).repeat(8), eights.cumsum(1).ravel(), warps.cumsum(1).ravel() - value,
        eights[:, 0].repeat(8) + 100 * value[np.where(rank % 8 < 5, rank + 3, rank)],
        (eights % 2 @ 2 ** np.arange(8)).repeat(8), rank // 8 + 20 + 100 * (rank % 8) + 64000,
        value.sum() * (rank == 0), value.reshape(4, 16).sum(1).repeat(16) * (rank % 16 == 0),
    ]  # fmt: skip
    report = pk.load(HERE / "groups.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    np.testing.assert_array_equal(report.arrays["cuda"]["out"].reshape(64, 9), np.stack(columns, axis=1))
    assert report.arrays["cuda"]["thirds"].tolist() == [32, sum(range(32))]
    np.testing.assert_array_equal(report.arrays["cuda"]["ring"], np.roll(10 * np.arange(300), -210) + 3)


def test_textures():
    texels = (np.arange(32) ** 2 % 23).reshape(4, 8).astype(float)
    x, y = np.arange(24) * 0.75 - 5.125 + 16, np.arange(8)[:, None] * 1.25 - 3.0625 + 16
    planes = []
    for mode in ("wrap", "edge", "symmetric", "constant"):
        padded = np.pad(texels, 16, mode)
        (across, i), (down, j) = np.modf(x - 0.5), np.modf(y - 0.5)
        corners = [[padded[j.astype(int) + dy, i.astype(int) + dx] for dx in (0, 1)] for dy in (0, 1)]
        top, bottom = ((1 - across) * left + across * right for left, right in corners)
        planes += [padded[y.astype(int), x.astype(int)], (1 - down) * top + down * bottom]
    index, levels = np.arange(10), np.pad((8 * np.arange(32) + 1).reshape(8, 4) / 255, ((1, 2), (0, 0)))
    fetched = [
        levels[index, 2], np.interp(index * 0.75, np.arange(8) + 0.5, texels[2]), -7 * (2 * index + 1),
        texels[1, np.clip(index - 1, 0, 7)], levels[index + 1, 0],
    ]  # fmt: skip
    report = pk.load(HERE / "textures.cu").verify(timed=False)
    assert report.ok, report
    for dialect in DIALECTS:
        np.testing.assert_allclose(report.arrays[dialect]["samples"].reshape(8, 8, 24), planes, rtol=1e-6)
        np.testing.assert_allclose(report.arrays[dialect]["fetched"].reshape(10, 5), np.transpose(fetched), rtol=1e-6)


def early_return(v):
    out = np.zeros(128, int)
    for start in (0, 64):
        alive = start + np.flatnonzero(v[start:100][:64] >= 0)
        sums = v[alive].astype(int)
        for _ in range(3):
            sums += sums[:2].sum()
        out[alive] = sums * 100 + (sums % 2).sum()
    return np.where((v < 0) & (np.arange(128) < 100), -1, out)


def ragged_loop(v):
    odd = np.pad(v[:100] % 2, (0, 28)).reshape(4, 32).sum(1).repeat(32) * (np.arange(128) < 100)
    return np.tile(odd[:64] + odd[64:], 2)


THREAD = np.arange(128)
REPAIRED = {
    "early_return": early_return,
    "guarded_barrier": lambda v: np.where(THREAD < 100, v[THREAD // 64 * 64 + THREAD % 64 // 2], 7),
    "ragged_loop": ragged_loop,
    "half_a_warp": lambda v: (v + v[THREAD ^ 8] * (THREAD % 32 < 16)).reshape(4, 32).sum(1).repeat(32),
    "in_step": lambda v: v.reshape(4, 32).cumsum(1).ravel() + 1000 * v.reshape(2, 64).sum(1).repeat(64),
}


def test_repairs(tmp_path):
    """One program runs every kernel, since each build of SYCL takes seconds."""
    v = np.random.default_rng(4).integers(0, 50, 128, dtype=np.int32)
    v[[5, 70]] = -3
    calls = "".join(f"{name}<<<2, 64>>>(in, 100, out + {128 * index});" for index, name in enumerate(REPAIRED))
    main = f"""int main() {{
        int values[] = {{{", ".join(map(str, v))}}}, *in, *out;
        cudaMalloc(&in, sizeof values); cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
        cudaMalloc(&out, {len(REPAIRED)} * sizeof values); cudaMemset(out, 0, {len(REPAIRED)} * sizeof values);
        {calls}
    }}"""
    report = pk.loads((HERE / "divergent_barriers.cu").read_text() + main).verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    for row, (name, oracle) in zip(report.arrays["cuda"]["out"].reshape(-1, 128), REPAIRED.items(), strict=True):
        np.testing.assert_array_equal(row, oracle(v), name)
    assert set(report.notes.severity) == {"info"}
    assert {"early-return", "in-step"} <= set(report.notes.id)


def test_hidden_names_and_kernel_pointers():
    report = pk.load(HERE / "macros_and_kernel_pointers.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    first, last = (((3 * thread + 4 + 10) * 2 + 3) * 2 for thread in (0, 7))
    assert report.stdout["cuda"] == f"{first} {last}\ncopied 0\n0 0\n33 59\n"
    assert set(report.notes.severity) == {"info"}


@pytest.mark.parametrize("dialect", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_a_branch_that_was_left_out_is_ported_too(dialect):
    port = pk.load(HERE / "macros_and_kernel_pointers.cu").translate(dialect)
    report = pk.load(HERE / "macros_and_kernel_pointers.cu", defines=["SQUARES"]).verify(
        to=dialect, **{dialect: port.code}, timed=False
    )
    assert report.ok, report
    assert report.stdout[dialect].startswith(f"{((1009 + 1009 + 10) * 2 + 3) * 2} ")


@pytest.mark.parametrize("dialect", ["cuda", "hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_arguments_with_destructors_macros_in_kernels_and_a_wait_for_a_callback(run, dialect):
    # bfloat16 rounds 257 to 256.
    assert (
        run(pk.load(Path(__file__).with_name("destructors_and_callbacks.cu")), dialect).stdout
        == f"{32 * (2 + 5 + 256)}\n"
    )


@pytest.mark.slow
def test_a_grids_blocks_and_the_longer_norms():
    kernel = pk.loads("""#include <cooperative_groups.h>
    __global__ void k(double *out) {
        const auto grid = cooperative_groups::this_grid();
        const double x = grid.block_rank();
        int times;
        double *row = out + 5 * grid.block_rank();
        row[0] = grid.num_blocks(), row[1] = rnorm3d(x, 1, 2), row[2] = norm4d(x, 1, 2, 3);
        row[3] = remquo(x, 3.0, &times), row[4] = times;
    }""").kernels["k"][(3, 2), 1]
    x = np.arange(6.0)
    expected = np.stack(
        [x * 0 + 6, (x**2 + 5) ** -0.5, (x**2 + 14) ** 0.5, x - 3 * np.rint(x / 3), np.rint(x / 3)], axis=1
    )
    check(kernel, np.zeros_like(expected), expected=expected)
