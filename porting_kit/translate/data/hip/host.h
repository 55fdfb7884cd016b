// What CUDA has for the host too, and HIP for the device alone. Each is a template, so that it gives way to any other.

//: host_rsqrt host_rsqrtf
#include <math.h>
// HIP has these in device code only.
template <class = void> double rsqrt(double x) { return 1 / sqrt(x); }
template <class = void> float rsqrt(float x) { return float(rsqrt(double(x))); }
template <class = void> float rsqrtf(float x) { return rsqrt(x); }

//: host_rcbrt host_rcbrtf
#include <math.h>
// HIP has these in device code only.
template <class = void> double rcbrt(double x) { return 1 / cbrt(x); }
template <class = void> float rcbrtf(float x) { return float(rcbrt(double(x))); }

//: host_sinpi host_sinpif host_cospi host_cospif
#include <math.h>
// HIP has these in device code only. The angle is brought to a quarter turn first, so that multiples of a half are exact.
template <class = void> double sinpi(double x) {
    const double turn = remainder(x, 2.0);
    return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
template <class = void> double cospi(double x) { return sinpi(0.5 - fabs(remainder(x, 2.0))); }
template <class = void> float sinpif(float x) { return float(sinpi(double(x))); }
template <class = void> float cospif(float x) { return float(cospi(double(x))); }

//: host_normcdf host_normcdff
#include <math.h>
// HIP has these in device code only.
template <class = void> double normcdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }
template <class = void> float normcdff(float x) { return float(normcdf(double(x))); }

//: host_erfinv host_erfinvf host_erfcinv host_erfcinvf host_normcdfinv host_normcdfinvf
#include <math.h>
// HIP has these in device code only. They bisect until no number is left between the two ends.
template <class Rising> double solve_rising(Rising function, double wanted) {
    double low = -28, high = 28;
    for (double middle = 0; low < middle && middle < high; middle = (low + high) / 2) (function(middle) < wanted ? low : high) = middle;
    return high;
}
template <class = void> double erfcinv(double y) {
    return y == 1 ? 0 : y > 0 && y < 2 ? -solve_rising([](double x) { return erfc(-x); }, y) : y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
}
template <class = void> double erfinv(double x) {
    return x == 0 ? x : fabs(x) < 0.5 ? solve_rising([](double t) { return erf(t); }, x) : copysign(erfcinv(1 - fabs(x)), x);
}
template <class = void> double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }
template <class = void> float erfcinvf(float y) { return float(erfcinv(double(y))); }
template <class = void> float erfinvf(float x) { return float(erfinv(double(x))); }
template <class = void> float normcdfinvf(float p) { return float(normcdfinv(double(p))); }

//: host_whole_halves
#include <hip/hip_fp16.h>
// HIP has these in device code only.
template <class = void> __half __int2half_rn(int x) { return float(x); }  //? __int2half_rn
template <class = void> __half __uint2half_rn(unsigned x) { return float(x); }  //? __uint2half_rn
template <class = void> __half __short2half_rn(short x) { return float(x); }  //? __short2half_rn
template <class = void> __half __ushort2half_rn(unsigned short x) { return float(x); }  //? __ushort2half_rn

//: host_halves
#include <hip/hip_fp16.h>
// ROCm 6.3 computes with halves in device code only.
#if HIP_VERSION < 60400000
#define HOST_OPERATION(sign, name) \
    template <class = void> __half name(__half a, __half b) { return float(a) sign float(b); } \
    template <class = void> __half operator sign(const __half &a, const __half &b) { return name(a, b); } \
    template <class = void> __half &operator sign##=(__half &a, const __half &b) { return a = name(a, b); }
HOST_OPERATION(+, __hadd) HOST_OPERATION(-, __hsub) HOST_OPERATION(*, __hmul) HOST_OPERATION(/, __hdiv)
#undef HOST_OPERATION
template <class = void> __half operator-(const __half &a) { return -float(a); }
template <class = void> __half __hneg(__half a) { return -float(a); }  //? __hneg
template <class = void> __half __habs(__half a) { return __builtin_fabsf(a); }  //? __habs
template <class = void> __half __hmax(__half a, __half b) { return __builtin_fmaxf(a, b); }  //? __hmax
template <class = void> __half __hmin(__half a, __half b) { return __builtin_fminf(a, b); }  //? __hmin
template <class = void> bool __hisnan(__half a) { return float(a) != float(a); }  //? __hisnan
template <class = void> bool __heq(__half a, __half b) { return float(a) == float(b); }  //? __heq
template <class = void> bool __hlt(__half a, __half b) { return float(a) < float(b); }  //? __hlt
template <class = void> bool __hle(__half a, __half b) { return float(a) <= float(b); }  //? __hle
template <class = void> bool __hgt(__half a, __half b) { return float(a) > float(b); }  //? __hgt
template <class = void> bool __hge(__half a, __half b) { return float(a) >= float(b); }  //? __hge
template <class = void> short __half_as_short(__half a) { return __half_raw(a).x; }  //? __half_as_short
template <class = void> unsigned short __half_as_ushort(__half a) { return __half_raw(a).x; }  //? __half_as_ushort
template <class = void> __half __short_as_half(short bits) { return __builtin_bit_cast(__half, bits); }  //? __short_as_half
template <class = void> __half __ushort_as_half(unsigned short bits) { return __builtin_bit_cast(__half, bits); }  //? __ushort_as_half
#endif
