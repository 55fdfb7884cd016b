// CUB sums in float, whatever the type of the first value. hipCUB 6.3 sums in the first value's type: int.
#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include <cstdio>
struct Add { template <class A, class B> __host__ __device__ auto operator()(A a, B b) const { return a + b; } };
int main() {
    float *in, *out;
    hipMallocManaged(&in, 16), hipMallocManaged(&out, 16);
    for (int i = 0; i < 4; ++i) in[i] = 0.5f;
    void *room = nullptr;
    size_t bytes = 0;
    hipcub::DeviceScan::ExclusiveScan(room, bytes, in, out, Add(), 0, 4);
    hipMalloc(&room, bytes);
    hipcub::DeviceScan::ExclusiveScan(room, bytes, in, out, Add(), 0, 4);
    hipDeviceSynchronize();
    printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
}
