#include <cstdio>
#include <cublas_v2.h>
#include <cuda_runtime.h>
int main() {
    float h[64], *x, *y, one = 1, two = 2; for (int i = 0; i < 64; ++i) h[i] = i % 7;
    cudaMalloc(&x, 256); cudaMalloc(&y, 256); cudaMemcpy(x, h, 256, cudaMemcpyHostToDevice); cudaMemset(y, 0, 256);
    cudaStream_t s, t; cudaStreamCreate(&s); cudaStreamCreate(&t);
    cudaEvent_t f, j; cudaEventCreate(&f); cudaEventCreate(&j);
    cublasHandle_t a, b; cublasCreate(&a); cublasCreate(&b); cublasSetStream(a, s); cublasSetStream(b, t);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cublasSaxpy(a, 64, &one, x, 1, y, 1);
    cudaEventRecord(f, s);
    cudaStreamWaitEvent(t, f, 0);
    cublasSaxpy(b, 64, &two, x, 1, y, 1);
    cudaEventRecord(j, t); cudaStreamWaitEvent(s, j, 0);
    cudaGraph_t g; cudaStreamEndCapture(s, &g);
    cudaGraphExec_t e; cudaGraphInstantiate(&e, g, nullptr, nullptr, 0);
    cudaGraphLaunch(e, s); cudaStreamSynchronize(s);
    cudaMemcpy(h, y, 256, cudaMemcpyDeviceToHost); printf("%g\n", h[5]);
}
