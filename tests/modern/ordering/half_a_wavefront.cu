#include <cstdio>
#include <cuda_runtime.h>
__global__ void named(const int *in, int *out) {
    __shared__ int t[64];
    int i = threadIdx.x;
    if (i < 32) { t[i] = in[i]; asm volatile("bar.arrive 1, %0;" :: "n"(64) : "memory"); }
    else if (i >= 64 && i < 64 + 32) { asm volatile("bar.sync 1, %0;" :: "n"(64) : "memory"); out[i - 64] = t[95 - i]; }
}
int main() {
    int h[64], *in, *out; for (int i = 0; i < 64; ++i) h[i] = i * 7 % 31;
    cudaMalloc(&in, 256); cudaMalloc(&out, 256); cudaMemcpy(in, h, 256, cudaMemcpyHostToDevice); cudaMemset(out, 0, 256);
    named<<<1, 128>>>(in, out);
    cudaMemcpy(h, out, 256, cudaMemcpyDeviceToHost); printf("%d\n", h[3]);
}
