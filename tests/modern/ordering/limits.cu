#include <cstdio>
__device__ int depth_of(const int *parent, int node) { return node ? 1 + depth_of(parent, parent[node]) : 0; }
__global__ void depths(int *parent, int *out, unsigned *count) {
    __shared__ int kept[64];
    __shared__ int *slots[64];
    const int t = threadIdx.x;
    parent[t] = t - 1;
    __syncthreads();
    int own = depth_of(parent, t);
    kept[t] = own;
    slots[t] = &kept[t];
    __syncthreads();
    out[t] = *slots[63 - t];
    __syncthreads();
    atomicAdd(count, 256u);
}
int main() {
    int *parent, *out, host[64];
    unsigned *count;
    cudaDeviceSetLimit(cudaLimitStackSize, 8192);
    cudaMalloc(&parent, 256); cudaMalloc(&out, 256); cudaMalloc(&count, 8); cudaMemset(count, 0, 8);
    depths<<<1, 64>>>(parent, out, count);
    cudaMemcpy(host, out, 256, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[63]);
}
