// The runtime API. Each line of output is what CUDA's documentation says it must be; runtime.out has them.
#include <cuda_profiler_api.h>
#include <cstdio>

#define OK(call) if ((call) != cudaSuccess) return printf("failed at line %d\n", __LINE__)

__device__ int table[4] = {1, 2, 3, 4};
__managed__ int total = 5;
static __device__ __managed__ float scale;

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }
__global__ void gather() { atomicAdd(&total, int(table[threadIdx.x] * scale)); }
__global__ void number_rows(char *rows, size_t pitch) { ((int *)(rows + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x; }
__global__ void speak(int base) { printf("thread %u says %5.1f %s %lld\n", threadIdx.x, base + 0.5, "and", 1ll << 40); }

static void CUDART_CB negate(void *value) { *(int *)value = -*(int *)value; }

static int memory() {
    int host[4] = {1, 2, 3, 4}, *a, *b, *managed, *pinned, *mapped;
    OK(cudaMalloc(&a, sizeof host));
    OK(cudaMalloc((void **)&b, sizeof host));
    OK(cudaMemcpy(a, host, sizeof host, cudaMemcpyDefault));
    OK(cudaMemset(b, 1, sizeof host));
    OK(cudaMemcpy(b, a, 2 * sizeof(int), cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(host, b, sizeof host, cudaMemcpyDeviceToHost));
    printf("copies %d %d %d\n", host[0], host[1], host[2]);

    OK(cudaMallocManaged(&managed, sizeof(int)));
    *managed = 10;
    OK(cudaMemAdvise(managed, sizeof(int), cudaMemAdviseSetReadMostly, 0));
    OK(cudaMemPrefetchAsync(managed, sizeof(int), 0));
    add<<<1, 1>>>(managed, 1);
    OK(cudaFree(a));  // waits for the kernel
    OK(cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocMapped));
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    *pinned = *managed;
    add<<<1, 1>>>(mapped, 2);
    OK(cudaThreadSynchronize());
    printf("managed %d mapped %d\n", *managed, *pinned);
    OK(cudaFreeHost(pinned));

    int grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    char *rows;
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, sizeof grid[0], 3));
    OK(cudaMemset2D(rows, pitch, 0, sizeof grid[0], 3));
    OK(cudaMemcpy2D(rows, pitch, grid, sizeof grid[0], sizeof grid[0], 2, cudaMemcpyHostToDevice));
    number_rows<<<3, 2>>>(rows, pitch);
    OK(cudaMemcpy2DAsync(grid, sizeof grid[0], rows, pitch, sizeof grid[0], 3, cudaMemcpyDeviceToHost));
    OK(cudaDeviceSynchronize());
    printf("rows %d %d %d\n", grid[0][1], grid[1][1], grid[2][1]);

    void *huge;
    const cudaError_t refused = cudaMalloc(&huge, size_t(1) << 50);
    printf("too much: %d %s", refused == cudaErrorMemoryAllocation, cudaGetErrorString(cudaPeekAtLastError()));
    printf(", then %d", cudaGetLastError() == refused);
    printf(" and %s\n", cudaGetErrorString(cudaGetLastError()));
    return 0;
}

static int symbols() {
    int two[2] = {20, 30};
    size_t bytes;
    OK(cudaMemcpyToSymbolAsync(table, two, sizeof two, sizeof(int), cudaMemcpyHostToDevice, 0));
    scale = 2;
    gather<<<1, 4>>>();
    OK(cudaMemcpyFromSymbolAsync(two, table, sizeof two, 2 * sizeof(int), cudaMemcpyDeviceToHost, 0));
    OK(cudaStreamSynchronize(0));
    OK(cudaGetSymbolSize(&bytes, table));
    printf("symbols %d %d %d %zu\n", total, two[0], two[1], bytes);
    return 0;
}

static int streams() {
    int value = 1, *device, *pinned;
    cudaStream_t blocking;
    cudaEvent_t start, stop;
    float ms = -1;
    OK(cudaMalloc(&device, sizeof value));
    OK(cudaMallocHost(&pinned, sizeof value));
    OK(cudaStreamCreate(&blocking));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop, cudaEventBlockingSync));
    OK(cudaEventRecord(start, 0));
    OK(cudaMemsetAsync(device, 0, sizeof value, blocking));
    OK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, blocking));
    value = 99;  // pageable memory has been read by now
    add<<<1, 1>>>(device, 10);  // the default stream waits for the blocking one
    OK(cudaMemcpyAsync(pinned, device, sizeof value, cudaMemcpyDeviceToHost, blocking));  // and it for the default
    OK(cudaLaunchHostFunc(blocking, negate, pinned));
    OK(cudaEventRecord(stop, blocking));
    while (cudaEventQuery(stop) == cudaErrorNotReady) {}
    while (cudaStreamQuery(blocking) == cudaErrorNotReady) {}
    OK(cudaEventElapsedTime(&ms, start, stop));
    OK(cudaHostRegister(&value, sizeof value, cudaHostRegisterDefault));
    OK(cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, blocking));
    OK(cudaStreamSynchronize(blocking));
    OK(cudaHostUnregister(&value));
    printf("streams %d %d %d\n", *pinned, value, ms >= 0);
    OK(cudaEventDestroy(start));
    OK(cudaStreamDestroy(blocking));
    return 0;
}

static int device() {
    int count, current, threads, processors, blocks, grid, block, driver, runtime;
    size_t free_bytes, total_bytes;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    OK(cudaSetDeviceFlags(cudaDeviceMapHost));
    OK(cudaGetDeviceCount(&count));
    OK(cudaSetDevice(0));
    OK(cudaGetDevice(&current));
    OK(cudaGetDeviceProperties(&properties, current));
    OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, current));
    OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, current));
    OK(cudaMemGetInfo(&free_bytes, &total_bytes));
    OK(cudaDriverGetVersion(&driver));
    OK(cudaRuntimeGetVersion(&runtime));
    OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20));
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte));
    OK(cudaFuncSetCacheConfig(add, cudaFuncCachePreferShared));
    OK(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    OK(cudaFuncGetAttributes(&attributes, add));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add, 0, 128));
    cudaProfilerStart();
    printf("device %d %d %d %d %d %d\n", count, current, threads == properties.maxThreadsPerBlock,
           processors == properties.multiProcessorCount, free_bytes <= total_bytes, driver > 0 && runtime > 0);
    printf("occupancy %d %d %d %d\n", blocks > 0, grid > 0, block, attributes.maxThreadsPerBlock >= block);
    cudaProfilerStop();
    return 0;
}

int main() {
    if (device() || memory() || symbols() || streams()) return 1;
    speak<<<1, 1>>>(3);
    return cudaDeviceReset();
}
