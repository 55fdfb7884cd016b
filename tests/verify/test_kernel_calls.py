"""Kernels launched from Python."""

import numpy as np
import pytest

import porting_kit as pk

SOURCE = """
struct Particle { float3 at; int id; };
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
template <typename T> __global__ void scale(T *values, T factor) { values[threadIdx.x] *= factor; }
namespace tiles {
template <class T, int Side> __global__ void transpose(const T *in, T *out) {
    extern __shared__ unsigned char raw[];
    T *tile = reinterpret_cast<T *>(raw);
    tile[threadIdx.y * Side + threadIdx.x] = in[threadIdx.y * Side + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * Side + threadIdx.x] = tile[threadIdx.x * Side + threadIdx.y];
}
}
__global__ void move(Particle *particles, float3 by) { particles[threadIdx.x].at.y += by.y; }
__global__ void mark(int *x) { x[0] = 1; }
__global__ void mark(float *x) { x[0] = 2; }
"""
QUICK = {"to": "hip", "timed": False}


@pytest.fixture(scope="module")
def kernels():
    return pk.loads(SOURCE).kernels


@pytest.fixture
def x():
    return np.linspace(1, 2, 100, dtype=np.float32)


def test_arrays_are_copied_and_not_changed(kernels, x):
    y = np.ones((10, 10), np.float32)
    report = kernels["saxpy"][4, 32].verify(100, 2, x, y, expected=lambda n, a, x, y: a * x + y.ravel())
    assert report.ok and report.verdicts.keys() == {"hip", "sycl", "numpy"}, report
    np.testing.assert_allclose(report.arrays["sycl"]["y"], (2 * x + 1).reshape(10, 10), rtol=1e-6)
    assert (y == 1).all()
    assert report.timings.kernel.tolist() == ["saxpy"] * 3


def test_numpy_can_disagree_with_all_three(kernels, x):
    def in_place(n, a, x, y):
        y += a * x

    report = kernels["saxpy"][3, 32].verify(100, 2.0, x, x.copy(), expected=in_place, **QUICK)
    assert report.verdicts == {"hip": "identical", "numpy": "different"} and not report.ok
    assert "y[96]" in report.reasons["numpy"]


def test_the_same_array_twice_is_one_buffer(kernels, x):
    report = kernels["saxpy"][4, 32].verify(100, 1.0, x, x, **QUICK)
    np.testing.assert_array_equal(report.arrays["hip"]["x"], 2 * x)


@pytest.mark.parametrize("dtype", [np.float64, np.int16])
def test_a_template_takes_its_type_from_the_arrays(kernels, dtype):
    report = kernels["scale"][1, 4].verify(np.arange(4, dtype=dtype), 3, **QUICK)
    assert report.ok and report.arrays["hip"]["values"].tolist() == [0, 3, 6, 9]


def test_template_arguments_and_shared_bytes(kernels):
    matrix = np.arange(64.0).reshape(8, 8)
    report = kernels["tiles::transpose<double, 8>"][1, (8, 8), 512].verify(matrix, matrix * 0, timed=False)
    assert report.ok, report
    np.testing.assert_array_equal(report.arrays["sycl"]["out"], matrix.T)


def test_structs_and_overloads(kernels):
    particles = np.zeros(3, [("at", "f4", 3), ("id", "i4")])
    report = kernels["move"][1, 3].verify(particles, np.float32([1, 2, 3]), **QUICK)
    assert report.arrays["hip"]["particles"]["at.y"].tolist() == [2, 2, 2]
    assert kernels["mark"][1, 1].verify(np.zeros(1, np.float32), timed=False).arrays["sycl"]["x"].tolist() == [2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda x: (100, 2.0, x), "takes 4 arguments, and was given 3"),
        (lambda x: (100, 2.0, x.astype(float), x), "argument 3, x, must have dtype float32, not float64"),
        (lambda x: (100, 2.0, x.astype(">f4"), x), "must have dtype float32, not >f4"),
        (lambda x: (100, 2.0, x.copy(), x.reshape(10, 10).T), "argument 4, y, is not C-contiguous"),
        (lambda x: (100.0, 2.0, x, x), "argument 1, n, must be an integer, not a float"),
        (lambda x: (2**31, 2.0, x, x), "does not fit in int32"),
        (lambda x: (100, x, x, x), "argument 2, a, must be a number, not an array"),
        (lambda x: (100, 2.0, x.tolist(), x), "must be a NumPy array, not a list"),
        (lambda x: (50, 2.0, x[:60], x[40:]), "overlaps x"),
    ],
)
def test_wrong_arguments_show_the_signature(kernels, x, arguments, message):
    with pytest.raises(pk.InputError) as caught:
        kernels["saxpy"][4, 32].verify(*arguments(x), **QUICK)
    assert message in str(caught.value)
    assert "saxpy(int n, float a, const float *x, float *y)" in str(caught.value)


def test_other_mistakes_say_what_to_do(kernels, x):
    with pytest.raises(pk.InputError, match=r'kernels\["transpose<float, Side>"\]'):
        kernels["transpose"][1, 1].verify(x, x)
    with pytest.raises(pk.InputError, match="expected must be a function"):
        kernels["saxpy"][1, 1].verify(1, 2.0, x, x, expected=x)
    with pytest.raises(pk.InputError, match="the block must be"):
        kernels["saxpy"][1, 2.5]
    with pytest.raises(KeyError, match="The kernels are: saxpy, scale"):
        kernels["daxpy"]


def test_a_snippet_is_compiled_and_its_suggested_call_runs():
    program = pk.loads(SOURCE[: SOURCE.index("namespace")])
    report = program.verify(**QUICK)
    assert (
        report.verdicts == {"hip": "inconclusive"} and "the port builds, but there is no main" in report.reasons["hip"]
    )
    code = report.to_dict()["suggested_calls"].replace("program.kernels", "reports += [program.kernels")
    reports = []
    exec(code.replace("x, y)", "x, y, **QUICK)]").replace("factor)", "factor, **QUICK)]"), globals() | locals())
    assert [report.ok for report in reports] == [True, True]
