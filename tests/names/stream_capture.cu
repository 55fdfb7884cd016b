// Stream capture: forks and joins, every call that can be captured, cuBLAS, and the memory of graphs and pools.
#include <cublas_v2.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define OK(call) if (const int status = call) printf("line %d: error %d\n", __LINE__, status), exit(1)

__constant__ int offset;
__global__ void add(int *v, int amount) { v[threadIdx.x] += amount + offset; }
template <class T> __global__ void scale(T *v, T factor = 2) { v[threadIdx.x] *= factor; }
__global__ void combine(int *v, const int *w) { v[threadIdx.x] += w[3 - threadIdx.x]; }
static void CUDART_CB total(void *values) { static_cast<int *>(values)[0] += static_cast<int *>(values)[3]; }

static cudaStream_t stream, side;
static cudaEvent_t forked, joined;

static cudaGraphExec_t finish(unsigned long long flags = 0) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&ready, graph, flags));
    OK(cudaGraphDestroy(graph));
    return ready;
}

static void show(const char *what, cudaGraphExec_t ready, const int *host) {
    OK(cudaGraphLaunch(ready, stream));
    OK(cudaStreamSynchronize(stream));
    printf("%s: %d %d %d %d\n", what, host[0], host[1], host[2], host[3]);
}

static void branches(int *left, int *right, int *pinned) {
    static int given[4] = {1, 2, 3, 4}, hundred = 100;
    int amount = 5;
    void *arguments[] = {&right, &amount};
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    OK(cudaMemcpyToSymbolAsync(offset, &hundred, 4, 0, cudaMemcpyHostToDevice, stream));
    OK(cudaEventRecordWithFlags(forked, stream, cudaEventRecordDefault));
    OK(cudaStreamWaitEvent(side, forked, cudaEventWaitDefault));
    OK(cudaMemcpyAsync(left, given, 16, cudaMemcpyHostToDevice, stream));
    scale<<<1, 4, 0, stream>>>(left);
    scale<int><<<1, 2, 0, stream>>>(left, amount);
    OK(cudaMemset2DAsync(right, 8, 0, 8, 2, side));
    add<<<1, 2, 0, side>>>(right, amount++);
    OK(cudaLaunchKernel(add, 1, 1, arguments, 0, side));
    OK(cudaEventRecord(joined, side));
    OK(cudaStreamWaitEvent(stream, joined, 0));
    combine<<<1, 4, 0, stream>>>(left, right);
    OK(cudaMemcpy2DAsync(pinned, 8, left, 8, 8, 2, cudaMemcpyDeviceToHost, stream));
    OK(cudaLaunchHostFunc(stream, total, pinned));
    cudaStreamCaptureStatus states[2];
    OK(cudaStreamIsCapturing(side, states));
    const cudaGraphExec_t ready = finish();
    OK(cudaStreamIsCapturing(side, states + 1));
    printf("states: %d %d\n", states[0] == cudaStreamCaptureStatusActive, states[1] == cudaStreamCaptureStatusNone);
    show("branches", ready, pinned);  // 10 20 6 8, plus 211 105 0 0 reversed, and the last added to the first
    given[1] = 7, hundred = 0, amount = 0;
    show("other data", ready, pinned);  // 10 70 6 8, plus 11 5 0 0 reversed
}

