"""Mistakes around a call of oneMKL that DPC++'s CPU device forgives."""

import pytest

import porting_kit as pk

pytestmark = pytest.mark.slow

CUDA = """#include <cublas_v2.h>
__global__ void fill(float *x) { x[threadIdx.x] = threadIdx.x; }
__global__ void twice(const float *x, float *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
int main() {
    float *x, *y, factor = 3, host[64];
    cudaMalloc(&x, 256), cudaMalloc(&y, 256);
    cublasHandle_t handle;
    cublasCreate(&handle);
    fill<<<1, 64>>>(x);
    cublasSscal(handle, 64, &factor, x, 1);
    twice<<<1, 64>>>(x, y);
    cudaMemcpy(host, y, 256, cudaMemcpyDeviceToHost);
}"""
SYCL = """#include <oneapi/mkl/blas.hpp>
#include <sycl/sycl.hpp>
#include <unistd.h>
int main() {
    sycl::queue q;
    float *x = sycl::malloc_device<float>(64, q);
    float *y = sycl::malloc_device<float>(64, q);
    float host[64];
    sycl::event filled = q.parallel_for(64, [=](sycl::id<1> i) { x[i] = i; });
    usleep(500000);
    sycl::event scaled = oneapi::mkl::blas::column_major::scal(q, 64, 3.0f, x, 1, {filled});
    usleep(500000);
    q.parallel_for(64, {scaled}, [=](sycl::id<1> i) { y[i] = 2 * x[i]; }).wait();
    q.memcpy(host, y, 256).wait();
    q.wait();
}"""


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("", "", "identical"),
        (", {filled}", "", "different"),
        ("{scaled}", "{filled}", "different"),
        ("column_major::scal(q, 64, 3.0f, x", "row_major::scal(q, 64, 3.0f, x", "identical"),
        ("    q.wait();", "    oneapi::mkl::blas::column_major::nrm2(q, 64, x, 1, host).wait();", "different"),
        ("2 * x[i]", "2 * x[i] + 0 * x[i + 1]", "different"),
    ],
    ids=[
        "right",
        "the call does not wait",
        "the kernel does not wait",
        "by rows",
        "a result on the stack",
        "a read past the end",
    ],
)
def test_the_checker_runs_the_port(old, new, verdict):
    report = pk.loads(CUDA).verify(to="sycl", sycl=SYCL.replace(old, new), timed=False)
    assert report.verdicts["sycl"] == verdict, report


def test_lapack_links_without_a_header_of_blas():
    report = pk.load("tests/modern/ordering/two_solvers.cu").verify(to="sycl", timed=False)
    assert report.ok and report.basis["sycl"][0].startswith("Checker: every block"), report


TRANSFORM = """#include <cufft.h>
int main() {
    cufftComplex host[8], *signal;
    for (int i = 0; i < 8; ++i) host[i] = {i + 1.0f, i % 3 * 1.0f};
    cudaMalloc(&signal, 64);
    cudaMemcpy(signal, host, 64, cudaMemcpyHostToDevice);
    cufftHandle plan;
    cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
    cufftExecC2C(plan, signal, signal, CUFFT_FORWARD);
    cudaMemcpy(host, signal, 64, cudaMemcpyDeviceToHost);
}"""
BY_ONEMKL = """#include <complex>
#include <oneapi/mkl/dft.hpp>
#include <sycl/sycl.hpp>
using namespace oneapi::mkl::dft;
int main() {
    sycl::queue q;
    std::complex<float> host[8];
    for (int i = 0; i < 8; ++i) host[i] = {i + 1.0f, i % 3 * 1.0f};
    descriptor<precision::SINGLE, domain::COMPLEX> plan(8);
    plan.commit(q);
    WORK
}"""
IN_USM = """auto *signal = sycl::malloc_device<std::complex<float>>(8, q);
    sycl::event done = compute_forward(plan, signal, {q.memcpy(signal, host, 64)});
    q.memcpy(host, signal, 64, done).wait();
    q.wait();"""
IN_BUFFER = """sycl::buffer<std::complex<float>> signal(host, 8);
    q.submit([&](sycl::handler &cgh) { cgh.single_task([own = sycl::accessor(signal, cgh)] { own[0].real(1); }); });
    compute_forward(plan, signal);"""


@pytest.mark.parametrize(
    ("work", "codes"),
    [
        (IN_USM, {"all-close"}),
        # Where the race happens to leave the right values, the checker names it.
        (IN_USM.replace(", done)", ")"), {"wrong-values", "checker-finds"}),
        (IN_BUFFER, {"library-buffer-unseen"}),
    ],
    ids=["right", "the copy does not wait", "a buffer"],
)
def test_a_transform_in_an_out_of_order_queue(work, codes):
    report = pk.loads(TRANSFORM).verify(to="sycl", sycl=BY_ONEMKL.replace("WORK", work), timed=False)
    assert codes & set(report.reason_codes["sycl"]), report
