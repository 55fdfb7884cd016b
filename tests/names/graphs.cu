// Graphs that are built, asked about and changed node by node. Each line's comment says what the manual makes it print.
#include <cstdio>
#include <cstdlib>

#define OK(call) if (const cudaError_t status = call) printf("line %d: error %d\n", __LINE__, int(status)), exit(1)

__device__ int table[4];
__global__ void add(int *v, int amount) { v[threadIdx.x] += amount; }
template <int factor> __global__ void scale(int *v, int more) { v[threadIdx.x] *= factor + more; }
static void CUDART_CB count_up(void *counter) { ++*static_cast<int *>(counter); }
static void CUDART_CB count_down(void *counter) { --*static_cast<int *>(counter); }

static int *device, host[4];
static cudaStream_t stream;

static void show(const char *what, cudaGraphExec_t ready) {
    OK(cudaGraphLaunch(ready, stream));
    OK(cudaStreamSynchronize(stream));
    printf("%s: %d %d %d %d\n", what, host[0], host[1], host[2], host[3]);
}

static void show(const char *what, cudaGraph_t graph) {
    cudaGraphExec_t ready;
    OK(cudaGraphInstantiate(&ready, graph));
    show(what, ready);
    OK(cudaGraphExecDestroy(ready));
}

static void structure() {
    cudaGraph_t graph, clone;
    cudaGraphNode_t n[4], found[5], to[5];
    size_t nodes, roots, edges, before = 5, after;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEmptyNode(n, graph, nullptr, 0));
    OK(cudaGraphAddEmptyNode(n + 1, graph, n, 1));
    OK(cudaGraphAddEmptyNode(n + 2, graph, NULL, 0));
    OK(cudaGraphAddEmptyNode(n + 3, graph, n + 1, 2));
    OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    OK(cudaGraphAddDependencies(graph, n, n + 2, 1));
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
    OK(cudaGraphNodeGetDependencies(n[3], found, &before));
    OK(cudaGraphNodeGetDependentNodes(n[0], nullptr, nullptr, &after));
    printf("diamond: %zu roots at first, %zu edges, %zu before, %zu after, rest %d\n", roots, edges, before, after, !found[4]);
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphRemoveDependencies(graph, n + 1, n + 3, nullptr, 1));
    OK(cudaGraphDestroyNode(n[2]));
    OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    OK(cudaGraphGetEdges(graph, found, to, nullptr, &edges));
    printf("cut: %zu nodes, %zu edge, %d\n", nodes, edges, found[0] == n[0] && to[0] == n[1]);
    OK(cudaGraphNodeFindInClone(found, n[3], clone));
    OK(cudaGraphNodeGetDependencies(found[0], nullptr, &before));
    printf("clone: %zu before, %d\n", before, found[0] != n[3]);
    OK(cudaGraphDestroy(clone));
    OK(cudaGraphDestroy(graph));
}

