"""Kernels that live in Python."""

from types import SimpleNamespace

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.workbench.bench import Bench, Write

SCRIPT = '''"""Shows how to write a __global__ function."""
import cupy as cp
from pycuda.compiler import SourceModule

scale = cp.RawKernel(r"""
extern "C" __global__ void scale(float *x) { x[threadIdx.x] *= FACTOR; }
""", "scale", options=("-DFACTOR=3", "--use_fast_math"))

module = SourceModule("""
__global__ void shift(float *x) {
    x[threadIdx.x] += 1;
}
""")
'''
EXTENSION = """#include <torch/extension.h>
#include <c10/cuda/CUDAException.h>
#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda(), #x " é")

inline unsigned cdiv(unsigned a, unsigned b) { return (a + b - 1) / b; }
namespace {
template <class scalar_t> __global__ void square(const scalar_t *in, scalar_t *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * in[i];
}
torch::Tensor run(torch::Tensor in) {
    CHECK_INPUT(in);  // naïve
    auto out = torch::linalg_inv(in, "é");
    square<<<cdiv(in.numel(), 256), 256>>>(in.data_ptr<float>(), out.data_ptr<float>(), in.numel());
    cudaDeviceSynchronize();
    return out;
}
}
__global__ void after(int *x) { *x = threadIdx.x; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); }
"""
X = np.arange(8, dtype=np.float32)


def test_a_raw_kernel_brings_its_options():
    raw = SimpleNamespace(
        code='extern "C" __global__ void k(float *x) { x[threadIdx.x] += STEP; }', options=("-D STEP=2",)
    )
    assert pk.loads(raw).kernels["k"][1, 8].verify(X, expected=lambda x: x + 2, to="hip", timed=False).ok
    with pytest.raises(pk.InputError, match="RawKernel or RawModule"):
        pk.loads(SimpleNamespace(code=None, options=()))


def test_a_scripts_strings_keep_their_lines(tmp_path):
    script = tmp_path / "lesson.py"
    script.write_text(SCRIPT)
    program = pk.load(script)
    assert list(program.kernels) == ["scale", "shift"]
    assert program.kernels["scale"][1, 8].verify(X, expected=lambda x: 3 * x, to="hip", timed=False).ok
    with pytest.raises(pk.InputError, match="no longer part"):
        Bench(str(script), None).save(Write("cuda", "lesson.py", "gone", None, overwrite=True))
    script.write_text(SCRIPT.replace("+= 1", "+= one"))
    with pytest.raises(pk.BuildError, match=r"lesson\.py:11: error"):
        pk.load(script)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nk = "__global__ void k() { %d; }" % 3', r"py:2: this CUDA string is built at run time"),
        ('k = f"__global__ void k(int x[{n}]);"', r"py:1: this CUDA string is built at run time"),
        ("x = 1", "has no string"),
        ("\n\ndef f(:", "py:3: is not Python"),
    ],
)
def test_a_script_with_no_finished_cuda_is_refused(tmp_path, text, message):
    (tmp_path / "a.py").write_text(text)
    with pytest.raises(pk.InputError, match=message):
        pk.load(tmp_path / "a.py")


def test_the_kernels_of_an_extension_run_though_its_host_code_needs_more_of_pytorch():
    program = pk.loads(EXTENSION)
    report = program.kernels["square"][1, 32].verify(X, np.zeros_like(X), 8, expected=lambda x, *_: x * x, timed=False)
    assert report.verdicts == dict.fromkeys(["hip", "sycl", "numpy"], "identical"), report
    with pytest.raises(pk.BuildError, match=r"cell\.cu:13: error"):
        program.functions["run"]
    assert report.notes[["line", "id"]].drop_duplicates().values.tolist() == [[11, "bindings"]]
    assert "hipDeviceSynchronize();\n    return out;" in program.translate("hip").code
