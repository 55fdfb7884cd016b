"""A repeated launch is replayed only where running it would leave the same behind.

Each program works out on the host what it must print. One thread of each launch has a long way to go, so that a
replay is worth it on any number of cores.
"""

import pytest

import porting_kit as pk
from porting_kit.backends import backend_for
from porting_kit.backends.base import Invocation
from porting_kit.checks.checker import checked_build
from porting_kit.checks.sampling import sampling
from porting_kit.experiments import trials
from porting_kit.monitor import Monitor
from porting_kit.recording.conditions import Conditions
from porting_kit.recording.journal import Observation

PROGRAM = r"""
#include <cstring>
#include <thread>
#include <vector>

constexpr int N = 1 << 15, TURNS = 40;
__host__ __device__ unsigned work(unsigned x, int steps = 3) {
    for (int step = 0; step < steps; ++step) x = (x ^ x >> 7) * 2654435761u + step;
    return x;
}
#define OWN const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i == 0 && work(blockDim.x, 1 << 21) == 1) return
#define LAUNCH(kernel, ...) kernel<<<N / 256, 256>>>(__VA_ARGS__)

__device__ unsigned calls;
__constant__ unsigned offset;
struct Table { const unsigned *in; };

__global__ void map(const unsigned *in, unsigned *out) { OWN; out[i] = work(in[i]); }
__global__ void add(const unsigned *in, unsigned *out) { OWN; out[i] += work(in[i]); }
__global__ void shifted(const unsigned *in, unsigned *out) { OWN; out[i] = work(in[i]) + offset; }
__global__ void by_table(const Table *table, unsigned *out) { OWN; out[i] = work(table->in[i]); }
__global__ void with(const unsigned *in, unsigned *out, unsigned more) { OWN; out[i] = work(in[i]) + more; }
__global__ void counting(const unsigned *in, unsigned *out) {
    OWN;
    out[i] = work(in[i]);
    if (i == 0 && ++calls == TURNS) out[0] = 7;
}
__global__ void printing(const unsigned *in, unsigned *out) {
    OWN;
    out[i] = work(in[i]);
    if (i == 0) printf("x");
}
MORE_KERNELS

int main(int, char **argv) {
    unsigned *in, *out, last = 0, expected = 0;
    Table *table;
    cudaMalloc(&in, 4 * N);
    cudaMalloc(&out, 4 * N);
    cudaMalloc(&table, sizeof *table);
    cudaMemset(in, 0, 4 * N);
    cudaMemset(out, 0, 4 * N);
    const Table own{in};
    cudaMemcpy(table, &own, sizeof own, cudaMemcpyHostToDevice);
    unsigned *managed = nullptr, place = N - 1, five = 5;
    const auto is = [&](const char *name) { return !std::strcmp(argv[1], name); };
    if (is("managed") || is("managed-copy") || is("managed-twice")) {
        cudaMallocManaged(&managed, 4 * N);
        std::memset(managed, 0, 4 * N);
    }
    for (int turn = 1; turn <= TURNS; ++turn) {
        const bool is_last = turn == TURNS;
        if (is("same")) {
            LAUNCH(map, in, out);
            expected = work(0);
        } else if (is("cycle")) {
            cudaMemset(out, 0, 4 * N);
            LAUNCH(add, in, out);
            LAUNCH(add, in, out);
            expected = 2 * work(0);
        } else if (is("sum")) {
            LAUNCH(add, in, out);
            expected += work(0);
        } else if (is("copy") || is("table")) {
            if (is_last) cudaMemcpy(in + place, &five, 4, cudaMemcpyHostToDevice);
            if (is("copy")) LAUNCH(map, in, out);
            else LAUNCH(by_table, table, out);
            expected = work(5);
        } else if (is("wiped")) {
            if (is_last) cudaMemset(out + place, 1, 4);
            LAUNCH(map, in, out);
            expected = work(0);
        } else if (is("constant")) {
            if (is_last) cudaMemcpyToSymbol(offset, &five, 4);
            LAUNCH(shifted, in, out);
            expected = work(0) + 5;
        } else if (is("argument")) {
            LAUNCH(with, in, out, is_last);
            expected = work(0) + 1;
        } else if (is("kernel")) {
            if (is_last) LAUNCH(with, out, in, 0);
            LAUNCH(map, in, out);
            expected = work(work(work(0)));
        } else if (is("managed")) {
            managed[place] = is_last;
            LAUNCH(map, managed, out);
            cudaDeviceSynchronize();
            expected = work(1);
        } else if (is("managed-copy")) {  // all in one wait
            if (is_last) cudaMemcpyAsync(managed + place, &five, 4, cudaMemcpyDefault);
            LAUNCH(map, managed, out);
            expected = work(5);
        } else if (is("managed-twice")) {
            managed[place] = is_last;
            LAUNCH(map, managed, out);
            LAUNCH(map, managed, out);
            cudaDeviceSynchronize();
            expected = work(1);
        } else if (is("variable")) {
            LAUNCH(counting, in, out);
            place = 0, expected = 7;
        } else if (is("printing")) {
            LAUNCH(printing, in, out);
            expected = work(0);
        } MORE_CASES
    }
    cudaMemcpy(&last, out + place, 4, cudaMemcpyDeviceToHost);
    puts(last == expected ? "right" : "wrong");
}
"""
PORTABLE = PROGRAM.replace("MORE_KERNELS", "").replace("MORE_CASES", "")
ON_THE_ENGINE = PROGRAM.replace(
    "MORE_KERNELS",
    r"""
__global__ void with_static(const unsigned *in, unsigned *out) {
    static unsigned count;
    OWN;
    out[i] = work(in[i]);
    if (i == 0 && ++count == TURNS) out[0] = 7;
}
__device__ unsigned *in_heap;
__global__ void with_heap(const unsigned *in, unsigned *out) {
    OWN;
    out[i] = work(in[i]);
    if (i == 0 && !in_heap) *(in_heap = (unsigned *)malloc(4)) = 0;
    if (i == 0 && ++*in_heap == TURNS) out[0] = 7;
}
__global__ void with_clock(const unsigned *in, unsigned *out) {
    OWN;
    out[i] = work(in[i]);
    if (i == 0 && clock64() > 1009 * (TURNS - 1) + 1) out[0] = 7;
}""",
).replace(
    "MORE_CASES",
    r"""else {
            if (is("static")) LAUNCH(with_static, in, out);
            if (is("heap")) LAUNCH(with_heap, in, out);
            if (is("clock")) LAUNCH(with_clock, in, out);
            place = 0, expected = 7;
        }""",
)
REPLAYED = "same", "cycle", "copy", "table", "wiped", "constant", "argument", "kernel", "managed"
REPLAYED += "managed-copy", "managed-twice"
NEVER_THE_SAME = "sum", "variable", "printing"


