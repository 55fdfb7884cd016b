// Reductions and scans over a tile. ROCm 6 has none, so only the CUDA face has these.
#pragma once
#include <cooperative_groups.h>

#ifdef __CUDA__
namespace cooperative_groups {

#define PK_OPERATION(name, result)                                 \
    template <class T> struct name {                               \
        __device__ T operator()(T a, T b) const { return result; } \
    };
PK_OPERATION(plus, a + b)
PK_OPERATION(less, b < a ? b : a)
PK_OPERATION(greater, a < b ? b : a)
PK_OPERATION(bit_and, a &b)
PK_OPERATION(bit_or, a | b)
PK_OPERATION(bit_xor, a ^ b)
#undef PK_OPERATION

template <unsigned count, class Parent, class T, class Operation>
__device__ T reduce(const thread_block_tile<count, Parent> &tile, T value, Operation operation) {
    for (unsigned bit = count / 2; bit; bit /= 2) value = operation(value, tile.shfl_xor(value, bit));
    return value;
}

template <unsigned count, class Parent, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const thread_block_tile<count, Parent> &tile, T value, Operation operation = {}) {
    for (unsigned step = 1; step < count; step *= 2) {
        const T before = tile.shfl_up(value, step);
        if (tile.thread_rank() >= step) value = operation(before, value);
    }
    return value;
}

template <unsigned count, class Parent, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const thread_block_tile<count, Parent> &tile, T value, Operation operation = {}) {
    const T before = tile.shfl_up(inclusive_scan(tile, value, operation), 1);
    return tile.thread_rank() ? before : T{};
}

}  // namespace cooperative_groups
#endif
