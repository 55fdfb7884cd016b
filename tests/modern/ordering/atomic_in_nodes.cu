#include <cstdio>
#include <cuda/atomic>
__global__ void count(int *n) { cuda::atomic_ref<int, cuda::thread_scope_device> c(*n); c.fetch_add(1, cuda::memory_order_relaxed); }
int main() {
    int h, *n; cudaMalloc(&n, 4); cudaMemset(n, 0, 4);
    cudaStream_t s; cudaStreamCreate(&s); cudaGraph_t g; cudaGraphCreate(&g, 0);
    void *args[] = {&n}; cudaKernelNodeParams p = {}; p.func = (void *)count; p.gridDim = dim3(1); p.blockDim = dim3(64); p.kernelParams = args;
    cudaGraphNode_t a, b;
    cudaGraphAddKernelNode(&a, g, nullptr, 0, &p);
    cudaGraphAddKernelNode(&b, g, nullptr, 0, &p);
    cudaGraphExec_t e; cudaGraphInstantiate(&e, g, nullptr, nullptr, 0);
    cudaGraphLaunch(e, s); cudaStreamSynchronize(s);
    cudaMemcpy(&h, n, 4, cudaMemcpyDeviceToHost); printf("%d\n", h);
}
