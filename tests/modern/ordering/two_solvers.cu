#include <cstdio>
#include <cusolverDn.h>
#include <cuda_runtime.h>
int main() {
    double h[9] = {4,1,2, 1,5,1, 2,1,6}, *a, *b, *wa, *wb, *work, *work2; int *info, size;
    cudaMalloc(&a, 72); cudaMalloc(&b, 72); cudaMalloc(&wa, 24); cudaMalloc(&wb, 24); cudaMalloc(&info, 8);
    cudaMemcpy(a, h, 72, cudaMemcpyHostToDevice); h[0] = 9; cudaMemcpy(b, h, 72, cudaMemcpyHostToDevice);
    cudaStream_t s, t; cudaStreamCreate(&s); cudaStreamCreate(&t);
    cusolverDnHandle_t p, q; cusolverDnCreate(&p); cusolverDnCreate(&q); cusolverDnSetStream(p, s); cusolverDnSetStream(q, t);
    cusolverDnDgeqrf_bufferSize(p, 3, 3, a, 3, &size);
    cudaMalloc(&work, size * sizeof(double));
    cudaMalloc(&work2, size * sizeof(double));
    cusolverDnDgeqrf(p, 3, 3, a, 3, wa, work, size, info);
    cusolverDnDgeqrf(q, 3, 3, b, 3, wb, work2, size, info + 1);
    cudaDeviceSynchronize();
    cudaMemcpy(h, a, 72, cudaMemcpyDeviceToHost); printf("%g\n", h[0]);
    cudaMemcpy(h, b, 72, cudaMemcpyDeviceToHost); printf("%g\n", h[0]);
}
