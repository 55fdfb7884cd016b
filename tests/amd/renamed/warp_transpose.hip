// A block of 96 threads is three warps, and one and a half wavefronts.
#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include <cstdio>
__global__ void first(const int *in, int *out) {
    using Load = hipcub::BlockLoad<int, 96, 2, hipcub::BLOCK_LOAD_WARP_TRANSPOSE>;
    __shared__ typename Load::TempStorage room;
    int items[2];
    Load(room).Load(in, items);
    out[threadIdx.x] = items[0];
}
int main() {
    int *in, *out;
    hipMallocManaged(&in, 4 * 192), hipMallocManaged(&out, 4 * 96);
    for (int i = 0; i < 192; ++i) in[i] = i;
    first<<<1, 96>>>(in, out);
    hipDeviceSynchronize();
    printf("%d\n", out[95]);
}
