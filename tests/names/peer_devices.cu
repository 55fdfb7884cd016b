// Two devices: what belongs to which, copies between them, and access to a peer's memory and pool.
#include <cstdio>
#include <cstdlib>

#define OK(call) if (const cudaError_t status = call) printf("line %d: error %d\n", __LINE__, int(status)), exit(1)

__global__ void count_from(int *v, int first) { v[threadIdx.x] = first + threadIdx.x; }
__global__ void add_reversed(int *v, const int *w) { v[threadIdx.x] += w[3 - threadIdx.x]; }

static void show(const char *what, const int *values) {
    int host[4];
    OK(cudaMemcpy(host, values, sizeof host, cudaMemcpyDefault));
    printf("%s: %d %d %d %d\n", what, host[0], host[1], host[2], host[3]);
}

int main() {
    int count, current, can, itself, *data[2], *copied, *pooled;
    cudaStream_t streams[2];
    cudaEvent_t counted;
    OK(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) {
        OK(cudaSetDevice(device));
        OK(cudaMalloc(&data[device], 16));
        OK(cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking));
        count_from<<<1, 4>>>(data[device], 10 + 90 * device);
    }
    OK(cudaGetDevice(&current));
    printf("%d devices, on %d, no third %d\n", count, current, cudaSetDevice(count) == cudaErrorInvalidDevice);
    cudaGetLastError();
    OK(cudaMalloc(&copied, 16));
    OK(cudaMemcpyPeer(copied, 1, data[0], 0, 16));  // which comes after the kernel on device 0
    add_reversed<<<1, 4>>>(data[1], copied);
    show("copied", data[1]);

    int answers[4];
    const cudaDeviceP2PAttr questions[] = {cudaDevP2PAttrAccessSupported, cudaDevP2PAttrPerformanceRank, cudaDevP2PAttrNativeAtomicSupported};
    for (int i = 0; i < 3; ++i) OK(cudaDeviceGetP2PAttribute(answers + i, questions[i], 1, 0));
    OK(cudaDeviceGetAttribute(answers + 3, cudaDevAttrHostNativeAtomicSupported, 1));
    OK(cudaDeviceCanAccessPeer(&can, 1, 0));
    OK(cudaDeviceCanAccessPeer(&itself, 1, 1));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    printf("peers: %d %d %d, again %d\n", can, itself, answers[0], cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
    cudaGetLastError();
    add_reversed<<<1, 4>>>(data[1], data[0]);
    show("read in place", data[1]);
    OK(cudaDeviceDisablePeerAccess(0));
    printf("disabled twice: %d\n", cudaDeviceDisablePeerAccess(0) == cudaErrorPeerAccessNotEnabled);
    cudaGetLastError();

    cudaMemPool_t pool;
    cudaMemAccessDesc request = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags before, after;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolGetAccess(&before, pool, &request.location));
    OK(cudaMemPoolSetAccess(pool, &request, 1));
    OK(cudaMemPoolGetAccess(&after, pool, &request.location));
    printf("pool: %d %d\n", before == cudaMemAccessFlagsProtNone, after & cudaMemAccessFlagsProtRead);
    OK(cudaMallocAsync(&pooled, 16, streams[0]));
    OK(cudaSetDevice(0));
    OK(cudaEventCreate(&counted));
    count_from<<<1, 4, 0, streams[0]>>>(pooled, 1000);
    OK(cudaEventRecord(counted, streams[0]));
    OK(cudaSetDevice(1));
    OK(cudaStreamWaitEvent(streams[1], counted));
    add_reversed<<<1, 4, 0, streams[1]>>>(data[1], pooled);
    OK(cudaFreeAsync(pooled, streams[1]));
    OK(cudaMemcpyPeerAsync(data[0], 0, data[1], 1, 16, streams[1]));
    OK(cudaDeviceSynchronize());
    show("from a pool", data[0]);
}
