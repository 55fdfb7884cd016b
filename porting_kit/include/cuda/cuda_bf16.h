#pragma once
#include "cuda_fp16.h"

#define PK_HALF __nv_bfloat16
#define PK_PAIR __nv_bfloat162
#include "pk/bfloats.h"

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
PK_BOTH __nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
PK_BOTH __nv_bfloat162 __float2bfloat162_rn(float x) { return {x, x}; }
PK_BOTH __nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return {x, y}; }
PK_BOTH __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }
PK_BOTH int __bfloat162int_rn(__nv_bfloat16 x) { return int(__builtin_rintf(x)); }
PK_BOTH __nv_bfloat16 __int2bfloat16_rn(int x) { return x; }
PK_BOTH __nv_bfloat162 make_bfloat162(__nv_bfloat16 x, __nv_bfloat16 y) { return {x, y}; }
PK_BOTH __nv_bfloat162 __hmax2(__nv_bfloat162 a, __nv_bfloat162 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
PK_BOTH __nv_bfloat162 __hmin2(__nv_bfloat162 a, __nv_bfloat162 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