def recorded(build, case, conditions=Conditions(), invocation=Invocation()):  # noqa: B008
    run = build.run(conditions, Invocation([case], requests=invocation.requests), Monitor())
    assert run.stdout == "x" * 40 * (case == "printing") + "right\n", case
    return run


def built(text, dialect):
    program = pk.loads(text)
    sources = program._parsed.sources if dialect == "cuda" else program.translate(dialect).sources
    return backend_for(dialect).build(sources, (), Monitor())


@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
def test_whatever_changes_between_launches_is_noticed(dialect):
    build = built(PORTABLE, dialect)
    runs = {case: recorded(build, case) for case in (*REPLAYED, *NEVER_THE_SAME)}
    assert {case for case, run in runs.items() if Observation.REPLAYED in run.observations} == set(REPLAYED)
    assert runs["same"].launches == 40


@pytest.mark.parametrize("case", ["static", "heap", "clock"])
def test_state_that_is_in_no_buffer_is_not_missed(case):
    assert Observation.REPLAYED not in recorded(built(ON_THE_ENGINE, "cuda"), case).observations


def test_a_sampled_check_replays_and_a_whole_one_does_not():
    text = PORTABLE.replace("TURNS = 40", "TURNS = 8")
    build = checked_build(pk.loads(text)._parsed.sources, "cuda", (), Monitor())
    lightly = sampling(Invocation(requests={"PK_SAMPLES": "256"}))
    assert Observation.REPLAYED in recorded(build, "copy", invocation=lightly).observations
    assert Observation.REPLAYED not in recorded(build, "copy").observations


@pytest.mark.parametrize("dialect", ["cuda", "sycl"])
def test_a_timed_run_replays_nothing_and_ends_among_the_repeats(dialect):
    build, invocation = built(PORTABLE.replace("TURNS = 40", "TURNS = 4000"), dialect), Invocation(["same"])
    first = build.run(Conditions(), invocation, Monitor())
    timed = trials.run_timed(build, 32, invocation, Monitor(), first)
    assert first.repeats == (10, 4000) and Observation.REPLAYED not in timed.observations
    assert timed.ended_early == (sum(time.role != "repeat" for time in timed.times), 4000)


def test_a_loop_that_allocates_in_each_turn_is_recorded_in_full(monkeypatch):
    monkeypatch.setenv("PORTING_KIT_RECORD_MB", "16")
    text = """__global__ void fill(int *x, int value) { x[blockIdx.x * 256 + threadIdx.x] = value; }
        int main() {
            for (int turn = 0; turn < 40; ++turn) {
                int *x;
                cudaMalloc(&x, 1 << 20);
                fill<<<1024, 256>>>(x, turn / 30);
                cudaFree(x);
            }
        }"""
    run = built(text, "cuda").run(Conditions(), Invocation(), Monitor())
    assert not run.gaps and [own.contents.view("i4")[-1] for own in run.allocations] == [0] * 30 + [1] * 10
