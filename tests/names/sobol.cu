// Sobol's sequence from the host's API and in kernels. The .out is from scipy.stats.qmc.Sobol, unscrambled, and
// scipy.special.ndtri. Dimensions count from 0.
#include <curand_kernel.h>

#include <cstdio>
#include <initializer_list>

template <class Word, int width> void print_digest(Word (*vectors)[width]) {
    unsigned long long digest = 0;
    for (int dimension = 0; dimension < 3667; ++dimension)
        for (Word vector : vectors[dimension]) digest = (digest ^ digest >> 29) * 1000003 + vector;
    printf("vectors of %d bits: %llx\n", width, digest);
}

template <class State, class Vectors, class Offset>
__global__ void draw(Vectors *vectors, Offset offset, unsigned long long *words, double *reals) {
    State state;
    curand_init(vectors[threadIdx.x], offset, &state);
    words += 3 * threadIdx.x, reals += 6 * threadIdx.x;
    words[0] = curand(&state);
    reals[0] = curand_uniform(&state), reals[1] = curand_uniform_double(&state);
    reals[2] = curand_normal(&state), reals[3] = curand_normal_double(&state);
    skipahead(1000, &state);
    reals[4] = curand_log_normal(&state, 1, 0.5f), reals[5] = curand_log_normal_double(&state, 1, 0.5);
    words[1] = curand(&state), words[2] = curand_poisson(&state, 30);
}

template <class State, class Vectors, class Offset> void print_drawn(Vectors *table, Offset offset) {
    Vectors *vectors;
    unsigned long long *words;
    double *reals;
    cudaMalloc(&vectors, 2 * sizeof(Vectors)), cudaMallocManaged(&words, 6 * 8), cudaMallocManaged(&reals, 12 * 8);
    cudaMemcpy(vectors, table + 3665, 2 * sizeof(Vectors), cudaMemcpyHostToDevice);
    draw<State><<<1, 2>>>(vectors, offset, words, reals);
    cudaDeviceSynchronize();
    for (int i = 0; i < 6; ++i) printf("%llx ", words[i]);
    for (int i = 0; i < 12; ++i) printf("%.4f%c", reals[i], i < 11 ? ' ' : '\n');
}

template <class Type> void print(const char *format, const Type *values, int count) {
    cudaDeviceSynchronize();
    for (int i = 0; i < count; ++i) printf(format, values[i]), printf(i + 1 < count ? " " : "\n");
}

int main() {
    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    const curandDirectionVectorSet_t set = CURAND_DIRECTION_VECTORS_32_JOEKUO6;
    const curandDirectionVectorSet wide_set = CURAND_DIRECTION_VECTORS_64_JOEKUO6;
    curandGetDirectionVectors32(&narrow, set), curandGetDirectionVectors64(&wide, wide_set);
    print_digest(narrow), print_digest(wide);
    print_drawn<curandStateSobol32>(narrow, 2u), print_drawn<curandStateSobol32_t>(narrow, 4000000000u);
    print_drawn<curandStateSobol64>(wide, 2u), print_drawn<curandStateSobol64_t>(wide, 4000000000u);

    unsigned *words, on_host[6];
    unsigned long long *long_words;
    float *floats;
    double *doubles;
    cudaMallocManaged(&words, 9 * 4), cudaMallocManaged(&long_words, 9 * 8);
    cudaMallocManaged(&floats, 9 * 4), cudaMallocManaged(&doubles, 9 * 8);
    curandGenerator_t generator;
    for (curandRngType_t type : {CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64}) {
        curandCreateGenerator(&generator, type);
        curandSetQuasiRandomGeneratorDimensions(generator, 3);
        curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT);
        curandGenerateUniform(generator, floats, 9), print("%.9g", floats, 9);
        curandGenerateNormal(generator, floats, 9, 3, 2), print("%.4f", floats, 9);
        curandGenerateLogNormalDouble(generator, doubles, 9, 1, 0.5), print("%.6f", doubles, 9);
        curandGeneratePoisson(generator, words, 9, 30), print("%u", words, 9);
        curandSetGeneratorOffset(generator, type == CURAND_RNG_QUASI_SOBOL64 ? 0xfedcba9876543210 : 0xfedcba98);
        curandGenerateUniformDouble(generator, doubles, 9), print("%.17g", doubles, 9);
        if (curandGenerateUniform(generator, floats, 8) != CURAND_STATUS_LENGTH_NOT_MULTIPLE) return 1;
        if (curandGenerate(generator, words, 9) != CURAND_STATUS_TYPE_ERROR) print("%x", words, 9);
        if (curandGenerateLongLong(generator, long_words, 9) != CURAND_STATUS_TYPE_ERROR) print("%llx", long_words, 9);
        curandDestroyGenerator(generator);
    }
    curandCreateGeneratorHost(&generator, CURAND_RNG_QUASI_DEFAULT);
    curandGenerate(generator, on_host, 6), print("%x", on_host, 6);
}
