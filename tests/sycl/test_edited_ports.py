"""Edits that change no result on a CPU, and that only a verification with more than its usual check can judge."""

import numpy as np
import pytest

import porting_kit as pk
from tests.programs.oracles import FOLDER

pytestmark = pytest.mark.slow
IDENTICAL = "identical", "all-identical"


def outcome(report):
    return report.verdicts["sycl"], *report.reason_codes["sycl"][:1], *sorted(set(report.findings.kind))


def marked_lines(report, port):
    lines = port.split("\n")
    return {lines[number - 1].strip() for number in report.findings.line}


COUNTING = """#include <cstdio>
__global__ void put(int *x) { x[threadIdx.x] = threadIdx.x; }
int main() {
    int *x, h[64]; cudaMalloc(&x, 256);
    put<<<1, 64>>>(x);
    cudaMemcpy(h, x, 256, cudaMemcpyDeviceToHost);
    printf("%d\\n", h[50]);
}"""
WITH_BUFFER = """#include <sycl/sycl.hpp>
int main() {
    sycl::queue q;
    sycl::buffer<int> x(64);
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(x, h, sycl::write_only);
        h.parallel_for(64, [=](size_t i) { all[i] = i; });
    });
    ENDING
    q.wait();
}"""
BY_HOST_ACCESSOR = """sycl::host_accessor part(x, sycl::range(COUNT), sycl::id(48), sycl::read_only);
    printf("%d\\n", part[2]);"""
# The host has the contents already, so DPC++ happens to keep them.
BY_HOST_TASK = """sycl::host_accessor{x};
    q.submit([&](sycl::handler &h) {
        sycl::accessor all(x, h, sycl::read_write_host_task PROPERTY);
        h.host_task([=] { printf("%d\\n", all[50]); });
    });"""


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (BY_HOST_ACCESSOR.replace("COUNT", "3"), IDENTICAL),
        (BY_HOST_ACCESSOR.replace("COUNT", "2"), ("different", "port-has-fault", "out-of-bounds")),
        (BY_HOST_TASK.replace("PROPERTY", ""), IDENTICAL),
        (BY_HOST_TASK.replace("PROPERTY", ", sycl::no_init"), ("different", "port-has-fault", "uninitialized")),
    ],
    ids=["within-range", "beyond-range", "kept", "discarded"],
)
def test_accessors_on_the_host(ending, expected):
    port = WITH_BUFFER.replace("ENDING", ending)
    report = pk.loads(COUNTING).verify(to="sycl", sycl=port, timed=False)
    assert outcome(report) == expected, report
    assert all("printf" in line for line in marked_lines(report, port))


# The second kernel stores what the first did, so the race between them changes no result.
AFTER_HOST_TASK = """#include <sycl/sycl.hpp>
int main() {
    sycl::queue q{sycl::property::queue::in_order{}}, other = OTHER;
    int *x = sycl::malloc_device<int>(64, q), h[64];
    q.parallel_for(64, [=](size_t i) { x[i] = i; }).wait();
    std::mutex gate;
    std::unique_lock closed(gate);
    q.submit([&](sycl::handler &group) { group.host_task([&](sycl::interop_handle) { std::lock_guard pass(gate); }); });
    q.parallel_for(64, [=](size_t i) { x[i] ^= 1, x[i] ^= 1; });
    EARLY
    const sycl::event copied = other.copy(x, h, 64);
    LATE
    q.wait(), other.wait();
    printf("%d\\n", h[50]);
}"""


def test_a_host_task_on_its_own_thread_leaves_several_queues_unjudged():
    def verified(other, early, late):
        port = AFTER_HOST_TASK.replace("OTHER", other).replace("EARLY", early).replace("LATE", late)
        return pk.loads(COUNTING).verify(to="sycl", sycl=port, timed=False)

    assert outcome(verified("q", "closed.unlock();", "")) == IDENTICAL
    racing = verified("sycl::queue()", "", "other.wait(), closed.unlock();")
    assert racing.reason_codes["sycl"] == ["not-all-tried", "all-identical", "host-task-hides-races"]


