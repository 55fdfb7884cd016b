"""Several devices, and memory that is freed in a stream's order. tests/names has the calls' results."""

from pathlib import Path

import pytest

import porting_kit as pk
from porting_kit.source.device_count import device_count
from porting_kit.source.tokens import tokenize

PEERS = Path(__file__).parent.parent / "names/peer_devices.cu"

SHARES = r"""
__constant__ int terms[2] = {0, 100};
__device__ int calls;
__device__ int term(int i) { return terms[i]; }
__global__ void square(int *v) {
    v[threadIdx.x] = v[threadIdx.x] * v[threadIdx.x] + term(0) + term(1), atomicAdd(&calls, 1);
}
int main() {
    int count, host[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *parts[8];
    cudaGetDeviceCount(&count);
    const int share = 8 / count;
    for (int device = 0; device < count; ++device) {
        cudaSetDevice(device);
        cudaMalloc(&parts[device], 4 * share);
        cudaMemcpy(parts[device], host + device * share, 4 * share, cudaMemcpyHostToDevice);
        cudaMemcpyToSymbol(terms, &device, sizeof terms[0]);
    }
    for (int i = 0; i < count; ++i) {
        cudaSetDevice(i);
        square<<<1, share>>>(parts[i]);
        cudaMemcpy(host + i * share, parts[i], 4 * share, cudaMemcpyDeviceToHost);
        cudaMemcpyFromSymbol(host, calls, sizeof calls);
    }
    printf("%d %d %d\n", host[0], host[1], host[7]);
}"""


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("int main() { cudaGetDeviceCount(&n); cudaSetDevice(0); }", 1),
        ("int main() { for (int d = 0; d < n; ++d) { cudaGetDeviceProperties(&p, d); } cudaSetDevice(best); }", 1),
        ("void unused() { while (n--) { cudaSetDevice(n); cudaDeviceEnablePeerAccess(0, 0); } } int main() {}", 1),
        ("int main() { for (int d = 0; d < n; ++d) CHECK(cudaSetDevice(d)); }", 2),
        ("void use(int d) { cudaSetDevice(d); } int main() { for (;;) { pool.emplace_back(use, n++); } }", 2),
        ("int main() {\n#pragma omp parallel\n{ cudaSetDevice(omp_get_thread_num()); } }", 2),
        ("int main() { cudaSetDevice(ids[0]); cudaSetDevice(ids[1]); }", 2),
        ("int main() { cudaSetDevice(1); }", 2),
        ("int main() { cudaGetDeviceCount(&n); if (n < 2) return 1; cudaSetDevice(n - 1); }", 2),
        ("int main() { cudaMemcpyPeer(a, i, b, j, 4); }", 2),
    ],
)
def test_a_program_sees_two_devices_if_it_can_use_them(source, count):
    assert device_count(tokenize("a.cu", source)) == count


def test_what_belongs_to_one_device_fails_on_the_other(run):
    source = r"""__device__ int own = 5;
        __global__ void bump(int *v) { *v = ++own; }
        void show(cudaError_t status) { printf("%s\n", cudaGetErrorName(status)), cudaGetLastError(); }
        int main() {
            int *first, *second, values[2];
            float ms;
            cudaStream_t stream;
            cudaEvent_t events[2];
            cudaPointerAttributes where;
            cudaMalloc(&first, 4); cudaStreamCreate(&stream), cudaEventCreate(events), cudaEventRecord(events[0]);
            bump<<<1, 1>>>(first), bump<<<1, 1>>>(first);
            cudaSetDevice(1);
            cudaMalloc(&second, 4); cudaEventCreate(events + 1), cudaEventRecord(events[1]);
            bump<<<1, 1>>>(second);
            for (int device : {0, 1}) cudaSetDevice(device), cudaMemcpyFromSymbol(values + device, own, 4);
            cudaPointerGetAttributes(&where, second);
            printf("%d %d %d\n", values[0], values[1], where.device);
            bump<<<1, 1, 0, stream>>>(second), show(cudaGetLastError());
            show(cudaEventRecord(events[1], stream));
            show(cudaEventElapsedTime(&ms, events[0], events[1]));
            show(cudaMemcpyAsync(second, first, 4, cudaMemcpyDefault, stream));
            show(cudaStreamWaitEvent(stream, events[1]));
            bump<<<1, 1>>>(first), show(cudaDeviceSynchronize());
        }"""
    # As "Multi-Device System" in the programming guide has it.
    failing, passing = ["cudaErrorInvalidResourceHandle"] * 3, ["cudaSuccess"] * 2
    program = pk.loads(source)
    assert run(program).stdout.splitlines() == ["7 6 1", *failing, *passing, "cudaErrorIllegalAddress"]
    faults = {(fault.kind, fault.line, fault.variable) for fault in program.check()._check_result.faults}
    assert {("other-context", 2, "first"), ("launch-config", 18, ""), ("invalid-argument", 19, "")} <= faults


def test_a_wait_for_one_device_and_a_free_in_one_stream_wait_for_no_other(run):
    program = pk.loads(r"""__global__ void set(int *v, int value) { *v = value; }
        int main() {
            int *flag, *brief;
            cudaStream_t one, two;
            cudaMallocHost(&flag, 4);
            *flag = 0, set<<<1, 1>>>(flag, 1);
            cudaSetDevice(1), cudaDeviceSynchronize();
            printf("%d\n", *flag);
            cudaStreamCreate(&one), cudaStreamCreate(&two);
            cudaMallocAsync(&brief, 4, one);
            set<<<1, 1, 0, one>>>(brief, 2);
            cudaFreeAsync(brief, two), cudaStreamSynchronize(two);
        }""")
    assert run(program).stdout == "0\n"
    assert [(fault.kind, fault.variable) for fault in program.check()._check_result.faults] == [
        ("use-after-free", "brief")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("to", "choice"), [("hip", "hipSetDevice(i);"), ("sycl", "set_device(i);")])
def test_a_port_that_stays_on_one_device_is_different(to, choice):
    """On a machine with one GPU it would pass."""
    program = pk.loads(SHARES)
    report = program.verify(to=to, timed=False)
    assert (report.verdicts, report.stdout[to]) == ({to: "identical"}, "4 104 165\n")
    assert choice in (port := program.translate(to).code)
    assert program.verify(to=to, timed=False, **{to: port.replace(choice, "")}).verdicts == {to: "different"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("to", "right", "wrong"),
    [
        ("hip", "OK(hipMemPoolSetAccess(pool, &request, 1));", "OK(hipDeviceEnablePeerAccess(0, 0));"),
        ("hip", "OK(hipStreamWaitEvent(streams[1], counted, 0));", ""),
        ("sycl", "if (enabled) open_to(current_device, peer);", ""),
    ],
)
def test_a_port_without_access_or_a_wait_is_different(to, right, wrong):
    program = pk.load(PEERS)
    assert right in (port := program.translate(to).code)
    assert program.verify(to=to, timed=False, **{to: port.replace(right, wrong)}).verdicts == {to: "different"}


def test_sycl_has_one_of_a_variable_that_other_files_name():
    port = pk.loads("extern __constant__ int c;\n__constant__ int c;\nint main() { cudaSetDevice(1); }").translate(
        "sycl"
    )
    assert [(note.line, note.id) for note in port.notes if note.severity == "error"] == [(2, "per-device-variable")]
