"""Split loops against fibers, which share the front end and little else."""

import random

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.backends.base import Invocation
from porting_kit.backends.engine import EngineBackend
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from tests.translate.test_generated_kernels import program_of


@pytest.mark.parametrize("seed", [3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 10))])
def test_random_kernels_give_the_same_bits_on_both_paths(seed):
    port = pk.loads(program_of(random.Random(seed), 12)).translate("hip")
    build = EngineBackend("hip").build(port.sources, (), Monitor())
    for lanes in (32, 64):
        split, fibers = (
            build.run(Conditions(lanes=lanes, only_fibers=fibers), Invocation(), Monitor()) for fibers in (False, True)
        )
        assert not split.abnormal_end() and list(split.paths.values()).count("") >= 3, split.paths
        for ours, theirs in zip(split.allocations, fibers.allocations, strict=True):
            assert np.array_equal(ours.contents, theirs.contents) and np.any(ours.contents)


def test_a_timing_says_which_path_ran():
    program = pk.loads("""__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        __global__ void plain(int *x) { x[threadIdx.x] = threadIdx.x; }
        __global__ void deep(int *x) { x[threadIdx.x] = fib(x[threadIdx.x]); }
        int main() { int *x; cudaMalloc(&x, 32); plain<<<1, 8>>>(x); deep<<<1, 8>>>(x); }""")
    report = program.verify(to="hip")
    assert report.arrays["cuda"]["x"].tolist() == [0, 1, 1, 2, 3, 5, 8, 13]
    paths = dict(zip(report.timings.kernel, report.timings.path, strict=True))
    assert paths["plain"] == "split loops" and paths["deep"].startswith("fibers: it is recursive")


def test_lanes_meet_from_three_sides_and_indices_pass_two_to_the_31st(run):
    program = pk.loads("""__global__ void meet(int *out) {
            __shared__ int staged[32];
            const int t = threadIdx.x;
            if (t % 3 == 0) { staged[t] = t; __syncwarp(); out[t] = staged[t + 1]; }
            else if (t % 3 == 1) { staged[t] = 10 * t; __syncwarp(); out[t] = 1 + staged[t - 1]; }
            else { staged[t] = 0; __syncwarp(); out[t] = 2 + staged[t - 1]; }
        }
        __global__ void far(int *out, unsigned first, size_t back) {
            out[size_t(first + threadIdx.x) - back] = threadIdx.x;
        }
        int main() {
            int *out;
            cudaMallocManaged(&out, 256);
            meet<<<1, 32>>>(out);
            far<<<1, 32>>>(out + 32, 3000000000u, 3000000000u);
            cudaDeviceSynchronize();
            printf("%d %d %d %d", out[3], out[4], out[5], out[39]);
        }""")
    assert run(program).stdout == "40 4 42 7"


def test_a_reciprocal_root_is_within_cudas_bound():
    x = np.array([0, np.inf, 1e-42, 4, *np.geomspace(1e-37, 1e38, 1020)], np.float32)
    kernel = pk.loads("__global__ void k(float *x) { x[threadIdx.x] = rsqrtf(x[threadIdx.x]); }").kernels["k"]
    report = kernel[1, 1024].verify(x, to="hip", timed=False)
    with np.errstate(divide="ignore"):
        np.testing.assert_array_max_ulp(report.arrays["cuda"]["x"], np.float32(1 / np.sqrt(np.float64(x))), 2)
    assert report.verdicts == {"hip": "identical"}
