// Each line has a sample's mean and deviation. A log-normal of 0 and 0.5 has 1.133 and 0.604; a uniform, 0.5 and 0.289.
#include <curand.h>
#include <curand_kernel.h>

#include <cmath>
#include <cstdio>

constexpr int count = 1 << 16;

template <class T> void describe(const char *name, const T *values, double scale = 1) {
    cudaDeviceSynchronize();
    double sum = 0, squares = 0;
    for (int i = 0; i < count; ++i) sum += values[i] * scale, squares += values[i] * scale * values[i] * scale;
    const double mean = sum / count;
    printf("%s %.1f %.1f\n", name, std::fabs(mean), std::sqrt(squares / count - mean * mean));
}

template <class State> __global__ void draw(double *out) {
    State state;
    curand_init(7, threadIdx.x, 0, &state);
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        out[i] = curand_uniform_double(&state), out[count + i] = curand_normal_double(&state);
        out[2 * count + i] = curand_normal2(&state).y, out[3 * count + i] = curand_log_normal(&state, 0, 0.5f);
    }
}

template <class State> void on_device(double *out) {
    draw<State><<<1, 4>>>(out);
    describe("uniform", out), describe("normal", out + count), describe("pair", out + 2 * count), describe("log", out + 3 * count);
}

int main() {
    double *doubles;
    float *floats;
    unsigned *words;
    cudaStream_t stream;
    cudaMallocManaged(&doubles, 4 * count * sizeof(double)), cudaMallocManaged(&floats, count * sizeof(float));
    cudaMallocManaged(&words, count * sizeof(unsigned)), cudaStreamCreate(&stream);
    on_device<curandState_t>(doubles), on_device<curandStateXORWOW>(doubles), on_device<curandStateXORWOW_t>(doubles);
    on_device<curandStateMRG32k3a_t>(doubles), on_device<curandStatePhilox4_32_10>(doubles);

    const curandRngType_t kinds[] = {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_MTGP32,
                                     CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10};
    curandGenerator_t generator;
    for (const curandRngType kind : kinds) {
        const curandOrdering ordering = CURAND_ORDERING_PSEUDO_BEST;
        curandCreateGenerator(&generator, kind), curandSetStream(generator, stream);
        curandSetGeneratorOrdering(generator, curandOrdering_t(ordering));
        curandGenerate(generator, words, count), describe("words", words, 0x1p-32);
        curandGenerateLogNormal(generator, floats, count, 0, 0.5f), describe("log", floats);
        curandGenerateLogNormalDouble(generator, doubles, count, 0, 0.5), describe("log", doubles);
        curandDestroyGenerator(generator);
    }
    static float on_host[count];
    const curandStatus created = curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    const curandStatus_t drawn = curandGenerateUniform(generator, on_host, count);
    describe("host", on_host);
#ifdef CURAND_H_
    printf("guarded\n");
#endif
    return created != CURAND_STATUS_SUCCESS || drawn != CURAND_STATUS_SUCCESS;
}
