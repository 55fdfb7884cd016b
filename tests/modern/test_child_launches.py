"""Dynamic parallelism: the faults that the engine finds, the wrong ports that it fails, and what is refused."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk
from porting_kit.errors import BuildError

STREAMS = Path(__file__).with_name("cases") / "child_streams.cu"
slow = pytest.mark.slow

FAULTY = """#include <cstdio>
struct Holder { int unused; int *at; };
__global__ void store(int *at) { at[threadIdx.x] = 1; }
__global__ void hold(Holder holder) { *holder.at = 1; } __device__ void (*chosen)(int *) = store;
__global__ void parent(int *four, int which) {
    __shared__ int tile[4];
    int own[4];
    if (which & 1) store<<<1, 4>>>(own);
    if (which & 2) hold<<<1, 1>>>({0, tile});
    if (which & 4) store<<<1, 2048>>>(four);
    if (which & 8) store<<<1, 5>>>(four);
    store<<<0, 4>>>(four);
    chosen<<<1, 3>>>(four);
}
int main(int, char **arguments) {
    int *four;
    cudaMalloc(&four, 4 * sizeof(int));
    parent<<<1, 1>>>(four, atoi(arguments[1]));
    int third = 0;
    const cudaError_t error = cudaMemcpy(&third, four + 2, sizeof third, cudaMemcpyDeviceToHost);
    printf("%s %d", cudaGetErrorName(error), third);
}"""

# Each block halves its part, and waits for the child that does the rest.
WAITING = """#include <cstdio>
__global__ void reduce(int *values, int *sums, int count) {
    __shared__ int kept;
    int *own = values + blockIdx.x * count;
    if (threadIdx.x < count / 2) own[threadIdx.x] += own[threadIdx.x + count / 2];
    if (threadIdx.x == 0) kept = count;
    __syncthreads();
    if (threadIdx.x != 0) return;
    if (count > 2) reduce<<<1, count / 2>>>(own, nullptr, count / 2);
    cudaDeviceSynchronize();
    if (sums) sums[blockIdx.x] = own[0] + kept;
}
int main() {
    int *values, *sums;
    cudaMallocManaged(&values, 192 * sizeof(int)), cudaMallocManaged(&sums, 3 * sizeof(int));
    for (int i = 0; i < 192; ++i) values[i] = i * i % 23;
    reduce<<<3, 64>>>(values, sums, 64);
    cudaDeviceSynchronize();
    printf("%d %d %d", sums[0], sums[1], sums[2]);
}"""

APPENDING = """#include <cstdio>
__global__ void append(int *digits, int digit) { *digits = (*digits * 10 + digit) % 1000; }
__global__ void parent(int *digits, int count) {
    for (int i = 0; i < count; ++i) append<<<1, 1, 0, STREAM>>>(digits, i % 9 + 1);
}
int main(int, char **arguments) {
    if (arguments[2]) cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100000);
    int *digits, host;
    cudaMalloc(&digits, sizeof host), cudaMemset(digits, 0, sizeof host);
    parent<<<1, 1>>>(digits, atoi(arguments[1]));
    cudaMemcpy(&host, digits, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d", host);
}"""


def errors(source, target):
    return [(note.line, note.id) for note in pk.loads(source).translate(target).notes if note.severity == "error"]


def test_the_checker_names_each_fault_of_a_launch_at_its_line():
    program = pk.loads(FAULTY)
    found = program.check(args=[15]).findings.set_index("line")
    assert found.kind.to_dict() == {
        3: "out-of-bounds",
        8: "invalid-argument",
        9: "invalid-argument",
        10: "launch-config",
    }
    assert "local memory" in found.message[8] and "shared memory" in found.message[9]
    assert program.check(args=[0]).ok


def test_a_pointer_to_local_memory_ends_the_kernel(run):
    ended = run(pk.loads(FAULTY), args=["1"])
    assert ended.stdout == "cudaErrorLaunchFailure 0" and "cell.cu:8" in ended.stderr
    assert run(pk.loads(FAULTY), args=["0"]).stdout == "cudaSuccess 1"


def test_a_kernel_can_wait_for_its_children_on_the_engine_only(run):
    program = pk.loads(WAITING)
    sums = (np.arange(192) ** 2 % 23).reshape(3, 64).sum(axis=1) + 64
    assert run(program).stdout == " ".join(map(str, sums))
    assert program.check().ok
    assert errors(WAITING, "hip") == errors(WAITING, "sycl") == [(10, "wait-for-children")]


@slow
def test_an_original_that_relies_on_the_order_of_independent_children_proves_nothing():
    report = pk.loads(APPENDING.replace("STREAM", "cudaStreamFireAndForget")).verify(to="hip", args=[3], timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "buffer-varies" in report.reason_codes["hip"]


@pytest.mark.parametrize("target", ["hip", pytest.param("sycl", marks=slow)])
def test_a_full_list_ends_the_program_unless_it_has_asked_for_more(target, run):
    program, count = pk.loads(APPENDING.replace("STREAM", "0")), 70_000
    full = run(program, target, args=[str(count)])
    assert full.outcome.status != 0 and not full.stdout and "child_launch_limit" in full.stderr
    last = "".join(str(i % 9 + 1) for i in range(count - 3, count))
    assert run(program, target, args=[str(count), "more"]).stdout == last


@slow
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("launch_config(1, 1, 0, tail_stream()), digits, 7", "launch_config(1, 1), digits, 7"),
        ("std::reverse(stack.begin() + first, stack.end());", ""),
        ("parent_arguments..., parent_list); return true;", "parent_arguments..., parent_list); return false;"),
        ("launch_child<10, T, value_tag<step>>", "launch_child<10, T>"),
    ],
    ids=["a-tail-too-early", "siblings-backwards", "children-dropped", "instances-mixed-up"],
)
def test_a_wrong_port_is_different(right, wrong):
    program = pk.load(STREAMS)
    code = program.translate("hip").code
    assert right in code
    assert program.verify(to="hip", hip=code.replace(right, wrong), timed=False).verdicts == {"hip": "different"}


@slow
def test_a_hand_port_with_no_list_passes():
    source = APPENDING.replace("STREAM", "0")
    port = """#include <hip/hip_runtime.h>
        #include <cstdio>
        __global__ void append(int *digits, int digit) { *digits = (*digits * 10 + digit) % 1000; }
        int main(int, char **arguments) {
            int *digits, host;
            hipMalloc(&digits, sizeof host), hipMemset(digits, 0, sizeof host);
            for (int i = 0; i < atoi(arguments[1]); ++i) append<<<1, 1>>>(digits, i % 9 + 1);
            hipMemcpy(&host, digits, sizeof host, hipMemcpyDeviceToHost);
            printf("%d", host);
        }"""
    assert pk.loads(source).verify(to="hip", hip=port, args=[5], timed=False).verdicts == {"hip": "identical"}


def test_what_the_host_cannot_launch_in_a_kernels_place_is_refused():
    source = """struct Pair { int a, b; };
        __global__ void child(Pair) {}
        __global__ void refers(int &) {}
        struct Maker { __device__ Maker() { child<<<1, 1>>>(Pair()); } };
        __global__ void parent(int *x) {
            child<<<1, 1>>>({1, 2});
            refers<<<1, 1>>>(*x);
        }
        template <class... T> __global__ void packed(T...) { child<<<1, 1>>>(Pair()); }
        void (*pointer)(int *) = parent;"""
    assert errors(source, "hip") == [(line, "dynamic-parallelism") for line in (4, 6, 7, 9, 10)]


@pytest.mark.parametrize(
    "statement",
    ["cudaStreamSynchronize(0);", "void (*pointer)() = child;", "child CHEVRONS();"],
    ids=["call", "address", "macro"],
)
def test_what_the_engine_cannot_run_is_refused_at_its_line(statement, run):
    source = f"#define CHEVRONS <<<1, 1>>>\n__global__ void child() {{}}\n__global__ void parent() {{ {statement} }}"
    with pytest.raises(BuildError, match=r"cell\.cu:3: error"):
        run(pk.loads(source + "\nint main() {}"))


def test_the_heap_is_full_at_its_limit(run):
    program = pk.loads("""#include <cstdio>
    __global__ void k() {
        void *first = malloc(5 << 20), *second = malloc(5 << 20);
        free(first);
        printf("%d %d %d", !!first, !!second, !!malloc(5 << 20));
    }
    int main(int argc, char **) {
        if (argc > 1) cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
        k<<<1, 1>>>();
        cudaDeviceSynchronize();
    }""")
    assert [run(program, args=args).stdout for args in ([], ["more"])] == ["1 0 1", "1 1 1"]
