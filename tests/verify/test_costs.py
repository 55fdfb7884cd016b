"""Bytes, operations and bounds, against those worked out on paper."""

from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.resources import roofline
from porting_kit.resources.gpus import GPUS, KINDS

N, SIDE, TILE, TURNS = 1 << 20, 128, 16, 30
INNER = (SIDE - 2) ** 2
COLUMNS = ["launches", "read_bytes", "written_bytes", "distinct_bytes", "shared_bytes"]
COLUMNS += [f"{kind}_operations" for kind in ("half", "float", "double")]
ON_PAPER = {
    "naive": [TURNS * one for one in (1, 8 * SIDE**3, 4 * SIDE**2, 12 * SIDE**2, 0, 0, 2 * SIDE**3, 0)],
    "saxpy": [1, 8 * N, 4 * N, 12 * N, 0, 0, 2 * N, 0],
    "tiled": [1, 8 * SIDE**3 // TILE, 4 * SIDE**2, 12 * SIDE**2, 8 * SIDE**3 // TILE + 8 * SIDE**3, 0, 2 * SIDE**3, 0],
    # It reads all but the four corners.
    "stencil": [1, 40 * INNER, 8 * INNER, 8 * (SIDE**2 - 4 + INNER), 0, 0, 0, 5 * INNER],
    "functions": [1, 64 * (16 + 4 + 2), 64 * (4 + 2), 64 * (16 + 2 + 2) + 8, 0, 64, 64 * 7, 0],
}
H100, MI300X, *_ = GPUS
COPY = """
__global__ void twice(const float *x, float *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
int main() {
    float *x, *y;
    cudaMalloc(&x, 1024);
    cudaMalloc(&y, 1024);
    cudaMemset(x, 0, 1024);
    twice<<<1, 256>>>(x, y);
}"""
TENSOR_CORES = """
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half *a, const half *b, float *c) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, 16, mem_row_major);
}
int main() {
    half *a;
    float *c;
    cudaMalloc(&a, 1024);
    cudaMalloc(&c, 1024);
    cudaMemset(a, 0, 1024);
    product<<<1, 32>>>(a, a + 256, c);
}"""


def counts(**given):
    operations = {kind: given.pop(kind, 0) for kind in KINDS}
    figures = {"kernel": "k", "launches": 1, "blocks": 1000, "read": 0, "written": 0, "shared": 0, "distinct": 0}
    return roofline.Counts(**figures | given, operations=operations)


def bound(gpu, *launches, occupancy=None):
    return list(roofline.bounds(launches, gpu, {"k": occupancy}))


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_the_counts_are_those_on_paper(to):
    report = pk.load(Path(__file__).with_name("costs.cu")).verify(to=to, cost=True, timed=False)
    assert report.ok and not report.to_dict()["remarks"]
    assert list(report.costs.gpu.unique()) == [gpu.name for gpu in GPUS if gpu.dialect in {"cuda", to}]
    for _, rows in report.costs.groupby("gpu"):
        assert list(zip(rows.kernel, rows[COLUMNS].values.tolist(), strict=True)) == list(ON_PAPER.items())
    saxpy = report.costs.set_index(["kernel", "gpu"]).loc["saxpy", "H100 SXM"]
    assert (saxpy.bound_ms, saxpy.limited_by, saxpy.occupancy) == (pytest.approx(12 * N / 3.35e9), "memory", 1)
    assert report.to_html().count('aria-label="The roofline of') == report.costs.gpu.nunique()


@pytest.mark.slow
def test_tensor_cores_have_a_roof_of_their_own():
    rows = pk.loads(TENSOR_CORES).verify(to="hip", cost=True, timed=False).costs.set_index("gpu")
    assert rows.matrix_operations["H100 SXM"] == 2 * 16**3 and set(rows.distinct_bytes) == {2048}


def test_a_port_that_moves_more_data_is_flagged():
    program = pk.loads(COPY)
    port = program.translate("hip").code.replace(
        "2 * x[threadIdx.x]", "x[threadIdx.x] + ((volatile float *)x)[threadIdx.x]"
    )
    report = program.verify(to="hip", hip=port, cost=True, timed=False)
    assert report.ok and len(remarks := report.to_dict()["remarks"]) == 2
    assert all("twice moves 3,072 bytes" in remark and "2,048" in remark for remark in remarks)


def test_each_launch_is_bound_by_what_it_lacks_most():
    (found,) = bound(H100, counts(distinct=335, float=669, launches=2), counts(distinct=335, double=33500, blocks=66))
    assert found.bound_ms == pytest.approx(1e3 * (2 * 1e-10 + 2 * 1e-9))
    assert found.limited_by == "double operations, on 66 of 132 units"


@pytest.mark.parametrize(("occupancy", "flagged"), [(1.0, 0), (0.875, 0), (0.5, 1), (None, 0)])
def test_a_lower_occupancy_is_flagged(occupancy, flagged):
    found = bound(H100, counts(), occupancy=1.0) + bound(MI300X, counts(), occupancy=occupancy)
    assert len(list(roofline.flags(found, "cuda"))) == flagged


@pytest.mark.parametrize(("each", "flagged"), [(50, 0), (100, 1)])
def test_kernels_that_a_port_has_split_are_compared_together(each, flagged):
    parts = bound(MI300X, counts(kernel="first", read=each), counts(kernel="second", read=each))
    assert len(list(roofline.flags(bound(H100, counts(read=100)) + parts, "cuda"))) == flagged
