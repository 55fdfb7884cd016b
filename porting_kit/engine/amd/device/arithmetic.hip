// The instructions that AMD's math is made of, in forms that split loops can run on vectors.
// Where the hardware is within a unit in the last place, so are these, though not always on the same side.
#include "engine.h"

extern "C" DEVICE __attribute__((const)) double pk_part_of_two_over_pi(double x, int segment);

constexpr float least_normal = 0x1p-126f;

OURS int clamped(int x, int bound) { return __builtin_elementwise_max(-bound, __builtin_elementwise_min(x, bound)); }
OURS double power_of_two(int n) { return bits_as<double>(u64(n + 1023) << 52); }
OURS float flushed(float x) { return __builtin_fabsf(x) < least_normal ? __builtin_copysignf(0, x) : x; }
template <class Real> OURS bool is_special(Real x) {
    return !(__builtin_elementwise_abs(x) < Real(__builtin_inf())) | (x == 0);
}

// A float's frexp goes by way of a double, in which it is never subnormal.
OURS double normal(double x) { return __builtin_fabs(x) < 0x1p-1022 ? x * 0x1p54 : x; }
OURS int exponent_of(double normal) { return int(bits_as<u64>(normal) >> 52 & 0x7ff) - 1022; }
OURS double fraction_of(double normal) {
    return bits_as<double>((bits_as<u64>(normal) & ~(0x7ffull << 52)) | 1022ull << 52);
}
INTRINSIC(float, "frexp.f32.i32.0", (float x)) { return is_special(x) ? x : fraction_of(x); }
INTRINSIC(int, "frexp.f32.i32.1", (float x)) { return is_special(x) ? 0 : exponent_of(x); }
INTRINSIC(double, "frexp.f64.i32.0", (double x)) { return is_special(x) ? x : fraction_of(normal(x)); }
INTRINSIC(int, "frexp.f64.i32.1", (double x)) {
    return is_special(x) ? 0 : exponent_of(normal(x)) - (__builtin_fabs(x) < 0x1p-1022 ? 54 : 0);
}

INTRINSIC(float, "ldexp.f32.i32", (float x, int n)) { return x * power_of_two(clamped(n, 400)); }
// Only the last multiplication can round.
INTRINSIC(double, "ldexp.f64.i32", (double x, int n)) {
    const int whole =
        clamped(exponent_of(normal(x)) - (__builtin_fabs(x) < 0x1p-1022 ? 54 : 0) + clamped(n, 3000), 1100);
    return is_special(x) ? x : fraction_of(normal(x)) * power_of_two(whole / 2) * power_of_two(whole - whole / 2);
}

INTRINSIC(float, "canonicalize.f32", (float x)) { return x; }
INTRINSIC(double, "canonicalize.f64", (double x)) { return x; }
INTRINSIC(float, "amdgcn.rcp.f32", (float x)) { return flushed(1 / flushed(x)); }
INTRINSIC(double, "amdgcn.rcp.f64", (double x)) { return 1 / x; }
INTRINSIC(float, "amdgcn.rsq.f32", (float x)) { return pk_rsqrtf(flushed(x)); }
INTRINSIC(double, "amdgcn.rsq.f64", (double x)) { return 1 / __builtin_sqrt(x); }
INTRINSIC(float, "amdgcn.sqrt.f32", (float x)) { return __builtin_sqrtf(flushed(x)); }
INTRINSIC(double, "amdgcn.trig.preop.f64", (double x, int segment)) { return pk_part_of_two_over_pi(x, segment); }

INTRINSIC(float, "amdgcn.fmed3.f32", (float a, float b, float c)) {
    const float least = __builtin_fminf(a, b), most = __builtin_fmaxf(a, b);
    return (a != a) | (b != b) | (c != c) ? __builtin_fminf(least, c)
                                          : __builtin_fmaxf(least, __builtin_fminf(most, c));
}

