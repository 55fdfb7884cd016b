#include <hip/hip_runtime.h>

__global__ void shade(float *image) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
    image[row * 64 + column] = row + 0.5f * column;
}

int main() {
    float *image;
    hipMalloc(&image, 64 * 64 * sizeof(float));
    shade<<<dim3(2, 2), dim3(32, 32)>>>(image);
    hipDeviceSynchronize();
}
