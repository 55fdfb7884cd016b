// CUDA names that macros hide, pointers to kernels, branches that are left out, and the rarer runtime calls.
#include <nvToolsExt.h>

#define GPU(name) cuda##name
#define TRY(name, ...) if (cuda##name(__VA_ARGS__) != GPU(Success)) printf("%s failed\n", #name)
#define copy_bytes cudaMemcpy
#define APPLY(function, ...) function(__VA_ARGS__)

#ifdef SQUARES
__constant__ int offset[1] = {1000};
__device__ int shaped(int x) { return x * x + offset[0] + threadIdx.x; }
template <int step> __global__ void fill(int *out, int n) {
    __shared__ int first;
    if (threadIdx.x == 0) first = shaped(step);
    __syncthreads();
    n -= 1;
    out[threadIdx.x] = first + shaped(n);
}
#else
template <int step> __global__ void fill(int *out, int n) { out[threadIdx.x] = step * threadIdx.x + n; }
#endif

__global__ void add(int *out, int n) { out[threadIdx.x] += n; }
__global__ void scale(int *out, int n) { out[threadIdx.x] *= n; }

typedef void (*step_t)(int *, int);
void run(void (*kernel)(int *, int), int *out, int n) { kernel<<<1, 8>>>(out, n); }

void CUDART_CB announce(cudaStream_t, cudaError_t status, void *text) { printf("%s %d\n", (char *)text, int(status)); }

int main() {
    int *out, host[8], least, greatest, two = 2;
    nvtxRangePushA("setup");
    TRY(Malloc, &out, sizeof host);
    APPLY(cudaMemset, out, 0, sizeof host);
    nvtxRangePop();
    fill<3><<<1, 8>>>(out, 4);
    run(add, out, 10);
    const step_t steps[] = {scale, add};
    for (int k = 0; k < 2; ++k) steps[k]<<<1, 8>>>(out, 2 + k);
    void *arguments[] = {&out, &two};
    GPU(LaunchKernel)((void *)scale, dim3(1), dim3(8), arguments, 0, 0);
    copy_bytes(host, out, sizeof host, GPU(MemcpyDeviceToHost));
    printf("%d %d\n", host[0], host[7]);

    cudaStream_t stream;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest);
    int *spare, *managed, peer = 1;
    cudaMallocAsync((void **)&spare, sizeof host, stream);
    cudaMemcpyPeerAsync(spare, 0, out, 0, sizeof host, stream);
    cudaStreamAddCallback(stream, announce, (void *)"copied", 0);
    cudaStreamSynchronize(stream);
    cudaMallocManaged(&managed, sizeof host);
    cudaMemLocation there = {cudaMemLocationTypeDevice, 0};
    cudaMemPrefetchAsync(managed, sizeof host, there, 0, stream);
    cudaMemcpyPeer(managed, 0, spare, 0, sizeof host);
    cudaFreeAsync(spare, stream);
    cudaDeviceCanAccessPeer(&peer, 0, 0);
    printf("%d %d\n", managed[7] - host[7], peer);

    short box[3][4][5], corner[2][2][2];
    for (int i = 0; i < 60; ++i) box[i / 20][i / 5 % 4][i % 5] = i;
    cudaPitchedPtr slices;
    cudaMemcpy3DParms in = {0}, back = {0};
    in.extent = make_cudaExtent(5 * sizeof(short), 4, 3);
    cudaMalloc3D(&slices, in.extent);
    in.srcPtr = make_cudaPitchedPtr(box, 5 * sizeof(short), 5, 4);
    in.dstPtr = back.srcPtr = slices;
    in.kind = cudaMemcpyHostToDevice;
    back.srcPos = make_cudaPos(3 * sizeof(short), 2, 1);
    back.dstPtr = make_cudaPitchedPtr(corner, 2 * sizeof(short), 2, 2);
    back.extent = make_cudaExtent(2 * sizeof(short), 2, 2);
    back.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&in);
    cudaMemcpy3D(&back);
    printf("%d %d\n", corner[0][0][0], corner[1][1][1]);
}
