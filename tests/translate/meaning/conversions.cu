// The ways in which device code turns a real number into an integer. Each row of output is one way, for every value.
#include <cuda_fp16.h>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>

#define TRUNCATED(x) ((int)(x))
#define DOUBLED(x) ((x) * 2)
#define SET_COUNT(value) count = value
#define TRY(call) call

typedef float Real;
struct Reading { float level; };

__device__ int identity(int value) { return value; }
__device__ unsigned returned(float x) { return x; }
__host__ __device__ int on_both_sides(float x) { return (int)x; }

template <class To, class From> __device__ To converted(From x) { return x; }
template <class To, class From> __device__ void assign(To &to, From x) { to = x; }
template <class To, class From> __device__ To initialised(From x) { const To to = x; return to; }
template <class To> struct Kept {
    To value;
    __device__ Kept(float x) : value(x) {}
    __device__ To again(float x) const;
};
template <class To> __device__ To Kept<To>::again(float x) const { return x; }
template <class From> struct Binner {
    __device__ int operator()(From x) const { return identity(x); }
    __device__ static unsigned bin(From x) { return static_cast<unsigned>(x); }
};

constexpr int ways = 28;

__global__ void convert(const float *in, const Reading *readings, long long *out) {
    const int i = threadIdx.x;
    const float x = in[i];
    int way = 0, count = 0, total = 1;
    unsigned scaled = 2, slot;
    const auto keep = [&](long long value) { out[way++ * blockDim.x + i] = value; };

    // As int.
    keep((int)readings[i].level + 0);
    keep(int(x));
    keep((int)(Real)-in[i] == (int)-x ? (std::int32_t)(x) : 1);
    keep(identity(i < 0 ? 1.5f : x));
    keep(TRUNCATED(x) + TRUNCATED(0));
    keep(on_both_sides(x));
    keep(converted<int>(x) + converted<int>(0));
    keep(Binner<float>()(x));
    SET_COUNT(x);
    keep(count);
    assign(count, x);
    keep(count);
    TRY(count = __expf(0) * x);
    keep(count);
    // As unsigned.
    keep(Kept<unsigned>(x).value);
    keep(Kept<unsigned>(0).again(x));
    keep(returned(x));
    keep(initialised<unsigned>(x) + (initialised<float>(0.5f) != 0.5f));
    keep(Binner<float>::bin(x));
    slot = FLT_MAX * 0 + x;
    keep(slot);
    // Twice the value as int and unsigned, and one more than it as int.
    int doubled = DOUBLED(x);
    keep(doubled);
    scaled *= x;
    keep(scaled);
    total += x;
    keep(total);
    // From a half, as int and unsigned.
    const __half narrow = x;
    keep((int)narrow);
    slot = narrow;
    keep(slot);
    // As unsigned char, short and long long; from a double, as int; and in range.
    keep((unsigned char)x);
    short low = x;
    keep(low);
    keep(x);
    keep((int)(double)x);
    keep((unsigned char)fminf(fmaxf(x, 0), 255));
    keep(__mul24(0x7f800003 + i, 0x1000005) + (long long)__umul24(0xff800003u + i, 0x1000005));
}

int main() {
    const float values[] = {-1e30, -3e9, -40000, -1.5, 0.5, 300, 70000, 3e9, 5e9, INFINITY, NAN};
    constexpr int count = sizeof values / sizeof(float);
    float *in;
    long long *out;
    cudaMallocManaged(&in, sizeof values);
    cudaMallocManaged(&out, ways * count * sizeof *out);
    for (int i = 0; i < count; ++i) in[i] = values[i];
    convert<<<1, count>>>(in, (const Reading *)in, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < ways * count; ++i) printf("%lld%c", out[i], (i + 1) % count ? ' ' : '\n');
}
