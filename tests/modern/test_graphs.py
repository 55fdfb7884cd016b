"""Graphs: missing dependencies, the errors of capture, and ports that are wrong. tests/names has the calls' results."""

from pathlib import Path

import numpy as np
import pytest

import porting_kit as pk

DIAMOND = Path(__file__).with_name("cases") / "graph_nodes_update.cu"

# Each argument leaves out one edge.
FORK = r"""
#include <cstring>
__global__ void count(int *v) { v[threadIdx.x] = threadIdx.x + 1; }
__global__ void twice(int *to, const int *from) { to[threadIdx.x] = 2 * from[threadIdx.x]; }
__global__ void add_up(int *total, const int *v) { atomicAdd(total, v[threadIdx.x]); }
void print(void *total) { printf("%d\n", *(int *)total); }
int main(int argc, char **argv) {
    int *v, *w, *total, *host;
    cudaStream_t one, two;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaMalloc(&v, 64); cudaMalloc(&total, 4); cudaMallocHost(&host, 4);
    cudaStreamCreate(&one), cudaStreamCreate(&two), cudaEventCreate(&event);
    const auto edge = [&](const char *name, cudaStream_t from, cudaStream_t to) {
        if (argc < 2 || strcmp(argv[1], name)) cudaEventRecord(event, from), cudaStreamWaitEvent(to, event);
    };
    *host = 0;
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    edge("fork", one, two);
    cudaMallocAsync(&w, 64, one);
    count<<<1, 16, 0, one>>>(v);
    edge("kernel", one, two);
    cudaMemsetAsync(total, 0, 4, two);
    twice<<<1, 16, 0, two>>>(w, v);
    edge("memset", two, one);
    add_up<<<1, 16, 0, one>>>(total, v);
    add_up<<<1, 16, 0, two>>>(total, w);
    edge("free", two, one);
    cudaFreeAsync(w, one);
    edge("copy", one, two);
    cudaMemcpyAsync(host, total, 4, cudaMemcpyDeviceToHost, two);
    edge("host", two, one);
    cudaLaunchHostFunc(one, print, host);
    edge("join", two, one);
    if (const int status = cudaStreamEndCapture(one, &graph)) return printf("%d\n", status), 0;
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, one);
    cudaStreamSynchronize(one);
}"""


def line_of(text, source=FORK):
    return next(number for number, line in enumerate(source.split("\n"), 1) if text in line)


def races(check):
    return {(fault.line, fault.variable) for fault in check._check_result.faults if fault.kind == "race"}


def test_branches_that_share_only_atomics_and_reads_are_no_fault(run):
    program = pk.loads(FORK)
    assert run(program).stdout == f"{3 * sum(range(17))}\n"
    assert (check := program.check()).ok, check


@pytest.mark.parametrize(
    ("edge", "node", "variable"),
    [
        ("kernel", "twice<<<", "v"),
        ("memset", "add_up<<<1, 16, 0, one", "total"),
        ("free", "cudaFreeAsync", "w"),
        ("copy", "cudaMemcpyAsync", "total"),
        ("host", "cudaLaunchHostFunc", ""),
    ],
)
def test_check_names_the_node_that_lacks_a_dependency(edge, node, variable):
    assert (line_of(node), variable) in races(pk.loads(FORK).check(args=[edge]))


def test_a_hip_port_that_drops_a_dependency_is_different():
    """Its results are right in the order that the nodes were added."""
    program = pk.load(DIAMOND)
    port = program.translate("hip").code.replace("graph, roots, 2, &reversing", "graph, roots + 1, 1, &reversing")
    assert program.verify(hip=port, to="hip", timed=False).verdicts == {"hip": "different"}


@pytest.mark.slow
@pytest.mark.parametrize("edge", ["kernel", "memset", "free", "copy", "host"])
def test_a_hip_port_that_drops_a_captured_wait_is_different(edge):
    program = pk.loads(FORK)
    port = program.translate("hip").code.replace(f'edge("{edge}"', f'if (0) edge("{edge}"')
    assert program.verify(hip=port, to="hip", timed=False).verdicts == {"hip": "different"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("copy_of(arms[0], exec)->work", "arms[0]->work"),  # it updates the graph, and not the executable
        ("add_node(graph, &download, 1,", "add_node(graph, &download, 1, host_work(&callback)), add_node(graph, 0, 0,"),
    ],
)
def test_a_sycl_port_that_replays_other_work_is_different(right, wrong):
    program = pk.load(DIAMOND)
    assert right in (port := program.translate("sycl").code)
    assert program.verify(sycl=port.replace(right, wrong), to="sycl", timed=False).verdicts == {"sycl": "different"}


