#pragma once
#include "cuda_runtime.h"

struct __half_raw;
struct __half2_raw;
#define PK_RAW_TYPES
#include "pk/halves.h"
#undef PK_RAW_TYPES

struct __half_raw {
    unsigned short x;
    PK_BOTH operator __half() const { return __ushort_as_half(x); }
};
struct alignas(4) __half2_raw {
    unsigned short x, y;
    PK_BOTH operator __half2() const { return {__ushort_as_half(x), __ushort_as_half(y)}; }
};
PK_BOTH __half::operator __half_raw() const { return {value}; }
PK_BOTH __half2::operator __half2_raw() const { return {x.value, y.value}; }

using nv_half = __half;
using nv_half2 = __half2;
PK_BOTH __half __double2half(double x) { return x; }
PK_BOTH __half2 __hmax2(__half2 a, __half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
PK_BOTH __half2 __hmin2(__half2 a, __half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
