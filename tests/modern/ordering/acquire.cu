#include <cstdio>
#include <cuda_runtime.h>
__global__ void hand_over(int *flag, int *data, int *out) {
    if (blockIdx.x == 0) {
        *data = 42;
        __threadfence();
        atomicExch(flag, 1);
    } else {
        int v;
        do {
            asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(v) : "l"(flag) : "memory");
        } while (!v);
        *out = *data;
    }
}
int main() {
    int h, *flag, *data, *out;
    cudaMalloc(&flag, 4); cudaMalloc(&data, 4); cudaMalloc(&out, 4); cudaMemset(flag, 0, 4); cudaMemset(data, 0, 4);
    hand_over<<<2, 1>>>(flag, data, out);
    cudaMemcpy(&h, out, 4, cudaMemcpyDeviceToHost); printf("%d\n", h);
}