LAST_BLOCK_READS = """__global__ void k(int *first, int *second, unsigned *count, int *total) {
    if (threadIdx.x) return;
    first[blockIdx.x] = 1, second[blockIdx.x] = 2;
    RELEASE
    if (atomicInc(count, gridDim.x) != gridDim.x - 1) return;
    BEFORE
    total[0] = second[0] + second[gridDim.x - 1];
    BETWEEN
    total[1] = LATER[0] + LATER[gridDim.x - 1];
}
int main() {
    int *first, *second, *total; unsigned *count;
    cudaMalloc(&first, 4 * BLOCKS); cudaMalloc(&second, 4 * BLOCKS); cudaMalloc(&total, 8); cudaMalloc(&count, 4);
    cudaMemset(count, 0, 4);
    k<<<BLOCKS, 256>>>(first, second, count, total);
}"""


def last_block_reads(fences, blocks=4, later="first"):
    text = LAST_BLOCK_READS.replace("BLOCKS", str(blocks)).replace("LATER", later)
    for place in ("RELEASE", "BEFORE", "BETWEEN"):
        text = text.replace(place, "__threadfence();" * (place in fences))
    return pk.loads(text)


def with_fences(in_original, in_port, **shape):
    port = last_block_reads(in_port, **shape).translate("sycl").code
    return last_block_reads(in_original, **shape).verify(to="sycl", sycl=port, timed=False)


@pytest.mark.parametrize(
    ("in_port", "later", "expected"),
    [
        ("RELEASE BETWEEN", "first", IDENTICAL),
        ("RELEASE", "first", ("different", "port-has-fault", "race")),
        ("RELEASE BETWEEN", "second", IDENTICAL),
        ("RELEASE", "second", ("inconclusive", "acquire-may-be-dropped", "race")),
    ],
)
def test_an_acquire_counts_although_the_original_lacks_another(in_port, later, expected):
    assert outcome(with_fences("RELEASE BETWEEN", in_port, later=later)) == expected


@pytest.mark.parametrize(
    ("in_port", "expected"),
    [
        ("RELEASE BEFORE", IDENTICAL),
        ("RELEASE", ("different", "port-has-fault", "race")),
        ("", ("different", "port-has-fault", "race")),
    ],
)
def test_fences_count_although_the_last_block_is_outside_the_sample(in_port, expected):
    assert outcome(with_fences("RELEASE BEFORE", in_port, blocks=2000)) == expected


@pytest.mark.parametrize(("in_port", "verdict"), [("RELEASE BEFORE", "identical"), ("", "different")])
def test_so_they_do_in_hip(in_port, verdict):
    port = last_block_reads(in_port, blocks=2000).translate("hip").code
    report = last_block_reads("RELEASE BEFORE", blocks=2000).verify(to="hip", hip=port, timed=False)
    assert report.verdicts == {"hip": verdict}


@pytest.mark.parametrize(
    ("in_port", "last_code"), [("RELEASE BEFORE", "all-identical"), ("RELEASE", "hand-overs-untried")]
)
def test_fences_in_a_launch_that_is_too_large_to_watch(in_port, last_code):
    assert with_fences("RELEASE BEFORE", in_port, blocks=70_000).reason_codes["sycl"][-1] == last_code


def test_a_fence_for_the_sub_group_does_not_do_for_one_of_the_block():
    program = pk.loads("""__global__ void k(int *data, int *flag) {
        if (threadIdx.x % 64) return;
        data[threadIdx.x / 64] = 5;
        __threadfence_block();
        if (atomicAdd(flag, 1) == 0) return;
        __threadfence_block();
        data[2] = data[0] + data[1];
    }
    int main() {
        int *data, *flag; cudaMalloc(&data, 12); cudaMalloc(&flag, 4); cudaMemset(flag, 0, 4);
        k<<<1, 128>>>(data, flag);
    }""")
    assert outcome(program.verify(to="sycl", timed=False)) == IDENTICAL
    narrow = program.translate("sycl").code.replace("memory_scope::work_group", "memory_scope::sub_group")
    assert outcome(program.verify(to="sycl", sycl=narrow, timed=False)) == ("different", "port-has-fault", "race")


STAGED = """#include <sycl/sycl.hpp>
int main() {
    sycl::queue q{sycl::property::queue::in_order{}};
    int *x = sycl::malloc_device<int>(64, q), h[64];
    q.fill(x, 0, 64);
    q.submit([&](sycl::handler &group) {
        sycl::local_accessor<int> zeros(64, group), ranks(64, group);
        group.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
            using namespace sycl::access;
            const int t = item.get_local_id(0);
            const auto from = sycl::address_space_cast<address_space::global_space, decorated::yes>(x);
            ranks[63 - t] = 63 - t;
            item.wait_for(item.async_work_group_copy(zeros.get_multi_ptr<decorated::yes>(), from, 64));
            sycl::group_barrier(item.get_group());
            x[t] = zeros[t] + ranks[t];
        });
    });
    q.copy(x, h, 64).wait();
    printf("%d\\n", h[50]);
}"""


