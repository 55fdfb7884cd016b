// cuRAND from the host and in a kernel.
#include <curand.h>
#include <curand_kernel.h>

const int N = 10000;

__global__ void start(curandStatePhilox4_32_10_t *states) { curand_init(0, threadIdx.x, 0, &states[threadIdx.x]); }

__global__ void draw(curandStatePhilox4_32_10_t *states, unsigned *words, float *mixed) {
    curandStatePhilox4_32_10_t own = states[threadIdx.x];
    for (int i = 0; i < 4; ++i) words[4 * threadIdx.x + i] = curand(&own);
    curandState other;
    curand_init(7, threadIdx.x, 5, &other);
    const float first = curand_normal(&other);
    mixed[threadIdx.x] = first + curand_uniform4(&own).w;
    mixed[threadIdx.x] += curand4(&own).z % 7;
    mixed[threadIdx.x] += curand_normal4(&own).z;
    mixed[threadIdx.x] += curand_uniform2_double(&own).y;
    mixed[threadIdx.x] += curand_normal2_double(&own).y;
    mixed[threadIdx.x] += curand_log_normal_double(&own, 0, 0.5);
    mixed[threadIdx.x] += curand_poisson(&own, 3);
}

int main() {
    curandStatePhilox4_32_10_t *states;
    unsigned *words;
    float *mixed, *uniform;
    double *normal;
    cudaMalloc(&states, 64 * sizeof *states);
    cudaMalloc(&words, 256 * sizeof(unsigned));
    cudaMalloc(&mixed, 64 * sizeof(float));
    cudaMalloc(&uniform, (N + 1) * sizeof(float));
    cudaMalloc(&normal, N * sizeof(double));
    start<<<1, 64>>>(states);
    draw<<<1, 64>>>(states, words, mixed);

    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 1234);
    curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, uniform, N + 1);
    curandGenerateNormalDouble(generator, normal, N, 3, 2);
    unsigned *counts;
    cudaMalloc(&counts, 2 * N * sizeof(unsigned));
    curandGeneratePoisson(generator, counts, N, 2.5);
    curandGeneratePoisson(generator, counts + N, N, 900);
    const bool refused = curandGenerateNormal(generator, uniform, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    cudaDeviceSynchronize();
    curandDestroyGenerator(generator);
    return !refused;
}
