"""Verdicts on programs that call libraries: padding in scratch memory, and iterations under probes."""

import pytest

import porting_kit as pk
from tests.modern.library_programs import edited

pytestmark = pytest.mark.slow
# Its rows of 8 have 2 more for padding, which `square` works on too.
# Its argument is the length that `gather` takes a row to have.
PADDED = """#include <cublas_v2.h>
#include <cstdlib>
__global__ void spread(const float *x, float *rows) { rows[threadIdx.x / 8 * 10 + threadIdx.x % 8] = x[threadIdx.x]; }
__global__ void square(float *rows) { rows[threadIdx.x] = rows[threadIdx.x] * rows[threadIdx.x] + 1; }
__global__ void gather(const float *rows, float *y, int step) {
    y[threadIdx.x] = rows[threadIdx.x / 8 * step + threadIdx.x % 8];
}
int main(int count, char **words) {
    float *x, *rows, *y, given[32], two = 2;
    for (int i = 0; i < 32; ++i) given[i] = i + 1;
    cudaMalloc(&x, sizeof given), cudaMalloc(&rows, 40 * sizeof(float)), cudaMalloc(&y, sizeof given);
    cudaMemcpy(x, given, sizeof given, cudaMemcpyHostToDevice);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSscal(handle, 32, &two, x, 1);
    spread<<<1, 32>>>(x, rows);
    square<<<1, 40>>>(rows);
    gather<<<1, 32>>>(rows, y, count > 1 ? atoi(words[1]) : 10);
    cudaMemcpy(given, y, sizeof given, cudaMemcpyDeviceToHost);
}"""
# It settles with its own matrix, whose rows nearly cancel. With most others it is chaotic.
ITERATION = """#include <cublas_v2.h>
__global__ void fold(float *x) { x[threadIdx.x] = sinf(x[threadIdx.x]) + 0.5f; }
int main() {
    float *a, *x, *y, given[16 * 16], one = 1, zero = 0;
    cudaMalloc(&a, sizeof given), cudaMalloc(&x, 16 * sizeof one), cudaMalloc(&y, 16 * sizeof one);
    for (int i = 0; i < 16 * 16; ++i) given[i] = (i / 16 % 2 ? 2 : -2) + i % 3 * 0.01f;
    cudaMemcpy(a, given, sizeof given, cudaMemcpyHostToDevice), cudaMemset(x, 0, 16 * sizeof one);
    cublasHandle_t handle;
    cublasCreate(&handle);
    for (int step = 0; step < 100; ++step) {
        fold<<<1, 16>>>(x);
        cublasSgemv(handle, CUBLAS_OP_N, 16, 16, &one, a, 16, x, 1, &zero, y, 1);
        cublasScopy(handle, 16, y, 1, x, 1);
    }
    cudaMemcpy(given, x, 16 * sizeof one, cudaMemcpyDeviceToHost);
}"""


def test_padding_that_reaches_no_result_does_not_count():
    assert pk.loads(PADDED).verify(to="hip", timed=False).verdicts == {"hip": "identical"}


def test_padding_that_reaches_a_result_leaves_the_verdict_open():
    assert pk.loads(PADDED).verify(to="hip", args=["9"], timed=False).verdicts == {"hip": "inconclusive"}


@pytest.mark.parametrize(("old", "new"), [("/ 8 * step", "/ 8 * step + threadIdx.x / 31"), ("] + 1;", "] + 2;")])
def test_a_port_that_reads_the_padding_or_fills_the_rest_wrongly_is_different(old, new):
    assert edited(pk.loads(PADDED), "hip", old, new).verdicts == {"hip": "different"}


def with_atol(steps, new):
    program = pk.loads(ITERATION.replace("step < 100", f"step < {steps}"))
    code = program.translate("hip").code.replace("sinf(x[threadIdx.x])", new)
    return program.verify(to="hip", hip=code, atol=1e-3, probes="mixed", timed=False)


def test_under_atol_a_probe_that_makes_an_iteration_chaotic_shows_nothing():
    report = with_atol(100, "sinf(x[threadIdx.x] * 1.0000001f)")
    assert report.ok, report


def test_under_atol_a_probe_that_leaves_it_digits_still_counts():
    report = with_atol(2, "fabsf(sinf(x[threadIdx.x]))")
    assert report.verdicts == {"hip": "different"} and report.counterexamples, report


# With its own input `x` settles, and with most others it is chaotic. `sums` keeps its digits with any.
BESIDE_CHAOS = """__global__ void iterate(const float *rates, float *x, float *sums) {
    const float rate = rates[threadIdx.x];
    float value = 0.3f;
    for (int step = 0; step < 200; ++step) value = sinf(value * (1 + 400 * fabsf(rate - 0.1f)) + 0.7f) * 0.9f;
    x[threadIdx.x] = value;
    if (threadIdx.x < 8) sums[threadIdx.x] = rate / 3 + 1;
}
int main() {
    float *rates, *x, *sums;
    cudaMallocManaged(&rates, 1024), cudaMallocManaged(&x, 1024), cudaMallocManaged(&sums, 32);
    for (int i = 0; i < 256; ++i) rates[i] = 0.1f;
    iterate<<<1, 256>>>(rates, x, sums);
    cudaDeviceSynchronize();
}"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= value;", "= value + 1e7f * fabsf(rate - 0.1f);"),
        ("rate / 3", "fabsf(rate) / 3"),
    ],
    ids=["out of scale", "in a buffer with digits"],
)
def test_chaos_excuses_no_other_difference(old, new):
    program = pk.loads(BESIDE_CHAOS)
    code = program.translate("hip").code.replace(old, new)
    assert program.verify(to="hip", hip=code, probes="mixed", timed=False).verdicts == {"hip": "different"}


def test_a_milder_probe_takes_the_place_of_a_chaotic_one():
    program = pk.loads(BESIDE_CHAOS)
    code = program.translate("hip").code.replace("= value;", "= value + fminf(20, 1e9f * fabsf(rate - 0.1f));")
    report = program.verify(to="hip", hip=code, probes="mixed", timed=False)
    assert report.verdicts == {"hip": "different"} and "of the same signs" in report.reasons["hip"], report
