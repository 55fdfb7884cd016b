// Programs write their own operators for float3. HIP's float3 has them as members.
#include <hip/hip_runtime.h>
#include <cstdio>
__host__ __device__ inline void operator+=(float3 &a, float3 b) { a.x += b.x, a.y += b.y, a.z += b.z; }
__host__ __device__ inline float3 operator-(const float3 &a) { return make_float3(-a.x, -a.y, -a.z); }
__host__ __device__ inline void operator*=(float3 &a, float s) { a.x *= s, a.y *= s, a.z *= s; }
__global__ void step(float3 *p) { p[0] += -p[1], p[0] *= 2.0f; }
int main() {
    float3 *p;
    hipMallocManaged(&p, 2 * sizeof(float3));
    p[0] = make_float3(1, 2, 3), p[1] = make_float3(1, 1, 1);
    step<<<1, 1>>>(p);
    hipDeviceSynchronize();
    printf("%g %g %g\n", p[0].x, p[0].y, p[0].z);
}
