// The host API of cuRAND and hipRAND. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <type_traits>

#include "pk/draws.h"
#include "pk/library.h"
#include "pk/random_states.h"

enum LIB(Status) {
    CONSTANT(STATUS_SUCCESS),
    CONSTANT(STATUS_VERSION_MISMATCH) = 100,
    CONSTANT(STATUS_NOT_INITIALIZED),
    CONSTANT(STATUS_ALLOCATION_FAILED),
    CONSTANT(STATUS_TYPE_ERROR),
    CONSTANT(STATUS_OUT_OF_RANGE),
    CONSTANT(STATUS_LENGTH_NOT_MULTIPLE),
    CONSTANT(STATUS_DOUBLE_PRECISION_REQUIRED),
    CONSTANT(STATUS_LAUNCH_FAILURE) = 201,
    CONSTANT(STATUS_PREEXISTING_FAILURE),
    CONSTANT(STATUS_INITIALIZATION_FAILED),
    CONSTANT(STATUS_ARCH_MISMATCH),
    CONSTANT(STATUS_INTERNAL_ERROR) = 999
};
enum LIB(RngType) {
    CONSTANT(RNG_PSEUDO_DEFAULT) = 100,
    CONSTANT(RNG_PSEUDO_XORWOW),
    CONSTANT(RNG_PSEUDO_MRG32K3A) = 121,
    CONSTANT(RNG_PSEUDO_MTGP32) = 141,
    CONSTANT(RNG_PSEUDO_MT19937),
    CONSTANT(RNG_PSEUDO_PHILOX4_32_10) = 161
};
enum LIB(Ordering) {
    CONSTANT(ORDERING_PSEUDO_BEST) = 100,
    CONSTANT(ORDERING_PSEUDO_DEFAULT),
    CONSTANT(ORDERING_PSEUDO_SEEDED),
    CONSTANT(ORDERING_PSEUDO_LEGACY),
    CONSTANT(ORDERING_PSEUDO_DYNAMIC)
};
using LIB(Status_t) = LIB(Status);
using LIB(RngType_t) = LIB(RngType);
using LIB(Ordering_t) = LIB(Ordering);

namespace pk::random {

struct Generator {
    bool on_host;
    unsigned long long seed, offset;
    Stream *stream;
    bool gave_doubles;
};
using Status = LIB(Status_t);
constexpr Status done = CONSTANT(STATUS_SUCCESS);

// As cuRAND's Philox: each of 65,536 subsequences gives four values in turn. Once there have been doubles, which use
// words twice as fast, the others come from further on, so that none is used twice.
template <class T> State state_for(const Generator &generator, unsigned long long value) {
    const unsigned long long start = sizeof(T) == 4 && generator.gave_doubles ? 1ull << 48 : 0;
    State state;
    return LIB(_init)(generator.seed, value / 4 % 65536, start + (value / 262144 * 4 + value % 4) * (sizeof(T) / 4),
                      &state),
           state;
}

// `two` gives the next two values.
template <class T, class Two> void fill(const Generator &generator, T *out, size_t count, Two two) {
    const unsigned long long first = generator.offset, end = first + count;
    for (unsigned long long at = first / 4 * 4; at < end; at += 4) {
        State state = state_for<T>(generator, at);
        T four[4];
        two(&state, four[0], four[1]), two(&state, four[2], four[3]);
        for (int i = 0; i < 4; ++i)
            if (at + i >= first && at + i < end) out[at + i - first] = four[i];
    }
}

template <class T, class Two>
Status generate(Generator *generator, const char *kind, T *out, size_t count, double mean, double deviation, Two two) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    const char *name = "rng::generate", *type = std::is_integral_v<T> ? "unsigned int" : type_name<T>;
    if (!generator->on_host) require_on_device(name, out, count * sizeof(T)), note_type(out, type);
    const size_t draw =
        record::begin_draw({kind, count, sizeof(T), generator->seed, generator->offset, mean, deviation});
    const auto work = [=, at_call = *generator] { fill(at_call, out, count, two), record::end_draw(draw, out); };
    if (generator->on_host) {
        const LibraryCall call(name, generator->stream, true);
        work();
    } else {
        enqueue_call(name, generator->stream, true, work);
    }
    return generator->offset += count, generator->gave_doubles |= sizeof(T) == 8, done;
}

