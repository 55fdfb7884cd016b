// CUDA's SIMD video intrinsics, which work on the bytes or the halves of a word.
#pragma once

#include "pk/threads.h"

template <class Part> __device__ int pk_saturated(int value) {
    constexpr int most = Part(-1) < 0 ? (1 << (8 * sizeof(Part) - 1)) - 1 : Part(-1),
                  least = Part(-1) < 0 ? -most - 1 : 0;
    return value < least ? least : value > most ? most : value;
}

#define PK_PARTS(name, count, Type, step)                                 \
    __device__ inline unsigned __v##name##count(unsigned x, unsigned y) { \
        using Part = Type;                                                \
        unsigned word = 0;                                                \
        for (int shift = 0; shift < 32; shift += 32 / count) {            \
            const int a = Part(x >> shift), b = Part(y >> shift);         \
            word += step;                                                 \
        }                                                                 \
        return word;                                                      \
    }
#define PK_IN_PLACE(result) (unsigned(result) & ~0u >> (32 - 8 * sizeof(Part))) << shift
#define PK_UNSIGNED(name, step) PK_PARTS(name, 2, uint16_t, step) PK_PARTS(name, 4, uint8_t, step)
#define PK_SIGNED(name, step) PK_PARTS(name, 2, int16_t, step) PK_PARTS(name, 4, int8_t, step)
#define PK_EITHER_SIGN(name, suffix, step) PK_UNSIGNED(name##u##suffix, step) PK_SIGNED(name##s##suffix, step)
#define PK_ORDER(name, holds) \
    PK_EITHER_SIGN(cmp##name, , PK_IN_PLACE(-(holds))) PK_EITHER_SIGN(set##name, , PK_IN_PLACE(holds))
#define PK_EQUALITY(name, holds) \
    PK_UNSIGNED(cmp##name, PK_IN_PLACE(-(holds))) PK_UNSIGNED(set##name, PK_IN_PLACE(holds))

PK_UNSIGNED(add, PK_IN_PLACE(a + b))
PK_UNSIGNED(sub, PK_IN_PLACE(a - b))
PK_UNSIGNED(haddu, PK_IN_PLACE((a + b) / 2))
PK_EITHER_SIGN(add, s, PK_IN_PLACE(pk_saturated<Part>(a + b)))
PK_EITHER_SIGN(sub, s, PK_IN_PLACE(pk_saturated<Part>(a - b)))
PK_EITHER_SIGN(avg, , PK_IN_PLACE((a + b + (a + b >= 0)) >> 1))
PK_EITHER_SIGN(max, , PK_IN_PLACE(a > b ? a : b))
PK_EITHER_SIGN(min, , PK_IN_PLACE(a < b ? a : b))
PK_EITHER_SIGN(absdiff, , PK_IN_PLACE(a > b ? a - b : b - a))
PK_EITHER_SIGN(sad, , a > b ? a - b : b - a)
PK_EQUALITY(eq, a == b)
PK_EQUALITY(ne, a != b)
PK_ORDER(ge, a >= b)
PK_ORDER(gt, a > b)
PK_ORDER(le, a <= b)
PK_ORDER(lt, a < b)

#define PK_OF_ONE(count)                                                                      \
    __device__ inline unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }      \
    __device__ inline unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }  \
    __device__ inline unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); } \
    __device__ inline unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }
PK_OF_ONE(2)
PK_OF_ONE(4)