def test_wait_for_does_not_do_for_a_barrier():
    assert outcome(pk.loads(COUNTING).verify(to="sycl", sycl=STAGED, timed=False)) == IDENTICAL
    port = STAGED.replace("sycl::group_barrier(item.get_group());", "")
    report = pk.loads(COUNTING).verify(to="sycl", sycl=port, timed=False)
    assert outcome(report) == ("different", "port-has-fault", "race")
    assert marked_lines(report, port) == {"x[t] = zeros[t] + ranks[t];"}


# The pause lets the CPU device get it right without the event.
READ_BY_HOST_TASK = """#include <sycl/sycl.hpp>
#include <unistd.h>
int main() {
    sycl::queue q{sycl::property::queue::in_order{}}, other{sycl::property::queue::in_order{}};
    int *x = sycl::malloc_shared<int>(64, q), h[64];
    const sycl::event set = q.parallel_for(64, [=](size_t i) { x[i] = i; });
    usleep(500000);
    other.submit([&](sycl::handler &group) {
        group.depends_on(set);
        group.host_task([=] { printf("%d\\n", x[50]); });
    });
    q.wait(), other.wait();
    q.copy(x, h, 64).wait();
}"""


def test_a_host_task_needs_the_event_of_what_it_reads():
    assert pk.loads(COUNTING).verify(to="sycl", sycl=READ_BY_HOST_TASK, timed=False).ok
    port = READ_BY_HOST_TASK.replace("group.depends_on(set);", "")
    assert pk.loads(COUNTING).verify(to="sycl", sycl=port, timed=False).verdicts == {"sycl": "different"}


@pytest.mark.parametrize(
    ("second", "verdict"),
    [("__threadfence();", "identical"), ("__threadfence_block();", "different"), ("", "different")],
)
def test_an_earlier_fence_does_not_publish_a_later_write(second, verdict):
    def program(fence):
        return pk.loads(f"""__global__ void k(int *x, unsigned *count, int *total) {{
            if (threadIdx.x == 0) x[blockIdx.x] = 1;
            __threadfence();
            __syncthreads();
            if (threadIdx.x == 1) x[4 + blockIdx.x] = 2;
            {fence}
            __syncthreads();
            if (threadIdx.x || atomicInc(count, 4) != 3) return;
            __threadfence();
            *total = x[0] + x[3] + x[4] + x[7];
        }}""")

    launch, port = program("__threadfence();").kernels["k"][4, 64], program(second).translate("hip").code
    arrays = np.zeros(8, np.int32), np.zeros(1, np.uint32), np.zeros(1, np.int32)
    assert launch.verify(*arrays, to="hip", hip=port, timed=False).verdicts == {"hip": verdict}


def test_the_first_guess_of_a_swap_may_be_read_through_the_accessor():
    port = """#include <sycl/sycl.hpp>
        int main() {
            sycl::queue q;
            sycl::buffer<int> x(4);
            q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(x, h, sycl::write_only), 1); });
            q.submit([&](sycl::handler &h) {
                sycl::accessor all(x, h);
                h.parallel_for(sycl::nd_range<1>(128, 64), [=](sycl::nd_item<1> item) {
                    const size_t i = item.get_global_id(0) % 4;
                    int seen = all[i];
                    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> word(all[i]);
                    while (!word.compare_exchange_strong(seen, seen + 2)) {}
                });
            }).wait();
        }"""
    original = pk.loads("""__global__ void k(int *x) { atomicAdd(&x[threadIdx.x % 4], 2); }
        int main() {
            int *x, ones[] = {1, 1, 1, 1};
            cudaMalloc(&x, 16), cudaMemcpy(x, ones, 16, cudaMemcpyHostToDevice);
            k<<<2, 64>>>(x);
        }""")
    assert outcome(original.verify(to="sycl", sycl=port, timed=False)) == IDENTICAL


def test_timestamps_of_streams_that_nothing_orders():
    assert pk.load(FOLDER / "streams.cu").verify(to="sycl", timed=False).ok