static void changes() {
    int amount = 2, calls = 0;
    void *arguments[] = {&device, &amount};
    cudaMemsetParams fill = {device, 0, 5, 4, 4, 1};
    cudaKernelNodeParams launch{(void *)add, 1, 3, 0, arguments, nullptr};
    cudaHostNodeParams callback = {count_up, &calls};
    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(device, sizeof host, 4, 1), box.dstPtr = make_cudaPitchedPtr(host, sizeof host, 4, 1);
    box.extent = make_cudaExtent(sizeof host, 1, 1), box.kind = cudaMemcpyDeviceToHost;
    cudaGraph_t graph;
    cudaGraphNode_t n[4];
    cudaGraphExec_t ready;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemsetNode(n, graph, nullptr, 0, &fill));
    OK(cudaGraphAddKernelNode(n + 1, graph, n, 1, &launch));
    OK(cudaGraphAddMemcpyNode(n + 2, graph, n + 1, 1, &box));
    OK(cudaGraphAddHostNode(n + 3, graph, n + 2, 1, &callback));
    OK(cudaGraphInstantiateWithFlags(&ready, graph, cudaGraphInstantiateFlagUseNodePriority));
    OK(cudaGraphUpload(ready, stream));
    show("built", ready);  // 5, and 2 more for three

    fill = {}, launch = {}, callback = {}, box = {};
    OK(cudaGraphMemsetNodeGetParams(n[0], &fill));
    OK(cudaGraphKernelNodeGetParams(n[1], &launch));
    OK(cudaGraphMemcpyNodeGetParams(n[2], &box));
    OK(cudaGraphHostNodeGetParams(n[3], &callback));
    printf("read: %u %u %d %zu %d\n", fill.value, launch.blockDim.x, *(int *)launch.kernelParams[1], box.extent.width, callback.fn == count_up);
    fill.value = 1, fill.elementSize = 2, fill.width = 8, callback.fn = count_down;
    launch.func = reinterpret_cast<void *>(&scale<3>), launch.kernelParams = arguments;
    OK(cudaGraphMemsetNodeSetParams(n[0], &fill));
    OK(cudaGraphKernelNodeSetParams(n[1], &launch));
    OK(cudaGraphMemcpyNodeSetParams(n[2], &box));
    OK(cudaGraphHostNodeSetParams(n[3], &callback));
    show("not updated", ready);
    cudaGraphExecUpdateResultInfo info;
    OK(cudaGraphExecUpdate(ready, graph, &info));
    show("updated", ready);  // 0x10001, times 5 for three
    printf("calls: %d, %d\n", calls, info.result == cudaGraphExecUpdateSuccess);

    unsigned enabled;
    unsigned long long flags;
    fill.value = 7, fill.elementSize = 4, fill.width = 4, box.extent.width = 8, callback.fn = count_up;
    OK(cudaGraphExecMemsetNodeSetParams(ready, n[0], &fill));
    OK(cudaGraphExecMemcpyNodeSetParams(ready, n[2], &box));
    OK(cudaGraphExecHostNodeSetParams(ready, n[3], &callback));
    OK(cudaGraphNodeSetEnabled(ready, n[1], 0));
    OK(cudaGraphNodeGetEnabled(ready, n[1], &enabled));
    OK(cudaGraphExecGetFlags(ready, &flags));
    show("disabled", ready);  // two are copied
    printf("calls: %d, enabled %u, flags %llu\n", calls, enabled, flags);
    amount = 1, launch.blockDim = 1;
    OK(cudaGraphExecKernelNodeSetParams(ready, n[1], &launch));
    OK(cudaGraphNodeSetEnabled(ready, n[1], 1));
    show("enabled", ready);  // 7, times 4 for one

    cudaGraphNode_t last, culprit;
    cudaGraphExecUpdateResult result;
    OK(cudaGraphAddEmptyNode(&last, graph, n + 3, 1));
    printf("longer: %d", cudaGraphExecUpdate(ready, graph, &culprit, &result) == cudaErrorGraphExecUpdateFailure);
    printf(" %d\n", result == cudaGraphExecUpdateErrorTopologyChanged);
    OK(cudaGraphDestroyNode(n[3]));
    OK(cudaGraphAddDependencies(graph, n + 2, &last, 1));
    cudaGraphExecUpdate(ready, graph, &info), cudaGetLastError();
    printf("other type: %d %d\n", info.result == cudaGraphExecUpdateErrorNodeTypeChanged, info.errorNode == last);
    printf("results: %d %d %d %d %d\n", cudaGraphExecUpdateError, cudaGraphExecUpdateErrorFunctionChanged, cudaGraphExecUpdateErrorParametersChanged,
           cudaGraphExecUpdateErrorNotSupported, cudaGraphExecUpdateErrorUnsupportedFunctionChange);
}

