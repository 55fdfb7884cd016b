"""HIP as the original, ported to CUDA and to SYCL."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.view.report import MIME_TYPE
from porting_kit.workbench.bench import Bench

NATIVE = Path(__file__).with_name("native.hip")
SLOW = pytest.mark.slow
ONE_WAVEFRONT = """#include <hip/hip_runtime.h>
__global__ void total(int *x) {
    int sum = x[threadIdx.x];
    for (int step = 64 / 2; step; step /= 2) sum += __shfl_xor(sum, step);
    x[threadIdx.x] = sum;
}"""


@pytest.fixture(scope="module")
def native():
    return pk.load(NATIVE)


def test_both_ports_are_held_against_the_hip(native):
    report = native.verify(timed=False)
    assert report.verdicts == {"cuda": "identical", "sycl": "identical"}, report
    assert report.stdout == dict.fromkeys(("hip", "cuda", "sycl"), "499500 127 -122\n")
    assert "Original: as it runs on gfx942" in report.basis["cuda"] and "sm_80" in report.assembly
    assert "The reference is the HIP" in report.to_html() and MIME_TYPE not in report._repr_mimebundle_()


def test_the_cuda_keeps_each_line_in_its_place(native):
    port = native.translate("cuda")
    assert list(port.files) == ["native.cu", "cuda_helpers.h"] and not port.notes
    assert port.code.count("\n") == native.code.count("\n") and "// blocks" in port.code
    assert "nothing<<<1, 1, 0, 0>>>();" in port.code and "hip" not in port.code.replace("hip_runtime", "")


def test_code_for_64_lanes_does_not_pass():
    program, x = pk.loads(ONE_WAVEFRONT), np.arange(64, dtype=np.int32)
    report = program.kernels["total"][1, 64].verify(x, expected=lambda x: np.full(64, x.sum()), to="cuda", timed=False)
    assert report.verdicts == {"cuda": "different", "numpy": "identical"}
    assert report.notes[["line", "id"]].values.tolist() == [[4, "wide-wavefront"]]


@SLOW
def test_an_architecture_chooses_the_originals_width():
    program, x = pk.loads(ONE_WAVEFRONT.replace("64 / 2", "warpSize / 2")), np.arange(64, dtype=np.int32)
    halves = np.repeat(x.reshape(2, 32).sum(1), 32)
    assert program.kernels["total"][1, 64].verify(x, expected=lambda _: halves, arch="gfx1100", timed=False).ok


@SLOW
@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("i < n ?", "i < n - 1 ?", "wrong-values"),
        ("    __syncthreads();\n    if", "    if", None),
        ("int main() {", "int main() {\n    __host__ __device__ int invalid;", None),
    ],
)
def test_a_wrong_port_to_cuda(native, old, new, reason):
    port = native.translate("cuda").code
    assert old in port
    report = native.verify(to="cuda", cuda=port.replace(old, new), timed=False)
    assert not report.ok and (reason is None or reason in report.reason_codes["cuda"]), report


@SLOW
@pytest.mark.parametrize("name", ["saxpy", "shuffle_reduction", "matmul", "histogram"])
def test_a_port_to_hip_comes_back(name, tmp_path):
    pk.load(NATIVE.parents[1] / f"programs/{name}.cu").export(tmp_path, "hip")
    report = pk.load(tmp_path / f"{name}.hip").verify()
    assert report.ok and set(report.timings.dialect) == {"hip", "cuda", "sycl"}, report


def test_what_is_amds_own_gets_an_error_at_its_line():
    program = pk.loads(
        "#include <hip/hip_runtime.h>\n__global__ void k(int *x) {\n *x = __builtin_amdgcn_ds_swizzle(*x, 31); }"
    )
    assert [(note.line, note.id) for note in program.translate("cuda").notes] == [(3, "no-counterpart")]
    assert not program.kernels["k"][1, 64].verify(np.arange(1, dtype=np.int32), to="cuda", timed=False).ok


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        ("#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n__global__ void k() {}", "cuda"),
        ("#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#define cudaFree hipFree\n#endif\nint main() {}", "cuda"),
        ("#ifndef A\n#include <hip/hip_runtime.h>\n#endif\nint main() { return hipFree(0); }", "hip"),
    ],
)
def test_a_branch_for_hip_does_not_make_cuda_hip(text, dialect):
    assert pk.loads(text).dialect == dialect


def test_what_takes_only_cuda_says_so(native, tmp_path):
    for call in (
        lambda: native.translate("hip"),
        lambda: native.verify(hip=NATIVE),
        lambda: native.save_run(tmp_path / "a.run"),
        lambda: native.sweep({"N": [10]}),
        lambda: Bench(str(shutil.copy(NATIVE, tmp_path)), None).verify({}),
    ):
        with pytest.raises(pk.InputError, match=r"HIP|cuda or sycl"):
            call()


@SLOW
def test_the_commands_take_hip(cli, tmp_path):
    shutil.copy(NATIVE, tmp_path / "main.cu")
    assert cli("translate", "main.cu", "--to", "cuda", "-o", "./", cwd=tmp_path).returncode == 0
    assert cli("run", "main.cu", "--as", "cuda", cwd=tmp_path).stdout == "499500 127 -122\n"
    done = cli("verify", "main.cu", "--to", "cuda", "--cuda", "main.cuda.cu", cwd=tmp_path)
    assert done.returncode == 0 and "identical" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(("mask", "verdict"), [("~0u", "inconclusive"), ("1", "inconclusive"), ("0xFFFF", "identical")])
def test_a_mask_must_name_the_lanes_that_call(mask, verdict):
    text = """#include <hip/hip_runtime.h>
    __global__ void some(int *x) {
        if (threadIdx.x % 32 < 16) x[threadIdx.x] += __shfl_xor(x[threadIdx.x], 1);
        __syncthreads();
    }"""
    port = text.replace("hip/hip_", "cuda_").replace("__shfl_xor(", f"__shfl_xor_sync({mask}, ")
    report = pk.loads(text).kernels["some"][1, 64].verify(np.arange(64, dtype=np.int32), to="cuda", cuda=port)
    assert report.verdicts == {"cuda": verdict}, report
