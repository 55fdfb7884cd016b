// The host API of cuRAND and hipRAND. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include "pk/library.h"
#include "pk/random_states.h"

enum LIB(Status) {
    CONSTANT(STATUS_SUCCESS), CONSTANT(STATUS_VERSION_MISMATCH) = 100, CONSTANT(STATUS_NOT_INITIALIZED),
    CONSTANT(STATUS_ALLOCATION_FAILED), CONSTANT(STATUS_TYPE_ERROR), CONSTANT(STATUS_OUT_OF_RANGE),
    CONSTANT(STATUS_LENGTH_NOT_MULTIPLE), CONSTANT(STATUS_DOUBLE_PRECISION_REQUIRED), CONSTANT(STATUS_LAUNCH_FAILURE) = 201,
    CONSTANT(STATUS_PREEXISTING_FAILURE), CONSTANT(STATUS_INITIALIZATION_FAILED), CONSTANT(STATUS_ARCH_MISMATCH),
    CONSTANT(STATUS_INTERNAL_ERROR) = 999
};
enum LIB(RngType) {
    CONSTANT(RNG_PSEUDO_DEFAULT), CONSTANT(RNG_PSEUDO_XORWOW), CONSTANT(RNG_PSEUDO_MRG32K3A), CONSTANT(RNG_PSEUDO_MTGP32),
    CONSTANT(RNG_PSEUDO_MT19937), CONSTANT(RNG_PSEUDO_PHILOX4_32_10)
};
enum LIB(Ordering) {
    CONSTANT(ORDERING_PSEUDO_BEST) = 100, CONSTANT(ORDERING_PSEUDO_DEFAULT), CONSTANT(ORDERING_PSEUDO_SEEDED),
    CONSTANT(ORDERING_PSEUDO_LEGACY), CONSTANT(ORDERING_PSEUDO_DYNAMIC)
};
using LIB(Status_t) = LIB(Status);
using LIB(RngType_t) = LIB(RngType);
using LIB(Ordering_t) = LIB(Ordering);

namespace pk::random {

struct Generator {
    bool on_host;
    unsigned long long seed, offset;
    Stream *stream;
};
using Status = LIB(Status_t);
constexpr Status done = CONSTANT(STATUS_SUCCESS);

// `draw` gives the next two values.
template <class T, class Draw> Status generate(Generator *generator, T *out, size_t count, const char *type, Draw draw) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    const LibraryCall call("rng::generate", generator->stream, true);
    if (!generator->on_host) require_on_device("rng::generate", out, count * sizeof(T)), note_type(out, type);
    State state;
    LIB(_init)(generator->seed, 0, generator->offset, &state);
    T unused;
    for (size_t i = 0; i < count; i += 2) draw(&state, out[i], i + 1 < count ? out[i + 1] : unused);
    return generator->offset += count * sizeof(T) / 4, done;
}

template <class Real> Status uniforms(Generator *generator, Real *out, size_t count) {
    return generate(generator, out, count, type_name<Real>, [](State *state, Real &a, Real &b) { a = uniform<Real>(state), b = uniform<Real>(state); });
}

template <class Real, bool logarithmic> Status normals(Generator *generator, Real *out, size_t count, Real mean, Real deviation) {
    if (count % 2) return CONSTANT(STATUS_LENGTH_NOT_MULTIPLE);
    const auto scaled = [=](Real x) { return logarithmic ? exp(mean + deviation * x) : mean + deviation * x; };
    return generate(generator, out, count, type_name<Real>, [=](State *state, Real &a, Real &b) { normal_pair(state, a, b), a = scaled(a), b = scaled(b); });
}

}  // namespace pk::random

using LIB(Generator_t) = pk::random::Generator *;

#define PK_CALL_ON(name, parameter, ...) \
    inline pk::random::Status LIB(name)(pk::random::Generator *generator, parameter) { return generator ? (__VA_ARGS__, pk::random::done) : CONSTANT(STATUS_NOT_INITIALIZED); }
PK_CALL_ON(SetPseudoRandomGeneratorSeed, unsigned long long seed, generator->seed = seed)
PK_CALL_ON(SetGeneratorOffset, unsigned long long offset, generator->offset = offset)
PK_CALL_ON(SetGeneratorOrdering, LIB(Ordering_t), 0)
PK_CALL_ON(SetStream, pk::Stream *stream, generator->stream = stream)
inline pk::random::Status LIB(CreateGenerator)(LIB(Generator_t) *made, LIB(RngType_t)) { return *made = new pk::random::Generator{false}, pk::random::done; }
inline pk::random::Status LIB(CreateGeneratorHost)(LIB(Generator_t) *made, LIB(RngType_t)) { return *made = new pk::random::Generator{true}, pk::random::done; }
inline pk::random::Status LIB(GenerateSeeds)(LIB(Generator_t) generator) { return generator ? pk::random::done : CONSTANT(STATUS_NOT_INITIALIZED); }
inline pk::random::Status LIB(DestroyGenerator)(LIB(Generator_t) generator) { return delete generator, pk::random::done; }
inline pk::random::Status LIB(Generate)(LIB(Generator_t) generator, unsigned *out, size_t count) {
    return pk::random::generate(generator, out, count, "unsigned int", [](LIB(State) *state, unsigned &a, unsigned &b) { a = LIB()(state), b = LIB()(state); });
}
inline pk::random::Status LIB(GeneratePoisson)(LIB(Generator_t) generator, unsigned *out, size_t count, double mean) {
    if (!(mean > 0)) return CONSTANT(STATUS_OUT_OF_RANGE);
    return pk::random::generate(generator, out, count, "unsigned int", [=](LIB(State) *state, unsigned &a, unsigned &b) {
        a = LIB(_poisson)(state, mean), b = LIB(_poisson)(state, mean);
    });
}
inline constexpr auto LIB(GenerateUniform) = pk::random::uniforms<float>;
inline constexpr auto LIB(GenerateUniformDouble) = pk::random::uniforms<double>;
inline constexpr auto LIB(GenerateNormal) = pk::random::normals<float, false>;
inline constexpr auto LIB(GenerateNormalDouble) = pk::random::normals<double, false>;
inline constexpr auto LIB(GenerateLogNormal) = pk::random::normals<float, true>;
inline constexpr auto LIB(GenerateLogNormalDouble) = pk::random::normals<double, true>;

#undef LIB
#undef CONSTANT
