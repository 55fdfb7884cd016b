#include "common.h"

template <int Tile, int Rows>
__global__ void transpose(const float *__restrict__ in, float *__restrict__ out, int width, int height) {
    constexpr int padded = Tile + 1;
    __shared__ float tile[Tile][padded];
    int x = blockIdx.x * Tile + threadIdx.x, y = blockIdx.y * Tile + threadIdx.y;
    for (int j = 0; j < Tile; j += Rows)
        if (x < width && y + j < height) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * Tile + threadIdx.x;
    y = blockIdx.x * Tile + threadIdx.y;
    for (int j = 0; j < Tile; j += Rows)
        if (x < height && y + j < width) out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

int main(int argc, char **argv) {
    const int width = 70, height = 45;
    std::vector<float> in = samples<float>(width * height, 1), out(in.size());
    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, in.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_out, in.size() * sizeof(float)));
    CHECK(cudaMemcpy(d_in, in.data(), in.size() * sizeof(float), cudaMemcpyHostToDevice));
    transpose<32, 8><<<dim3(3, 2), dim3(32, 8)>>>(d_in, d_out, width, height);
    CHECK(cudaMemcpy(out.data(), d_out, in.size() * sizeof(float), cudaMemcpyDeviceToHost));
    return finish(argc, argv, out.data(), out.size());
}
