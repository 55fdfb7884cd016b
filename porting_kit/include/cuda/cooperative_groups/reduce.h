// Reductions and scans over a tile or a coalesced group. ROCm 6 has none, so only the CUDA face has these.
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

template <class T, class Operation = plus<T>>
__device__ T inclusive_scan(const coalesced_group &group, T value, Operation operation = {}) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        const T before = group.shfl_up(value, step);
        if (group.thread_rank() >= step) value = operation(before, value);
    }
    return value;
}

template <class T, class Operation> __device__ T reduce(const coalesced_group &group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

template <unsigned count, class Parent, bool is_wide, class T, class Operation>
__device__ T reduce(const thread_block_tile<count, Parent, is_wide> &tile, T value, Operation operation) {
    if constexpr (is_wide) {
        const auto of_rank = tile.gather(reduce(thread_block_tile<32>(0, 1), value, operation));
        value = of_rank(0);
        for (unsigned rank = 32; rank < count; rank += 32) value = operation(value, of_rank(rank));
    } else {
        for (unsigned bit = count / 2; bit; bit /= 2) value = operation(value, tile.shfl_xor(value, bit));
    }
    return value;
}

template <unsigned count, class Parent, class T, class Operation = plus<T>>
__device__ T inclusive_scan(const thread_block_tile<count, Parent, true> &tile, T value, Operation operation = {}) {
    value = inclusive_scan(thread_block_tile<32>(0, 1), value, operation);
    const auto of_rank = tile.gather(value);
    for (unsigned end = tile.thread_rank() / 32 * 32; end; end -= 32) value = operation(of_rank(end - 1), value);
    return value;
}

template <class Group, class T, class Operation = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Operation operation = {}) {
    const unsigned rank = group.thread_rank();
    const T before = group.shfl(inclusive_scan(group, value, operation), rank ? rank - 1 : 0);
    return rank ? before : T{};
}

}  // namespace cooperative_groups
#endif
