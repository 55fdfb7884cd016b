// The instructions that spread a matrix over a warp. Four lanes in a row form a group, which holds one row or column.
#pragma once

#include "ptx_memory.h"
#include "ptx_threads.h"

namespace ptx {

// Lane 8 * i + j fetches row j of matrix i. It does so for the whole warp, so it is in order with all its lanes.
template <class M, int count> __device__ void ldmatrix(List<u32, count> &d, char *address) {
    using Unaligned = u64 __attribute__((aligned(2)));
    const u32 group = laneid() / 4, member = laneid() % 4;
    u64 halves[2] = {};
    meet(whole_warp, pk::as_barrier);
    if (laneid() < 8 * count) {
        const Unaligned *row = reinterpret_cast<Unaligned *>(is_shared<M> ? in_shared(address) : address);
        halves[0] = row[0], halves[1] = row[1];
    }
    meet(whole_warp, pk::as_barrier);
    d = {};
#pragma unroll
    for (u32 half = 0; half < 2; ++half) {
        meet(whole_warp, halves[half]);
        const auto element = [=](u32 lane, u32 column) -> u32 {
            const u16 held = from_lane<u64>(lane) >> 16 * (column % 4);
            return column / 4 == half ? held : 0;
        };
#pragma unroll
        for (u32 i = 0; i < 2 * count; ++i) {
            const u32 first_row = 8 * (i / 2), along = 2 * member + i % 2;
            d.at[i / 2] |= (HAS(trans) ? element(first_row + along, group) : element(first_row + group, along))
                           << 16 * (i % 2);
        }
    }
}

template <class M> __device__ void movmatrix(u32 &d, u32 a) {
    const u32 row = laneid() / 4, column = laneid() % 4 * 2;
    meet(whole_warp, a);
    const auto element = [](u32 i, u32 j) -> u32 { return u16(from_lane<u32>(4 * i + j / 2) >> 16 * (j % 2)); };
    d = element(column, row) | element(column + 1, row) << 16;
}

template <class T> constexpr int element_width = width<T>;
template <> constexpr int element_width<u4> = 4;
template <> constexpr int element_width<s4> = 4;

template <class T> __device__ auto element_of(u64 held, int index) {
    if constexpr (element_width<T> <= 8)
        return part_of<std::conditional_t<std::is_same_v<T, s8> || std::is_same_v<T, s4>, s32, u32>>(
            held, element_width<T>, index);
    else if constexpr (std::is_same_v<T, tf32>)
        return pk::tf32_part(as<f32>(held));
    else
        return widened(as<T>(held >> element_width<T> * index));
}

// Each register of B holds the next stretch of k, and A has one for each stretch and each 8 rows. Within a stretch, the
// members of a group hold consecutive elements. A lane's results are two columns of each 8 rows.
template <class M, class D, int d_count, class AB, int a_count, int b_count, class C, int c_count>
__device__ void mma(List<D, d_count> &d, List<AB, a_count> a, List<AB, b_count> b, List<C, c_count> c) {
    using A = typename M::T1;
    using B = typename M::T2;
    constexpr int bands = a_count / b_count, in_register = width<AB> / element_width<A>, in_c = 2 * bands / c_count;
    using Sum = std::conditional_t<element_width<A> <= 8, s64, std::conditional_t<sizeof(AB) == 8, f64, f32>>;
    const u32 group = laneid() / 4, column = laneid() % 4 * 2;
    Sum sums[2 * bands];
#pragma unroll
    for (int i = 0; i < 2 * bands; ++i) sums[i] = element_of<typename M::T3>(bits(c.at[i / in_c]), i % in_c);
#pragma unroll
    for (int stretch = 0; stretch < b_count; ++stretch) {
        u64 columns[2][4];
        meet(whole_warp, bits(b.at[stretch]));
#pragma unroll
        for (int i = 0; i < 8; ++i) columns[i / 4][i % 4] = from_lane<u64>(4 * column + i);
#pragma unroll
        for (int band = 0; band < bands; ++band) {
            meet(whole_warp, bits(a.at[stretch * bands + band]));
#pragma unroll
            for (int member = 0; member < 4; ++member) {
                const u64 row = from_lane<u64>(4 * group + member);
#pragma unroll
                for (int i = 0; i < 2 * in_register; ++i)
                    sums[2 * band + i % 2] +=
                        Sum(element_of<A>(row, i / 2)) * element_of<B>(columns[i % 2][member], i / 2);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < d_count; ++i)
        if constexpr (std::is_same_v<typename M::T0, f16>)
            d.at[i] = bits(nearest<f16>(sums[2 * i])) | bits(nearest<f16>(sums[2 * i + 1])) << 16;
        else if constexpr (HAS(satfinite))
            d.at[i] = clamped<s32>(sums[i]);
        else
            d.at[i] = sums[i];
}

}  // namespace ptx
