// Half precision, bfloat16 and complex numbers.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class T> __device__ T twice_plus(T a, T b) { return __hadd(__hadd(a, a), b); }

__global__ void narrow(const __half *x, const float *y, float *out, int width, __half *sum) {
    const int i = threadIdx.x;
    float *row = out + i * width;
    const half a = x[i], b = __float2half(y[i]);
    const half2 pair = __halves2half2(a, b), other = __floats2half2_rn(y[i], 0.5f);
    *row++ = __half2float(a * b - a);
    *row++ = twice_plus(a, b);
    *row++ = __hdiv(__hsub(a, b), __hmul(b, b));
    *row++ = __hfma(a, b, __int2half_rn(i));
    *row++ = __hmax(__habs(a), __hneg(b)) + __hmin(a, b);
    *row++ = hsqrt(b) + hfloor(a);
    *row++ = __hgt(a, b) + 2 * __heq(a, a) + 4 * (a < b);
    *row++ = __half2int_rn(a) + __half_as_ushort(__ushort_as_half(77));
    const float2 wide = __half22float2(__hfma2(pair, other, __float2half2_rn(1.0f)));
    *row++ = wide.x;
    *row++ = wide.y;
    *row++ = __low2float(__hmax2(pair, other)) + __high2float(__hadd2(pair, __half2half2(a)));
    *row++ = __hgt2(pair, __float22half2_rn(make_float2(0, 2))).y;
    *row++ = __shfl_xor_sync(0xffffffff, a, 1);
    *row++ = __high2half(__shfl_xor_sync(0xffffffff, pair, 2));
    *row++ = __half2ushort_ru(a) + __half2short_rd(a) + __half2float(__ushort2half_rn(i));
    *row++ = __low2float(__lowhigh2highlow(__lows2half2(__high2half2(pair), +pair))) + __high2float(__highs2half2(other, __low2half2(pair)));
    *row++ = __hisinf(__short_as_half(__half_as_short(a)) * __float2half(60000));

    const __nv_bfloat16 c = __float2bfloat16(y[i]);
    const __nv_bfloat162 both = __hmul2(__floats2bfloat162_rn(y[i], 3), __float2bfloat162_rn(y[i]));
    *row++ = __bfloat162float(c);
    *row++ = __bfloat162float(c + c * c);
    *row++ = __bfloat1622float2(both).x;
    *row++ = __high2float(both);
    atomicAdd(sum + i % 2, __int2half_rn(i));
}

__global__ void complexes(const cuFloatComplex *z, cuDoubleComplex *out) {
    const int i = threadIdx.x;
    const cuComplex a = z[i], b = make_cuFloatComplex(1.5f, i - 2);
    const cuDoubleComplex wide = cuComplexFloatToDouble(a), c = make_cuDoubleComplex(cuCimagf(b), cuCrealf(b));
    out[4 * i] = cuComplexFloatToDouble(cuCsubf(cuCmulf(a, b), cuConjf(a)));
    out[4 * i + 1] = cuCdiv(wide, c);
    out[4 * i + 2] = cuCfma(wide, c, cuCadd(wide, c));
    out[4 * i + 3] = make_cuDoubleComplex(cuCabs(wide), cuCreal(wide));
}