static void by_hand(int *values, int *pinned) {
    cudaGraph_t graph, same;
    cudaGraphNode_t cleared, added;
    cudaGraphExec_t ready;
    cudaMemsetParams fill = {};
    fill.dst = values, fill.value = 3, fill.elementSize = 4, fill.width = 4, fill.height = 1;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemsetNode(&cleared, graph, nullptr, 0, &fill));
    OK(cudaStreamBeginCaptureToGraph(stream, graph, &cleared, nullptr, 1, cudaStreamCaptureModeRelaxed));
    add<<<1, 4, 0, stream>>>(values, 1);
    cudaStreamCaptureStatus state;
    unsigned long long ids[2];
    const cudaGraphNode_t *last;
    size_t count;
    cudaKernelNodeParams launch;
    OK(cudaStreamGetCaptureInfo(stream, &state, ids, &same, &last, &count));
    OK(cudaGraphKernelNodeGetParams(last[0], &launch));
    launch.blockDim.x = 2;
    OK(cudaGraphAddKernelNode(&added, same, last, count, &launch));
    OK(cudaStreamUpdateCaptureDependencies(stream, &added, 1, cudaStreamSetCaptureDependencies));
    OK(cudaStreamUpdateCaptureDependencies(stream, &cleared, 1, cudaStreamAddCaptureDependencies));
    OK(cudaStreamGetCaptureInfo_v2(stream, &state, ids + 1, nullptr, &last, &count));
    OK(cudaStreamWaitEvent(stream, forked, cudaEventWaitExternal));
    OK(cudaMemcpyAsync(pinned, values, 16, cudaMemcpyDeviceToHost, stream));
    OK(cudaEventRecordWithFlags(joined, stream, cudaEventRecordExternal));
    OK(cudaStreamEndCapture(stream, nullptr));
    OK(cudaEventRecord(forked, side));
    OK(cudaGraphInstantiate(&ready, graph, 0));
    OK(cudaGraphLaunch(ready, stream));
    OK(cudaEventSynchronize(joined));
    printf("by hand: %d %d, %zu last, %d %d\n", pinned[0], pinned[3], count, ids[0] == ids[1], same == graph);
}

static void failing() {
    cudaGraph_t graph;
    cudaStreamCaptureStatus state;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    printf("mode: %d", mode == cudaStreamCaptureModeGlobal);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    printf(" %d\n", mode == cudaStreamCaptureModeRelaxed);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    printf("a wait: %d", cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
    OK(cudaStreamIsCapturing(stream, &state));
    printf(" %d %d", state == cudaStreamCaptureStatusInvalidated, cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
    printf(" %d\n", !graph), cudaGetLastError();
}

static void library(int *pinned) {
    float *x, factor = 2, *values = (float *)pinned;
    cublasHandle_t handle;
    for (int i = 0; i < 4; ++i) values[i] = i + 1;
    OK(cudaMalloc(&x, 20));
    OK(cudaMemcpy(x, values, 16, cudaMemcpyHostToDevice));
    OK(cublasCreate(&handle));
    OK(cublasSetStream(handle, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int n = 2; n; --n, ++factor) OK(cublasSscal(handle, n, &factor, x, 1));
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    OK(cublasSdot(handle, 2, x, 1, x + 2, 1, &x[4]));
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    OK(cudaMemcpyAsync(values, x + 4, 4, cudaMemcpyDeviceToHost, stream));
    const cudaGraphExec_t ready = finish();
    for (int round = 0; round < 2; ++round) {
        OK(cudaGraphLaunch(ready, side));
        OK(cudaStreamSynchronize(side));
        printf("cuBLAS: %g\n", values[0]);  // 6 * 3 + 4 * 4, and then 36 * 3 + 8 * 4
    }
}

static void memory_nodes(int *pinned) {
    int *scratch, *kept;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, 16, stream));
    OK(cudaMallocAsync(&kept, 16, stream));
    OK(cudaMemsetAsync(scratch, 0, 16, stream));
    add<<<1, 3, 0, stream>>>(scratch, 9);
    OK(cudaMemcpyAsync(kept, scratch, 16, cudaMemcpyDeviceToDevice, stream));
    OK(cudaFreeAsync(scratch, stream));
    const cudaGraphExec_t producer = finish(cudaGraphInstantiateFlagAutoFreeOnLaunch);

    cudaGraph_t graph;
    cudaGraphNode_t n[5];
    cudaGraphExec_t consumer;
    cudaMemAllocNodeParams request = {};
    request.poolProps.allocType = cudaMemAllocationTypePinned, request.poolProps.location.type = cudaMemLocationTypeDevice, request.bytesize = 16;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemAllocNode(n, graph, nullptr, 0, &request));
    OK(cudaGraphAddMemcpyNode1D(n + 1, graph, n, 1, request.dptr, kept, 16, cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddMemcpyNode1D(n + 2, graph, n + 1, 1, pinned, request.dptr, 16, cudaMemcpyDeviceToHost));
    OK(cudaGraphAddMemFreeNode(n + 3, graph, n + 1, 1, kept));
    OK(cudaGraphInstantiate(&consumer, graph, 0));
    for (int round = 0; round < 2; ++round) {
        OK(cudaGraphLaunch(producer, stream));
        OK(cudaGraphLaunch(producer, stream));
        show("handed on", consumer, pinned);
        OK(cudaFree(request.dptr));
    }
    uint64_t figures[4], zero = 0;
    const cudaGraphMemAttributeType asked[] = {cudaGraphMemAttrUsedMemCurrent, cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemCurrent, cudaGraphMemAttrReservedMemHigh};
    for (int i = 0; i < 4; ++i) OK(cudaDeviceGetGraphMemAttribute(0, asked[i], figures + i));
    printf("footprint: %d %d\n", figures[1] >= 32 && figures[1] >= figures[0], figures[3] >= figures[2] && figures[2] >= figures[0]);
    OK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    OK(cudaDeviceGraphMemTrim(0));
}

static void pools() {
    cudaMemPool_t standard, own, current;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned, properties.handleTypes = cudaMemHandleTypeNone, properties.location = {cudaMemLocationTypeDevice, 0};
    OK(cudaDeviceGetDefaultMemPool(&standard, 0));
    OK(cudaMemPoolCreate(&own, &properties));
    uint64_t threshold = 1 << 20, figures[5], zero = 0;
    int no = 0, policies[3];
    OK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &threshold));
    OK(cudaMemPoolSetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &no));
    const cudaMemPoolAttr reuse[] = {cudaMemPoolReuseFollowEventDependencies, cudaMemPoolReuseAllowOpportunistic, cudaMemPoolReuseAllowInternalDependencies};
    for (int i = 0; i < 3; ++i) OK(cudaMemPoolGetAttribute(own, reuse[i], policies + i));
    char *blocks[3];
    OK(cudaMallocFromPoolAsync(blocks, 1024, own, stream));
    OK(cudaMallocAsync(blocks + 1, 2048, own, stream));
    OK(cudaDeviceSetMemPool(0, own));
    OK(cudaDeviceGetMemPool(&current, 0));
    OK(cudaMallocAsync(blocks + 2, 4096, stream));
    OK(cudaFreeAsync(blocks[1], stream));
    OK(cudaStreamSynchronize(stream));
    const cudaMemPoolAttr asked[] = {cudaMemPoolAttrReleaseThreshold, cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh};
    for (int i = 0; i < 5; ++i) OK(cudaMemPoolGetAttribute(own, asked[i], figures + i));
    printf("pool: %d, reuse %d %d %d, keeps %d\n", current == own, policies[0], policies[1], policies[2], int(figures[0]));
    printf("used %d, at most %d, %d\n", int(figures[1]), int(figures[2]), figures[4] >= figures[3] && figures[3] >= figures[1]);
    OK(cudaFreeAsync(blocks[0], stream));
    OK(cudaFree(blocks[2]));
    OK(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &zero));
    OK(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemHigh, figures));
    OK(cudaMemPoolTrimTo(own, 0));
    OK(cudaMemPoolDestroy(own));
    OK(cudaDeviceGetMemPool(&current, 0));
    printf("emptied: %d, %d\n", int(figures[0]), current == standard);
}

