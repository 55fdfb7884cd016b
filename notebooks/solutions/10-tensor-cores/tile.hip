#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

__global__ void multiply(const half *a, const half *b, float *c) {
    for (int i = threadIdx.x; i < 16 * 16; i += 32) {
        int row = i / 16, column = i % 16;
        float sum = 0;
        for (int k = 0; k < 16; ++k) sum += float(a[row * 16 + k]) * float(b[column * 16 + k]);
        c[i] = sum;
    }
}
