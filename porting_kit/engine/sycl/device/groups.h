// What a work-group or a sub-group does together. The checker holds that all its work-items come to each meeting.
#pragma once

#include "atomics.h"
#include "work_items.h"

extern "C" {
i32 pk_barrier(int vote);
void pk_barrier_fences(bool global, bool local);
// All that come to that group's next meeting must give the same.
void pk_uniform_argument(bool in_work_group, i64 value);
void pk_call_async_copy(i32 site, ptr to, ptr from, i64 element_bytes, i64 count, i64 to_stride, i64 from_stride);
void pk_begin_async_copy();
void pk_end_async_copy();
void pk_await_async_copies(i32 count, ptr events);
i64 pk_meet_mask(i64 mask, i64 value);
i64 pk_meet_active(i64 key, i64 value);
i64 pk_lane_value(int lane);
i64 pk_lane_votes();
// One word for each work-item of the group.
i64 pk_group_word(i32 rank);
void pk_set_group_word(i32 rank, i64 word);
}

constexpr i64 all_lanes = ~0ul, as_barrier = 0xba771e75ba771e75;  // see pk/engine.h

template <class R> INLINE R ControlBarrier(i32 scope, i32 fence_scope, i32 semantics) {
    // The meeting itself orders the group. A wider scope is also a fence for those beyond it.
    if (fence_scope < scope) MemoryBarrier<void>(fence_scope, semantics);
    if (scope == sub_group) return void(pk_meet_mask(all_lanes, fence_scope <= sub_group ? as_barrier : 0));
    const i32 fenced = fence_scope <= work_group ? semantics : 0;
    pk_barrier_fences(fenced & of_global, fenced & of_local), pk_barrier(0);
}

// The last work-item copies it all at once, and the checker takes the copy to be under way until the wait. A copy's
// event is its destination. SYCL has these only for a work-group.
template <class R, class T, bool to_local> INLINE R GroupAsyncCopy(i32, ptr to, ptr from, i64 count, i64 stride, ptr) {
    const i64 to_stride = to_local ? 1 : stride, from_stride = to_local ? stride : 1;
    pk_call_async_copy(0, to, from, sizeof(T), count, to_stride, from_stride);
    if (own_rank() != group_size() - 1) return to;
    pk_begin_async_copy();
    for (i64 i = 0; i < count; ++i) static_cast<T *>(to)[i * to_stride] = static_cast<T *>(from)[i * from_stride];
    return pk_end_async_copy(), to;
}
// All work-items meet, but nothing is fenced: SYCL promises only that the copies are done.
template <class R> INLINE R GroupWaitEvents(i32, i32 count, ptr events) {
    pk_await_async_copies(count, events);
    ControlBarrier<void>(work_group, work_group, 0);
}

template <class T> INLINE T from_lane(T value, i32 lane) {
    const auto one = [lane](auto own) __attribute__((always_inline)) {
        pk_meet_mask(all_lanes, packed(own));
        return unpacked<decltype(own)>(pk_lane_value(lane));
    };
    return elementwise<T>(one, value);
}

template <class R> INLINE R SubgroupShuffleINTEL(R value, i32 lane) { return from_lane(value, lane); }
template <class R> INLINE R SubgroupShuffleXorINTEL(R value, i32 mask) {
    return pk_uniform_argument(false, mask), from_lane(value, pk_lane() ^ mask);
}
// SYCL passes one value for both sides, and leaves open what comes from beyond the sub-group.
template <class R> INLINE R SubgroupShuffleDownINTEL(R value, R, i32 by) {
    return pk_uniform_argument(false, by), from_lane(value, pk_lane() + by);
}
template <class R> INLINE R SubgroupShuffleUpINTEL(R, R value, i32 by) {
    return pk_uniform_argument(false, by), from_lane(value, pk_lane() - by);
}

template <class R> INLINE R GroupNonUniformBallot(i32, bool vote) {
    const i64 active = pk_meet_active(0, vote), votes = active & pk_lane_votes();
    return {i32(votes), i32(votes >> 32), 0, 0};
}

