// The inverses of the error function and of the normal distribution, which the C library lacks.
#pragma once

#include <math.h>

#include "pk/language.h"

namespace pk {
// Halley's method, from formula 26.2.22 of Abramowitz and Stegun. `tail` is 1 - |x|, which is exact where x is not.
template <class Real> __host__ __device__ Real inverse_error(Real x, Real tail) {
    if (!(tail > 0)) return tail == 0 ? x * Real(INFINITY) : Real(NAN);
    const Real size = fabs(x), t = sqrt(-2 * log(tail / 2));
    Real root =
        size < 0.5f
            ? Real(0.886) * size
            : Real(0.70711) * (t - (Real(2.30753) + Real(0.27061) * t) / (1 + t * (Real(0.99229) + Real(0.04481) * t)));
    for (int turn = 0; turn < 3; ++turn) {
        const Real miss = size < 0.5f ? erf(root) - size : tail - erfc(root);
        root -= miss / (Real(1.1283791670955126) * exp(-root * root) + root * miss);
    }
    return copysign(root, x);
}
}  // namespace pk

__host__ __device__ inline double erfinv(double x) { return pk::inverse_error(x, 1 - fabs(x)); }
__host__ __device__ inline double erfcinv(double y) { return pk::inverse_error(1 - y, y > 1 ? 2 - y : y); }
__host__ __device__ inline double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }
__host__ __device__ inline float erfinvf(float x) { return erfinv(double(x)); }
__host__ __device__ inline float erfcinvf(float y) { return erfcinv(double(y)); }
__host__ __device__ inline float normcdfinvf(float p) { return normcdfinv(double(p)); }
