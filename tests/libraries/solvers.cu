// cuBLAS's batched LAPACK, on two systems that lie 100 values apart with a leading dimension of 7; and rotmg.
#include <cublas_v2.h>

template <class Real> Real **table_for(Real *values, int offset) {
    Real **table;
    cudaMallocManaged(&table, 2 * sizeof(Real *));
    for (int i = 0; i < 200; ++i) values[i] = (i * 37 % 17 - 8) / 4.0 + i % 3;
    table[0] = values + offset, table[1] = values + offset + 100;
    return table;
}
#define MADE(name, Real, offset) Real *name; cudaMallocManaged(&name, 200 * sizeof(Real)); Real **each_##name = table_for(name, offset)

int main() {
    MADE(factors, double, 0);
    MADE(unpivoted, double, 0);
    MADE(inverses, double, 0);
    MADE(solved, double, 50);
    MADE(tall, float, 0);
    MADE(fitted, float, 50);
    MADE(singular, float, 0);
    double *rotation;
    cudaMallocManaged(&rotation, 9 * sizeof(double));
    int *pivots, *infos, info = 1;
    cudaMalloc(&pivots, 12 * sizeof(int));
    cudaMalloc(&infos, 9 * sizeof(int));
    singular[0] = 1, singular[1] = singular[7] = 2, singular[8] = 4;
    rotation[0] = 4, rotation[1] = 0.5, rotation[2] = 3, rotation[3] = 2;
    cublasHandle_t handle;
    cublasCreate(&handle);

    int failed = cublasDgetrfBatched(handle, 5, each_factors, 7, pivots, infos, 2);
    failed |= cublasDgetrfBatched(handle, 5, each_unpivoted, 7, nullptr, infos + 2, 2);
    failed |= cublasDgetriBatched(handle, 5, each_factors, 7, pivots, each_inverses, 7, infos + 4, 2);
    failed |= cublasDgetrsBatched(handle, CUBLAS_OP_T, 5, 2, each_factors, 7, pivots, each_solved, 7, &info, 2);
    failed |= cublasSgelsBatched(handle, CUBLAS_OP_N, 6, 3, 2, each_tall, 7, each_fitted, 7, &info, infos + 6, 2);
    failed |= cublasSgetrfBatched(handle, 2, each_singular, 7, pivots + 10, infos + 8, 1);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    failed |= cublasDrotmg(handle, rotation, rotation + 1, rotation + 2, rotation + 3, rotation + 4);
    cublasDestroy(handle);
    return failed || info;
}
