// What a warp's tensor cores do under mma.h. Lanes hold a tile as the PTX manual's mma instructions want it, since
// compute capability 8.0 makes each wmma operation of one or two of those.
#pragma once

#include "pk/short_floats.h"

#include <type_traits>

#include "pk/threads.h"

extern "C" [[noreturn]] __device__ void pk_trap_at(int error, const char *file, unsigned line, const char *reason);

// Only marks the device code. See experiments/fragments.py.
extern "C" __device__ inline void pk_inferred_layout() {}

#define PK_CALLER const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()

namespace pk::mma {

enum class Role { a, b, sum };
constexpr int misaligned_address = 716, launch_failure = 719;

struct Caller {
    const char *file;
    unsigned line;
};

struct Place {
    int row, column;
};

// Of element `i` in the lane that the manual calls `group` and `thread`.
template <int bytes> constexpr Place in_a(int group, int thread, int i) {
    if (bytes == 1) return {group + 8 * (i / 4), 4 * thread + i % 4};
    if (bytes == 2) return {group + 8 * (i / 2 % 2) + 16 * (i / 8), 2 * thread + i % 2 + 8 * (i / 4 % 2)};
    return {group + 8 * (i % 2), thread + 4 * (i / 2)};
}
template <int bytes> constexpr Place in_b(int group, int thread, int i) {
    if (bytes == 1) return {4 * thread + i % 4, group + 8 * (i / 4)};
    if (bytes == 2) return {2 * thread + i % 2 + 8 * (i / 2 % 2), group + 8 * (i / 4)};
    return {thread + 4 * (i % 2), group + 8 * (i / 2)};
}
template <int rows> constexpr Place in_sum(int group, int thread, int i) {
    return {group + 8 * (i / 2 % (rows / 8)), 2 * thread + i % 2 + 8 * (i / 2 / (rows / 8))};
}

// The instructions have 16 rows and 8 columns, so a tile of 8 x 32 is computed as its transpose.
template <Role role, int M, int N, int K, class Stored> struct Tile {
    static constexpr int rows = role == Role::b ? K : M, columns = role == Role::a ? K : N, held = rows * columns / 32;
    static constexpr bool is_transposed = M < N;

    // As the instructions see it.
    static constexpr Place in_instruction(int group, int thread, int i) {
        if constexpr (role == Role::sum) return in_sum<(M < N ? N : M)>(group, thread, i);
        return (role == Role::a) != is_transposed ? in_a<sizeof(Stored)>(group, thread, i)
                                                  : in_b<sizeof(Stored)>(group, thread, i);
    }

    static __device__ size_t offset(int i, unsigned ldm, bool by_rows) {
        if constexpr (M != N || K == 4 || sizeof(Stored) == 1) pk_inferred_layout();
        const Place place = in_instruction(pk_lane() % 32 / 4, pk_lane() % 4, i);
        return by_rows != is_transposed ? size_t(place.row) * ldm + place.column
                                        : size_t(place.column) * ldm + place.row;
    }
};

__device__ inline void meet_warp(unsigned long long value, Caller caller) {
    if (unsigned(pk_meet_mask(0xffffffff, value) >> (pk_lane() & 32)) != 0xffffffff)
        pk_trap_at(launch_failure, caller.file, caller.line, "a wmma function needs all 32 lanes of its warp");
}

// The guide asks for 32 bytes, which NVIDIA's own samples do not keep to. No instruction moves more than 16 at once.
template <class Fragment> __device__ void begin_access(const void *memory, unsigned ldm, Caller caller) {
    constexpr size_t alignment = sizeof(Fragment::x) < 16 ? sizeof(Fragment::x) : 16;
    if ((reinterpret_cast<size_t>(memory) | ldm * sizeof(typename Fragment::storage_element_type)) % alignment)
        pk_trap_at(
            misaligned_address, caller.file, caller.line,
            "the address or the leading dimension of a wmma tile is misaligned. Make both multiples of 16 bytes");
    meet_warp(as_barrier, caller);
}

// The whole warp accesses the tile at once, so this is ordered with whatever its lanes do before and after.
template <class Fragment, class T>
__device__ void load(Fragment &tile, const T *memory, unsigned ldm, bool by_rows, Caller caller) {
    using Tile = typename Fragment::pk_tile;
    begin_access<Fragment>(memory, ldm, caller);
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; ++i)
        tile.x[i] = i < Tile::held ? memory[Tile::offset(i, ldm, by_rows)] : tile.x[i % Tile::held];
    pk_meet_mask(0xffffffff, as_barrier);
}

