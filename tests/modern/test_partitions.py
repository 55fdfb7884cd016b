"""Tiles of several warps, and binary and labelled partitions, in all three dialects, against NumPy."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

PROGRAM = Path(__file__).parent.parent / "features/partitions.cu"
HEAD = """#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
"""
BUCKETS = """__global__ void count(int *totals) {
#if __CUDA_ARCH__ >= 700
    if (threadIdx.x % 5 == 0) return;
    const int bucket = threadIdx.x % 3;
    cg::coalesced_group active = cg::coalesced_threads();
    auto alike = cg::labeled_partition(active, bucket);
    const int sum = cg::reduce(alike, int(threadIdx.x), cg::plus<int>());
    if (alike.thread_rank() == 0) atomicAdd(totals + bucket, sum);
#endif
}"""
SPECIALIZED = """template <class T> __device__ T total(unsigned mask, T value) {
    for (int step = 16; step; step /= 2) value += __shfl_xor_sync(mask, value, step);
    return value;
}
template <> __device__ int total<int>(unsigned mask, int value) { return __reduce_add_sync(mask, value); }
__global__ void first_warp(int *out) {
    int value = total<int>(~0u, threadIdx.x);
    if (threadIdx.x < 32) value = total<int>(~0u, value);
    out[threadIdx.x] = value;
}"""
# Lane 0 takes places for the whole warp, so a group of one lane will not do. The others shuffle an unset value.
BY_LANE = """__global__ void keep_odd(int *out, int *count, int *warps, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % warpSize;
    int turn;
    if (lane == 0) turn = atomicAdd(warps, 1);
    turn = __shfl_sync(~0u, turn, 0);
    if (i >= n || turn < 0) return;
    cg::coalesced_group active = cg::coalesced_threads();
    const unsigned odd = active.ballot(i * i % 17 & 1);
    int before;
    if (lane == 0) before = atomicAdd(count + i / 32, __popc(odd) + 100 * active.size());
    before = active.shfl(before, 0);
    out[i] = before + __popc(odd & ((1u << lane) - 1));
}"""
ONE_TILE = """__global__ void first_half(int *out) {
    auto half = cg::tiled_partition<64>(cg::this_thread_block());
    if (half.meta_group_rank() == 0) out[threadIdx.x] = cg::reduce(half, int(threadIdx.x), cg::plus<int>());
    __syncthreads();
    if (half.meta_group_rank() == 1) out[threadIdx.x] = out[threadIdx.x - 64] + 1;
}"""


def wide(size):
    rank = np.arange(256)
    value = rank * rank % 17
    tiles = value.reshape(-1, size)
    return [
        tiles.sum(1).repeat(size), tiles.cumsum(1).ravel(), tiles.cumsum(1).ravel() - value, tiles[:, 45].repeat(size),
        (rank // size == 200 // size) + 2 * (rank >= size), rank // size + 10 * (256 // size) + 100 * (rank % size),
        value[rank ^ (size - 1)], value.reshape(-1, 16).max(1).repeat(16) + 100 * (rank % size // 16),
    ]  # fmt: skip


def parts():
    index = np.arange(96)
    value = index * index % 17

    def together(*labels):
        return np.all([label[:, None] == label for label in labels], 0)

    side, alike = together(index // 32, value % 2), together(index // 32, value % 2, value % 3)
    earlier = np.tril(alike, -1)
    return [
        np.where(value % 2, side @ value, -(side * index).max(1)), 100 * alike.sum(1) + earlier.sum(1), earlier @ index,
        [np.flatnonzero(row)[1 % row.sum()] for row in alike], together(index // 8, value % 3).sum(1),
    ]  # fmt: skip


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_wide_tiles_and_partitions(to):
    report = pk.load(PROGRAM).verify(to=to, timed=False)
    assert report.verdicts == {to: "identical"}, report
    for name, columns in {"of_64": wide(64), "of_128": wide(128), "of_parts": parts()}.items():
        np.testing.assert_array_equal(report.arrays["cuda"][name], np.transpose(columns).ravel(), name)


@pytest.mark.slow
def test_a_wide_tiles_barrier_orders_its_own_threads_and_no_others():
    text = PROGRAM.read_text()
    assert pk.loads(text).check().ok
    across = pk.loads(text.replace("rank ^ (size - 1)", "rank ^ size")).check()
    assert "race" in set(across.findings.kind)


@pytest.mark.slow
def test_partitions_of_the_lanes_that_happen_to_be_together():
    threads = np.flatnonzero(np.arange(100) % 5)
    totals = np.bincount(threads % 3, threads).astype(np.int32)
    kernel = pk.loads(HEAD + BUCKETS).kernels["count"][1, 100]
    report = kernel.verify(np.zeros(3, np.int32), expected=lambda _: totals, timed=False)
    assert report.verdicts == dict.fromkeys(("hip", "sycl", "numpy"), "identical"), report


@pytest.mark.slow
def test_a_wide_tile_that_goes_its_own_way_does_not_pass_as_hip():
    program = pk.loads(HEAD + ONE_TILE)
    assert [(note.line, note.id) for note in program.translate("hip").notes] == [(5, "wide-tile")]
    report = program.kernels["first_half"][1, 128].verify(np.zeros(128, np.int32), to="hip", timed=False)
    assert report.verdicts == {"hip": "different"}, report
    assert report.arrays["cuda"]["out"].tolist() == [2016] * 64 + [2017] * 64


@pytest.mark.slow
def test_idle_threads_go_through_a_templates_specialization():
    sums = np.repeat(np.int32([32 * sum(range(32)), sum(range(32, 64))]), 32)
    kernel = pk.loads(SPECIALIZED).kernels["first_warp"][1, 64]
    assert kernel.verify(np.zeros(64, np.int32), expected=lambda _: sums, to="sycl", timed=False).ok


@pytest.mark.slow
def test_code_that_numbers_its_lanes_gets_all_that_are_active():
    odd = np.pad(np.arange(150) ** 2 % 17 % 2, (0, 10)).reshape(-1, 32)
    ranks = (odd.cumsum(1) - odd).ravel()[:150]
    counts = odd.sum(1) + 100 * np.array([32, 32, 32, 32, 22])
    kernel = pk.loads(HEAD + BY_LANE).kernels["keep_odd"][2, 128]
    report = kernel.verify(*(np.zeros(size, np.int32) for size in (150, 5, 1)), 150, timed=False)
    assert report.verdicts == {"hip": "identical", "sycl": "identical"}, report
    found = report.arrays["sycl"]
    assert (found["out"].tolist(), found["count"].tolist(), found["warps"][0]) == (ranks.tolist(), counts.tolist(), 8)


def test_lanes_that_cannot_be_found_are_each_a_group():
    kernel = "__global__ void k(int *x) { x[0] = x[threadIdx.x % warpSize] ? cg::coalesced_threads().size() : 0; }"
    assert [note.id for note in pk.loads(HEAD + kernel).translate("sycl").notes] == ["coalesced"]


@pytest.mark.slow
def test_a_tile_is_partitioned_after_some_of_its_lanes_have_left():
    kernel = """__global__ void sizes(int *out, int n) {
        cg::thread_block_tile<16> tile = cg::tiled_partition<16>(cg::this_thread_block());
        if (threadIdx.x < n) out[threadIdx.x] = cg::binary_partition(tile, threadIdx.x % 3 == 0).size();
    }"""
    index = np.arange(53)
    alike = (index[:, None] // 16 == index // 16) & ((index[:, None] % 3 == 0) == (index % 3 == 0))
    launch = pk.loads(HEAD + kernel).kernels["sizes"][1, 64]
    report = launch.verify(np.zeros(53, np.int32), 53, expected=lambda *_: alike.sum(1), to="hip", timed=False)
    assert report.verdicts == {"hip": "identical", "numpy": "identical"}, report


def test_a_tile_reduces_a_struct():
    kernel = """struct Range { float least, most; };
    __device__ Range joined(Range a, Range b) { return {fminf(a.least, b.least), fmaxf(a.most, b.most)}; }
    __global__ void spread(const float *x, float *out) {
        auto tile = cg::tiled_partition<32>(cg::this_thread_block());
        const Range all = cg::reduce(tile, Range{x[threadIdx.x], x[threadIdx.x]}, joined);
        if (tile.thread_rank() == 0) out[threadIdx.x / 32] = all.most - all.least;
    }"""
    x = np.random.default_rng(0).standard_normal(128, np.float32)
    launch = pk.loads(HEAD + kernel).kernels["spread"][1, 128]
    report = launch.verify(
        x, np.zeros(4, np.float32), expected=lambda x, _: np.ptp(x.reshape(4, 32), axis=1), to="hip", timed=False
    )
    assert report.verdicts == {"hip": "identical", "numpy": "identical"}, report
