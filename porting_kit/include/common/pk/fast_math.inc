// The intrinsics that need nothing of the engine, each declared as PK_DEVICE or PK_INTRINSIC.

// glibc declares most of these names for the host, with C linkage and no definition.
PK_DEVICE float __expf(float x) noexcept { return expf(x); }
PK_DEVICE float __exp10f(float x) noexcept { return exp10f(x); }
PK_DEVICE float __logf(float x) noexcept { return logf(x); }
PK_DEVICE float __log2f(float x) noexcept { return log2f(x); }
PK_DEVICE float __log10f(float x) noexcept { return log10f(x); }
PK_DEVICE float __powf(float x, float y) noexcept { return exp2f(y * log2f(x)); }
PK_DEVICE float __sinf(float x) noexcept { return sinf(x); }
PK_DEVICE float __cosf(float x) noexcept { return cosf(x); }
PK_DEVICE float __tanf(float x) noexcept { return tanf(x); }
PK_DEVICE void __sincosf(float x, float *sine, float *cosine) noexcept { sincosf(x, sine, cosine); }
PK_INTRINSIC float fdividef(float x, float y) { return x / y; }
PK_INTRINSIC float __fdividef(float x, float y) { return x / y; }
PK_INTRINSIC float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
PK_INTRINSIC float __frsqrt_rn(float x) { return float(1.0 / sqrt(double(x))); }

#define PK_ROUND_TO_NEAREST(T, letter)                            \
    PK_INTRINSIC T __##letter##add_rn(T x, T y) { return x + y; }    \
    PK_INTRINSIC T __##letter##sub_rn(T x, T y) { return x - y; }    \
    PK_INTRINSIC T __##letter##mul_rn(T x, T y) { return x * y; }    \
    PK_INTRINSIC T __##letter##div_rn(T x, T y) { return x / y; }    \
    PK_INTRINSIC T __##letter##rcp_rn(T x) { return T(1) / x; }      \
    PK_INTRINSIC T __##letter##sqrt_rn(T x) { return std::sqrt(x); }
PK_ROUND_TO_NEAREST(float, f)
PK_ROUND_TO_NEAREST(double, d)
PK_INTRINSIC float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
PK_INTRINSIC double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

PK_INTRINSIC int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
PK_INTRINSIC unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
PK_INTRINSIC float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
PK_INTRINSIC float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
PK_INTRINSIC long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
PK_INTRINSIC double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

PK_INTRINSIC int __popc(unsigned x) { return __builtin_popcount(x); }
PK_INTRINSIC int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
PK_INTRINSIC int __ffs(int x) { return __builtin_ffs(x); }
PK_INTRINSIC int __ffsll(long long x) { return __builtin_ffsll(x); }
PK_INTRINSIC int __clz(int x) { return x ? __builtin_clz(x) : 32; }
PK_INTRINSIC int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
PK_INTRINSIC unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
PK_INTRINSIC unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
PK_INTRINSIC int __mul24(int x, int y) { return int(unsigned(x << 8 >> 8) * unsigned(y << 8 >> 8)); }
PK_INTRINSIC unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
PK_INTRINSIC int __mulhi(int x, int y) { return int((long long)x * y >> 32); }
PK_INTRINSIC unsigned __umulhi(unsigned x, unsigned y) { return unsigned((unsigned long long)x * y >> 32); }

template <class T> PK_DEVICE T __ldg(const T *address) { return *address; }

#undef PK_ROUND_TO_NEAREST
