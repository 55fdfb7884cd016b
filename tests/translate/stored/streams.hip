#include <hip/hip_runtime.h>
#include "common.h"

__global__ void scale(float *values, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = values[i] * factor + 1.0f;
}

__global__ void multiply(const float *left, const float *right, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = left[i] * right[i];
}

int main(int argc, char **argv) {
    const int n = 4000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> in = samples<float>(2 * n, 1);
    float *pinned, *d_half[2], *d_out;
    hipStream_t streams[2];
    hipEvent_t start, scaled, stop;
    CHECK(hipHostMalloc(&pinned, 2 * bytes));
    CHECK(hipMalloc(&d_out, bytes));
    CHECK(hipEventCreate(&start));
    CHECK(hipEventCreate(&stop));
    CHECK(hipEventCreateWithFlags(&scaled, hipEventDisableTiming));
    memcpy(pinned, in.data(), 2 * bytes);

    CHECK(hipEventRecord(start));
    for (int half = 0; half < 2; ++half) {
        CHECK(hipStreamCreateWithFlags(&streams[half], hipStreamNonBlocking));
        CHECK(hipMalloc(&d_half[half], bytes));
        CHECK(hipMemcpyAsync(d_half[half], pinned + half * n, bytes, hipMemcpyHostToDevice, streams[half]));
        scale<<<(n + 127) / 128, 128, 0, streams[half]>>>(d_half[half], 2.0f + half, n);
    }
    CHECK(hipEventRecord(scaled, streams[0]));
    CHECK(hipStreamWaitEvent(streams[1], scaled, 0));
    multiply<<<(n + 127) / 128, 128, 0, streams[1]>>>(d_half[0], d_half[1], d_out, n);
    CHECK(hipStreamSynchronize(streams[1]));
    CHECK(hipMemcpyAsync(pinned, d_out, bytes, hipMemcpyDeviceToHost, streams[0]));
    CHECK(hipEventRecord(stop, streams[0]));
    CHECK(hipEventSynchronize(stop));

    std::vector<float> out(pinned, pinned + n);
    float ms;
    CHECK(hipEventElapsedTime(&ms, start, stop));
    if (argc == 1) printf("%.3f ms, first result %.4f\n", ms, out[0]);
    for (hipStream_t stream : streams) CHECK(hipStreamDestroy(stream));
    CHECK(hipHostFree(pinned));
    return finish(argc, argv, out.data(), n);
}
