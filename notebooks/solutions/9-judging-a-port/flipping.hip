#include <hip/hip_runtime.h>

const int WIDTH = 40, HEIGHT = 40;

// Flips the image from top to bottom.
__global__ void flip(const int *in, int *out) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= WIDTH || row >= HEIGHT) return;
    const int mirrored = HEIGHT - 1 - row;
    out[row * WIDTH + column] = in[mirrored * WIDTH + column];
}

int main() {
    int *in, *out;
    hipMallocManaged(&in, WIDTH * HEIGHT * sizeof(int));
    hipMalloc(&out, WIDTH * HEIGHT * sizeof(int));
    for (int i = 0; i < WIDTH * HEIGHT; ++i) in[i] = i * i % 251;
    flip<<<dim3((WIDTH + 15) / 16, (HEIGHT + 15) / 16), dim3(16, 16)>>>(in, out);
    hipDeviceSynchronize();
}
