// cuBLAS's transfers and modes, and its batched solvers in every type. 2x + y = 4 and x + 3y = 7 give x = 1 and y = 2.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdio>
#include <cstring>

static cublasHandle_t handle;

template <class T, class Real> struct System {
    T *a, *b, *inverse, **table;
    int *pivots, *info;
    System() {
        cudaMallocManaged(&a, 10 * sizeof(T)), cudaMallocManaged(&table, 3 * sizeof(T *)), cudaMallocManaged(&pivots, 3 * sizeof(int));
        table[0] = a, table[1] = b = a + 4, table[2] = inverse = a + 6, info = pivots + 2;
        const Real values[] = {2, 1, 1, 3, 4, 7};
        memset(a, 0, 10 * sizeof(T));
        for (int i = 0; i < 6; ++i) *(Real *)(a + i) = values[i];
    }
    void print(const char *name, bool inverted) const {
        cudaDeviceSynchronize();
        printf("%s %.3f %.3f", name, *(Real *)b, *(Real *)(b + 1));
        for (int i = 0; i < 4 * inverted; ++i) printf(" %.3f", *(Real *)(inverse + i));
        printf("\n");
    }
};

#define SOLVE(name, T, Real, factor, solve, invert, fit)                                       \
    {                                                                                          \
        int bad;                                                                               \
        System<T, Real> s, t;                                                                  \
        factor(handle, 2, s.table, 2, s.pivots, s.info, 1);                                    \
        solve(handle, CUBLAS_OP_N, 2, 1, s.table, 2, s.pivots, s.table + 1, 2, &bad, 1);       \
        invert(handle, 2, s.table, 2, s.pivots, s.table + 2, 2, s.info, 1);                    \
        s.print(name, true);                                                                   \
        fit(handle, CUBLAS_OP_N, 2, 2, 1, t.table, 2, t.table + 1, 2, &bad, t.info, 1);        \
        t.print(name, false);                                                                  \
    }

static void transfers(cudaStream_t stream) {
    const float given[] = {1, 2, 3, 4, 5, 6};
    float *device, back[4], *pinned;
    cudaMalloc(&device, 4 * sizeof(float)), cudaMallocHost(&pinned, 8 * sizeof(float));
    cublasSetMatrix(2, 2, sizeof(float), given, 3, device, 2);
    cublasGetMatrix(2, 2, sizeof(float), device, 2, back, 2);
    printf("matrix %g %g %g %g\n", back[0], back[1], back[2], back[3]);
    cublasGetVector(2, sizeof(float), device, 2, back, 1);
    printf("vector %g %g\n", back[0], back[1]);
    cublasSetMatrixAsync(2, 2, sizeof(float), given + 1, 3, device, 2, stream);
    cublasGetMatrixAsync(2, 2, sizeof(float), device, 2, pinned, 2, stream);
    cublasSetVectorAsync(3, sizeof(float), given, 2, device, 1, stream);
    cublasGetVectorAsync(3, sizeof(float), device, 1, pinned + 4, 1, stream);
    cudaStreamSynchronize(stream);
    printf("later %g %g %g %g %g %g %g\n", pinned[0], pinned[1], pinned[2], pinned[3], pinned[4], pinned[5], pinned[6]);
}

static void modes() {
    const cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
    const cublasMath_t math = CUBLAS_DEFAULT_MATH;
    const cublasSideMode_t side = CUBLAS_SIDE_LEFT;
    const cublasFillMode_t fill = CUBLAS_FILL_MODE_LOWER;
    const cublasOperation_t operation = CUBLAS_OP_N;
    const cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT;
    const cublasComputeType_t compute = CUBLAS_COMPUTE_64F;
    const cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DFALT;
    const cudaDataType_t type = CUDA_R_64F;
    cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_DEVICE;
    const cublasStatus_t status = cublasSetAtomicsMode(handle, atomics);
    cublasSetMathMode(handle, math), cublasGetPointerMode(handle, &pointers);
    printf("modes %d %d %d\n", status == CUBLAS_STATUS_SUCCESS, pointers == CUBLAS_POINTER_MODE_HOST, *cublasGetStatusString(status) != 0);
    const double one = 1, zero = 0;
    System<double, double> s;
    cublasDtrsm(handle, side, fill, operation, diagonal, 2, 1, &one, s.a, 2, s.b, 2);
    cublasGemmEx(handle, operation, operation, 2, 2, 2, &one, s.a, type, 2, s.a, type, 2, &zero, s.inverse, type, 2, compute, algorithm);
    s.print("triangle and square", true);
    // With weights of 1, (3, 4) keeps its length of 5.
    float d1 = 1, d2 = 1, x = 3, y = 4, parameters[5];
    cublasSrotmg(handle, &d1, &d2, &x, &y, parameters);
    printf("rotation %.3f\n", d1 * x * x);
}

int main() {
    cudaStream_t stream, asked;
    cublasLtHandle_t light;
    cudaStreamCreate(&stream), cublasCreate(&handle), cublasLtCreate(&light);
    cublasSetStream(handle, stream), cublasGetStream(handle, &asked);
    printf("stream %d\n", asked == stream);
    transfers(stream);
    modes();
    SOLVE("S", float, float, cublasSgetrfBatched, cublasSgetrsBatched, cublasSgetriBatched, cublasSgelsBatched)
    SOLVE("D", double, double, cublasDgetrfBatched, cublasDgetrsBatched, cublasDgetriBatched, cublasDgelsBatched)
    SOLVE("C", cuComplex, float, cublasCgetrfBatched, cublasCgetrsBatched, cublasCgetriBatched, cublasCgelsBatched)
    SOLVE("Z", cuDoubleComplex, double, cublasZgetrfBatched, cublasZgetrsBatched, cublasZgetriBatched, cublasZgelsBatched)
#ifdef CUBLAS_API_H_
    printf("guarded\n");
#endif
    cublasLtDestroy(light);
}
