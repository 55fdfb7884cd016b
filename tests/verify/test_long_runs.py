"""What is said while a run is long, and once it has been stopped."""

import re

import pytest

import porting_kit as pk
from porting_kit.monitor import RunProgress
from porting_kit.verify.forecasts import Forecast, LongRun

PAIRS = r"""
constexpr int N = 1 << 21, THREADS = 64, ITERATIONS = 1;
__global__ void pairs(const float *x, float *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < N; ++j) sum += x[j] * x[i];
    out[i] = sum;
}
int main() {
    float *x, *out;
    cudaMalloc(&x, N * sizeof(float));
    cudaMalloc(&out, N * sizeof(float));
    cudaMemset(x, 0, N * sizeof(float));
    for (int turn = 0; turn < ITERATIONS; ++turn) pairs<<<N / THREADS, THREADS>>>(x, out);
    cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize(
    ("progress", "launches", "left"),
    [
        (RunProgress(12, 60, (), 1, "k", 0.25, 10), None, 30),
        (RunProgress(12, 60, (), 1, "k", 0.25, 10), 2, 70),
        (RunProgress(10, 60, (), 11, "k", None), 40, 30),
        (RunProgress(10, 60, (), 11, "k", 0.5, 0.1), None, None),
        (RunProgress(10, 60, (), 50, "k", None), 40, None),
        (RunProgress(10, 60), None, None),
    ],
)
def test_the_time_left_goes_by_the_pace_so_far(progress, launches, left):
    forecast = Forecast(progress, launches)
    assert forecast.seconds_left == left and forecast.is_too_long == (left == 70)


def test_fewer_repeats_are_offered_ahead_of_smaller_sizes():
    sources = pk.loads(PAIRS.replace("ITERATIONS = 1", "ITERATIONS = 1000"))._parsed.sources
    forecast = Forecast(RunProgress(10, 60, (4 << 21,), 101, "pairs"), 1000)
    assert re.findall(r"--set (\S+?)[ ,]", LongRun.of(forecast, sources, True).text) == ["ITERATIONS=4"]


def test_a_run_that_cannot_finish_says_so_early_and_offers_sizes_that_do(capsys):
    program = pk.loads(PAIRS)
    report = program.verify(to="hip", timeout=4, timed=False)
    assert report.verdicts == {"hip": "inconclusive"}
    assert re.search(
        r"CUDA is running: [23] s so far.*pairs.*will pass the time limit.*--set N=", capsys.readouterr().err
    )
    offered = dict(re.findall(r"--set (\w+)=(\d+)", " ".join(report.to_dict()["remarks"])))
    assert list(offered) == ["N"]
    assert program.verify(to="hip", timeout=4, timed=False, constants=offered).ok
