// Rounds a float to bfloat16 or TF32. engine/random_rounding.py knows these functions by name.
#pragma once

namespace pk {

__host__ __device__ inline unsigned short to_bfloat(float value) {
    const unsigned bits = __builtin_bit_cast(unsigned, value);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;  // to the nearest, and ties to even
}

// Ties go away from zero.
__device__ inline float to_tf32(float value) {
    const unsigned bits = __builtin_bit_cast(unsigned, value);
    return __builtin_bit_cast(float, (value != value ? 0x7fffffff : bits + 0x1000) & ~0x1fffu);
}

// What a tensor core reads of a float.
__device__ inline float tf32_part(float value) {
    return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, value) & ~0x1fffu);
}

}  // namespace pk
