// Floats that do not fit their integers.
#include <cmath>
#include <cstdio>
#include <initializer_list>

template <class To, class From> __global__ void cast(const From *in, long long *out) { out[threadIdx.x] = To(in[threadIdx.x]); }

template <class From, class... To> void show() {
    const From values[] = {-1e30, -3e9, -40000, -200, -1.5, -0.5, 0.5, 200, 300, 70000, 3e9, 5e9, 1e19, 1e30, NAN};
    constexpr int count = sizeof values / sizeof(From);
    From *in;
    long long *out;
    cudaMallocManaged(&in, sizeof values);
    cudaMallocManaged(&out, count * sizeof *out);
    for (int i = 0; i < count; ++i) in[i] = values[i];
    for (auto kernel : {cast<To, From>...}) {
        kernel<<<1, count>>>(in, out);
        cudaDeviceSynchronize();
        for (int i = 0; i < count; ++i) printf("%lld%c", out[i], i + 1 < count ? ' ' : '\n');
    }
}

int main() {
    show<float, signed char, unsigned char, short, unsigned short, int, unsigned, long long, unsigned long long>();
    show<double, signed char, unsigned char, short, unsigned short, int, unsigned, long long, unsigned long long>();
}
