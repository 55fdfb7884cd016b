#include <hip/hip_runtime.h>

__global__ void transpose(const float *in, float *out) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[y][x] = in[(top + y) * 64 + left + x];
    __syncthreads();
    out[(left + y) * 64 + top + x] = tile[x][y];
}

int main() {
    float *in, *out;
    hipMallocManaged(&in, 64 * 64 * sizeof(float));
    hipMalloc(&out, 64 * 64 * sizeof(float));
    for (int i = 0; i < 64 * 64; ++i) in[i] = i;
    transpose<<<dim3(2, 2), dim3(32, 32)>>>(in, out);
    hipDeviceSynchronize();
}
