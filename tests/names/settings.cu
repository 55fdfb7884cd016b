// The runtime's settings, flags and queries, and NVTX. settings.out follows CUDA's manual.
#include <cuda.h>
#include <math_constants.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include <cmath>
#include <cstdio>

#define OK(call) if (const cudaError error = (call); error != cudaSuccess) return printf("line %d: %s\n", __LINE__, cudaGetErrorName(error))

struct Amount { int value; };
__device__ __noinline__ int twice(int value) { return 2 * value; }
__global__ void add(int *to, const __grid_constant__ Amount amount) { __nanosleep(10), *to += twice(amount.value); }
__global__ void increment(int *to, int by) { *to += by; }
__global__ void never(int *to) { if (*to < 0) __trap(); }
__global__ void constants(double *out) {
    out[0] = CUDART_PI, out[1] = CUDART_PI_F, out[2] = CUDART_INF, out[3] = CUDART_INF_F, out[4] = CUDART_NAN, out[5] = CUDART_NAN_F;
}
static void CUDART_CB doubled(void *value) { *(int *)value *= 2; }
static void CUDART_CB counted(cudaStream_t, cudaError_t status, void *value) { *(int *)value += 1 + (status != cudaSuccess); }

static int device() {
    int chosen = -1, mode = -1, priority = -1;
    size_t stack = 0, heap = 0;
    cudaDeviceProp wanted = {};
    cudaFuncCache cache = cudaFuncCachePreferEqual;
    cudaSharedMemConfig banks = cudaSharedMemBankSizeDefault;
    cudaStream_t stream;
    const cudaLimit limit = cudaLimitStackSize;
    const cudaFuncAttribute carveout = cudaFuncAttributePreferredSharedMemoryCarveout;
    OK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
    OK(cudaChooseDevice(&chosen, &wanted));
    OK(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, chosen));
    OK(cudaDeviceGetCacheConfig(&cache));
    OK(cudaDeviceGetSharedMemConfig(&banks));
    OK(cudaThreadSetCacheConfig(cudaFuncCachePreferNone));
    OK(cudaThreadSetLimit(limit, 2048));
    OK(cudaDeviceGetLimit(&stack, limit));
    OK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    OK(cudaFuncSetAttribute(increment, carveout, 50));
    OK(cudaFuncSetSharedMemConfig(increment, cudaSharedMemBankSizeFourByte));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamGetPriority(stream, &priority));
    printf("device %d %d %d %d %d %d %d\n", chosen, cudaComputeMode(mode) == cudaComputeModeDefault, cache == cudaFuncCachePreferNone,
           banks == cudaSharedMemBankSizeFourByte, stack > 0, heap > 0, priority);
    int peers = 0;
    OK(cudaDeviceCanAccessPeer(&peers, 0, 0));
    if (peers) {
        OK(cudaDeviceEnablePeerAccess(0, 0));
        OK(cudaDeviceDisablePeerAccess(0));
    }
    printf("peers %d\n", peers);
    return 0;
}

static int memory() {
    int *managed, *pinned, plain = 7, copied = 0;
    cudaStream_t stream;
    cudaEvent_t event;
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreateWithFlags(&event, cudaEventDefault));
    OK(cudaMallocManaged(&managed, 6 * sizeof(int), cudaMemAttachGlobal));
    OK(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle));
    OK(cudaStreamSynchronize(stream));
    const cudaMemoryAdvise advice = cudaMemAdviseSetPreferredLocation;
    OK(cudaMemAdvise(managed, sizeof(int), advice, cudaCpuDeviceId));
    const cudaMemLocationType where = cudaMemLocationTypeHost;
    OK(cudaMemAdvise(managed, sizeof(int), advice, cudaMemLocation{where, 0}));
    OK(cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocDefault | cudaHostAllocPortable));
    const cudaMemcpyKind kind = cudaMemcpyHostToHost;
    OK(cudaMemcpy(pinned, &plain, sizeof plain, kind));
    OK(cudaMemcpy(&copied, pinned, sizeof plain, kind));
    for (int i = 0; i < 6; ++i) managed[i] = 1;
    OK(cudaMemset2DAsync(managed, 3 * sizeof(int), 0, 2 * sizeof(int), 2, stream));
    add<<<1, 1, 0, stream>>>(managed, Amount{5});
    int by = 3;
    void *arguments[] = {&managed, &by};
    OK(cudaLaunchKernel((void *)increment, 1, 1, arguments, 0, stream));
    never<<<1, 1, 0, stream>>>(managed);
    const cudaHostFn_t function = doubled;
    const cudaStreamCallback_t callback = counted;
    OK(cudaLaunchHostFunc(stream, function, pinned));
    OK(cudaStreamAddCallback(stream, callback, pinned, 0));
    OK(cudaStreamSynchronize(stream));
    printf("memory %d %d %d %d %d %d\n", copied, *pinned, managed[0], managed[1], managed[2], managed[3]);

    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, managed));
    const cudaMemoryType type = attributes.type;
    OK(cudaPointerGetAttributes(&attributes, pinned));
    const cudaExtent extent = make_cudaExtent(1, 2, 3);
    const cudaPos position = make_cudaPos(4, 5, 6);
    printf("types %d %d %zu %zu\n", type == cudaMemoryTypeManaged, attributes.type == cudaMemoryTypeHost, extent.depth, position.y);
    return 0;
}

static void trace() {
    nvtxEventAttributes_t attributes = {};
    attributes.version = NVTX_VERSION, attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.colorType = NVTX_COLOR_ARGB, attributes.color = 0xFF00FF00;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII, attributes.message.ascii = "step";
    nvtxNameOsThreadA(1, "main");
    nvtxNameCudaStreamA(0, "default");
    nvtxMark("here");
    nvtxMarkA("there");
    nvtxRangePush("outer");
    nvtxRangePushEx(&attributes);
    const nvtxRangeId_t first = nvtxRangeStartA("first"), second = nvtxRangeStartEx(&attributes);
    printf("traced %s\n", attributes.message.ascii);
    nvtxRangeEnd(first);
    nvtxRangeEnd(second);
    nvtxRangePop();
    nvtxRangePop();
}

int main() {
    if (device() || memory()) return 1;
    trace();
    double *out;
    OK(cudaMallocManaged(&out, 6 * sizeof(double)));
    constants<<<1, 1>>>(out);
    OK(cudaDeviceSynchronize());
    printf("constants %.15f %.8f %g %g %d %d\n", out[0], out[1], out[2], out[3], std::isnan(out[4]), std::isnan(out[5]));
#if defined(__NVCC__) && defined(__CUDACC__) && defined(__CUDA_RUNTIME_H__) && defined(__DRIVER_TYPES_H__)
    printf("macros %d\n", CUDA_VERSION >= 11000 && __CUDACC_VER_MINOR__ >= 0 && __CUDACC_VER_BUILD__ >= 0);
#endif
    return cudaThreadExit();
}
