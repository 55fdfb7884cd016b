// A graph of calls to four libraries, and of a kernel in two dimensions that is also launched in one.
#include <cublasLt.h>
#include <cufft.h>
#include <cusparse.h>

#include <cstdio>
#include <cub/cub.cuh>

__global__ void add_one(float *v) { atomicAdd(v + threadIdx.x, 1); }

template <class T, size_t count> T *on_device(const T (&values)[count]) {
    T *memory;
    cudaMalloc(&memory, sizeof values);
    return cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice), memory;
}

int main() {
    float *x = on_device<float>({1, 2, 3, 4}), *y = on_device<float>({0, 0, 0, 0}), *sum = on_device<float>({0});
    float *weights = on_device<float>({1, 2, 3, 4}), *waves = on_device<float>({0, 0, 0, 0, 0, 0});
    int *rows = on_device<int>({0, 1, 2, 3, 4}), *columns = on_device<int>({3, 2, 1, 0});
    float one = 1, zero = 0, result;
    void *room = nullptr, *buffer;
    size_t bytes;
    cudaStream_t stream;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    cublasLtHandle_t lt;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t square;
    cufftHandle plan;
    cudaStreamCreate(&stream);
    cusparseCreate(&sparse), cusparseSetStream(sparse, stream);
    cusparseCreateCsr(&matrix, 4, 4, 4, rows, columns, weights, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&in, 4, x, CUDA_R_32F), cusparseCreateDnVec(&out, 4, y, CUDA_R_32F);
    cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    cudaMalloc(&buffer, bytes);
    cublasLtCreate(&lt), cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 2, 2, 2);
    cufftPlan1d(&plan, 4, CUFFT_R2C, 1), cufftSetStream(plan, stream);
    cub::DeviceReduce::Sum(room, bytes, waves, sum, 6, stream);
    cudaMalloc(&room, bytes);
    add_one<<<1, 4, 0, stream>>>(x);

    cudaGraph_t graph, parent;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer);
    cublasLtMatmul(lt, product, &one, weights, square, y, square, &zero, x, square, x, square, nullptr, nullptr, 0, stream);
    cufftExecR2C(plan, x, (cufftComplex *)waves);
    cub::DeviceReduce::Sum(room, bytes, waves, sum, 6, stream);
    cudaMemcpyAsync(&result, sum, sizeof result, cudaMemcpyDeviceToHost, stream);
    cudaStreamEndCapture(stream, &graph);
    cublasLtMatrixLayoutDestroy(square), one = 0;

    void *arguments[] = {&x};
    const cudaKernelNodeParams twice = {(void *)add_one, dim3(1, 2), dim3(4), 0, arguments, nullptr};
    cudaGraphNode_t nodes[2];
    cudaGraphExec_t ready;
    cudaGraphCreate(&parent, 0);
    cudaGraphAddKernelNode(nodes, parent, nullptr, 0, &twice);
    cudaGraphAddChildGraphNode(nodes + 1, parent, nodes, 1, graph);
    cudaGraphInstantiate(&ready, parent, 0);
    for (int round = 0; round < 2; ++round) {
        cudaGraphLaunch(ready, stream);
        cudaStreamSynchronize(stream);
        printf("%g\n", result);
    }
}
