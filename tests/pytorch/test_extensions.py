"""Bound functions, called in each dialect with their host code."""

from pathlib import Path

import numpy as np
import pytest
import torch

import porting_kit as pk

CASES = Path(__file__).parent / "cases"
SLOW = pytest.mark.slow
BOTH = pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=SLOW)])
X = torch.arange(1.0, 351).reshape(5, 70)


def scaled_rows(x, factor):
    return factor * x / x.sum(1, keepdim=True)


@pytest.fixture(scope="module")
def rows():
    return pk.load(CASES / "torch_extension.cu")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_an_extension_agrees_with_pytorch_in_all_three_dialects(rows, dtype):
    x = X.to(dtype)
    report = rows.functions["scaled_rows"].verify(x, 2, expected=scaled_rows, timed=False)
    assert report.ok and report.verdicts.keys() == {"hip", "sycl", "numpy"}, report
    for dialect in ("cuda", "hip", "sycl"):
        torch.testing.assert_close(torch.tensor(report.arrays[dialect]["return_value"]), scaled_rows(x, 2))
    assert any("stood in for it" in line for line in report.basis["sycl"])


@pytest.mark.parametrize(
    ("oracle", "reason"),
    [
        (lambda x, factor: factor * x / x.sum(), "wrong-values"),
        (lambda x, factor: scaled_rows(x, factor).T, "other-shape"),
        (lambda x, factor: x.copy_(scaled_rows(x, factor)), "wrong-values"),
    ],
)
def test_an_oracle_that_disagrees(rows, oracle, reason):
    report = rows.functions["scaled_rows"].verify(X, 2, expected=oracle, to="hip", timed=False)
    assert report.verdicts == {"hip": "identical", "numpy": "different"} and reason in report.reason_codes["numpy"]


def test_arrays_serve_as_tensors_and_the_extensions_own_checks_hold(rows):
    function, x = rows.functions["scaled_rows"], X.numpy()
    assert function.verify(x, 2, expected=lambda x, f: f * x / x.sum(1)[:, None], to="hip", timed=False).ok
    for given, options in ((x.T, {}), (x, {"on_host": "x"})):
        report = function.verify(given, 2, to="hip", timed=False, **options)
        assert report.verdicts == {"hip": "inconclusive"}
        assert "torch_extension.cu:15: x must be a contiguous matrix" in report.reasons["hip"]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ((X,), {}, "takes 2 arguments"),
        ((2, 2), {}, "x must be a tensor"),
        ((X.numpy()[::-1], 2), {}, "x has strides"),
        ((X.to(torch.complex64), 2), {}, "x has dtype complex64"),
        ((X, {}), {}, "factor is {}"),
        ((X, 2), {"on_host": "y"}, "on_host names y"),
        ((X, 2), {"expected": lambda x, factor: None}, "expected gave nothing, and the function returns return_value"),
    ],
)
def test_a_call_that_does_not_fit_is_refused(rows, given, options, message):
    with pytest.raises(pk.InputError, match=message):
        rows.functions["scaled_rows"].verify(*given, to="hip", timed=False, **options)


@pytest.mark.parametrize(
    ("to", "old", "new"),
    [
        ("hip", "at::cuda::getCurrentCUDAStream()", "0"),
        pytest.param("hip", "return y;", "return y.view({x.size(1), -1});", marks=SLOW),
        pytest.param("hip", "return y;", "return y.cpu();", marks=SLOW),
        pytest.param("hip", "return y;", "return x.copy_(y);", marks=SLOW),
        pytest.param("hip", "return y;", "return y.to(torch::kDouble);", marks=SLOW),
        pytest.param("hip", 'm.def("scaled_rows"', 'm.def("scaled"', marks=SLOW),
        pytest.param("hip", "<c10/cuda/CUDAGuard.h>", "<c10/rocm/Guard.h>", marks=SLOW),
        pytest.param("sycl", "x.is_xpu()", "x.is_cuda()", marks=SLOW),
        pytest.param("sycl", "<torch/extension.h>", "<torch/extension.h>\n#include <c10/cuda/CUDAGuard.h>", marks=SLOW),
        pytest.param("sycl", "config.queue().parallel_for", "(new sycl::queue)->parallel_for", marks=SLOW),
    ],
)
def test_a_port_with_wrong_host_code_does_not_pass(rows, to, old, new):
    port = rows.translate(to).code
    assert old in port
    report = rows.functions["scaled_rows"].verify(X, 2, to=to, timed=False, **{to: port.replace(old, new)})
    assert not report.ok and report.reason_codes[to][0] != "original-does-not-build", report


