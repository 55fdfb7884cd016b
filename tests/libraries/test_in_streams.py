"""A library's call is work in a stream, which the host must wait for. A run may ask for it to be rounded at random."""

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, record
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.source import files

HEADERS = "#include <cublas_v2.h>\n#include <cufft.h>\n#include <curand.h>\n#include <cstdio>\n"
# Each call's arguments are changed or destroyed before the wait.
WAITING = """int main() {
    float *x, *drawn, factor = 3;
    cufftComplex *z;
    cudaMallocManaged(&x, 4 * sizeof *x), cudaMallocManaged(&z, 4 * sizeof *z), cudaMallocHost(&drawn, 4 * sizeof *x);
    for (int i = 0; i < 4; ++i) x[i] = i, z[i] = {2, 0}, drawn[i] = 0;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSscal(handle, 4, &factor, x, 1);
    factor = 5;
    cudaDeviceSynchronize();  // blas
    printf("%g ", x[2]);
    cufftHandle plan;
    cufftPlan1d(&plan, 4, CUFFT_C2C, 1);
    cufftExecC2C(plan, z, z, CUFFT_FORWARD);
    cufftDestroy(plan);
    cudaDeviceSynchronize();  // fft
    printf("%g ", z[0].x);
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, drawn, 4);
    curandDestroyGenerator(generator);
    cudaDeviceSynchronize();  // random
    printf("%d ", drawn[0] > 0);
    float sum = 0;
    cublasSasum(handle, 4, x, 1, &sum);
    printf("%g %d", sum, cublasSger(handle, 2, 2, &factor, x, 0, x, 1, drawn, 2) != CUBLAS_STATUS_SUCCESS);
}"""


def recorded(text, **requests):
    build = backend_for("cuda").build(files.Sources((files.SourceFile("test.cu", text),)), (), Monitor())
    return record(build, Conditions(), Invocation(requests=requests), Monitor())


def test_a_call_owns_its_arguments_and_gives_its_status_and_host_results_at_once():
    report = pk.loads(HEADERS + WAITING).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "identical"} and report.stdout["hip"] == "6 8 1 18 1", report


@pytest.mark.parametrize("library", ["blas", "fft", pytest.param("random", marks=pytest.mark.slow)])
def test_a_port_that_drops_the_wait_is_different(library):
    program = pk.loads(HEADERS + WAITING)
    code, wait = program.translate("hip").code, f"hipDeviceSynchronize();  // {library}"
    assert wait in code
    assert program.verify(to="hip", timed=False, hip=code.replace(wait, "")).verdicts == {"hip": "different"}


def test_cub_works_in_its_stream():
    run = recorded("""#include <cub/cub.cuh>
    int main() {
        int *values, *sum, *workspace;
        size_t bytes = 256;
        cudaMallocManaged(&values, 8), cudaMallocManaged(&sum, 4), cudaMalloc(&workspace, bytes);
        values[0] = 2, values[1] = 3, *sum = 0;
        cub::DeviceReduce::Sum(workspace, bytes, values, sum, 2);
        printf("%d ", *sum);
        cudaDeviceSynchronize();
        printf("%d", *sum);
    }""")
    assert run.outcome.stdout == b"0 5"


ROUNDED = """int main() {
    const int n = 64;
    float *all, zero = 0, one = 1;
    cudaMallocManaged(&all, 10 * n * sizeof *all);
    float *x = all, *copy = all + n, *square = all + 2 * n, *sum = all + 3 * n, *tone = all + 4 * n;
    float *spectrum = all + 6 * n, *unset = all + 8 * n, *dots = all + 9 * n;
    for (int i = 0; i < n; ++i) x[i] = copy[i] = square[i] = sum[i] = 1.1f + i, tone[2 * i] = 1.1f, tone[2 * i + 1] = 0;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasScopy(handle, n, x, 1, copy, 1);
    cublasSsyrk(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, 8, 8, &one, x, 8, &zero, square, 8);
    cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, &one, sum, 8, &one, x, 8, sum, 8);
    cublasSscal(handle, n, &one, unset, 1);
    cufftHandle plan;
    cufftPlan1d(&plan, n, CUFFT_C2C, 1);
    cufftExecC2C(plan, (cufftComplex *)tone, (cufftComplex *)spectrum, CUFFT_FORWARD);
    for (int i = 0; i < n; ++i) cublasSdot(handle, n, x, 1, x, 1, &zero), dots[i] = zero;
    fwrite(all, sizeof *all, 10 * n, stdout);
}"""


def test_random_rounding_moves_results_by_a_few_ulp_and_nothing_else():
    names = ["x", "copy", "square", "sum", "tone", "spectrum", "unset", "dots"]

    def arrays(seed):
        values = np.frombuffer(recorded(HEADERS + ROUNDED, PK_ROUNDING=seed).outcome.stdout, np.float32)
        return dict(zip(names, np.split(values, 64 * np.array([1, 2, 3, 4, 6, 8, 9])), strict=True))

    plain, rounded, epsilon = arrays("0"), arrays("1"), np.finfo(np.float32).eps
    lower = np.triu(np.ones((8, 8), bool)).ravel()  # of a column-major matrix
    for name in ("x", "tone", "unset"):
        assert rounded[name].tobytes() == plain[name].tobytes(), name
    assert rounded["square"][~lower].tolist() == plain["x"][~lower].tolist()
    for name, written in {"copy": ..., "square": lower, "sum": ..., "dots": ...}.items():
        errors = np.abs(rounded[name][written] / plain[name][written].astype(float) - 1)
        assert np.mean(errors > 0) > 0.5 and errors.max() < 24 * epsilon, name
    errors = np.abs(rounded["spectrum"] - plain["spectrum"]) / plain["spectrum"][0]
    assert 0.4 * epsilon < errors[2:].max() < 2 * epsilon and errors[0] < 10 * epsilon
    assert arrays("1")["sum"].tolist() == rounded["sum"].tolist() != arrays("2")["sum"].tolist()