@pytest.mark.slow
def test_a_library_call_that_lacks_a_dependency_is_found():
    source = r"""#include <cublas_v2.h>
        __global__ void count(float *v) { v[threadIdx.x] = threadIdx.x; }
        int main() {
            float *v, factor = 3;
            cudaStream_t one, two;
            cudaEvent_t event;
            cudaGraph_t graph;
            cudaGraphExec_t ready;
            cublasHandle_t handle;
            cudaMalloc(&v, 64); cudaMemset(v, 0, 64);
            cudaStreamCreate(&one), cudaStreamCreate(&two), cudaEventCreate(&event);
            cublasCreate(&handle), cublasSetStream(handle, two);
            cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
            cudaEventRecord(event, one), cudaStreamWaitEvent(two, event);
            count<<<1, 16, 0, one>>>(v);
            cublasSscal(handle, 16, &factor, v, 1);
            cudaEventRecord(event, two), cudaStreamWaitEvent(one, event);
            cudaStreamEndCapture(one, &graph), cudaGraphInstantiate(&ready, graph);
            cudaGraphLaunch(ready, one), cudaDeviceSynchronize();
        }"""
    assert races(pk.loads(source).check()) == {(line_of("cublasSscal", source), "v")}


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["cuda", "hip", "sycl"])
def test_captured_calls_keep_their_factors_and_descriptors(dialect, run):
    weights, expected = np.arange(1.0, 5), []
    x = weights + 1
    for _ in range(2):
        y = weights * (x + 2)[::-1]
        x = (weights.reshape(2, 2).T @ y.reshape(2, 2).T).T.ravel()
        expected.append(np.fft.rfft(x).view(float).sum())
    result = run(pk.load(Path(__file__).with_name("captured_libraries.cu")), dialect)
    assert list(map(float, result.stdout.split())) == expected, result.stderr


def test_a_call_that_sycl_cannot_capture_gets_a_note():
    port = pk.loads("""#include <cublas_v2.h>
        void record(cudaStream_t stream, cudaGraph_t *graph, float *host, float *device) {
            cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
            cublasSetVectorAsync(4, 4, host, 1, device, 1, stream);
            cudaStreamEndCapture(stream, graph);
            cublasGetVectorAsync(4, 4, device, 1, host, 1, stream);
        }""").translate("sycl")
    assert [(note.line, note.id) for note in port.notes if note.severity == "error"] == [(4, "uncaptured")]


# Each call, and what the programming guide's "Prohibited and Unhandled Operations" and the runtime's manual give for it
# and for the end of the capture.
MISUSES = {
    "cudaStreamSynchronize(one)": "StreamCaptureUnsupported StreamCaptureInvalidated",
    "cudaStreamQuery(one)": "StreamCaptureUnsupported StreamCaptureInvalidated",
    "cudaDeviceSynchronize()": "StreamCaptureUnsupported StreamCaptureInvalidated",
    "cudaMalloc(&spare, 4)": "StreamCaptureUnsupported StreamCaptureInvalidated",
    "cudaStreamAddCallback(one, call, 0, 0)": "StreamCaptureUnsupported StreamCaptureInvalidated",
    "cudaMemset(v, 0, 4)": "StreamCaptureImplicit StreamCaptureInvalidated",
    "cudaStreamWaitEvent(one, earlier)": "StreamCaptureIsolation StreamCaptureInvalidated",
    "(cudaEventRecord(event, one), cudaEventSynchronize(event))": "CapturedEvent StreamCaptureInvalidated",
    "(fork(), cudaMemsetAsync(v, 0, 4, two))": "Success StreamCaptureUnjoined",
    "(fork(), cudaStreamEndCapture(two, &graph))": "StreamCaptureUnmatched StreamCaptureInvalidated",
    "cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal)": "IllegalState Success",
    "cudaStreamEndCapture(two, &graph)": "IllegalState Success",
    "std::async([&] { return cudaStreamEndCapture(one, &graph); }).get()": "StreamCaptureWrongThread Success",
    "(cudaThreadExchangeStreamCaptureMode(&mode), cudaMalloc(&spare, 4))": "Success Success",
    "(cudaStreamBeginCapture(two, mode), fork())": "StreamCaptureMerge StreamCaptureInvalidated",
}


