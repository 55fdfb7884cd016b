// cuBLAS's routines for 16-bit floats, and those that are told their types. Each result has a row of 128 values.
#include <cublas_v2.h>

template <class Type> Type *filled(Type *values, int rows) {
    for (int i = 0; i < 128 * rows; ++i) values[i] = Type(float((i % 128 * 37 % 17 + 2) % 5 - 2));
    return values;
}
#define MADE(name, Type, rows) Type *name; cudaMallocManaged(&name, 128 * rows * sizeof(Type)); filled(name, rows)
#define SHAPE handle, CUBLAS_OP_T, CUBLAS_OP_N, 3, 5, 4

template <class Type> int on_vectors(cublasHandle_t handle, Type *x, Type *row, cudaDataType type) {
    const float two = 2;
    Type kept[2];
    row[20] = Type(3.0f), row[22] = Type(4.0f);
    int failed = cublasNrm2Ex(handle, 2, row + 20, type, 2, kept + 1, type, CUDA_R_32F);
    failed |= cublasDotEx(handle, 9, x, type, 2, x + 1, type, 1, kept, type, CUDA_R_32F);
    row[0] = kept[0], row[1] = kept[1], row[20] = x[20], row[22] = x[22];
    failed |= cublasAxpyEx(handle, 9, &two, CUDA_R_32F, x, type, 2, row + 20, type, 1, CUDA_R_32F);
    return failed | cublasScalEx(handle, 9, &two, CUDA_R_32F, row + 20, type, 1, CUDA_R_32F);
}

int main() {
    MADE(halves, half, 6);
    MADE(brains, nv_bfloat16, 3);
    MADE(floats, float, 5);
    MADE(doubles, double, 2);
    MADE(bytes, signed char, 1);
    MADE(sums, int, 1);
    MADE(on_device, float, 1);
    void **table;
    cudaMallocManaged(&table, 8 * sizeof(void *));
    for (int i = 0; i < 2; ++i)
        table[i] = halves + 40 * i, table[2 + i] = halves + 1 + 40 * i, table[4 + i] = halves + 384 + 40 * i, table[6 + i] = floats + 384 + 40 * i;
    on_device[0] = 2, on_device[1] = -1;
    const half narrow[] = {half(2.0f), half(-1.0f)};
    const float wide[] = {2, -1};
    const int whole[] = {2, -1};
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetMathMode(handle, CUBLAS_TENSOR_OP_MATH);

    int failed = cublasHgemm(SHAPE, narrow, halves, 7, halves + 1, 7, narrow + 1, halves + 128, 7);
    failed |= cublasHgemmStridedBatched(SHAPE, narrow, halves, 7, 40, halves + 1, 7, 40, narrow + 1, halves + 256, 7, 40, 2);
    failed |= cublasHgemmBatched(SHAPE, narrow, (half **)table, 7, (half **)table + 2, 7, narrow + 1, (half **)table + 4, 7, 2);
    failed |= cublasGemmEx(SHAPE, narrow, halves, CUDA_R_16F, 7, halves + 1, CUDA_R_16F, 7, narrow + 1, halves + 512, CUDA_R_16F, 7,
                           CUDA_R_16F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
    failed |= cublasGemmEx(SHAPE, wide, brains, CUDA_R_16BF, 7, brains + 1, CUDA_R_16BF, 7, wide + 1, brains + 128, CUDA_R_16BF, 7,
                           CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    failed |= cublasGemmEx(SHAPE, whole, bytes, CUDA_R_8I, 7, bytes + 1, CUDA_R_8I, 7, whole + 1, sums, CUDA_R_32I, 7, CUBLAS_COMPUTE_32I,
                           CUBLAS_GEMM_DEFAULT);
    failed |= cublasGemmStridedBatchedEx(SHAPE, wide, brains, CUDA_R_16BF, 7, 40, brains + 1, CUDA_R_16BF, 7, 40, wide + 1, floats + 256,
                                         CUDA_R_32F, 7, 40, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    failed |= cublasGemmBatchedEx(SHAPE, wide, table, CUDA_R_16F, 7, table + 2, CUDA_R_16F, 7, wide + 1, table + 6, CUDA_R_32F, 7, 2,
                                  CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cudaDeviceSynchronize();
    failed |= on_vectors(handle, halves, halves + 640, CUDA_R_16F);
    failed |= on_vectors(handle, brains, brains + 256, CUDA_R_16BF);
    failed |= on_vectors(handle, floats, floats + 512, CUDA_R_32F);

    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    failed |= cublasGemmEx(SHAPE, on_device, floats, CUDA_R_32F, 7, floats + 1, CUDA_R_32F, 7, on_device + 1, floats + 128, CUDA_R_32F, 7,
                           CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT);
    failed |= cublasDotEx(handle, 9, doubles, CUDA_C_64F, 1, doubles + 18, CUDA_C_64F, 1, doubles + 128, CUDA_C_64F, CUDA_C_64F);
    failed |= cublasDotcEx(handle, 9, doubles, CUDA_C_64F, 1, doubles + 18, CUDA_C_64F, 1, doubles + 130, CUDA_C_64F, CUDA_C_64F);
    const cublasStatus_t unlike = cublasDotEx(handle, 9, floats, CUDA_R_32F, 1, doubles, CUDA_R_64F, 1, floats, CUDA_R_32F, CUDA_R_32F);
    cublasDestroy(handle);
    return failed || unlike != CUBLAS_STATUS_NOT_SUPPORTED;
}
