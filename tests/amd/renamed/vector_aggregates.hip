// CUDA's vectors are plain structs. HIP's are aliases of a class template with constructors and a union.
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void twice(float2 *p) { p->x *= 2; }
int main() {
    float2 flat[2] = {1, 2, 3, 4};
    float2 named = {.x = 1, .y = 2};
    struct float2 tagged = named;
    auto [x, y] = tagged;
    float2 *p;
    hipMallocManaged(&p, 8), *p = flat[1];
    twice<<<1, 1>>>(p);
    hipDeviceSynchronize();
    printf("%g %g %g\n", p->x, x, y);
}