def test_the_errors_of_capture_and_their_lines(run):
    tries = "\n".join(f"begin(); show({call}); show(cudaStreamEndCapture(one, &graph));" for call in MISUSES)
    source = f"""#include <future>
        __global__ void nothing() {{}}
        void call(cudaStream_t, cudaError_t, void *) {{}}
        void show(cudaError_t status) {{ printf("%s ", cudaGetErrorName(status)); }}
        int main() {{
            int *v, *spare;
            cudaStream_t one, two;
            cudaEvent_t earlier, event;
            cudaGraph_t graph;
            cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
            cudaMalloc(&v, 4), cudaStreamCreate(&one), cudaStreamCreate(&two), nothing<<<1, 1>>>();
            cudaEventCreate(&earlier), cudaEventCreate(&event), cudaEventRecord(earlier, two);
            const auto begin = [&] {{ cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal); }};
            const auto fork = [&] {{ return cudaEventRecord(event, one), cudaStreamWaitEvent(two, event); }};
            {tries}
        }}"""
    program = pk.loads(source)
    names = [name.removeprefix("cuda").removeprefix("Error") for name in run(program).stdout.split()]
    assert dict(zip(MISUSES, map(" ".join, zip(names[::2], names[1::2], strict=True)), strict=True)) == MISUSES
    lines = {fault.line for fault in program.check()._check_result.faults if fault.kind == "invalid-argument"}
    assert {line_of(call, source) for call in ("cudaDeviceSynchronize", "show(cudaMalloc", "cudaMemset(")} <= lines


def test_a_conditional_node_is_refused_by_name():
    program = pk.loads("""void add(cudaGraph_t graph) {
        cudaGraphConditionalHandle handle;
        cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault);
    }
    int main() { add(nullptr); }""")
    for dialect in ("hip", "sycl"):
        errors = [note for note in program.translate(dialect).notes if note.severity == "error"]
        assert any(note.line == 3 and "cudaGraphConditionalHandleCreate" in note.message for note in errors)
    report = program.verify(to="hip", timed=False)
    assert report.verdicts == {"hip": "inconclusive"} and "cudaGraphConditionalHandle" in report.reasons["hip"]


def test_hip_gets_listed_values_in_its_own_order():
    port = pk.loads("""cudaMemsetParams row(int *v) { return {v, 0, 7, 4, 16, 1}; }
        void fill(int *v) {
            cudaMemsetParams rows[2] = {{v, 0, 1, 4, 16, 1}, {0}}, named = {.dst = v};
            rows[1] = {v, 0, 2, 4, 16, 1};
            named = cudaMemsetParams{v, 0, 3, 4, 16, 1};
        }""").translate("hip")
    assert all(f"{{memset_parameters(v, 0, {value}, 4, 16, 1)}}" in port.code for value in (7, 1, 2, 3))
    assert port.code.count("memset_parameters(") == 5


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
def test_an_update_cannot_turn_a_copy_around(run, dialect):
    program = pk.loads("""#include <cstdio>
    __global__ void unused() {}
    cudaGraph_t copying(void *to, void *from) {
        cudaGraph_t graph;
        cudaGraphNode_t node;
        cudaGraphCreate(&graph, 0);
        cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, 4, cudaMemcpyDefault);
        return graph;
    }
    int main() {
        int *a, *b, host;
        cudaMalloc(&a, 4), cudaMalloc(&b, 4);
        cudaGraphExec_t made;
        cudaGraphExecUpdateResultInfo info;
        cudaGraphInstantiate(&made, copying(a, &host), 0);
        for (cudaGraph_t other : {copying(b, &host), copying(&host, a)})
            printf("%d ", cudaGraphExecUpdate(made, other, &info) == cudaSuccess);
    }""")
    assert run(program, dialect).stdout == "1 0 "
