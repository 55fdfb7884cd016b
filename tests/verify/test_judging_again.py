"""Judging again gives what a verification at that tolerance gives, and never better."""

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.compare.tolerance import Tolerance
from porting_kit.monitor import Monitor
from porting_kit.verify.results import rejudged
from porting_kit.view.report import Report

QUICK = {"to": "hip", "timed": False}
STEPS = """__global__ void first(T *x) { x[threadIdx.x] = 1000 + threadIdx.x; }
__global__ void second(T *x) { if (threadIdx.x >= 60) x[threadIdx.x] *= 2; }
int main() { T *x; cudaMalloc(&x, 64 * sizeof *x); first<<<1, 64>>>(x); second<<<1, 64>>>(x); }"""


def again(report, **tolerance):
    return Report(rejudged(report._results, Tolerance(**tolerance), Monitor()))


def test_other_random_numbers_stay_inconclusive(monkeypatch):
    # As on two vendors' GPUs.
    monkeypatch.setattr("porting_kit.verify.random_numbers.RandomSources._is_one", lambda *_: False)
    program = pk.loads("""#include <curand_kernel.h>
        __global__ void draw(float *x) {
            curandState s; curand_init(1, threadIdx.x, 0, &s); x[threadIdx.x] = curand_uniform(&s);
        }
        int main() { float *x; cudaMalloc(&x, 64 * 4); draw<<<1, 64>>>(x); }""")
    judged = again(program.verify(**QUICK), rtol=0.1)
    assert judged.verdicts == {"hip": "inconclusive"} and "other random numbers" in judged.reasons["hip"]


@pytest.mark.parametrize("element", ["float", "int"])
def test_a_diagnosis_is_kept_only_where_it_holds(element, monkeypatch):
    monkeypatch.delenv("PORTING_KIT_DIAGNOSE")
    program = pk.loads(f"using T = {element};\n{STEPS}")
    wrong = program.translate("hip").code.replace("= 1000", "= 1001").replace("*= 2", "*= 3")
    first, fresh = (program.verify(**QUICK, hip=wrong, rtol=rtol) for rtol in (None, 0.01))
    kernels = [report.diagnoses["hip"]["kernel"] for report in (first, fresh)]
    assert kernels == ["first", "second" if element == "float" else "first"]
    judged = again(first, rtol=0.01)
    assert judged.diagnoses["hip"]["text"] == ("" if element == "float" else fresh.diagnoses["hip"]["text"])
    assert judged.diagnoses["hip"]["hints"] == fresh.diagnoses["hip"]["hints"]
    assert again(judged).to_dict() == first.to_dict()


def test_what_was_not_run_for_a_doubt_says_so_once_the_doubt_is_gone():
    kernel = pk.loads("__global__ void k(float *x, float *y) { x[0] = NAN; y[0] = 1; }").kernels["k"][1, 1]
    arrays = np.zeros((2, 1), np.float32)
    first = kernel.verify(*arrays, expected=lambda x, y: {"y": y + 1}, **QUICK, ignore="z")
    assert again(first, rtol=1, ignore=("z",)).reasons == first.reasons and first.to_dict()["remarks"]
    judged = again(first, ignore=("x",))
    assert judged.verdicts == {"hip": "inconclusive", "numpy": "inconclusive"} and not judged.to_dict()["remarks"]
    assert all("Verify again" in reason and "NaN" not in reason for reason in judged.reasons.values())


@pytest.mark.slow
def test_an_experiment_that_a_new_tolerance_calls_for_is_made():
    program = pk.loads("""__global__ void k(float *x, float a) { x[threadIdx.x] = a * threadIdx.x + 1; }
        int main() { float *x; cudaMalloc(&x, 256); k<<<1, 64>>>(x, 3); }""")
    wrong = program.translate("sycl").code.replace("+ 1;", "* 1.0001f + 1;")
    loose, default = (program.verify(to="sycl", sycl=wrong, timed=False, rtol=rtol) for rtol in (0.1, None))
    judged = again(loose)
    assert (loose.verdicts["sycl"], judged.verdicts["sycl"]) == ("close", "different")
    assert judged.reasons == default.reasons
    assert again(again(default, rtol=0.1)).to_dict() == default.to_dict()
