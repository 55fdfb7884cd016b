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
    cudaStream_t streams[2];
    cudaEvent_t start, scaled, stop;
    CHECK(cudaMallocHost(&pinned, 2 * bytes));
    CHECK(cudaMalloc(&d_out, bytes));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventCreateWithFlags(&scaled, cudaEventDisableTiming));
    memcpy(pinned, in.data(), 2 * bytes);

    CHECK(cudaEventRecord(start));
    for (int half = 0; half < 2; ++half) {
        CHECK(cudaStreamCreateWithFlags(&streams[half], cudaStreamNonBlocking));
        CHECK(cudaMalloc(&d_half[half], bytes));
        CHECK(cudaMemcpyAsync(d_half[half], pinned + half * n, bytes, cudaMemcpyHostToDevice, streams[half]));
        scale<<<(n + 127) / 128, 128, 0, streams[half]>>>(d_half[half], 2.0f + half, n);
    }
    CHECK(cudaEventRecord(scaled, streams[0]));
    CHECK(cudaStreamWaitEvent(streams[1], scaled, 0));
    multiply<<<(n + 127) / 128, 128, 0, streams[1]>>>(d_half[0], d_half[1], d_out, n);
    CHECK(cudaStreamSynchronize(streams[1]));
    CHECK(cudaMemcpyAsync(pinned, d_out, bytes, cudaMemcpyDeviceToHost, streams[0]));
    CHECK(cudaEventRecord(stop, streams[0]));
    CHECK(cudaEventSynchronize(stop));

    std::vector<float> out(pinned, pinned + n);
    float ms;
    CHECK(cudaEventElapsedTime(&ms, start, stop));
    if (argc == 1) printf("%.3f ms, first result %.4f\n", ms, out[0]);
    for (cudaStream_t stream : streams) CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFreeHost(pinned));
    return finish(argc, argv, out.data(), n);
}
