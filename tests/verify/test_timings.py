"""The timed run keeps kernels, copies, start-up and compilation apart."""

import itertools
import math
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation, record
from porting_kit.compare.timings import Work, overheads, related, summarise
from porting_kit.experiments.trials import run_timed
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.intervals import median_interval
from porting_kit.recording.journal import KernelTime, Run
from porting_kit.toolchains.process import Outcome
from porting_kit.verify.platform import Platform
from porting_kit.verify.timing import measured

COPIES = """#include <cstdio>
    #include <unistd.h>
    __global__ void twice(float *x) { x[threadIdx.x] *= 2; }
    int main(int argc, char **) {
        if (argc > 1) sleep(1);
        float host[256] = {21}, *pinned, *x, *y;
        cudaMallocHost(&pinned, 1024);
        cudaMalloc(&x, 1024);
        cudaMalloc(&y, 1024);
        cudaMemcpy(pinned, host, 1024, cudaMemcpyHostToHost);
        cudaMemcpyAsync(x, pinned, 1024, cudaMemcpyHostToDevice);
        for (int i = 0; i < 1000; ++i) cudaMemcpy(x, host, 8, cudaMemcpyHostToDevice);
        twice<<<1, 256>>>(x);
        cudaMemcpy(y, x, 512, cudaMemcpyDeviceToDevice);
        cudaMemcpy(pinned, y, 100, cudaMemcpyDeviceToHost);
        cudaMemcpy(host, y, 4, cudaMemcpyDeviceToHost);
        printf("%g", host[0]);
    }"""


def build_of(source, dialect):
    program = pk.loads(source)
    sources = program._parsed.sources if dialect == "cuda" else program.translate(dialect).sources
    return backend_for(dialect).build(sources, (), Monitor())


@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
def test_overheads_are_counted_by_kind(dialect):
    build = build_of(COPIES, dialect)
    # This run also fills SYCL's cache of kernels, which the timed run must not use.
    assert overheads(record(build, Conditions(), Invocation(), Monitor()), dialect, "") == []
    run = run_timed(build, 32, Invocation(["sleep"]), Monitor())
    found = overheads(run, dialect, "")
    assert run.stdout == "42"
    assert [(overhead.kind, overhead.count, overhead.bytes) for overhead in found] == [
        ("start-up", 1, 0),
        *([("jit", 1, 0)] if dialect == "sycl" else []),
        ("copy-in", 1 + 1000, 1024 + 1000 * 8),
        ("copy-out", 2, 100 + 4),
        ("copy-within", 1, 512),
    ]
    assert all(overhead.total_ms > 0 for overhead in found)
    # Nothing is counted twice, and the second that the host sleeps is not counted at all.
    counted = sum(overhead.total_ms for overhead in found) / 1e3 + sum(time.seconds for time in run.times)
    assert counted < run.outcome.seconds - 1


def test_the_timed_sycl_run_ignores_the_kernel_cache():
    build = build_of(COPIES, "sycl")
    # What a run writes anywhere else is a result, and is undone.
    with TemporaryDirectory(dir=build.environment["SYCL_CACHE_DIR"]) as cache:
        build = replace(build, environment={**build.environment, "SYCL_CACHE_DIR": cache})
        run_timed(build, 32, Invocation(), Monitor())
        assert not list(Path(cache).rglob("*.bin"))
        record(build, Conditions(), Invocation(), Monitor())
        assert list(Path(cache).rglob("*.bin"))


def test_copies_count_without_their_padding_and_outlive_a_crash():
    source = """#include <cstdlib>
        int main() {
            char host[5][100] = {}, *rows;
            size_t pitch;
            cudaMallocPitch(&rows, &pitch, 100, 5);
            cudaMemcpy2D(rows, pitch, host, 100, 100, 5, cudaMemcpyHostToDevice);
            abort();
        }"""
    run = run_timed(build_of(source, "cuda"), 32, Invocation(), Monitor())
    found = [(overhead.kind, overhead.count, overhead.bytes) for overhead in overheads(run, "cuda", "")]
    assert run.abnormal_end() and found == [("start-up", 1, 0), ("copy-in", 1, 500)]


def test_quartiles_leave_out_the_warm_up():
    times = [KernelTime("k", "warm-up", 0.1), *(KernelTime("k", "repeat", ms / 1e3) for ms in (1, 2, 3, 7, 9))]
    (timing,) = summarise(times, "cuda", "")
    assert (timing.low_ms, timing.median_ms, timing.high_ms, timing.spread_ms) == pytest.approx((2, 3, 7, 5))


def test_a_difference_inside_the_noise_is_called_that():
    def timing(*milliseconds, dialect="hip", device="one"):
        times = [KernelTime("k", "warm-up", 1), *(KernelTime("k", "repeat", ms / 1e3) for ms in milliseconds)]
        return summarise(times, dialect, device)

    def against(*milliseconds, device="one"):
        original = timing(10, 10.1, 10.2, 10.3, 10.4, 12, dialect="cuda")
        return related(timing(*milliseconds, device=device), original, Work())[0].against_cuda

    assert against(11, 11.5, 12, 12.5, 13, 14) == "within the noise"
    assert against(*[20.5] * 6) == "2.00 times as long" and against(*[4.1] * 6) == "2.50 times as fast"
    assert against(20, 21) == "too few samples to say"
    assert against(*[20.5] * 6, device="another") == ""


def test_a_tiny_first_launch_is_not_the_one_timed():
    source = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); k<<<64, 64>>>(); k<<<64, 64>>>(); }"
    times = run_timed(build_of(source, "cuda"), 32, Invocation(), Monitor()).times
    roles = [role for role, _ in itertools.groupby(time.role for time in times)]
    (timing,) = summarise(times, "cuda", "")
    assert roles == ["warm-up", "repeat", "warm-up", "repeat", "launch"] and timing.launches == 3 and timing.least_ms


@pytest.mark.parametrize(("later", "said"), [(10, "within the noise"), (20, "2.00 times as long")])
def test_a_difference_must_hold_in_further_processes(later, said):
    def runner(*milliseconds):
        times = ([KernelTime("k", "warm-up", 1), *[KernelTime("k", "repeat", ms / 1e3)] * 6] for ms in milliseconds)
        return (Run(Conditions(), Outcome(0, b"", b"", 0, None), None, times=time) for time in times).__next__

    platforms = dict.fromkeys(("cuda", "hip"), Platform("", "one"))
    *_, last = measured({"cuda": runner(10, 10, 10), "hip": runner(20, later, 20)}, platforms, Work())
    assert last.kernels[1].against_cuda == said


def test_the_interval_holds_the_median_as_often_as_it_says():
    for count in (6, 10, 30, 100):
        low, _ = median_interval(range(count))
        # The median lies below the sample of that rank if no more than that many samples are below the median.
        assert 2 * sum(math.comb(count, below) for below in range(low + 1)) / 2**count < 0.066
