// One row of results for each input; test_features.py has NumPy's, in the same order.
__global__ void floats(const float *xs, const float *ys, float *out, int columns) {
    const float x = xs[threadIdx.x], y = ys[threadIdx.x];
    float sine, cosine, fast_sine, fast_cosine;
    sincosf(x, &sine, &cosine);
    __sincosf(x, &fast_sine, &fast_cosine);
    const float row[] = {
        sine, cosine, fast_sine, fast_cosine, rsqrtf(y), float(rsqrt(double(y))), rcbrtf(y), float(rcbrt(y)),
        sinpif(x), cospif(x), float(sinpi(x)), float(cospi(x)), normcdff(x), float(normcdf(x)),
        __expf(x), __exp10f(x), __logf(y), __log2f(y), __log10f(y), __powf(y, x), __sinf(x), __cosf(x), __tanf(y / 4),
        __fdividef(x, y), fdividef(x, y + 1), __saturatef(x), __frsqrt_rn(y),
        __fadd_rn(x, y), __fsub_rn(x, y + 1), __fmul_rn(x - 1, y), __fdiv_rn(x, y), __frcp_rn(y), __fsqrt_rn(y),
        float(__dadd_rn(x, y)), float(__dsub_rn(x, y)), float(__dmul_rn(x, y)), float(__ddiv_rn(x, y)),
        float(__drcp_rn(y)), float(__dsqrt_rn(y)), __fmaf_rn(x, y, 1), float(__fma_rn(x, y, 2)),
        float(__float2int_rn(x)), float(__float2int_rz(x)), float(__float2int_rd(x)), float(__float2int_ru(x)),
        min(x, y), float(max(x, 0.25)), min(NAN, y), sqrtf(threadIdx.x), float(pow(y, 2)), std::exp(x), fabs(x), abs(x),
        fmodf(x, y), atan2f(x, y), floorf(x), roundf(x), erff(x), tanhf(x), ldexpf(x, 3), __ldg(&xs[threadIdx.x]),
    };
    for (int i = 0; i < columns; ++i) __stcs(&out[threadIdx.x * columns + i], __ldcs(ys) * 0 + row[i]);
}

__global__ void integers(const int *values, long long *out, int columns) {
    const int v = values[threadIdx.x];
    const long long wide = v * 0x100000003ll;
    const long long row[] = {
        __popc(v), __popcll(wide), __ffs(v) - 1, __ffsll(wide), __clz(v), __clzll(wide), __brev(v), (long long)__brevll(wide),
        __mul24(v % 4096, -77), __umul24(v & 4095, 77), __mulhi(v, -123456789), __umulhi(v, 4000000000u),
        __float_as_int(__int2float_rn(v)), __float_as_uint(__uint2float_rn(v)), __float_as_int(__int_as_float(v & 0xbfffffff)),
        __float_as_uint(__uint_as_float(v & 0xbfffffff)), __double_as_longlong(__longlong_as_double(wide >> 2 & ~(1ll << 62))),
        min(v, 5u), max(v, -5), abs(v % 1000), (threadIdx.x - 1) / 2, threadIdx.x * 2654435761u >> 4,
        __syncthreads_or(v == 0) * 2 + __syncthreads_and(v != 0),
    };
    for (int i = 0; i < columns; ++i) out[threadIdx.x * columns + i] = row[i];
}

__global__ void atomics(const int *values, int *out, unsigned *counters, double *sum) {
    const int v = values[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(&out[0], v);
    atomicSub(&out[1], v);
    atomicMin(&out[2], v);
    atomicMax(&out[3], v);
    atomicAnd(&out[4], v | 0x55);
    atomicOr(&out[5], v);
    atomicXor(&out[6], v);
    for (int seen = 0, found; (found = atomicCAS(&out[7], seen, seen + 2 * v)) != seen;) seen = found;
    __threadfence();
    if (v == values[0]) atomicExch(&out[8], v);
    atomicInc(&counters[0], 9);
    atomicDec(&counters[1], 9);
    atomicAdd(sum, v * 0.5);
}
