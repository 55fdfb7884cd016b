// CUDA calls the program's operator: 3 3. In HIP the 1 is an int, so HIP's own template fits better and adds to both parts: 3 4.
#include <hip/hip_runtime.h>
#include <hip/hip_complex.h>
#include <cstdio>
__host__ __device__ inline hipComplex operator+(hipComplex z, float real) { return make_hipComplex(z.x + real, z.y); }
__global__ void shift(hipComplex *z) { *z = make_hipComplex(2, 3) + 1; }
int main() {
    hipComplex *z;
    hipMallocManaged(&z, sizeof *z);
    shift<<<1, 1>>>(z);
    hipDeviceSynchronize();
    printf("%g %g\n", z->x, z->y);
}
