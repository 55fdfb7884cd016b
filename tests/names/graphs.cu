// Never run. nvcc must accept it, and AMD's compiler its port.
__global__ void step(int *) {}
static void note(void *) {}

int main() {
    int *data, host = 0;
    void *arguments[] = {&data};
    size_t count;
    cudaStream_t stream;
    cudaGraph_t graph, child, clone;
    cudaGraphExec_t ready;
    cudaGraphNode_t nodes[7];
    cudaKernelNodeParams launch = {};
    cudaHostNodeParams callback = {note, nullptr};
    cudaMemsetParams fill = {};
    cudaMemcpy3DParms box = {};
    launch.func = (void *)step, launch.gridDim = launch.blockDim = 1, launch.kernelParams = arguments;
    cudaMalloc(&data, 4), cudaStreamCreate(&stream);
    const cudaStreamCaptureMode modes[] = {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed};
    cudaStreamBeginCapture(stream, modes[0]), cudaStreamEndCapture(stream, &child);
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(nodes, graph, nullptr, 0);
    cudaGraphAddKernelNode(nodes + 1, graph, nodes, 1, &launch);
    cudaGraphAddHostNode(nodes + 2, graph, nodes, 1, &callback);
    cudaGraphAddMemsetNode(nodes + 3, graph, nodes, 1, &fill);
    cudaGraphAddMemcpyNode(nodes + 4, graph, nodes, 1, &box);
    cudaGraphAddMemcpyNode1D(nodes + 5, graph, nodes, 1, &host, data, 4, cudaMemcpyDeviceToHost);
    cudaGraphAddChildGraphNode(nodes + 6, graph, nodes, 1, child);
#if CUDART_VERSION < 13000
    cudaGraphAddDependencies(graph, nodes + 1, nodes + 2, 1);
#endif
    cudaGraphGetNodes(graph, nullptr, &count), cudaGraphClone(&clone, graph);
    cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0), cudaGraphInstantiateWithFlags(&ready, clone, 0);
    cudaGraphExecKernelNodeSetParams(ready, nodes[1], &launch);
    cudaGraphUpload(ready, stream), cudaGraphLaunch(ready, stream);
    cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
}
