// In the run that tells rounding from a fault, these take the place of AMD's math. They are what the CUDA is given.
#include "engine.h"

#define OF_ONE(name)                                                  \
    extern "C" DEVICE __attribute__((const)) float name##f(float);    \
    extern "C" DEVICE __attribute__((const)) double name(double);     \
    LIBRARY float __ocml_##name##_f32(float x) { return name##f(x); } \
    LIBRARY double __ocml_##name##_f64(double x) { return name(x); }
#define OF_TWO(name)                                                              \
    extern "C" DEVICE __attribute__((const)) float name##f(float, float);         \
    extern "C" DEVICE __attribute__((const)) double name(double, double);         \
    LIBRARY float __ocml_##name##_f32(float x, float y) { return name##f(x, y); } \
    LIBRARY double __ocml_##name##_f64(double x, double y) { return name(x, y); }

// clang-format off
OF_ONE(acos) OF_ONE(acosh) OF_ONE(asin) OF_ONE(asinh) OF_ONE(atan) OF_ONE(atanh) OF_ONE(cbrt) OF_ONE(cos) OF_ONE(cosh)
OF_ONE(erf) OF_ONE(erfc) OF_ONE(exp) OF_ONE(exp10) OF_ONE(exp2) OF_ONE(expm1) OF_ONE(lgamma) OF_ONE(log) OF_ONE(log10)
OF_ONE(log1p) OF_ONE(log2) OF_ONE(sin) OF_ONE(sinh) OF_ONE(tan) OF_ONE(tanh) OF_ONE(tgamma)
OF_TWO(atan2) OF_TWO(hypot) OF_TWO(pow)
    // clang-format on

    template <class Real>
    using Local = __attribute__((address_space(5))) Real *;
extern "C" DEVICE void sincosf(float, float *, float *);
extern "C" DEVICE void sincos(double, double *, double *);
LIBRARY float __ocml_sincos_f32(float x, Local<float> cosine) {
    float sine;
    return sincosf(x, &sine, (float *)cosine), sine;
}
LIBRARY double __ocml_sincos_f64(double x, Local<double> cosine) {
    double sine;
    return sincos(x, &sine, (double *)cosine), sine;
}
LIBRARY float __ocml_pown_f32(float x, int n) { return powf(x, n); }
LIBRARY double __ocml_pown_f64(double x, int n) { return pow(x, n); }
LIBRARY float __ocml_rsqrt_f32(float x) { return pk_rsqrtf(x); }
LIBRARY double __ocml_rsqrt_f64(double x) { return 1 / __builtin_sqrt(x); }

// AMD's header writes these two out as an instruction and a constant; see adapting.py.
INTRINSIC(float, "same.__expf", (float x)) { return expf(x); }
INTRINSIC(float, "same.__exp10f", (float x)) { return exp10f(x); }