// Taylor's series for 2^r, with |r| at most a half.
INTRINSIC(float, "amdgcn.exp2.f32", (float x)) {
    const float within = __builtin_fminf(__builtin_fmaxf(x, -150), 128), whole = __builtin_rintf(within),
                r = within - whole;
    float sum = 1.52527338e-5f;
    sum = __builtin_fmaf(sum, r, 1.54035304e-4f), sum = __builtin_fmaf(sum, r, 1.33335581e-3f);
    sum = __builtin_fmaf(sum, r, 9.61812911e-3f), sum = __builtin_fmaf(sum, r, 5.55041087e-2f);
    sum = __builtin_fmaf(sum, r, 2.40226507e-1f), sum = __builtin_fmaf(sum, r, 6.93147181e-1f);
    const u32 n = bits_as<u32>(whole + 0x1.8p23f), half = int(n << 23) >> 24;  // n's low bits are the whole number
    const float result =
        __builtin_fmaf(sum, r, 1) * bits_as<float>((half + 127) << 23) * bits_as<float>((n - half + 127) << 23);
    return x != x ? x : flushed(result);
}

// In base 2. The fraction is taken near 1, so that a power of two gives a whole number.
INTRINSIC(float, "amdgcn.log.f32", (float x)) {
    const int exponent = int(bits_as<u32>(x) - 0x3f3504f3) >> 23;
    const bool is_plain = (x >= least_normal) & (x < __builtin_inff());
    const float fraction = is_plain ? bits_as<float>(bits_as<u32>(x) - (u32(exponent) << 23)) : flushed(x);
    return __builtin_fmaf(__builtin_logf(fraction), 1.44269504f, is_plain ? exponent : 0);
}

INTRINSIC(u32, "amdgcn.alignbyte", (u32 high, u32 low, u32 bytes)) {
    return (u64(high) << 32 | low) >> 8 * (bytes & 3);
}
INTRINSIC(u32, "amdgcn.sad.u16", (u32 a, u32 b, u32 sum)) {
    return sum + __builtin_abs(int(a & 0xffff) - int(b & 0xffff)) + __builtin_abs(int(a >> 16) - int(b >> 16));
}

using Halves = _Float16 __attribute__((ext_vector_type(2)));
INTRINSIC(Halves, "amdgcn.cvt.pkrtz", (float a, float b)) {
    const auto toward_zero = [](float x) {
        const _Float16 nearest = x;
        return bits_as<_Float16>(
            (unsigned short)(bits_as<unsigned short>(nearest) - (__builtin_fabsf(nearest) > __builtin_fabsf(x))));
    };
    return {toward_zero(a), toward_zero(b)};
}
INTRINSIC(float, "amdgcn.fdot2", (Halves a, Halves b, float sum, bool clamp)) {
    sum += float(a.x) * float(b.x) + float(a.y) * float(b.y);
    return clamp ? __builtin_fminf(__builtin_fmaxf(sum, 0), 1) : sum;
}

OURS long dot_of_bytes(u32 a, bool a_signed, u32 b, bool b_signed, long sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a_signed ? (signed char)(a >> shift) : int(a >> shift & 255)) *
               (b_signed ? (signed char)(b >> shift) : int(b >> shift & 255));
    return sum;
}
LIBRARY int __ockl_sdot4(char __attribute__((ext_vector_type(4))) a, char __attribute__((ext_vector_type(4))) b,
                         int sum, bool clamp) {
    const long whole = dot_of_bytes(bits_as<u32>(a), true, bits_as<u32>(b), true, sum);
    return clamp && whole != int(whole) ? (whole < 0 ? -__INT_MAX__ - 1 : __INT_MAX__) : whole;
}
LIBRARY u32 __ockl_udot4(unsigned char __attribute__((ext_vector_type(4))) a,
                         unsigned char __attribute__((ext_vector_type(4))) b, u32 sum, bool clamp) {
    const long whole = dot_of_bytes(bits_as<u32>(a), false, bits_as<u32>(b), false, sum);
    return clamp && whole >> 32 ? ~0u : whole;
}