template <class R, class Index> INLINE R GroupBroadcast(i32 scope, R value, Index index) {
    const i32 source = rank_of(element(index, 0), length<Index> > 1 ? element(index, 1) : 0,
                               length<Index> > 2 ? element(index, 2) : 0);
    pk_uniform_argument(scope != sub_group, source);
    if (scope == sub_group) return from_lane(value, source);
    const auto one = [source](auto own) __attribute__((always_inline)) {
        if (own_rank() == source) pk_set_group_word(0, packed(own));
        pk_barrier(0);
        const i64 word = pk_group_word(0);
        pk_barrier(0);
        return unpacked<decltype(own)>(word);
    };
    return elementwise<R>(one, value);
}

enum Operation : i32 { reduce, inclusive_scan, exclusive_scan };

template <class T, class Combine> INLINE T combined(i32 scope, i32 operation, T own, T identity, Combine combine) {
    const i32 size = scope == sub_group ? sub_group_size() : group_size();
    const i32 count =
        operation == reduce ? size : (scope == sub_group ? pk_lane() : own_rank()) + (operation == inclusive_scan);
    T total = identity;
    if (scope == sub_group) {
        pk_meet_mask(all_lanes, packed(own));
        for (i32 lane = 0; lane < pk_warp_size; ++lane) {
            const T theirs = unpacked<T>(pk_lane_value(lane));
            total = lane < count ? T(combine(total, theirs)) : total;
        }
        return total;
    }
    pk_set_group_word(own_rank(), packed(own));
    pk_barrier(0);
    for (i32 rank = 0; !own_rank() && rank < size; ++rank)
        pk_set_group_word(rank, packed(total = combine(total, unpacked<T>(pk_group_word(rank)))));
    pk_barrier(0);
    total = count ? unpacked<T>(pk_group_word(count - 1)) : identity;
    pk_barrier(0);
    return total;
}

#define ALGORITHM(name, Type, identity, combination)                                              \
    template <class R> INLINE R Group##name(i32 scope, i32 operation, R value) {                  \
        using T = Type;                                                                           \
        const auto combine = [](T a, T b) __attribute__((always_inline)) { return combination; }; \
        const auto one = [&](T own) __attribute__((always_inline)) {                              \
            return Element<R>(combined<T>(scope, operation, own, identity, combine));             \
        };                                                                                        \
        return elementwise<R>(one, value);                                                        \
    }
ALGORITHM(IAdd, Element<R>, 0, a + b)
ALGORITHM(FAdd, Element<R>, 0, a + b)
ALGORITHM(IMulKHR, Element<R>, 1, i64(a) * b)
ALGORITHM(FMulKHR, Element<R>, 1, (a * b))
ALGORITHM(UMin, Element<R>, -1, b < a ? b : a)
ALGORITHM(UMax, Element<R>, 0, b > a ? b : a)
ALGORITHM(SMin, Signed<Element<R>>, ~0ul >> (65 - bits<T>), b < a ? b : a)
ALGORITHM(SMax, Signed<Element<R>>, 1ul << (bits<T> - 1), b > a ? b : a)
ALGORITHM(FMin, Element<R>, __builtin_inff(), b < a ? b : a)
ALGORITHM(FMax, Element<R>, -__builtin_inff(), b > a ? b : a)
ALGORITHM(BitwiseAndKHR, Element<R>, -1, (a & b))
ALGORITHM(BitwiseOrKHR, Element<R>, 0, a | b)
ALGORITHM(BitwiseXorKHR, Element<R>, 0, a ^ b)
ALGORITHM(LogicalAndKHR, Element<R>, 1, (a && b))
ALGORITHM(LogicalOrKHR, Element<R>, 0, a || b)

template <class R> INLINE R GroupAny(i32 scope, bool vote) {
    if (scope != sub_group) return pk_barrier(vote) & 0xffff;
    const i64 met = pk_meet_mask(all_lanes, vote);
    return met & pk_lane_votes();
}
template <class R> INLINE R GroupAll(i32 scope, bool vote) { return !GroupAny<bool>(scope, !vote); }