template <class Fragment, class T>
__device__ void store(T *memory, const Fragment &tile, unsigned ldm, bool by_rows, Caller caller) {
    begin_access<Fragment>(memory, ldm, caller);
#pragma unroll
    for (int i = 0; i < Fragment::num_elements; ++i) memory[Fragment::pk_tile::offset(i, ldm, by_rows)] = tile.x[i];
    pk_meet_mask(0xffffffff, as_barrier);
}

template <class T>
using Wide = std::conditional_t<sizeof(T) == 1, int, std::conditional_t<sizeof(T) == 8, double, float>>;

template <class T> __device__ Wide<T> widened(unsigned long long bits) {
    T value;
    __builtin_memcpy((void *)&value, &bits, sizeof value);
    if constexpr (std::is_same_v<T, float>) return tf32_part(value);
    return value;
}

// Gives `take` each element that the lanes of `count` groups hold, from group `first` on, with its place in group 0.
template <int count, class Fragment, class Take>
__device__ void gather(const Fragment &tile, int first, Caller caller, Take take) {
    using T = typename Fragment::storage_element_type;
    using Tile = typename Fragment::pk_tile;
    constexpr int at_once = 8 / sizeof(T) < Tile::held ? 8 / sizeof(T) : Tile::held;
#pragma unroll
    for (int start = 0; start < Tile::held; start += at_once) {
        unsigned long long own = 0;
        __builtin_memcpy(&own, tile.x + start, at_once * sizeof(T));
        meet_warp(own, caller);
#pragma unroll
        for (int source = 0; source < 4 * count; ++source) {
            const unsigned long long theirs = pk_lane_value((pk_lane() & 32) + 4 * first + source);
#pragma unroll
            for (int i = 0; i < at_once; ++i)
                take(Tile::in_instruction(source / 4, source % 4, start + i), widened<T>(theirs >> 8 * sizeof(T) * i));
        }
    }
}

template <class D, class Left, class Right, class C>
__device__ void multiply_add_in_instruction(D &d, const Left &left, const Right &right, const C &c, bool saturates,
                                            Caller caller) {
    using T = typename Left::storage_element_type;
    using Tile = typename D::pk_tile;
    constexpr int depth = Tile::is_transposed ? Left::pk_tile::rows : Left::pk_tile::columns;
    Wide<T> rows[4][depth], columns[2][2][depth];
    gather<1>(left, pk_lane() % 32 / 4, caller, [&](Place at, Wide<T> value) { rows[at.row / 8][at.column] = value; });
    gather<2>(right, pk_lane() % 4 * 2, caller,
              [&](Place at, Wide<T> value) { columns[at.column / 8][at.column % 8][at.row] = value; });
#pragma unroll
    for (int i = 0; i < Tile::held; ++i) {
        const Place at = Tile::in_instruction(0, 0, i);
        const Wide<T> *row = rows[at.row / 8], *column = columns[at.column / 8][at.column % 8];
        Wide<T> sum = 0;
#pragma unroll
        for (int term = 0; term < depth; ++term) {  // the manual leaves the order open, and this goes lane by lane
            const int k = in_b<sizeof(T)>(0, term / (depth / 4), term % (depth / 4)).row;
            sum += row[k] * column[k];
        }
        if constexpr (sizeof(T) == 1) {
            const long whole = long(sum) + c.x[i];
            d.x[i] = saturates && whole != int(whole) ? (whole < 0 ? -__INT_MAX__ - 1 : __INT_MAX__) : int(whole);
        } else {
            d.x[i] = sum + Wide<T>(c.x[i]);
        }
    }
}

template <class D, class A, class B, class C>
__device__ void multiply_add(D &d, const A &a, const B &b, const C &c, bool saturates, Caller caller) {
    if constexpr (D::pk_tile::is_transposed)
        multiply_add_in_instruction(d, b, a, c, saturates, caller);
    else
        multiply_add_in_instruction(d, a, b, c, saturates, caller);
}

}  // namespace pk::mma
