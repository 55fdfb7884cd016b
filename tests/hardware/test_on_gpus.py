"""Whole verifications on each real GPU that is present: against NumPy, and against the CPU engine."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from tests.hardware.test_contract import present
from tests.programs.oracles import FOLDER, ORACLES, agrees

TESTS = Path(__file__).parent.parent
CASES = sorted(TESTS.glob("cases/*.cu"))
FEATURES = [
    TESTS / f"features/{name}.cu"
    for name in (
        "casts",
        "groups",
        "destructors_and_callbacks",
        "macros_and_kernel_pointers",
        "idioms",
        "language",
        "textures",
    )
]
FEATURES += [TESTS / f"libraries/{name}.cu" for name in ("algorithms", "collectives", "transforms")]
AXPY = """template <class T> __global__ void axpy(int n, T a, const T *x, T *y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""


@pytest.fixture(params=["nvidia", "amd"])
def gpu(request):
    present(request.param, "hip")
    return request.param


@pytest.fixture
def real_nvidia():
    present("nvidia", "cuda")


@pytest.mark.parametrize("name", ORACLES)
def test_programs_match_numpy_and_are_timed(gpu, name):
    report = pk.load(FOLDER / f"{name}.cu").verify(to="hip", device=gpu)
    assert report.ok, report
    buffer, expected = ORACLES[name]()
    assert all(agrees(report.arrays[dialect][buffer].tobytes(), expected) for dialect in ("cuda", "hip"))
    assert report.to_dict()["platforms"]["hip"]["id"] == f"{gpu}:0"
    assert set(report.timings.dialect) == {"cuda", "hip"} and (report.timings.median_ms > 0).all()


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_cases_print_their_output(gpu, path):
    report = pk.load(path).verify(to="hip", device=gpu, timed=False)
    assert report.ok, report
    assert report.stdout["cuda"] == report.stdout["hip"] == path.with_suffix(".out").read_text()


@pytest.mark.parametrize("path", [*FEATURES, *(FOLDER / f"{name}.cu" for name in ORACLES)], ids=lambda path: path.stem)
def test_the_engine_gives_what_nvidias_hardware_does(real_nvidia, path):
    report = pk.load(path).verify(to="hip", device="hip=cpu", timed=False)
    assert report.ok, report


def test_a_wrong_port_is_caught_and_its_launch_named(gpu, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    program = pk.load(FOLDER / "saxpy.cu")
    wrong = program.translate("hip").code.replace("i < n", "i < n - 1")
    report = program.verify(to="hip", hip=wrong, device=gpu, timed=False)
    assert report.verdicts == {"hip": "different"}, report
    assert [report.diagnoses["hip"][key] for key in ("kernel", "launch")] == ["saxpy", 1], report.diagnoses


def test_a_kernel_from_python(gpu):
    x = np.linspace(1, 2, 5000, dtype=np.float32)
    kernel = pk.loads(AXPY).kernels["axpy"][20, 256]
    report = kernel.verify(5000, 3.0, x, x.copy(), expected=lambda n, a, x, y: a * x + y, to="hip", device=gpu)
    assert report.ok and (report.timings.median_ms > 0).all(), report


def test_cupys_arrays_and_kernels(real_nvidia):
    cupy = pytest.importorskip("cupy")
    x = cupy.arange(100, dtype=cupy.float64)
    kernel = pk.loads(cupy.RawModule(code=AXPY)).kernels["axpy"][1, 128]
    report = kernel.verify(100, 2.0, x, cupy.ones(100), to="hip", device="nvidia,hip=cpu")
    assert report.ok and report.to_dict()["platforms"]["cuda"]["compiler"] == "CuPy", report
    np.testing.assert_array_equal(report.arrays["cuda"]["y"], 2 * np.arange(100) + 1)
    refused = pk.loads(AXPY).kernels["axpy"][1, 2048].verify(100, 2.0, x, x.copy(), to="hip", device="nvidia")
    assert "could not launch" in refused.reasons["hip"]


def test_a_sweep_reports_a_block_that_is_too_large(gpu):
    x = np.ones(1 << 22, np.float32)
    sweep = pk.loads(AXPY).kernels["axpy"].sweep(
        {"block": [256, 2048]}, lambda block: (len(x) // block, block), (len(x), 2.0, x, x.copy()),
        to="hip", device=gpu, bytes_moved=3 * x.nbytes,
    )  # fmt: skip
    assert sweep.table.verdict.tolist() == ["reference", "identical", "invalid"], sweep.table


def test_a_run_saved_on_the_gpu_judges_a_port_on_the_cpu(real_nvidia, tmp_path):
    program = pk.load(FOLDER / "matmul.cu")
    program.save_run(tmp_path / "gpu.run", device="nvidia")
    report = program.verify(to="hip", against=tmp_path / "gpu.run", device="cpu")
    assert report.ok and report.to_dict()["platforms"]["cuda"]["id"] == "nvidia:0", report
