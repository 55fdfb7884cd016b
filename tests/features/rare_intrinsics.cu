// The intrinsics that a program has one or two of.
__global__ void conversions(const float *x, const long long *n, double *out, int width) {
    const int i = threadIdx.x;
    double *row = out + i * width;
    *row++ = __float2int_rn(x[i]);
    *row++ = __float2uint_ru(x[i]);
    *row++ = __float2ll_rd(x[i]);
    *row++ = __double2int_rz(x[i]);
    *row++ = __double2ull_rn(x[i]);
    *row++ = __ll2float_rz(n[i]);
    *row++ = __ll2float_ru(n[i]);
    *row++ = __int2float_rd(n[i] % 100000000);
    *row++ = __ull2double_rn(n[i] < 0 ? -n[i] : n[i]);
    *row++ = __double2float_rd(n[i] / 3.0);
    *row++ = __hiloint2double(__double2hiint(x[i]), __double2loint(x[i]));
}

__global__ void words(const unsigned *v, unsigned long long *out, int width, int *total) {
    const int i = threadIdx.x;
    const unsigned a = __ldcg(v + i), b = v[(i + 1) % 64];
    unsigned long long *row = out + i * width;
    *row++ = __byte_perm(a, b, 0x7140);
    *row++ = __dp4a(a, b, 5u);
    *row++ = unsigned(__dp4a(int(a), int(b), -5));
    *row++ = __umul64hi(a * 0x100000001ull, b * 0x100000003ull);
    *row++ = __usad(a, b, 1) + __sad(int(a) / 2, int(b) / 2, 0);
    *row++ = __funnelshift_l(a, b, i);
    *row++ = __funnelshift_r(a, b, i);
    *row++ = umin(a, b);
    *row++ = __vmaxs4(a, b);
    *row++ = __vsub2(a, b) ^ __vcmpgtu4(a, b);
    *row++ = __match_any_sync(0xffffffff, a % 3);
    *row++ = __reduce_add_sync(0xffffffff, a % 100);
    __stcg(row, __reduce_max_sync(0xffffffff, a) - __reduce_min_sync(0xffffffff, a));
    atomicAdd_system(total, i);
    atomicMax_block(total + 1, i);
}
