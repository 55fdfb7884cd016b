// HIP as people write it who never had CUDA in mind. It is right at either width of wavefront.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

#define HIP_CHECK(call)                                                              \
    if (const hipError_t status = call; status != hipSuccess) {                      \
        std::printf("%s\n", hipGetErrorString(status));                              \
        return 1;                                                                    \
    }
#define LAUNCH(kernel, ...) hipLaunchKernelGGL(kernel, 1, \
                                               64, 0, 0, __VA_ARGS__)

constexpr int N = 1000;
__constant__ float scale;

template <class T, int block> __global__ void sum(const T *x, T *total, int n) {
    __shared__ T partial[block / 32];
    const int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
    T value = i < n ? x[i] : 0;
    for (int step = warpSize / 2; step; step /= 2) value += __shfl_down(value, step);
    if (__lane_id() == 0) partial[threadIdx.x / warpSize] = value;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int wave = 0; wave < block / warpSize; ++wave) atomicAdd(total, partial[wave]);
}

__global__ void reverse(float4 *points) {
    HIP_DYNAMIC_SHARED(float4, tile)
    tile[threadIdx.x] = points[threadIdx.x];
    __syncthreads();
    points[threadIdx.x] = scale * tile[63 - threadIdx.x] + make_float4(1, 2, 3, 4);
}

__global__ void nothing() {}

int main() {
    int *host, *x, *total, result;
    HIP_CHECK(hipHostMalloc(&host, N * sizeof(int)));
    for (int i = 0; i < N; ++i) host[i] = i;
    HIP_CHECK(hipMalloc(&x, N * sizeof(int)));
    HIP_CHECK(hipMalloc(&total, sizeof(int)));
    HIP_CHECK(hipMemset(total, 0, sizeof(int)));
    HIP_CHECK(hipMemcpyHtoD(x, host, N * sizeof(int)));
    hipLaunchKernelGGL(HIP_KERNEL_NAME(sum<int, 128>),
                       dim3((N + 127) / 128),  // blocks
                       dim3(128), 0, 0,
                       x, total, N);
    hipLaunchKernelGGL(nothing, 1, 1, 0, 0);
    HIP_CHECK(hipMemcpyDtoH(&result, total, sizeof(int)));

    const float two = 2;
    std::vector<float4> values(64);
    for (int i = 0; i < 64; ++i) values[i] = make_float4(i, 0, 0, -i);
    float4 *points;
    HIP_CHECK(hipMalloc(&points, 64 * sizeof(float4)));
    HIP_CHECK(hipMemcpyToSymbol(HIP_SYMBOL(scale), &two, sizeof two));
    HIP_CHECK(hipMemcpy(points, values.data(), 64 * sizeof(float4), hipMemcpyHostToDevice));
    reverse<<<1, 64, 64 * sizeof(float4)>>>(points);
    HIP_CHECK(hipMemcpy(values.data(), points, 64 * sizeof(float4), hipMemcpyDeviceToHost));
    LAUNCH((sum<int, 64>), x, total, 0);
    std::printf("%d %g %g\n", result, values[0].x, values[0].w);
    HIP_CHECK(hipHostFree(host));
}
