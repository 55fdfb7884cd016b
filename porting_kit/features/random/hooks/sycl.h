// Included ahead of a SYCL port, to give its generator the original's numbers; see verify/random_numbers.py. It
// specializes the template in helpers/sycl/random.h, and derives from the port's own, which still does the work.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pk/draws.h"

template <class State, class Counter> struct basic_random_generator;

// Only a port that has Sobol's generator has these members.
template <class Generator>
auto pk_describe_sobol(const Generator &generator, pk::record::Draw &draw, int)
    -> decltype(void(generator.sobol_bits)) {
    draw.sobol_bits = generator.sobol_bits, draw.dimensions = generator.dimensions;
}
template <class Generator> void pk_describe_sobol(const Generator &, pk::record::Draw &, long) {}

// The port's counter is std::uint64_t. The other integer of that width selects the port's definition.
template <class State>
struct basic_random_generator<State, std::uint64_t> : basic_random_generator<State, unsigned long long> {
    using Own = basic_random_generator<State, unsigned long long>;

    void bits(unsigned *out, size_t count) {
        replayed("whole", out, count, 0, 0, [&] { Own::bits(out, count); });
    }
    template <class Word> void long_bits(Word *out, size_t count) {
        replayed("whole", out, count, 0, 0, [&] { Own::long_bits(out, count); });
    }
    template <class Count> void poisson(Count *out, size_t count, double mean) {
        replayed("Poisson", out, count, mean, 0, [&] { Own::poisson(out, count, mean); });
    }
    template <class Real> void uniform(Real *out, size_t count) {
        replayed("uniform", out, count, 0, 0, [&] { Own::uniform(out, count); });
    }
    template <class Real>
    void normal(Real *out, size_t count, std::common_type_t<Real> mean, std::common_type_t<Real> deviation,
                bool logarithmic = false) {
        replayed(logarithmic ? "log-normal" : "normal", out, count, mean, deviation,
                 [&] { Own::normal(out, count, mean, deviation, logarithmic); });
    }

private:
    template <class Type, class Fill>
    void replayed(const char *kind, Type *out, size_t count, double mean, double deviation, Fill fill) {
        pk::record::Draw draw{kind, count, sizeof(Type), this->seed, this->offset, mean, deviation};
        pk_describe_sobol(*this, draw, 0);
        fill();
        if (!pk::record::replaying()) return;  // a wait would hide one that the port lacks
        this->queue().wait();
        pk::record::drawn(draw, out);
    }
};
