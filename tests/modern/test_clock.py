"""Kernels that read the clock: times are set aside, and nothing else is."""

import pytest

import porting_kit as pk

TIMED = r"""
struct Record { int sum; unsigned took; long long began; };
__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
__global__ void work(Record *records, unsigned long long *stamps, long long wait) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const long long began = clock64();
    const clock_t start = clock();
    stamps[i] = nanoseconds();
    while (clock64() - began < wait) {}
    records[i].sum = i * (i + 1) / 2;
    records[i].began = began;
    records[i].took = clock() - start;
}
int main() {
    Record *records, host[24];
    unsigned long long *stamps;
    cudaMalloc(&records, sizeof host), cudaMalloc(&stamps, 24 * 8);
    work<<<3, 8>>>(records, stamps, 200000);
    cudaMemcpy(host, records, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d after %u cycles\n", host[23].sum, host[23].took);
}"""
# The prefetch must not make the host wait for the kernel, which waits for the host.
HELD_UP = r"""
__global__ void pause(long long cycles) { for (const long long start = clock64(); clock64() - start < cycles;) {} }
__global__ void hold(volatile int *latch, int *out) {
    while (!*latch) {}
    *out = 7;
}
int main() {
    int *latch, *out;
    cudaStream_t stream;
    for (int turn = 0; turn < 4; ++turn) cudaSetDevice(turn % 2), pause<<<1, 1>>>(5000), cudaDeviceSynchronize();
    cudaMallocHost(&latch, 4), cudaMallocManaged(&out, 4), cudaStreamCreate(&stream);
    *latch = 0;
    hold<<<1, 1, 0, stream>>>(latch, out);
    cudaMemPrefetchAsync(out, 4, 1);
    *latch = 1;
    cudaDeviceSynchronize();
    printf("%d\n", *out);
}"""
SEEDED = """
__global__ void draw(unsigned *out, int *count) {
    unsigned state = clock64();
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    BODY;
}
int main() {
    unsigned *out;
    int *count;
    cudaMalloc(&out, 256), cudaMalloc(&count, 4), cudaMemset(count, 0, 4);
    draw<<<1, THREADS>>>(out, count);
    cudaDeviceSynchronize();
}"""


@pytest.mark.parametrize("to", ["hip", pytest.param("sycl", marks=pytest.mark.slow)])
def test_times_are_set_aside_and_a_wait_ends(to):
    report = pk.loads(TIMED).verify(to=to, timed=False)
    assert report.verdicts == {to: "identical"}, report
    assert "48 values of records are times" in report.reasons[to]
    records = report.arrays[to]["records"]
    assert records["sum"].tolist() == [sum(range(i + 1)) for i in range(24)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("(i + 1) / 2", "(i + 1) / 2 + (i == 5)", "records[5].sum"),
        ("clock() - start", "clock()", "write times to records"),
        ("clock() - start", "clock() + start", "write times to records"),
        ("clock() - start", "start - clock()", "write times to records"),
        ("clock() - start", "0", "write times to records"),
        ("records[i].began = began;", "", "write times to records"),
        ("10 * wall_clock64()", "wall_clock64()", "write times to stamps"),
    ],
)
def test_a_wrong_port_does_not_hide_among_times(old, new, reason):
    program = pk.loads(TIMED)
    port = program.translate("hip").code
    assert old in port
    report = program.verify(to="hip", hip=port.replace(old, new), timed=False)
    assert not report.ok and reason in report.reasons["hip"], report


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "threads"),
    [
        ("out[threadIdx.x] = state", 64),
        ("out[0] = state % 6000", 1),  # which no order of threads changes
        ("out[atomicAdd(count, 1)] = state", 64),  # nor is it down to the order of atomics
        ('printf("%u\\n", state)', 2),
    ],
)
def test_results_that_the_clock_seeds_are_no_times(body, threads):
    report = pk.loads(SEEDED.replace("BODY", body).replace("THREADS", str(threads))).verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "seed" in report.reasons["hip"], report


@pytest.mark.slow
def test_a_kernel_may_print_its_cycles():
    body = 'const long long start = clock64(); out[0] = 7; printf("%u in %lld\\n", out[0], clock64() - start)'
    assert pk.loads(SEEDED.replace("BODY", body).replace("THREADS", "1")).verify(to="hip", timed=False).ok


@pytest.mark.slow
def test_each_device_has_a_clock_and_the_host_may_hold_up_a_stream():
    report = pk.loads(HELD_UP).verify(to="sycl", timed=False)
    assert report.verdicts == {"sycl": "identical"}, report


@pytest.mark.slow
def test_a_timeout_that_the_host_may_or_may_not_beat_is_no_difference():
    program = pk.loads("""#include <unistd.h>
    #include <cstdio>
    __global__ void await(volatile int *latch, int *timed_out) {
        for (const long long start = clock64(); !*latch && clock64() - start < 100000;) {}
        *timed_out = !*latch;
    }
    int main() {
        int *latch, *timed_out;
        cudaMallocHost(&latch, 4), cudaMallocHost(&timed_out, 4);
        *latch = 0;
        await<<<1, 1>>>(latch, timed_out);
        usleep(1000000), *latch = 1;
        cudaDeviceSynchronize();
        printf("%d\\n", *timed_out);
    }""")
    report = program.verify(to="sycl", timed=False)
    assert (report.verdicts["sycl"], report.reason_codes["sycl"][0]) == ("inconclusive", "depends-on-timing")
