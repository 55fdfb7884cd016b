// The device API of cuRAND and hipRAND, under the prefix that LIB(name) adds. Every pseudo-random state is
// Philox4x32-10 here.
#pragma once

#include <math.h>

#define PK_EVERYWHERE __host__ __device__ inline

struct LIB(State) {
    unsigned long long key, position, subsequence;
    unsigned block[4];
    bool has_spare, has_wide_spare;
    float spare;
    double wide_spare;
};
using LIB(State_t) = LIB(State);
struct LIB(StatePhilox4_32_10_t) : LIB(State) {};
struct LIB(StateMRG32k3a_t) : LIB(State) {};
using LIB(StateXORWOW_t) = LIB(State);
using LIB(StateXORWOW) = LIB(State);
using LIB(StatePhilox4_32_10) = LIB(StatePhilox4_32_10_t);
using LIB(StateMRG32k3a) = LIB(StateMRG32k3a_t);

namespace pk::random {

using State = LIB(State);

PK_EVERYWHERE void refill(State *state) {
    const unsigned long long count = state->position / 4;
    unsigned a = count, b = count >> 32, c = state->subsequence, d = state->subsequence >> 32;
    for (unsigned round = 0; round < 10; ++round) {
        const unsigned long long first = 0xD2511F53ull * a, second = 0xCD9E8D57ull * c;
        a = unsigned(second >> 32) ^ b ^ (unsigned(state->key) + round * 0x9E3779B9u), b = second;
        c = unsigned(first >> 32) ^ d ^ (unsigned(state->key >> 32) + round * 0xBB67AE85u), d = first;
    }
    state->block[0] = a, state->block[1] = b, state->block[2] = c, state->block[3] = d;
}

PK_EVERYWHERE unsigned word(State *state) {
    const unsigned result = state->block[state->position++ % 4];
    if (state->position % 4 == 0) refill(state);
    return result;
}

// Above 0, and up to 1.
template <class Real> PK_EVERYWHERE Real uniform(State *state) {
    const unsigned low = word(state);
    if constexpr (sizeof(Real) == 4) return low * 0x1p-32f + 0x1p-33f;
    return (low ^ (unsigned long long)word(state) << 21) * 0x1p-53 + 0x1p-54;
}

template <class Real> PK_EVERYWHERE void normal_pair(State *state, Real &first, Real &second) {
    const Real radius = sqrt(-2 * log(uniform<Real>(state))), angle = Real(2 * M_PI) * uniform<Real>(state);
    first = radius * sin(angle), second = radius * cos(angle);
}

template <class Real> PK_EVERYWHERE Real normal(State *state, bool &has_spare, Real &spare) {
    Real result = spare;
    if ((has_spare = !has_spare)) normal_pair(state, result, spare);
    return result;
}

// By inversion, so that it takes one word. It counts up from where less than a word's worth of the chance lies below.
PK_EVERYWHERE unsigned poisson(unsigned word, double mean) {
    unsigned count = fmax(0.0, mean - 8 * sqrt(mean));
    double chance = exp(count * log(mean) - mean - lgamma(count + 1.0)), rest = (word + 0.5) * 0x1p-32;
    while ((rest -= chance) > 0 && chance > 0) chance *= mean / ++count;
    return count;
}

}  // namespace pk::random

PK_EVERYWHERE void LIB(_init)(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                              LIB(State) *state) {
    *state = {seed, offset, subsequence};
    pk::random::refill(state);
}
PK_EVERYWHERE void skipahead(unsigned long long count, LIB(State) *state) {
    state->position += count, pk::random::refill(state);
}
PK_EVERYWHERE void skipahead_sequence(unsigned long long count, LIB(State) *state) {
    state->subsequence += count, pk::random::refill(state);
}
PK_EVERYWHERE unsigned LIB()(LIB(State) *state) { return pk::random::word(state); }
PK_EVERYWHERE float LIB(_uniform)(LIB(State) *state) { return pk::random::uniform<float>(state); }
PK_EVERYWHERE double LIB(_uniform_double)(LIB(State) *state) { return pk::random::uniform<double>(state); }
PK_EVERYWHERE double LIB(_uniform_double)(LIB(StatePhilox4_32_10_t) *state) {
    return (pk::random::word(state) + 1.0) * 0x1p-32;
}
PK_EVERYWHERE float LIB(_normal)(LIB(State) *state) {
    return pk::random::normal(state, state->has_spare, state->spare);
}
PK_EVERYWHERE double LIB(_normal_double)(LIB(State) *state) {
    return pk::random::normal(state, state->has_wide_spare, state->wide_spare);
}
PK_EVERYWHERE float LIB(_log_normal)(LIB(State) *state, float mean, float deviation) {
    return expf(mean + deviation * LIB(_normal)(state));
}
PK_EVERYWHERE float4 LIB(_uniform4)(LIB(State) *state) {
    return {LIB(_uniform)(state), LIB(_uniform)(state), LIB(_uniform)(state), LIB(_uniform)(state)};
}
PK_EVERYWHERE float2 LIB(_normal2)(LIB(State) *state) {
    float2 pair;
    return pk::random::normal_pair(state, pair.x, pair.y), pair;
}
PK_EVERYWHERE float4 LIB(_normal4)(LIB(State) *state) {
    const float2 first = LIB(_normal2)(state), second = LIB(_normal2)(state);
    return {first.x, first.y, second.x, second.y};
}
PK_EVERYWHERE uint4 LIB(4)(LIB(State) *state) { return {LIB()(state), LIB()(state), LIB()(state), LIB()(state)}; }
PK_EVERYWHERE double2 LIB(_uniform2_double)(LIB(State) *state) {
    return {LIB(_uniform_double)(state), LIB(_uniform_double)(state)};
}
PK_EVERYWHERE double2 LIB(_normal2_double)(LIB(State) *state) {
    double2 pair;
    return pk::random::normal_pair(state, pair.x, pair.y), pair;
}
PK_EVERYWHERE double LIB(_log_normal_double)(LIB(State) *state, double mean, double deviation) {
    return exp(mean + deviation * LIB(_normal_double)(state));
}
PK_EVERYWHERE unsigned LIB(_poisson)(LIB(State) *state, double mean) { return pk::random::poisson(LIB()(state), mean); }
