// The host API of cuRAND and hipRAND. LIB(name) and CONSTANT(name) add the library's prefix.
#pragma once

#include <type_traits>

#include "pk/draws.h"
#include "pk/library.h"
#include "pk/not_covered.h"
#include "pk/sobol_directions.h"
#include "pk/sobol_states.h"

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
    CONSTANT(RNG_PSEUDO_PHILOX4_32_10) = 161,
#ifdef CURAND_H_
    CONSTANT(RNG_QUASI_DEFAULT) = 200,
#else  // as in AMD's header, whose callers reach these functions too
    CONSTANT(RNG_QUASI_DEFAULT) = 500,
#endif
    CONSTANT(RNG_QUASI_SOBOL32),
    CONSTANT(RNG_QUASI_SOBOL64) = CONSTANT(RNG_QUASI_SOBOL32) + 2
};
enum LIB(Ordering) {
    CONSTANT(ORDERING_PSEUDO_BEST) = 100,
    CONSTANT(ORDERING_PSEUDO_DEFAULT),
    CONSTANT(ORDERING_PSEUDO_SEEDED),
    CONSTANT(ORDERING_PSEUDO_LEGACY),
    CONSTANT(ORDERING_PSEUDO_DYNAMIC),
    CONSTANT(ORDERING_QUASI_DEFAULT) = 201
};
enum LIB(DirectionVectorSet) {
    CONSTANT(DIRECTION_VECTORS_32_JOEKUO6) = 101,
    CONSTANT(DIRECTION_VECTORS_64_JOEKUO6) = 103
};
using LIB(DirectionVectorSet_t) = LIB(DirectionVectorSet);
using LIB(Status_t) = LIB(Status);
using LIB(RngType_t) = LIB(RngType);
using LIB(Ordering_t) = LIB(Ordering);

namespace pk::random {

// Sobol's, if it has `sobol_bits`. Its `offset` then counts points, of which each has a value in every dimension.
struct Generator {
    bool on_host;
    unsigned sobol_bits, dimensions;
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

// All the values of the first dimension come first. `of_point` makes a value.
template <class Word, class T, class OfPoint>
void fill_by_dimension(const Generator &generator, T *out, size_t count, OfPoint of_point) {
    const Word *directions = (const Word *)direction_vectors(generator.sobol_bits);
    for (unsigned dimension = 0; dimension < generator.dimensions; ++dimension, directions += generator.sobol_bits)
        for (size_t point = 0; point < count / generator.dimensions; ++point)
            *out++ = of_point(sobol_point<Word>(directions, generator.offset + point));
}

template <class T, class Two, class OfPoint>
Status generate(Generator *generator, const char *kind, T *out, size_t count, double mean, double deviation, Two two,
                OfPoint of_point) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    if (count % generator->dimensions) return CONSTANT(STATUS_LENGTH_NOT_MULTIPLE);
    const char *name = "rng::generate", *whole = sizeof(T) == 4 ? "unsigned int" : "unsigned long long";
    const char *type = std::is_integral_v<T> ? whole : type_name<T>;
    if (!generator->on_host) require_on_device(name, out, count * sizeof(T)), note_type(out, type);
    const size_t draw = record::begin_draw({kind, count, sizeof(T), generator->seed, generator->offset, mean, deviation,
                                            generator->sobol_bits, generator->dimensions});
    const auto work = [=, at_call = *generator] {
        if (at_call.sobol_bits == 32) fill_by_dimension<unsigned>(at_call, out, count, of_point);
        if (at_call.sobol_bits == 64) fill_by_dimension<unsigned long long>(at_call, out, count, of_point);
        if (!at_call.sobol_bits) fill(at_call, out, count, two);
        note_use(out, count * sizeof(T), true), record::end_draw(draw, out);
    };
    if (generator->on_host) {
        const LibraryCall call(name, generator->stream, true);
        work();
    } else {
        enqueue_call(name, generator->stream, true, work);
    }
    return generator->offset += count / generator->dimensions, generator->gave_doubles |= sizeof(T) == 8, done;
}

template <class Real> Status uniforms(Generator *generator, Real *out, size_t count) {
    return generate(
        generator, "uniform", out, count, 0, 0,
        [](State *state, Real &a, Real &b) { a = uniform<Real>(state), b = uniform<Real>(state); },
        [](auto point) { return quasi_uniform<Real>(point); });
}

template <class Real, bool logarithmic>
Status normals(Generator *generator, Real *out, size_t count, Real mean, Real deviation) {
    if (generator && !generator->sobol_bits && count % 2) return CONSTANT(STATUS_LENGTH_NOT_MULTIPLE);
    const auto scaled = [=](Real x) { return logarithmic ? exp(mean + deviation * x) : mean + deviation * x; };
    const auto two = [=](State *state, Real &a, Real &b) { normal_pair(state, a, b), a = scaled(a), b = scaled(b); };
    return generate(generator, logarithmic ? "log-normal" : "normal", out, count, mean, deviation, two,
                    [=](auto point) { return scaled(quasi_normal<Real>(point)); });
}

// Only Sobol's generator of 64 bits gives whole numbers of that width, and it gives no others.
template <class Word> Status words(Generator *generator, Word *out, size_t count) {
    if (generator && (generator->sobol_bits == 64) != (sizeof(Word) == 8)) return CONSTANT(STATUS_TYPE_ERROR);
    const auto two = [](State *state, Word &a, Word &b) { a = word(state), b = word(state); };
    return generate(generator, "whole", out, count, 0, 0, two, [](auto point) { return point; });
}

inline void require_directions(const char *call) {
    if (!direction_vectors) not_covered(call, "a quasi-random generator that is chosen by its number");
}

template <bool on_host> Status create(Generator **made, LIB(RngType_t) type) {
    const bool has_32 = type == CONSTANT(RNG_QUASI_DEFAULT) || type == CONSTANT(RNG_QUASI_SOBOL32);
    const unsigned sobol_bits = has_32 ? 32 : type == CONSTANT(RNG_QUASI_SOBOL64) ? 64 : 0;
    if (sobol_bits) require_directions("CreateGenerator");
    if (type == CONSTANT(RNG_QUASI_SOBOL32) + 1 || type == CONSTANT(RNG_QUASI_SOBOL64) + 1)
        not_covered("CreateGenerator", "a scrambled sequence");
    return *made = new Generator{on_host, sobol_bits, 1}, done;
}

template <class Vectors, int own_set> Status get_directions(Vectors **vectors, LIB(DirectionVectorSet_t) set) {
    require_directions("GetDirectionVectors");
    if (set == own_set + 1) not_covered("GetDirectionVectors", "a scrambled sequence");
    if (set != own_set) return CONSTANT(STATUS_OUT_OF_RANGE);
    return *vectors = (Vectors *)direction_vectors(std::extent_v<Vectors>), done;
}

}  // namespace pk::random

