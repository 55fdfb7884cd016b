// Takes the place of a SYCL port's alias for its generator, in a build that is given the original's random numbers.
// See verify/random_numbers.py, and random_generator in features/random/helpers/sycl/random.h.
#pragma once

#include "pk/draws.h"

struct pk_replaying : random_generator {
    template <class Type, class Fill>
    void tell(const char *kind, Type *out, size_t count, double mean, double deviation, Fill fill) {
        const pk::record::Draw draw{kind, count, sizeof(Type), seed, offset, mean, deviation};
        fill();
        if (!on_host) queue_of(stream).wait();
        pk::record::drawn(draw, out);
    }
    void bits(unsigned *out, size_t count) {
        tell("whole", out, count, 0, 0, [&] { random_generator::bits(out, count); });
    }
    template <class Count> void poisson(Count *out, size_t count, double mean) {
        tell("Poisson", out, count, mean, 0, [&] { random_generator::poisson(out, count, mean); });
    }
    template <class Real> void uniform(Real *out, size_t count) {
        tell("uniform", out, count, 0, 0, [&] { random_generator::uniform(out, count); });
    }
    template <class Real>
    void normal(Real *out, size_t count, std::common_type_t<Real> mean, std::common_type_t<Real> deviation,
                bool logarithmic = false) {
        tell(logarithmic ? "log-normal" : "normal", out, count, mean, deviation,
             [&] { random_generator::normal(out, count, mean, deviation, logarithmic); });
    }
};
using generator_handle = pk_replaying *;
#define random_generator pk_replaying
