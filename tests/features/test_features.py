"""Each intrinsic and API row, in all three dialects, against NumPy or CUDA's documentation.

CUDA and HIP share the engine, so a fault in it would cancel out in a verdict. These values do not come from it.
"""

import math
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

HERE = Path(__file__).parent
ALL_AGREE = {"hip", "sycl", "numpy"}


def assert_all_agree(report):
    assert report.ok and report.verdicts.keys() == ALL_AGREE, report


def warp_rows(values, block):
    x, y, _ = block
    rows = []
    for rank, value in enumerate(values):
        lane = rank % 32
        warp = values[rank - lane :][:32]
        rows.append(
            [
                warp[3],
                warp[lane - 2] if lane >= 2 else value,
                value if lane + 5 >= 32 else warp[lane + 5] if lane + 5 < len(warp) else 0,
                warp[lane ^ 1],
                warp[lane // 4 * 4 + 1],
                2 * warp[lane | 1] + 1,
                sum(1 << index for index, other in enumerate(warp) if other % 3 == 0),
                2 * (7 in warp) + all(other > 0 for other in warp),
                (1 << len(warp)) - 1,
                warp[lane & ~4],
                sum(other % 2 for other in values),
                rank % x + 100 * (rank // x % y) + 10000 * (rank // x // y),
            ]
        )
    return rows


@pytest.mark.parametrize("block", [(128, 1, 1), (16, 8, 1), (8, 4, 3), (40, 1, 1), (12, 6, 1)], ids=str)
def test_warp_functions(block):
    threads = math.prod(block)
    values = np.random.default_rng(1).integers(0, 60, (2, threads), dtype=np.int32)
    expected = np.array([warp_rows(row.tolist(), block) for row in values], np.uint32)
    kernel = pk.load(HERE / "warps.cu").kernels["exchange"][2, block]
    assert_all_agree(kernel.verify(values, np.zeros_like(expected), expected=lambda *_: expected, timed=False))


def test_lanes_that_store_nothing_still_take_part():
    program = pk.loads("""
        __global__ void sums(const int *in, int *out) {
            int value = in[blockIdx.x * 32 + threadIdx.x];
            for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(0xffffffff, value, offset);
            if (threadIdx.x == 0) out[blockIdx.x] = value;
        }
        __global__ void counts(const int *in, int *out) {
            const unsigned odd = __ballot_sync(0xffffffff, in[blockIdx.x * 32 + threadIdx.x] % 2);
            if (threadIdx.x == 0) out[blockIdx.x] = __popc(odd);
        }""")
    rows = np.random.default_rng(3).integers(0, 99, (4, 32), dtype=np.int32)
    for name, expected in (("sums", rows.sum(axis=1)), ("counts", (rows % 2).sum(axis=1))):
        report = program.kernels[name][4, 32].verify(rows, np.zeros(4, np.int32), timed=False)
        assert report.ok, report
        np.testing.assert_array_equal(report.arrays["sycl"]["out"], expected)


def test_float_functions():
    xs, ys = np.linspace(-2.25, 2.5, 20, dtype=np.float32), np.linspace(0.3, 4, 20, dtype=np.float32)
    x, y = xs.astype(float), ys.astype(float)
    erf = np.vectorize(math.erf)
    turns, normal = [np.sin(np.pi * x), np.cos(np.pi * x)], (1 + erf(x / 2**0.5)) / 2
    columns = [
        *[np.sin(x), np.cos(x)] * 2, y**-0.5, y**-0.5, 1 / np.cbrt(y), 1 / np.cbrt(y), *turns * 2, normal, normal,
        np.exp(x), 10**x, np.log(y), np.log2(y), np.log10(y), y**x, np.sin(x), np.cos(x), np.tan(y / 4),
        x / y, x / (y + 1), np.clip(x, 0, 1), y**-0.5, x + y, x - y - 1, (x - 1) * y, x / y, 1 / y, y**0.5,
        x + y, x - y, x * y, x / y, 1 / y, y**0.5, x * y + 1, x * y + 2,
        np.rint(x), np.trunc(x), np.floor(x), np.ceil(x),
        np.minimum(x, y), np.maximum(x, 0.25), y, np.arange(20) ** 0.5, y**2, np.exp(x), abs(x), abs(x),
        np.fmod(x, y), np.arctan2(x, y), np.floor(x), np.sign(x) * np.floor(abs(x) + 0.5), erf(x), np.tanh(x), 8 * x, x,
    ]  # fmt: skip
    expected = np.stack(columns, axis=1)
    kernel = pk.load(HERE / "arithmetic.cu").kernels["floats"][1, 20]
    out = np.zeros(expected.shape, np.float32)
    assert_all_agree(kernel.verify(xs, ys, out, len(columns), expected=lambda *_: expected, timed=False))


def integer_row(index, v):
    def signed(value, bits):
        return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)

    u, wide = v % 2**32, v * 0x100000003 % 2**64
    return [
        u.bit_count(), wide.bit_count(), (u & -u).bit_length() - 1, (wide & -wide).bit_length(),
        32 - u.bit_length(), 64 - wide.bit_length(),
        int(f"{u:032b}"[::-1], 2), signed(int(f"{wide:064b}"[::-1], 2), 64),
        int(math.fmod(v, 4096)) * -77, (v & 4095) * 77, v * -123456789 >> 32, u * 4000000000 >> 32,
        int(np.float32(v).view(np.int32)), int(np.float32(u).view(np.uint32)), signed(u & 0xBFFFFFFF, 32),
        u & 0xBFFFFFFF, signed(wide, 64) >> 2 & ~(1 << 62),
        min(u, 5), max(v, -5), abs(v) % 1000, (index - 1) % 2**32 // 2, index * 2654435761 % 2**32 >> 4, 2,
    ]  # fmt: skip


def test_integer_functions():
    values = [0, 1, -1, 2, 96, -4096, 16777217, 2**30 + 8, -(2**30) - 12345]
    expected = np.array([integer_row(index, value) for index, value in enumerate(values)])
    kernel = pk.load(HERE / "arithmetic.cu").kernels["integers"][1, len(values)]
    arguments = np.int32(values), np.zeros_like(expected), expected.shape[1]
    assert_all_agree(kernel.verify(*arguments, expected=lambda *_: expected, timed=False))


def test_atomics():
    v = np.random.default_rng(2).integers(-1000, 1000, 8 * 33, dtype=np.int32)
    reduced = [np.bitwise_and.reduce(v | 0x55), np.bitwise_or.reduce(v), np.bitwise_xor.reduce(v)]
    expected = {
        "out": [v.sum(), -v.sum(), v.min(), v.max(), *reduced, 2 * v.sum(), v[0]],
        "counters": [len(v) % 10, -len(v) % 10],
        "sum": [v.sum() / 2],
    }
    arguments = v, np.int32([0, 0, 0, 0, -1, 0, 0, 0, 0]), np.zeros(2, np.uint32), np.zeros(1)
    kernel = pk.load(HERE / "arithmetic.cu").kernels["atomics"][8, 33]
    assert_all_agree(kernel.verify(*arguments, expected=lambda *_: expected, timed=False))


@pytest.mark.parametrize("dialect", ["cuda", "hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_pointer_attributes_named_streams_and_boxes(dialect, run):
    result = run(pk.load(HERE / "queries.cu"), dialect)
    assert result.stdout.splitlines() == ["000 110 211 310 ", "1 0 5", "7 1 1", "2 4 1"], result.stderr


@pytest.mark.parametrize("dialect", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_wrapped_handles_and_functions_as_values(dialect, run):
    assert run(pk.load(HERE / "handles.cu"), dialect).stdout == f"{3 * 7 * 2}\n"


@pytest.mark.slow
def test_threads_that_make_and_end_streams_side_by_side(run):
    program = pk.loads("""#include <thread>
    __global__ void add(int *total) { atomicAdd(total, 1); }
    int main() {
        int *total;
        cudaMallocManaged(&total, sizeof *total);
        *total = 0;
        std::thread workers[8];
        for (auto &each : workers) each = std::thread([=] {
            for (int turn = 0; turn < 100; ++turn) {
                cudaStream_t stream;
                cudaStreamCreate(&stream);
                add<<<1, 1, 0, stream>>>(total);
                cudaDeviceSynchronize();
                cudaStreamDestroy(stream);
            }
        });
        for (auto &each : workers) each.join();
        printf("%d", *total);
    }""")
    assert run(program, "sycl").stdout == str(8 * 100)


@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
def test_runtime_api(dialect, run):
    result = run(pk.load(HERE / "runtime.cu"), dialect)
    assert (result.stdout, result.outcome.status) == ((HERE / "runtime.out").read_text(), 0), result.stderr


def test_language():
    lane = np.arange(64)
    expected = [
        (64 - lane) % 64 + 1 + np.where(lane % 2, 200, 100),
        10 + (lane + 10) + (2 * (lane + 1) + 11 + lane) + np.array([2, 3, 5])[lane % 3] + 1,
        256 + (lane ^ 32) + 1,
        3 * (63 - lane),
        63 - lane + 64,
    ]
    report = pk.load(HERE / "language.cu").verify(timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    np.testing.assert_array_equal(report.arrays["cuda"]["out"].reshape(5, 64), expected)
    assert set(report.notes.query("severity != 'info'").id) == {"extension", "dynamic-shared"}


def test_idioms():
    lane = np.arange(32)
    wraps_low = lane * 2654435761 % 2**32 < 2**31
    report = pk.load(HERE / "idioms.cu").verify(timed=False)
    assert report.ok, report
    expected = [*lane + 2, *lane / 2, *np.minimum(lane, 9) + 8, *4 + 10 * wraps_low, 31]
    expected += [*6 * ((lane + 1) // 2 + 100 * np.rint(lane / 2)) + np.rint(lane / 2)]
    for dialect in ("cuda", "hip", "sycl"):
        np.testing.assert_allclose(report.arrays[dialect]["out"], expected, rtol=1e-6)


def test_liberties():
    lane = np.arange(32)
    places, shorts = lane // 8 * 10 + lane % 8, np.minimum((lane * 2000).astype(np.float16).astype(int), 32767)
    expected = [places, np.minimum(lane + 1, 31), 2 * places, lane % 2 == 0, lane, shorts, np.full(32, 7)]
    report = pk.load(HERE / "nvcc_extensions.cu").verify(timed=False)
    assert report.ok and "aliasing" in set(report.notes.id), report
    for dialect in ("cuda", "hip", "sycl"):
        np.testing.assert_array_equal(report.arrays[dialect]["out"].view(np.float32).reshape(7, 32), expected)


@pytest.mark.parametrize("wide", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_shared_memory_under_an_if_in_two_scopes_and_from_a_macro(wide):
    lane = np.arange(32)
    expected = [31 - lane + (100.5 if wide else 7), (lane ^ 1) + (lane ^ 2) / 4, (lane ^ 4) + (lane ^ 8) / 2]
    # The port is made with one branch active, and has to hold for the other too.
    port = pk.load(HERE / "branches.cu").translate("sycl").code
    report = pk.load(HERE / "branches.cu", defines=["WIDE"] * wide).verify(sycl=port, to="sycl", timed=False)
    assert report.ok, report
    np.testing.assert_array_equal(report.arrays["sycl"]["out"].view(np.float32).reshape(3, 32), expected)


@pytest.mark.slow
def test_shared_memory_of_a_type_that_is_defined_on_the_spot():
    kernel = pk.loads("""template <int N> __global__ void k(int *out) {
        typedef float Real;
        __shared__ union { int whole[N]; Real parts[N]; } room;
        __shared__ struct Pair { int a, b; } pairs[2];
        room.whole[threadIdx.x] = threadIdx.x;
        if (threadIdx.x < 2) pairs[threadIdx.x] = {1, 2};
        __syncthreads();
        out[threadIdx.x] = room.whole[N - 1 - threadIdx.x] + pairs[1].b;
    }""").kernels["k<32>"][1, 32]
    expected = np.arange(32, dtype=np.int32)[::-1] + 2
    report = kernel.verify(np.zeros(32, np.int32), expected=lambda _: expected, to="sycl", timed=False)
    assert report.ok, report


@pytest.mark.slow
def test_a_sycl_port_that_never_makes_a_queue():
    assert pk.loads('int main() { puts("a"); }').verify(to="sycl", timed=False).verdicts == {"sycl": "identical"}


def test_a_float_that_does_not_fit_its_integer_saturates():
    """As the PTX manual gives it for `cvt.rzi`."""
    x = np.float32([-1e30, -3e9, -1.5, 0.5, 3e9, 5e9, np.inf, np.nan])
    whole = np.trunc(np.nan_to_num(x.astype(float)))
    expected = {
        name: whole.clip(np.iinfo(kind).min, np.iinfo(kind).max).astype(kind)
        for name, kind in (("a", np.int32), ("b", np.uint32))
    }
    kernel = pk.loads("""__global__ void cast(const float *x, int *a, unsigned *b) {
        a[threadIdx.x] = x[threadIdx.x], b[threadIdx.x] = x[threadIdx.x]; }""").kernels["cast"][1, len(x)]
    report = kernel.verify(
        x, *map(np.zeros_like, expected.values()), expected=lambda *_: expected, to="hip", timed=False
    )
    assert report.ok, report


def test_references_functions_and_lists_as_arguments():
    program = pk.loads("""#include <cuda.h>
    struct Tally { int sum, most; };
    __device__ int larger(int a, int b) { return a > b ? a : b; }
    template <class Op> __device__ int folded(const int *x, Op op) { return op(op(x[0], x[1]), x[2]); }
    __global__ void k(Tally &tally, const int *x) { tally.sum += x[1], tally.most = folded(x, larger); }
    const char *named(cudaError_t error) {
        switch (error) {
        case cudaErrorLaunchTimeout: return "late";
        case cudaErrorApiFailureBase: return "base";
        default: return "other";
        }
    }
    #define GIVEN given, sizeof given
    int main() {
        Tally *tally;
        int *x, given[] = {4, 9, 2};
        cudaMallocManaged(&tally, sizeof *tally), cudaMalloc(&x, sizeof given);
        *tally = {1, 0};
        cudaMemcpy(x, GIVEN, cudaMemcpyHostToDevice);
        k<<<1, 1>>>(*tally, x);
        if (cudaDeviceSynchronize() == CUDA_SUCCESS) printf("%d %d %s", tally->sum, tally->most, named(cudaSuccess));
    }""")
    report = program.verify(timed=False)
    assert report.ok and set(report.stdout.values()) == {"10 9 other"}, report
