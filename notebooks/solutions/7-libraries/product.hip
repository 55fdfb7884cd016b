#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

const int M = 6, K = 5, N = 7;

int main() {
    float *a, *b, *c;
    hipMallocManaged(&a, M * K * sizeof(float));
    hipMallocManaged(&b, K * N * sizeof(float));
    hipMallocManaged(&c, M * N * sizeof(float));
    for (int i = 0; i < M * K; ++i) a[i] = i % 7;
    for (int i = 0; i < K * N; ++i) b[i] = i % 4;
    hipblasHandle_t handle;
    hipblasCreate(&handle);
    const float one = 1, zero = 0;
    // The result's rows and columns, the inner length, and then each matrix with the length of its columns.
    hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, N, M, K, &one, b, N, a, K, &zero, c, N);
    hipDeviceSynchronize();
}
