// OpenBLAS's routines by the type of their data.
#pragma once

#include <complex>

#include "pk/blas_work.h"

namespace pk::blas {

template <class T> struct Routines;

#define PK_NAMED(ours, theirs) static void ours() __asm__(#theirs "_");
// clang-format off
#define PK_ROUTINES_OF(T, p, nrm2_, dotu_, dotc_, ger_)                                                   \
    template <> struct Routines<T> {                                                                      \
        PK_NAMED(gemm, p##gemm) PK_NAMED(axpy, p##axpy) PK_NAMED(scal, p##scal) PK_NAMED(nrm2, nrm2_)     \
        PK_NAMED(dotu, dotu_) PK_NAMED(dotc, dotc_) PK_NAMED(ger, ger_)                                   \
        PK_NAMED(getrf, p##getrf) PK_NAMED(getrs, p##getrs) PK_NAMED(gels, p##gels)                       \
    };
PK_ROUTINES_OF(float, s, snrm2, sdot, sdot, sger)
PK_ROUTINES_OF(double, d, dnrm2, ddot, ddot, dger)
PK_ROUTINES_OF(std::complex<float>, c, scnrm2, cdotu, cdotc, cgeru)
PK_ROUTINES_OF(std::complex<double>, z, dznrm2, zdotu, zdotc, zgeru)
// clang-format on

template <class Result = void, class... Given> Result call(void (*routine)(), Given... given) {
    return reinterpret_cast<Result (*)(Given...)>(routine)(given...);
}

// Gives `work` a zero of the type that such data is computed in. A double holds any sum of an int's range exactly.
template <class Work> auto computed_as(int type, Work work) {
    if (type == complex_32) return work(std::complex<float>());
    if (type == complex_64) return work(std::complex<double>());
    return type == real_64 || type == int_32 ? work(0.0) : work(0.0f);
}

}  // namespace pk::blas
