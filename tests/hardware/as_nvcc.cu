// What nvcc and the engine's CUDA headers must both accept: macros, layouts, constants, and which overload is chosen.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#if !defined(__NVCC__) || !defined(__CUDACC__) || __CUDACC_VER_MAJOR__ < 12 || !defined(__CUDACC_VER_MINOR__) || CUDART_VERSION < 12000
#error "a macro that programs branch on is missing"
#endif

#define GIVES(type, ...) static_assert(std::is_same_v<decltype(__VA_ARGS__), type>, #__VA_ARGS__)
#define LAID_OUT(type, size, alignment) static_assert(sizeof(type) == (size) && alignof(type) == (alignment), #type)
#define VECTORS(name, size)                                                  \
    LAID_OUT(name##1, size, size);                                           \
    LAID_OUT(name##2, 2 * size, 2 * size);                                   \
    LAID_OUT(name##3, 3 * size, size);                                       \
    LAID_OUT(name##4, 4 * size, size < 8 ? 4 * size : 16);                   \
    static_assert(std::is_aggregate_v<name##3> && std::is_trivial_v<name##4>); \
    GIVES(name##2, make_##name##2(1, 2))

VECTORS(char, 1); VECTORS(uchar, 1); VECTORS(short, 2); VECTORS(ushort, 2); VECTORS(int, 4); VECTORS(uint, 4);
VECTORS(long, 8); VECTORS(ulong, 8); VECTORS(longlong, 8); VECTORS(ulonglong, 8); VECTORS(float, 4); VECTORS(double, 8);
GIVES(signed char, char4::x);
LAID_OUT(dim3, 12, 4);
LAID_OUT(__half, 2, 2); LAID_OUT(__half2, 4, 4); LAID_OUT(__nv_bfloat16, 2, 2); LAID_OUT(__nv_bfloat162, 4, 4);
LAID_OUT(cudaError_t, 4, 4); LAID_OUT(cudaStream_t, 8, 8); LAID_OUT(cudaEvent_t, 8, 8); LAID_OUT(cudaTextureObject_t, 8, 8);
LAID_OUT(cudaExtent, 24, 8); LAID_OUT(cudaPos, 24, 8); LAID_OUT(cudaPitchedPtr, 32, 8); LAID_OUT(cudaChannelFormatDesc, 20, 4);
static_assert(std::is_same_v<cuComplex, float2> && std::is_same_v<cuDoubleComplex, double2>);

static_assert(cudaErrorInvalidValue == 1 && cudaErrorMemoryAllocation == 2 && cudaErrorInvalidConfiguration == 9);
static_assert(cudaErrorNotReady == 600 && cudaErrorIllegalAddress == 700 && cudaErrorAssert == 710 && cudaErrorUnknown == 999);
static_assert(cudaMemcpyHostToDevice == 1 && cudaMemcpyDeviceToHost == 2 && cudaMemcpyDefault == 4);
static_assert(cudaMemoryTypeUnregistered == 0 && cudaMemoryTypeHost == 1 && cudaMemoryTypeDevice == 2 && cudaMemoryTypeManaged == 3);
static_assert(cudaHostAllocPortable == 1 && cudaHostAllocMapped == 2 && cudaHostAllocWriteCombined == 4 && cudaCpuDeviceId == -1);
static_assert(cudaMemAttachGlobal == 1 && cudaMemAttachHost == 2 && cudaMemAttachSingle == 4 && cudaStreamNonBlocking == 1);
static_assert(cudaEventBlockingSync == 1 && cudaEventDisableTiming == 2 && cudaDeviceScheduleBlockingSync == 4);
static_assert(cudaLimitStackSize == 0 && cudaLimitPrintfFifoSize == 1 && cudaLimitMallocHeapSize == 2);

using ll = long long;
using ull = unsigned long long;
using ul = unsigned long;

__global__ void types(int *i, unsigned *u, ull *w, float *f, double *d, short s, __half h, __half2 hh) {
    GIVES(int, min(1, 2)); GIVES(int, min(s, s)); GIVES(unsigned, min(1, 2u)); GIVES(unsigned, max(1u, 2));
    GIVES(long, min(1l, 2l)); GIVES(ul, max(1l, 2ul)); GIVES(ll, min(1ll, 2ll)); GIVES(ull, min(1ull, 2ll));
    GIVES(float, min(1.f, 2.f)); GIVES(double, min(1.f, 2.)); GIVES(double, max(1., 2.f));
    GIVES(int, abs(s)); GIVES(long, abs(1l)); GIVES(ll, abs(1ll)); GIVES(float, abs(1.f)); GIVES(double, abs(1.));
    GIVES(float, sqrt(1.f)); GIVES(double, sqrt(1)); GIVES(float, exp(1.f)); GIVES(float, fabs(1.f)); GIVES(float, floor(1.f));
    GIVES(float, rsqrt(1.f)); GIVES(float, exp10(1.f)); GIVES(float, sinpi(1.f)); GIVES(float, erfinv(1.f)); GIVES(float, normcdf(1.f));
    GIVES(float, pow(1.f, 2.f)); GIVES(double, pow(1.f, 2.)); GIVES(double, pow(2, 2)); GIVES(double, pow(1., 2));
    GIVES(float, fmax(1.f, 2.f)); GIVES(double, fmax(1.f, 2.)); GIVES(float, fma(1.f, 2.f, 3.f)); GIVES(float, copysign(1.f, 2.f));
    GIVES(bool, isnan(1.f)); GIVES(bool, isinf(1.)); GIVES(bool, signbit(1.f)); GIVES(long, lrintf(1.f)); GIVES(ll, llround(1.));
    GIVES(int, __popc(1)); GIVES(int, __popcll(1)); GIVES(int, __clz(1)); GIVES(int, __clzll(1)); GIVES(int, __ffs(1)); GIVES(int, __ffsll(1));
    GIVES(unsigned, __brev(1)); GIVES(ull, __brevll(1)); GIVES(unsigned, __byte_perm(1, 2, 3)); GIVES(unsigned, __funnelshift_l(1, 2, 3));
    GIVES(int, __mul24(1, 2)); GIVES(unsigned, __umul24(1, 2)); GIVES(int, __mulhi(1, 2)); GIVES(ll, __mul64hi(1, 2)); GIVES(ull, __umul64hi(1, 2));
    GIVES(unsigned, __sad(1, 2, 3)); GIVES(unsigned, __usad(1, 2, 3)); GIVES(unsigned, __vadd4(1, 2));
    GIVES(unsigned, __ballot_sync(1, 1)); GIVES(unsigned, __activemask()); GIVES(int, __any_sync(1, 1)); GIVES(int, __all_sync(1, 1));
    GIVES(int, __shfl_sync(1, s, 0)); GIVES(unsigned, __shfl_up_sync(1, 1u, 1)); GIVES(ll, __shfl_xor_sync(1, 1ll, 1)); GIVES(double, __shfl_down_sync(1, 1., 1));
    GIVES(int, __syncthreads_count(1)); GIVES(int, __syncthreads_or(1)); GIVES(ll, clock64());
    GIVES(int, atomicAdd(i, 1u)); GIVES(unsigned, atomicAdd(u, 1)); GIVES(ull, atomicAdd(w, 1)); GIVES(float, atomicAdd(f, 1.)); GIVES(double, atomicAdd(d, 1));
    GIVES(unsigned, atomicInc(u, 1)); GIVES(ull, atomicCAS(w, 0, 1)); GIVES(float, atomicExch(f, 1)); GIVES(float, __ldg(f));
    GIVES(int, __float2int_rn(1)); GIVES(unsigned, __float2uint_rz(1)); GIVES(ll, __double2ll_rd(1)); GIVES(ull, __float2ull_ru(1));
    GIVES(int, __float_as_int(1)); GIVES(ll, __double_as_longlong(1)); GIVES(float, __expf(1.)); GIVES(float, __saturatef(1));
    GIVES(unsigned, threadIdx.x + 0); GIVES(int, warpSize + 0);
    GIVES(__half, h + h); GIVES(bool, h < h); GIVES(bool, __hgt(h, h)); GIVES(__half2, __hgt2(hh, hh)); GIVES(__half2, hh * hh);
    GIVES(float, __half2float(h)); GIVES(short, __half2short_rn(h)); GIVES(unsigned short, __half_as_ushort(h)); GIVES(float2, __half22float2(hh));
}

int main() {}
