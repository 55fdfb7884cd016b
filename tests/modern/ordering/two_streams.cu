#include <cstdio>
__global__ void add_row(const int *in, int *sum, int row) { sum[threadIdx.x] += in[row * 64 + threadIdx.x]; }
int main() {
    int host[128], *in, *sum;
    for (int i = 0; i < 128; ++i) host[i] = i * 7 % 31;
    cudaStream_t first, second;
    cudaEvent_t added;
    cudaStreamCreate(&first); cudaStreamCreate(&second); cudaEventCreate(&added);
    cudaMalloc(&in, sizeof host); cudaMalloc(&sum, 256);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice); cudaMemset(sum, 0, 256);
    add_row<<<1, 64, 0, first>>>(in, sum, 0);
    cudaEventRecord(added, first);
    cudaStreamWaitEvent(second, added, 0);
    add_row<<<1, 64, 0, second>>>(in, sum, 1);
    cudaMemcpy(host, sum, 256, cudaMemcpyDeviceToHost);
    printf("%d %d\n", host[0], host[63]);
}
