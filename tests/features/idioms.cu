// Idioms whose spelling means something else in HIP or SYCL. test_features.py has NumPy's results.
#define ELEMENTWISE(name, operation) \
    __global__ void name(float *out) { out[threadIdx.x] = threadIdx.x operation 2.0f; }

ELEMENTWISE(add_two, +)
ELEMENTWISE(halve, /)

__device__ float atomicMax(float *address, float value) {
    return __int_as_float(atomicMax((int *)address, __float_as_int(value)));
}

template <class T>
__global__ void in_a_template(T *out, T limit) {
    const T x = min(threadIdx.x + T(0), limit);
    out[threadIdx.x] = sqrt(x * x) + sizeof(sqrt(x)) + sizeof(pow(x, x));
}

struct Double {
    __device__ void operator()(int &value) const { value *= 2; }
};

template <class Step>
__global__ void rounding(float *out, Step step, int scale) {
    step(scale);
    const float x = threadIdx.x * 0.5f;
    out[threadIdx.x] = scale * (lroundf(x) + 100 * llrint(double(x))) + nearbyintf(x);
}

__global__ void wrapping(float *out, unsigned factor) {
    const float4 partly = {1};
    const float3 other{2, 3};
    out[threadIdx.x] = partly.x + partly.w + other.y + other.z;
    if (threadIdx.x * factor < 1u << 31) out[threadIdx.x] += 10;
    atomicMax(&out[32], float(threadIdx.x));
}

int main() {
    float *out;
    cudaMalloc(&out, 161 * sizeof(float));
    cudaMemset(out, 0, 161 * sizeof(float));
    add_two<<<1, 32, 0, cudaStreamDefault>>>(out);
    halve<<<1, 32>>>(out + 32);
    in_a_template<<<1, 32>>>(out + 64, 9.0f);
    wrapping<<<1, 32>>>(out + 96, 2654435761u);
    rounding<<<1, 32>>>(out + 129, Double(), 3);
}
