// cuBLAS multiplies. hipBLAS on AMD returns NOT_SUPPORTED and leaves c as it was.
#define HIPBLAS_V2  // ROCm 6 needs this for hipComplex and hipDataType
#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <cstdio>
int main() {
    float *a, *c, one = 1, zero = 0;
    hipMallocManaged(&a, 16), hipMallocManaged(&c, 16);
    for (int i = 0; i < 4; ++i) a[i] = i + 1, c[i] = 0;
    hipblasHandle_t h;
    hipblasCreate(&h);
    hipblasGemmEx(h, HIPBLAS_OP_N, HIPBLAS_OP_N, 2, 2, 2, &one, a, HIP_R_32F, 2, a, HIP_R_32F, 2, &zero,
                 c, HIP_R_32F, 2, HIPBLAS_COMPUTE_32F_FAST_TF32, HIPBLAS_GEMM_DEFAULT);
    hipDeviceSynchronize();
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
}
