// NVIDIA: 0, 1.5e9, NaN. AMD's headers: NaN, a negative half, 4.
#include <hip/hip_runtime.h>
#include <cmath>
#include <cstdio>
#include <math.h>

__global__ void edges(const float *in, const unsigned *words, float *out) {
    out[0] = __saturatef(in[0]);                  // NaN
    out[1] = __umul24(words[0], words[1]) / 2;    // 3e9, which is negative as an int
    out[2] = __powf(in[1], 2.0f);                 // a negative base
}
int main() {
    float *in, *out;
    unsigned *words;
    hipMallocManaged(&in, 8), hipMallocManaged(&out, 12), hipMallocManaged(&words, 8);
    in[0] = NAN, in[1] = -2, words[0] = 60000, words[1] = 50000;
    edges<<<1, 1>>>(in, words, out);
    hipDeviceSynchronize();
    printf("%g %g %g\n", out[0], out[1], out[2]);
}
