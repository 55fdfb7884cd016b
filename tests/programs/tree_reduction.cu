#include "common.h"

__global__ void block_sums(const double *in, double *out, int n) {
    extern __shared__ double partial[];
    double sum = 0.0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i] / 3.0;
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int span = blockDim.x / 2; span > 0; span /= 2) {
        if (threadIdx.x < span) partial[threadIdx.x] += partial[threadIdx.x + span];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

int main(int argc, char **argv) {
    const int n = 50001, blocks = 8, threads = 128;
    std::vector<double> in = samples<double>(n, 1), out(blocks);
    double *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, n * sizeof(double)));
    CHECK(cudaMalloc(&d_out, blocks * sizeof(double)));
    CHECK(cudaMemcpy(d_in, in.data(), n * sizeof(double), cudaMemcpyHostToDevice));
    block_sums<<<blocks, threads, threads * sizeof(double)>>>(d_in, d_out, n);
    CHECK(cudaMemcpy(out.data(), d_out, blocks * sizeof(double), cudaMemcpyDeviceToHost));
    return finish(argc, argv, out.data(), blocks);
}
