// The keywords, vector types and built-in variables that CUDA and HIP share.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
// Lowering finds managed variables by this annotation, and gives host and device one storage.
#define __managed__ __attribute__((device, used, annotate("pk.managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else  // a .cpp file, which has the runtime and the types but no device code
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif
#define PK_BOTH_ARCH_ 800  // see source/architecture_guards.py
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#include <stddef.h>

#ifdef __HIPCC__
#define PK_WIDE_VECTOR_ALIGNMENT 32
#else
#define PK_WIDE_VECTOR_ALIGNMENT 16
#endif

#define PK_VECTORS(name, T, align2, align4)                                                \
    struct name##1 { T x; };                                                               \
    struct alignas(align2) name##2 { T x, y; };                                            \
    struct name##3 { T x, y, z; };                                                         \
    struct alignas(align4) name##4 { T x, y, z, w; };                                      \
    __host__ __device__ inline name##1 make_##name##1(T x) { return {x}; }                 \
    __host__ __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    __host__ __device__ inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    __host__ __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

PK_VECTORS(char, signed char, 2, 4)
PK_VECTORS(uchar, unsigned char, 2, 4)
PK_VECTORS(short, short, 4, 8)
PK_VECTORS(ushort, unsigned short, 4, 8)
PK_VECTORS(int, int, 8, 16)
PK_VECTORS(uint, unsigned, 8, 16)
PK_VECTORS(float, float, 8, 16)
PK_VECTORS(long, long, 16, PK_WIDE_VECTOR_ALIGNMENT)
PK_VECTORS(ulong, unsigned long, 16, PK_WIDE_VECTOR_ALIGNMENT)
PK_VECTORS(longlong, long long, 16, PK_WIDE_VECTOR_ALIGNMENT)
PK_VECTORS(ulonglong, unsigned long long, 16, PK_WIDE_VECTOR_ALIGNMENT)
PK_VECTORS(double, double, 16, PK_WIDE_VECTOR_ALIGNMENT)
#undef PK_VECTORS

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

#ifdef __CUDA__
// Lowering turns these into the runtime's thread-local variables.
extern const __device__ uint3 threadIdx asm("pk_thread_index");
extern const __device__ uint3 blockIdx asm("pk_block_index");
extern const __device__ dim3 blockDim asm("pk_block_size");
extern const __device__ dim3 gridDim asm("pk_grid_size");
extern const __device__ int warpSize asm("pk_warp_size");
#endif
