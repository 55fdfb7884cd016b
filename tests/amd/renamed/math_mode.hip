// hipBLAS on AMD refuses every math mode but the default and its own XF32.
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <cstdio>
int main() {
    float *x, two = 2;
    hipMallocManaged(&x, 4), *x = 1;
    hipblasHandle_t h;
    hipblasCreate(&h);
    if (hipblasSetMathMode(h, HIPBLAS_TF32_TENSOR_OP_MATH) != HIPBLAS_STATUS_SUCCESS) return puts("refused"), 1;
    hipblasSscal(h, 1, &two, x, 1);
    hipDeviceSynchronize();
    printf("%g\n", *x);
}