using LIB(Generator_t) = pk::random::Generator *;

#define PK_CALL_ON(name, parameter, ...)                                                       \
    inline pk::random::Status LIB(name)(pk::random::Generator * generator, parameter) {        \
        return generator ? (__VA_ARGS__, pk::random::done) : CONSTANT(STATUS_NOT_INITIALIZED); \
    }
PK_CALL_ON(SetGeneratorOffset, unsigned long long offset, generator->offset = offset, generator->gave_doubles = false)
PK_CALL_ON(SetStream, pk::Stream *stream, generator->stream = stream)
inline pk::random::Status LIB(SetPseudoRandomGeneratorSeed)(LIB(Generator_t) generator, unsigned long long seed) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    if (generator->sobol_bits) return CONSTANT(STATUS_TYPE_ERROR);
    return generator->seed = seed, generator->gave_doubles = false, pk::random::done;
}
inline pk::random::Status LIB(SetGeneratorOrdering)(LIB(Generator_t) generator, LIB(Ordering_t) order) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    const bool fits = bool(generator->sobol_bits) == (order == CONSTANT(ORDERING_QUASI_DEFAULT));
    return fits ? pk::random::done : CONSTANT(STATUS_OUT_OF_RANGE);
}
inline pk::random::Status LIB(SetQuasiRandomGeneratorDimensions)(LIB(Generator_t) generator, unsigned dimensions) {
    if (!generator) return CONSTANT(STATUS_NOT_INITIALIZED);
    if (!generator->sobol_bits) return CONSTANT(STATUS_TYPE_ERROR);
    if (!dimensions || dimensions > pk::random::most_dimensions) return CONSTANT(STATUS_OUT_OF_RANGE);
    if (dimensions > pk::random::known_dimensions)
        pk::not_covered("SetQuasiRandomGeneratorDimensions", "over 3,667 dimensions");
    return generator->dimensions = dimensions, pk::random::done;
}
inline pk::random::Status LIB(GenerateSeeds)(LIB(Generator_t) generator) {
    return generator ? pk::random::done : CONSTANT(STATUS_NOT_INITIALIZED);
}
inline pk::random::Status LIB(DestroyGenerator)(LIB(Generator_t) generator) {
    return delete generator, pk::random::done;
}
inline pk::random::Status LIB(GeneratePoisson)(LIB(Generator_t) generator, unsigned *out, size_t count, double mean) {
    if (!(mean > 0)) return CONSTANT(STATUS_OUT_OF_RANGE);
    return pk::random::generate(
        generator, "Poisson", out, count, mean, 0,
        [=](LIB(State) *state, unsigned &a, unsigned &b) {
            a = LIB(_poisson)(state, mean), b = LIB(_poisson)(state, mean);
        },
        [=](auto point) { return pk::random::poisson(pk::random::top_half(point), mean); });
}
constexpr auto LIB(CreateGenerator) = pk::random::create<false>;
constexpr auto LIB(CreateGeneratorHost) = pk::random::create<true>;
constexpr auto LIB(GetDirectionVectors32) =
    pk::random::get_directions<LIB(DirectionVectors32_t), CONSTANT(DIRECTION_VECTORS_32_JOEKUO6)>;
constexpr auto LIB(GetDirectionVectors64) =
    pk::random::get_directions<LIB(DirectionVectors64_t), CONSTANT(DIRECTION_VECTORS_64_JOEKUO6)>;
constexpr auto LIB(Generate) = pk::random::words<unsigned>;
constexpr auto LIB(GenerateLongLong) = pk::random::words<unsigned long long>;
constexpr auto LIB(GenerateUniform) = pk::random::uniforms<float>;
constexpr auto LIB(GenerateUniformDouble) = pk::random::uniforms<double>;
constexpr auto LIB(GenerateNormal) = pk::random::normals<float, false>;
constexpr auto LIB(GenerateNormalDouble) = pk::random::normals<double, false>;
constexpr auto LIB(GenerateLogNormal) = pk::random::normals<float, true>;
constexpr auto LIB(GenerateLogNormalDouble) = pk::random::normals<double, true>;

#undef LIB
#undef CONSTANT
