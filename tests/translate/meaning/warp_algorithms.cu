// Loops of shuffles over whole warps. Each kernel writes one value for each of 96 threads.
#include <cstdio>
#include <initializer_list>
#define ALL 0xffffffff

__device__ int value() { return (threadIdx.x * 37 + 11) % 101 - 50; }

__device__ int warp_sum(int v) {
#pragma unroll
    for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down_sync(ALL, v, offset);
    return v;
}

__global__ void butterfly(int *out) {
    int most = value();
    for (int bit = 16; bit; bit >>= 1) {
        most = max(most, __shfl_xor_sync(ALL, most, bit));
    }
    out[threadIdx.x] = most;
}

__global__ void first_lane(int *out) {
    const int lane = threadIdx.x % 32;
    int sum = warp_sum(value());
    if (lane == 0) out[threadIdx.x] = sum;
    sum = warp_sum(2 * value());
    sum = __shfl_sync(ALL, sum, 0);
    if (lane != 0) out[threadIdx.x] = sum;
}

__global__ void scan(int *out) {
    int sum = value();
    for (int d = 1; d < 32; d *= 2) {
        const int before = __shfl_up_sync(ALL, sum, d);
        if ((threadIdx.x & 31) >= d) sum += before;
    }
    out[threadIdx.x] = sum;
}

__global__ void intrinsic(int *out) { out[threadIdx.x] = __reduce_min_sync(ALL, value()); }

// The loops below are no group algorithms.
__global__ void every_lane(int *out) {
    int sum = value();
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(ALL, sum, d);
    if (threadIdx.x % 32 == 0) out[threadIdx.x] = sum;
    else out[threadIdx.x] = sum;
}

__global__ void halves(int *out) {
    int sum = value();
    for (int d = 8; d > 0; d /= 2) sum += __shfl_xor_sync(ALL, sum, d);
    out[threadIdx.x] = sum;
}

__global__ void floats(int *out) {
    float sum = value();
    for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(ALL, sum, d);
    out[threadIdx.x] = sum;
}

__global__ void scan_by_thread(int *out) {
    int sum = value();
    for (int d = 1; d < 32; d *= 2) {
        int before = __shfl_up_sync(ALL, sum, d);
        if (threadIdx.x >= d) sum += before;
    }
    out[threadIdx.x] = sum;
}

int main() {
    int *out, host[96];
    cudaMalloc(&out, sizeof host);
    for (auto kernel : {butterfly, first_lane, scan, intrinsic, every_lane, halves, floats, scan_by_thread}) {
        kernel<<<1, 96>>>(out);
        cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
        for (int own : host) printf("%d ", own);
        puts("");
    }
}
