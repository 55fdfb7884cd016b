#include "common.h"

constexpr int BLOCK = 64;

__device__ float3 attract(float4 body, float4 other, float3 sum) {
    float3 r = make_float3(other.x - body.x, other.y - body.y, other.z - body.z);
    float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f);
    float strength = other.w * inverse * inverse * inverse;
    return make_float3(sum.x + r.x * strength, sum.y + r.y * strength, sum.z + r.z * strength);
}

__global__ void accelerations(const float4 *bodies, float3 *out, int n) {
    __shared__ float4 tile[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float3 sum = {0.0f, 0.0f, 0.0f};
    for (int start = 0; start < n; start += BLOCK) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < BLOCK; ++j) sum = attract(bodies[i], tile[j], sum);
        __syncthreads();
    }
    out[i] = sum;
}

int main(int argc, char **argv) {
    const int n = 512;
    std::vector<float> bodies = samples<float>(4 * n, 1), out(3 * n);
    float4 *d_bodies;
    float3 *d_out;
    CHECK(cudaMalloc(&d_bodies, n * sizeof(float4)));
    CHECK(cudaMalloc(&d_out, n * sizeof(float3)));
    CHECK(cudaMemcpy(d_bodies, bodies.data(), n * sizeof(float4), cudaMemcpyHostToDevice));
    accelerations<<<n / BLOCK, BLOCK>>>(d_bodies, d_out, n);
    CHECK(cudaMemcpy(out.data(), d_out, n * sizeof(float3), cudaMemcpyDeviceToHost));
    return finish(argc, argv, out.data(), out.size());
}
