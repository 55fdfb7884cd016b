// Random floats need no double on NVIDIA's GPUs.
#include <curand_kernel.h>

__global__ void seed(curandStatePhilox4_32_10_t *states) { curand_init(1, threadIdx.x, 0, states + threadIdx.x); }

__global__ void draw(curandStatePhilox4_32_10_t *states, float *out) {
    curandStatePhilox4_32_10_t own = states[threadIdx.x];
    out[threadIdx.x] = curand_uniform(&own) + curand_normal(&own) + curand_log_normal(&own, 0, 1) + curand_normal4(&own).x;
}