@SLOW
@BOTH
def test_a_package_with_a_file_of_bindings_accessors_and_narrow_atomics(to):
    program = pk.load(CASES / "package/csrc/bindings.cpp", CASES / "package/csrc/kernels.cu", defines=["STEP=1"])
    assert not [note for note in program.translate(to).notes if note.severity == "error"]
    index = torch.tensor([2, 0, 2, 1, 2])

    def scattered(values, index, bins, scale, label):
        counts = torch.bincount(index, minlength=bins)
        return (
            torch.zeros(bins, 4, dtype=values.dtype).index_add_(0, index, values) * (scale or 1),
            [counts, None],
            len(label),
        )

    for dtype, scale in ((torch.float16, None), (torch.bfloat16, torch.tensor(2.0)), (torch.float64, None)):
        values = torch.arange(20).reshape(4, 5).to(dtype).T
        report = program.functions["scatter"].verify(
            values, index, 3, scale, "é b", on_host="scale", expected=scattered, to=to, timed=False
        )
        assert report.ok, report


@SLOW
@BOTH
def test_an_operator_is_found_by_the_key_of_its_device(to):
    program, x = pk.load(CASES / "package"), np.arange(12, dtype=np.float32)

    def shifted(target, source):
        target += source + 1

    function = program.functions["shift_"]
    report = function.verify(x[::2], x[1::2], expected=shifted, to=to, timed=False)
    assert report.ok and report.arrays[to]["target"][:4].tolist() == [2, 1, 6, 3], report


SCRIPT = '''from torch.utils.cpp_extension import load_inline
head = """
#define THREADS 32
"""
cuda = """
__global__ void square(const float *x, float *y, int n) {
    for (int i = threadIdx.x; i < n; i += THREADS) y[i] = x[i] * x[i];
}
torch::Tensor squares(torch::Tensor x) {
    auto y = torch::empty_like(x);
    square<<<1, THREADS>>>(x.data_ptr<float>(), y.data_ptr<float>(), x.numel());
    return y;
}
"""
cpp = """torch::Tensor squares(torch::Tensor x);
torch::Tensor norm(torch::Tensor x) { return squares(x).sum().sqrt(); }"""
module = load_inline("norm", cpp, head + cuda, functions=["norm"])
'''


@BOTH
def test_a_script_for_load_inline(tmp_path, to):
    (tmp_path / "norm.py").write_text(SCRIPT)
    report = pk.load(tmp_path / "norm.py").functions["norm"].verify(X, expected=torch.norm, to=to, timed=False)
    assert report.ok and report.arrays[to]["return_value"].shape == (), report


def test_the_branches_that_rocms_pytorch_takes_are_those_that_are_verified():
    text = (
        "#include <ATen/ATen.h>\nat::Tensor f(at::Tensor x) {\n#ifdef USE_ROCM\nx = x + 1;\n#endif\nreturn x.clone(); }"
    )
    assert pk.loads(text).functions["f"].verify(X, to="hip", timed=False).verdicts == {"hip": "different"}


@SLOW
def test_an_argument_that_is_resized_and_one_that_is_passed_by_address():
    program = pk.loads("""__global__ void twice(const float *x, float *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
    void f(uintptr_t x, torch::Tensor out) { twice<<<1, 6>>>((float *)x, out.resize_({2, 3}).data_ptr<float>()); }""")

    def oracle(x, out):
        out.resize_(2, 3).copy_(2 * x.view(2, 3))

    for out in (torch.empty(0), torch.zeros(2), torch.zeros(9)):
        report = program.functions["f"].verify(torch.arange(6.0), out, expected=oracle, to="hip", timed=False)
        assert report.ok and report.arrays["hip"]["out.resized"].tolist() == [[0, 2, 4], [6, 8, 10]], report
