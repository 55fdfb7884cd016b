"""A library's rounding, told from a fault in a SYCL port."""

import pytest

import porting_kit as pk

pytestmark = pytest.mark.slow

# Two tones, so that all but four of the magnitudes are rounding error.
SPECTRUM = """#include <cufft.h>
#include <cstdio>
const int N = 1000;
__global__ void measure(const cufftComplex *x, float *sizes) {
    const int i = threadIdx.x;
    sizes[i] = MEASURE;
}
int main() {
    cufftComplex tones[N], *x;
    for (int i = 0; i < N; ++i) tones[i] = {float(sin(2 * M_PI * 5 * i / N) + cos(2 * M_PI * 40 * i / N) / 2), 0};
    float *sizes, last;
    cudaMalloc(&x, sizeof tones), cudaMalloc(&sizes, N * sizeof(float));
    cudaMemcpy(x, tones, sizeof tones, cudaMemcpyHostToDevice);
    cufftHandle plan;
    cufftPlan1d(&plan, N, CUFFT_C2C, 1);
    cufftExecC2C(plan, x, x, CUFFT_FORWARD);
    measure<<<1, N>>>(x, sizes);
    cudaMemcpy(&last, sizes + 40, sizeof last, cudaMemcpyDeviceToHost);
    printf("%.1f\\n", last);
}"""
MAGNITUDES = SPECTRUM.replace("MEASURE", "fabsf(x[i].x) + fabsf(x[i].y)")


def test_magnitudes_that_are_rounding_error_are_close():
    report = pk.loads(MAGNITUDES).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "close"} and "library-rounding" in report.reason_codes["sycl"], report
    assert report.stdout["sycl"] == "250.0\n"
    assert pk.loads(MAGNITUDES).verify(to="sycl", timed=False, rtol=1e-5).verdicts == {"sycl": "different"}


def test_phases_of_rounding_error_are_inconclusive():
    report = pk.loads(SPECTRUM.replace("MEASURE", "atan2f(x[i].y, x[i].x)")).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "inconclusive"} and "library-rounding" in report.reason_codes["sycl"], report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sizes[i] = ", "sizes[i] = 1e-4f + "),  # as small beside the peak as the rounding is
        ("sizes[i] = ", "sizes[i] = i == 7 ? 0 : "),
        ("x, x, fft_forward", "x, x, fft_inverse"),  # which leaves these magnitudes as they are
    ],
)
def test_a_fault_does_not_pass_for_rounding(old, new):
    program = pk.loads(MAGNITUDES)
    code = program.translate("sycl").code
    assert old in code
    assert program.verify(to="sycl", sycl=code.replace(old, new), timed=False).verdicts == {"sycl": "different"}


# Conjugate gradients. The last residual is all rounding error, and each step depends on a sum that the host got.
SOLVER = """#include <cublas_v2.h>
const int N = 32;
int main() {
    float *a, *x, *r, *p, *ap, one = 1, zero = 0, squared, before, curvature;
    cudaMallocManaged(&a, N * N * sizeof *a);
    cudaMallocManaged(&x, 4 * N), cudaMallocManaged(&r, 4 * N);
    cudaMallocManaged(&p, 4 * N), cudaMallocManaged(&ap, 4 * N);
    for (int i = 0; i < N * N; ++i) a[i] = i / N == i % N ? 4 : abs(i / N - i % N) == 1 ? -1 : 0;
    for (int i = 0; i < N; ++i) x[i] = ap[i] = 0, r[i] = p[i] = 1;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSdot(handle, N, r, 1, r, 1, &squared);
    for (int turn = 0; turn < 8; ++turn) {
        cublasSgemv(handle, CUBLAS_OP_N, N, N, &one, a, N, p, 1, &zero, ap, 1);
        cublasSdot(handle, N, p, 1, ap, 1, &curvature);
        const float step = squared / curvature, back = -step;
        cublasSaxpy(handle, N, &step, p, 1, x, 1);
        cublasSaxpy(handle, N, &back, ap, 1, r, 1);
        before = squared;
        cublasSdot(handle, N, r, 1, r, 1, &squared);
        const float kept = squared / before;
        cublasSscal(handle, N, &kept, p, 1);
        cublasSaxpy(handle, N, &one, r, 1, p, 1);
    }
    cublasDestroy(handle);
}"""


def test_sums_that_the_host_gets_are_handed_on_too():
    program = pk.loads(SOLVER)
    report = program.verify(to="sycl", timed=False)
    assert "library-rounding" in report.reason_codes["sycl"], report
    code = program.translate("sycl").code
    for old, new in [("squared / before", "1.001f * squared / before"), ("N, p, 1, ap, 1,", "N - 1, p, 1, ap, 1,")]:
        assert old in code
        assert program.verify(to="sycl", sycl=code.replace(old, new), timed=False).verdicts == {"sycl": "different"}


def test_a_fault_beside_a_huge_result_does_not_pass():
    program = pk.loads("""#include <cublas_v2.h>
    int main() {
        float *x, factor = 3;
        cudaMallocManaged(&x, 40 * sizeof *x);
        for (int i = 0; i < 40; ++i) x[i] = i ? i : 1e9f;
        cublasHandle_t handle;
        cublasCreate(&handle);
        cublasSscal(handle, 40, &factor, x, 1);
        cublasDestroy(handle);
    }""")
    code = program.translate("sycl").code
    assert ", 40, " in code
    report = program.verify(to="sycl", sycl=code.replace(", 40, ", ", 39, "), timed=False)
    assert report.verdicts["sycl"] in {"different", "inconclusive"}, report


FEW = """#include <cublas_v2.h>
__global__ void fill(float *x) { x[0] = 1e6f, x[1] = 2e6f, x[2] = 1.25f, x[3] = 3e6f; }
int main() {
    float *x, factor = 3;
    cudaMalloc(&x, 16);
    fill<<<1, 1>>>(x);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSscal(handle, 3, &factor, x, 1);
}"""


@pytest.mark.parametrize(("old", "new"), [(", 3, ", ", 2, "), ("1.25f", "-1.25f")])
def test_a_fault_in_one_of_few_values_is_not_handed_over(old, new):
    program = pk.loads(FEW)
    code = program.translate("sycl").code
    assert old in code
    assert not program.verify(to="sycl", sycl=code.replace(old, new, 1), timed=False).ok
