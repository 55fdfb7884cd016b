"""The recorder's hooks on graphs, with the vendors' compilers and the stand-ins for their runtimes."""

import pytest

import porting_kit as pk

# The second copy overwrites the first, so only a record that is made between them has both.
SOURCE = r"""
__constant__ int factor;
__global__ void scale(int *x, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) x[i] = factor * (i + 1);
}
int main() {
    const int three = 3;
    int *x, *host;
    size_t count = 8;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaGraphNode_t nodes[8];
    cudaMallocHost(&host, 16);
    cudaMemcpyToSymbol(factor, &three, sizeof three);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&x, 256, stream);
    scale<<<1, 64, 0, stream>>>(x, 64);
    cudaMemcpyAsync(host, x + 8, 16, cudaMemcpyDeviceToHost, stream);
    cudaMemcpyAsync(host, x, 16, cudaMemcpyDeviceToHost, stream);
    cudaFreeAsync(x, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    cudaGraphGetNodes(graph, nodes, &count);
    cudaGraphLaunch(ready, stream);
    cudaGraphExecMemcpyNodeSetParams1D(ready, nodes[2], host, x + 16, 16, cudaMemcpyDeviceToHost);
    cudaGraphLaunch(ready, stream);
    cudaStreamSynchronize(stream);
    printf("%zu nodes, %d\n", count, host[3]);
}"""


def copies(report):
    (buffer,) = (own for own in report._results.reference.run.allocations if own.name == "x")
    return [(offset, int(data.view("i4")[0])) for offset, data in buffer.host_copies]


@pytest.mark.slow
def test_a_graphs_copies_are_recorded_on_both_vendors(nvidia, amd):
    program = pk.loads(SOURCE)
    report = program.verify(to="hip")
    assert report.verdicts == {"hip": "identical"}, report.reasons
    assert report.stdout["hip"] == "5 nodes, 12\n"
    assert copies(report) == [(32, 27), (0, 3), (64, 51), (0, 3)]
    assert report.timings.set_index(["kernel", "dialect"]).launches["a graph", "cuda"] == 2
    wrong = program.translate("hip").code.replace("x + 16", "x + 12")
    assert program.verify(hip=wrong, to="hip", timed=False).verdicts == {"hip": "different"}


@pytest.mark.slow
def test_a_graph_on_a_gpu_agrees_with_one_on_the_engine(nvidia):
    assert pk.loads(SOURCE).verify(to="hip", device="nvidia,hip=cpu", timed=False).verdicts == {"hip": "identical"}