template <class Real> Status uniforms(Generator *generator, Real *out, size_t count) {
    return generate(generator, "uniform", out, count, 0, 0,
                    [](State *state, Real &a, Real &b) { a = uniform<Real>(state), b = uniform<Real>(state); });
}

template <class Real, bool logarithmic>
Status normals(Generator *generator, Real *out, size_t count, Real mean, Real deviation) {
    if (count % 2) return CONSTANT(STATUS_LENGTH_NOT_MULTIPLE);
    const auto scaled = [=](Real x) { return logarithmic ? exp(mean + deviation * x) : mean + deviation * x; };
    const auto two = [=](State *state, Real &a, Real &b) { normal_pair(state, a, b), a = scaled(a), b = scaled(b); };
    return generate(generator, logarithmic ? "log-normal" : "normal", out, count, mean, deviation, two);
}

}  // namespace pk::random

using LIB(Generator_t) = pk::random::Generator *;

#define PK_CALL_ON(name, parameter, ...)                                                       \
    inline pk::random::Status LIB(name)(pk::random::Generator * generator, parameter) {        \
        return generator ? (__VA_ARGS__, pk::random::done) : CONSTANT(STATUS_NOT_INITIALIZED); \
    }
PK_CALL_ON(SetPseudoRandomGeneratorSeed, unsigned long long seed, generator->seed = seed,
           generator->gave_doubles = false)
PK_CALL_ON(SetGeneratorOffset, unsigned long long offset, generator->offset = offset, generator->gave_doubles = false)
PK_CALL_ON(SetGeneratorOrdering, LIB(Ordering_t), 0)
PK_CALL_ON(SetStream, pk::Stream *stream, generator->stream = stream)
inline pk::random::Status LIB(CreateGenerator)(LIB(Generator_t) *made, LIB(RngType_t)) {
    return *made = new pk::random::Generator{false}, pk::random::done;
}
inline pk::random::Status LIB(CreateGeneratorHost)(LIB(Generator_t) *made, LIB(RngType_t)) {
    return *made = new pk::random::Generator{true}, pk::random::done;
}
inline pk::random::Status LIB(GenerateSeeds)(LIB(Generator_t) generator) {
    return generator ? pk::random::done : CONSTANT(STATUS_NOT_INITIALIZED);
}
inline pk::random::Status LIB(DestroyGenerator)(LIB(Generator_t) generator) {
    return delete generator, pk::random::done;
}
inline pk::random::Status LIB(Generate)(LIB(Generator_t) generator, unsigned *out, size_t count) {
    return pk::random::generate(generator, "whole", out, count, 0, 0, [](LIB(State) *state, unsigned &a, unsigned &b) {
        a = LIB()(state), b = LIB()(state);
    });
}
inline pk::random::Status LIB(GeneratePoisson)(LIB(Generator_t) generator, unsigned *out, size_t count, double mean) {
    if (!(mean > 0)) return CONSTANT(STATUS_OUT_OF_RANGE);
    return pk::random::generate(generator, "Poisson", out, count, mean, 0,
                                [=](LIB(State) *state, unsigned &a, unsigned &b) {
                                    a = LIB(_poisson)(state, mean), b = LIB(_poisson)(state, mean);
                                });
}
constexpr auto LIB(GenerateUniform) = pk::random::uniforms<float>;
constexpr auto LIB(GenerateUniformDouble) = pk::random::uniforms<double>;
constexpr auto LIB(GenerateNormal) = pk::random::normals<float, false>;
constexpr auto LIB(GenerateNormalDouble) = pk::random::normals<double, false>;
constexpr auto LIB(GenerateLogNormal) = pk::random::normals<float, true>;
constexpr auto LIB(GenerateLogNormalDouble) = pk::random::normals<double, true>;

#undef LIB
#undef CONSTANT
