// Sobol's sequence in kernels, under the prefix that LIB(name) adds. A state gives one dimension of it.
#pragma once

#include "pk/random_states.h"

namespace pk::random {

template <class Word> struct Sobol {
    Word index, point, directions[8 * sizeof(Word)];
};

// The points come in the order of the Gray code.
template <class Word> PK_EVERYWHERE Word sobol_point(const Word *directions, Word index) {
    Word point = 0;
    for (Word code = index ^ index >> 1; code; code &= code - 1) point ^= directions[__builtin_ctzll(code)];
    return point;
}

template <class Word> PK_EVERYWHERE void start(Sobol<Word> *state, const Word *directions, Word index) {
    for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->directions[bit] = directions[bit];
    state->index = index, state->point = sobol_point(state->directions, index);
}

template <class Word> PK_EVERYWHERE Word next_point(Sobol<Word> *state) {
    const Word point = state->point;
    state->point ^= state->directions[++state->index ? __builtin_ctzll(state->index) : 8 * sizeof(Word) - 1];
    return point;
}

template <class Word> PK_EVERYWHERE unsigned top_half(Word point) { return point >> (8 * sizeof(Word) - 32); }

// The middle of the step that a point lies in. A float has 2^32 steps, and a double up to 2^53.
template <class Real, class Word> PK_EVERYWHERE Real middle_of(Word point) {
    if constexpr (sizeof(Real) == 8 && sizeof(Word) == 8) return (point >> 11) * 0x1p-53 + 0x1p-54;
    return top_half(point) * Real(0x1p-32) + Real(0x1p-33);
}

template <class Real, class Word> PK_EVERYWHERE Real quasi_uniform(Word point) {
    return sizeof(Real) > sizeof(Word) ? (point + 1.0) * 0x1p-32 : middle_of<Real>(point);
}

// Of the normal distribution, up to a chance of a half, by Newton's method. Plain C++ files have no normcdfinv.
PK_EVERYWHERE double lower_quantile(double chance) {
    const bool in_tail = chance < 0.25;
    double x = in_tail ? -sqrt(-2 * log(chance)) : 0;
    for (int step = 0; step < 7; ++step) {
        const double density = exp(-x * x / 2) / sqrt(2 * M_PI), below = erfc(-x * M_SQRT1_2) / 2;
        x -= (in_tail ? below * log(below / chance) : erf(x * M_SQRT1_2) / 2 + (0.5 - chance)) / density;
    }
    return x;
}

// By inversion, which keeps the points' spacing. The upper half mirrors the lower, where a number has more digits.
template <class Real, class Word> PK_EVERYWHERE Real quasi_normal(Word point) {
    const bool is_upper = point > Word(1) << (8 * sizeof(Word) - 1);
    const Real lower = lower_quantile(middle_of<Real>(is_upper ? Word(~point) : point));
    return is_upper ? -lower : lower;
}

}  // namespace pk::random

struct LIB(StateSobol32) : pk::random::Sobol<unsigned> {};
struct LIB(StateSobol64) : pk::random::Sobol<unsigned long long> {};
using LIB(StateSobol32_t) = LIB(StateSobol32);
using LIB(StateSobol64_t) = LIB(StateSobol64);
typedef unsigned LIB(DirectionVectors32_t)[32];
typedef unsigned long long LIB(DirectionVectors64_t)[64];

PK_EVERYWHERE void LIB(_init)(unsigned *directions, unsigned offset, LIB(StateSobol32) *state) {
    pk::random::start(state, directions, offset);
}
#ifdef CURAND_H_
PK_EVERYWHERE void LIB(_init)(unsigned long long *directions, unsigned long long offset, LIB(StateSobol64) *state) {
#else  // ROCm 6 takes an offset of 32 bits
PK_EVERYWHERE void LIB(_init)(unsigned long long *directions, unsigned offset, LIB(StateSobol64) *state) {
#endif
    pk::random::start<unsigned long long>(state, directions, offset);
}

#define PK_OF_SOBOL template <class Word> PK_EVERYWHERE
PK_OF_SOBOL void skipahead(unsigned long long count, pk::random::Sobol<Word> *state) {
    state->point = pk::random::sobol_point<Word>(state->directions, state->index += count);
}
PK_EVERYWHERE unsigned LIB()(LIB(StateSobol32) *state) { return pk::random::next_point(state); }
#ifdef CURAND_H_
PK_EVERYWHERE unsigned long long LIB()(LIB(StateSobol64) *state) { return pk::random::next_point(state); }
#else  // hipRAND has another name for all 64 bits
PK_EVERYWHERE unsigned long long hiprand_long_long(LIB(StateSobol64) *state) { return pk::random::next_point(state); }
PK_EVERYWHERE unsigned LIB()(LIB(StateSobol64) *state) { return pk::random::next_point(state); }
#endif
PK_OF_SOBOL float LIB(_uniform)(pk::random::Sobol<Word> *state) {
    return pk::random::quasi_uniform<float>(pk::random::next_point(state));
}
PK_OF_SOBOL double LIB(_uniform_double)(pk::random::Sobol<Word> *state) {
    return pk::random::quasi_uniform<double>(pk::random::next_point(state));
}
PK_OF_SOBOL float LIB(_normal)(pk::random::Sobol<Word> *state) {
    return pk::random::quasi_normal<float>(pk::random::next_point(state));
}
PK_OF_SOBOL double LIB(_normal_double)(pk::random::Sobol<Word> *state) {
    return pk::random::quasi_normal<double>(pk::random::next_point(state));
}
PK_OF_SOBOL float LIB(_log_normal)(pk::random::Sobol<Word> *state, float mean, float deviation) {
    return expf(mean + deviation * LIB(_normal)(state));
}
PK_OF_SOBOL double LIB(_log_normal_double)(pk::random::Sobol<Word> *state, double mean, double deviation) {
    return exp(mean + deviation * LIB(_normal_double)(state));
}
PK_OF_SOBOL unsigned LIB(_poisson)(pk::random::Sobol<Word> *state, double mean) {
    return pk::random::poisson(pk::random::top_half(pk::random::next_point(state)), mean);
}
#undef PK_OF_SOBOL
