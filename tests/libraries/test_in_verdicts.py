"""What a verdict makes of a library's calls."""

from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.compare.findings import Platform
from porting_kit.compare.judge import Judgement
from porting_kit.toolchains import catalog, store
from porting_kit.verify import stand_ins

HERE = Path(__file__).parent
SCALED = """#include <cublas_v2.h>
__global__ void fill(float *x) { x[threadIdx.x] = threadIdx.x; }
__global__ void add(float *x) { x[threadIdx.x] += 1; }
int main() {
    float *x, factor = 3;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&x, 64 * sizeof *x);
    fill<<<1, 64>>>(x);
    cublasSscal(handle, 64, &factor, x, 1);
    add<<<1, 64>>>(x);
    cublasDestroy(handle);
}"""


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_a_wrong_call_is_the_first_divergence(to, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    program = pk.loads(SCALED)
    wrong = program.translate(to).code.replace("factor = 3", "factor = 4")
    report = program.verify(to=to, timed=False, **{to: wrong})
    assert report.verdicts == {to: "different"} and "scal" in report.diagnoses[to]["kernel"], report


def test_calls_are_timed_and_what_stood_in_is_named():
    report = pk.loads(SCALED).verify(to="hip")
    assert report.ok and "OpenBLAS on the CPU stood in for hipBLAS" in report.reasons["hip"], report
    assert report.timings.kernel.str.contains("scal").sum() == 2


@pytest.mark.parametrize(("original", "verdict"), [("cpu", "different"), ("nvidia:0", "inconclusive")])
def test_other_random_numbers_prove_nothing(original, verdict):
    platforms = {"cuda": Platform("", "", original), "sycl": Platform("", "", "cpu")}
    sources = pk.load(HERE / "draws.cu")._parsed.sources
    assert stand_ins.admitted(Judgement("different", "x differs"), "sycl", sources, platforms).verdict == verdict


def test_a_program_with_no_library_asks_for_none(monkeypatch):
    asked, ensure = set(), store.ensure
    monkeypatch.setattr(store, "ensure", lambda toolchain, *rest: asked.add(toolchain) or ensure(toolchain, *rest))
    assert pk.load(HERE.parent / "programs/saxpy.cu").verify(timed=False).ok
    assert asked == {catalog.CLANG, catalog.DPCPP}