static void cache(int *values) {
    int persisting, window_bytes;
    OK(cudaDeviceGetAttribute(&persisting, cudaDevAttrMaxPersistingL2CacheSize, 0));
    OK(cudaDeviceGetAttribute(&window_bytes, cudaDevAttrMaxAccessPolicyWindowSize, 0));
    OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, persisting));
    const cudaAccessProperty properties[] = {cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting};
    const cudaAccessPolicyWindow window = {values, 16, 0.5f, properties[2], properties[1]};
    const cudaStreamAttrID id = cudaStreamAttributeAccessPolicyWindow;
    cudaStreamAttrValue attribute;
    attribute.accessPolicyWindow = window;
    OK(cudaStreamSetAttribute(stream, id, &attribute));
    OK(cudaCtxResetPersistingL2Cache());
    printf("window: %d %zu %d %d\n", int(id), window.num_bytes, window.hitProp, window.missProp);
}

int main() {
    int *left, *right, *pinned;
    OK(cudaMalloc(&left, 16));
    OK(cudaMalloc(&right, 16));
    OK(cudaMallocHost(&pinned, 16));
    for (cudaStream_t *own : {&stream, &side}) OK(cudaStreamCreate(own));
    for (cudaEvent_t *event : {&forked, &joined}) OK(cudaEventCreate(event));
    branches(left, right, pinned), by_hand(left, pinned), failing(), library(pinned), memory_nodes(pinned), pools(), cache(left);
}
