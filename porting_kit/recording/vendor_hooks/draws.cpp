// Hooks on the host API of cuRAND and hipRAND. A program that links neither calls none, so the real ones are weak.
#include <map>
#include <mutex>

#include "../../include/common/pk/draws.h"
#include "vendor.h"

#define RANDOM_HOOK(name, ...)                                                               \
    extern "C" __attribute__((weak)) int REAL(RANDOM(name))(void *generator, ##__VA_ARGS__); \
    extern "C" int JOIN(__wrap_, RANDOM(name))(void *generator, ##__VA_ARGS__)
#define RANDOM(name) JOIN(BY_VENDOR(curand, hiprand), name)

namespace {

// Neither library tells these when asked.
struct Position {
    unsigned long long seed, offset;
    unsigned sobol_bits, dimensions = 1;
};
Position &position_of(void *generator) {
    static std::mutex lock;
    static auto &positions = *new std::map<void *, Position>;
    const std::lock_guard guard(lock);
    return positions[generator];
}

template <class Type>
int after(int status, void *generator, const char *kind, Type *out, size_t count, double mean = 0,
          double deviation = 0) {
    if (status || !pk::record::recording()) return status;
    Position &position = position_of(generator);
    pk::vendor::wait_for_device();
    pk::record::drawn({kind, count, sizeof(Type), position.seed, position.offset, mean, deviation, position.sobol_bits,
                       position.dimensions},
                      out);
    return position.offset += count / position.dimensions, status;
}

int created(int status, void *made, int type) {
    constexpr int first_quasi = BY_VENDOR(200, 500);  // the default, then those of 32 bits, and then those of 64
    if (status || type < first_quasi) return status;
    // A scrambled sequence gets an odd number, so that its numbers are never given to a plain one.
    const unsigned bits[] = {32, 32, 33, 64, 65};
    return position_of(*(void **)made).sobol_bits = bits[type - first_quasi], status;
}

}  // namespace

RANDOM_HOOK(SetPseudoRandomGeneratorSeed, unsigned long long seed) {
    return position_of(generator).seed = seed, REAL(RANDOM(SetPseudoRandomGeneratorSeed))(generator, seed);
}
RANDOM_HOOK(SetGeneratorOffset, unsigned long long offset) {
    return position_of(generator).offset = offset, REAL(RANDOM(SetGeneratorOffset))(generator, offset);
}
RANDOM_HOOK(CreateGenerator, int type) {
    return created(REAL(RANDOM(CreateGenerator))(generator, type), generator, type);
}
RANDOM_HOOK(CreateGeneratorHost, int type) {
    return created(REAL(RANDOM(CreateGeneratorHost))(generator, type), generator, type);
}
RANDOM_HOOK(SetQuasiRandomGeneratorDimensions, unsigned dimensions) {
    const int status = REAL(RANDOM(SetQuasiRandomGeneratorDimensions))(generator, dimensions);
    if (!status) position_of(generator).dimensions = dimensions;
    return status;
}
RANDOM_HOOK(DestroyGenerator) { return position_of(generator) = {}, REAL(RANDOM(DestroyGenerator))(generator); }

#define PLAIN(name, kind, Type)                                                               \
    RANDOM_HOOK(name, Type *out, size_t count) {                                              \
        return after(REAL(RANDOM(name))(generator, out, count), generator, kind, out, count); \
    }
PLAIN(Generate, "whole", unsigned)
PLAIN(GenerateLongLong, "whole", unsigned long long)
PLAIN(GenerateUniform, "uniform", float)
PLAIN(GenerateUniformDouble, "uniform", double)

#define SPREAD(name, kind, Type)                                                                                    \
    RANDOM_HOOK(name, Type *out, size_t count, Type mean, Type deviation) {                                         \
        return after(REAL(RANDOM(name))(generator, out, count, mean, deviation), generator, kind, out, count, mean, \
                     deviation);                                                                                    \
    }
SPREAD(GenerateNormal, "normal", float)
SPREAD(GenerateNormalDouble, "normal", double)
SPREAD(GenerateLogNormal, "log-normal", float)
SPREAD(GenerateLogNormalDouble, "log-normal", double)

RANDOM_HOOK(GeneratePoisson, unsigned *out, size_t count, double mean) {
    return after(REAL(RANDOM(GeneratePoisson))(generator, out, count, mean), generator, "Poisson", out, count, mean);
}
