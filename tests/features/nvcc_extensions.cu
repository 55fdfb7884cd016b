// What nvcc lets programs do, and a plain renaming gets wrong. Each kernel fills a row of 32.
#include <cuda_fp16.h>

#define PLACE(x) (blockIdx.x * blockDim.x + threadIdx.x)
#if CUDART_VERSION >= 9000
#define __shfl_down(value, by) __shfl_down_sync(0xffffffff, value, by)
#endif

struct Row {
    float values[32];
};

__global__ void member_by_macro(float *out) { out[PLACE(y) * 8 + PLACE(x)] = 10 * PLACE(y) + PLACE(x); }

__global__ void own_shuffle(float *out) { out[threadIdx.x] = __shfl_down(float(threadIdx.x), 1); }

__global__ void as_another_type(float *out, const float *in) {
    float held[4];
    *reinterpret_cast<uint4 *>(held) = *reinterpret_cast<const uint4 *>(in + 4 * threadIdx.x);
    for (int i = 0; i < 4; ++i) held[i] *= 2;
    *reinterpret_cast<uint4 *>(out + 4 * threadIdx.x) = *reinterpret_cast<uint4 *>(held);
}

__global__ void never_fused(float *out) {
    const float a = 0.1f * threadIdx.x + 0.3f, b = 1.7f + threadIdx.x, c = threadIdx.x % 2 ? b + 1 : b;
    out[threadIdx.x] = __fsub_rn(__fmul_rn(a, b), __fmul_rn(c, a)) == 0;
}

__global__ void restricted(Row &__restrict__ row) { row.values[threadIdx.x] = threadIdx.x; }

__global__ void whole_array(float (&row)[32]) {
    const float max = threadIdx.x * 2000.0f;
    row[threadIdx.x] = __half2short_rz(__float2half(max));
}

__device__ float &element(float *row, int at) { return row[at]; }
template <class Find> __device__ void store(Find find, float *row) {
    auto &&found = find(row, threadIdx.x);
    found = 7;
}
__global__ void through_a_reference(float *out) { store(element, out); }

int main() {
    float *out;
    cudaMallocManaged(&out, 7 * sizeof(Row));
    member_by_macro<<<dim3(2, 2), dim3(4, 2)>>>(out);
    own_shuffle<<<1, 32
#ifdef WITH_ROOM
        , 64
#endif
        >>>(out + 32);
    as_another_type<<<1, 8>>>(out + 64, out);
    never_fused<<<1, 32>>>(out + 96);
    restricted<<<1, 32>>>(*(Row *)(out + 128));
    whole_array<<<1, 32>>>(((Row *)(out + 160))->values);
    through_a_reference<<<1, 32>>>(out + 192);
    cudaDeviceSynchronize();
    return __half2int_rn(__float2half(0.75f)) - 1;
}