static void copies() {
    static const int given[] = {10, 20, 30, 40, 50, 60};
    cudaGraph_t graph;
    cudaGraphNode_t n[3];
    cudaGraphExec_t ready;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNodeToSymbol(n, graph, nullptr, 0, table, given, 12, 4, cudaMemcpyHostToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(n + 1, graph, n, 1, device, table, 16, 0, cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddMemcpyNode1D(n + 2, graph, n + 1, 1, host, device, 16, cudaMemcpyDeviceToHost));
    OK(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
    show("symbol", ready);
    OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(ready, n[0], table, given + 4, 8, 0, cudaMemcpyHostToDevice));
    OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(ready, n[1], device, table, 12, 4, cudaMemcpyDeviceToDevice));
    OK(cudaGraphExecMemcpyNodeSetParams1D(ready, n[2], host + 1, device, 12, cudaMemcpyDeviceToHost));
    show("in the executable", ready);  // table is 50 60 20 30, and device 60 20 30 30
    OK(cudaGraphMemcpyNodeSetParamsToSymbol(n[0], table, given + 3, 4, 8, cudaMemcpyHostToDevice));
    OK(cudaGraphMemcpyNodeSetParamsFromSymbol(n[1], device, table, 8, 8, cudaMemcpyDeviceToDevice));
    OK(cudaGraphMemcpyNodeSetParams1D(n[2], host, device, 8, cudaMemcpyDeviceToHost));
    show("in the graph", graph);  // table is 50 60 40 30
}

static cudaGraph_t adding(int amount) {
    void *arguments[] = {&device, &amount};
    cudaKernelNodeParams launch = {0};
    launch.func = (void *)add, launch.gridDim = 1, launch.blockDim = 4, launch.kernelParams = arguments;
    cudaGraph_t graph;
    cudaGraphNode_t n[2];
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(n, graph, nullptr, 0, &launch));
    OK(cudaGraphAddKernelNode(n + 1, graph, n, 1, &launch));
    return graph;
}

static void children_and_events() {
    cudaStream_t other;
    cudaEvent_t filled, added, spare, read[2];
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    for (cudaEvent_t *event : {&filled, &added, &spare}) OK(cudaEventCreate(event));
    cudaGraph_t graph, inner;
    cudaGraphNode_t n[3];
    cudaGraphExec_t ready;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEventWaitNode(n, graph, nullptr, 0, spare));
    OK(cudaGraphAddChildGraphNode(n + 1, graph, n, 1, adding(1)));
    OK(cudaGraphAddEventRecordNode(n + 2, graph, n + 1, 1, spare));
    OK(cudaGraphEventWaitNodeSetEvent(n[0], filled));
    OK(cudaGraphEventRecordNodeSetEvent(n[2], added));
    OK(cudaGraphEventWaitNodeGetEvent(n[0], read));
    OK(cudaGraphEventRecordNodeGetEvent(n[2], read + 1));
    OK(cudaGraphChildGraphNodeGetGraph(n[1], &inner));
    size_t count;
    cudaGraphNodeType types[3];
    OK(cudaGraphGetNodes(inner, nullptr, &count));
    for (int i = 0; i < 3; ++i) OK(cudaGraphNodeGetType(n[i], types + i));
    printf("parent: %d %d, %zu inside, %d %d %d\n", read[0] == filled, read[1] == added, count, types[0] == cudaGraphNodeTypeWaitEvent,
           types[1] == cudaGraphNodeTypeGraph, types[2] == cudaGraphNodeTypeEventRecord);
    printf("types: %d %d %d %d %d %d %d\n", cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset, cudaGraphNodeTypeHost,
           cudaGraphNodeTypeEmpty, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree);
    OK(cudaGraphInstantiate(&ready, graph, 0));
    for (int round = 0; round < 2; ++round) {
        OK(cudaMemsetAsync(device, 0, sizeof host, other));
        OK(cudaEventRecord(filled, other));
        OK(cudaGraphLaunch(ready, stream));
        OK(cudaStreamWaitEvent(other, added));
        OK(cudaMemcpyAsync(host, device, sizeof host, cudaMemcpyDeviceToHost, other));
        OK(cudaStreamSynchronize(other));
        printf("child: %d\n", host[3]);  // twice its amount
        cudaEvent_t earlier = filled;
        filled = added, added = earlier;
        OK(cudaGraphExecChildGraphNodeSetParams(ready, n[1], adding(21)));
        OK(cudaGraphExecEventWaitNodeSetEvent(ready, n[0], filled));
        OK(cudaGraphExecEventRecordNodeSetEvent(ready, n[2], added));
    }
    OK(cudaGraphDebugDotPrint(graph, "/dev/null", 0));
}

int main() {
    OK(cudaMalloc(&device, sizeof host));
    OK(cudaStreamCreate(&stream));
    structure(), changes(), copies(), children_and_events();
}
