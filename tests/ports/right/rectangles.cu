// Two-dimensional copies in, within and out, and two-dimensional fills.
#include <cstdio>
__global__ void add(int *a, const int *b, int pitch) { a[blockIdx.x * pitch + threadIdx.x] += b[blockIdx.x * pitch + threadIdx.x]; }
int main() {
    static int in[5][7], out[5][9];
    for (int i = 0; i < 35; ++i) in[i / 7][i % 7] = i * i;
    int *a, *b;
    cudaMalloc(&a, 5 * 64), cudaMalloc(&b, 5 * 64);
    cudaMemcpy2D(a, 64, in, 28, 28, 5, cudaMemcpyHostToDevice);
    cudaMemset2D(b, 64, 1, 28, 5);
    cudaMemset2D(b + 6, 64, 2, 4, 4);
    cudaMemcpy2D(b + 16, 64, a, 64, 12, 3, cudaMemcpyDeviceToDevice);
    add<<<5, 7>>>(a, b, 16);
    cudaMemcpy2D(out, 36, a, 64, 28, 5, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 36; ++i) printf("%d\n", out[i / 9][i % 9]);
}
