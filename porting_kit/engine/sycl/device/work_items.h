// Where a work-item is. As in the engine, SPIR-V's first axis varies fastest.
#pragma once

#include "types.h"

// See ../../runtime.
extern "C" {
extern const i32 pk_thread_index[3], pk_block_index[3], pk_block_size[3], pk_grid_size[3], pk_warp_size;
int pk_lane() __attribute__((const));
}

INLINE Vector<i64, 3> widened(const i32 *axes) { return {axes[0], axes[1], axes[2]}; }
INLINE i32 group_size() { return pk_block_size[0] * pk_block_size[1] * pk_block_size[2]; }
INLINE i32 rank_of(i32 x, i32 y = 0, i32 z = 0) { return (z * pk_block_size[1] + y) * pk_block_size[0] + x; }
INLINE i32 own_rank() { return rank_of(pk_thread_index[0], pk_thread_index[1], pk_thread_index[2]); }
// The last of a work-group may be short.
INLINE i32 sub_group_size() { return __builtin_elementwise_min(pk_warp_size, group_size() - own_rank() + pk_lane()); }

#define VARIABLE(name, value) \
    template <class R> INLINE R BuiltIn##name() { return value; }
VARIABLE(LocalInvocationId, widened(pk_thread_index))
VARIABLE(LocalInvocationIndex, own_rank())
VARIABLE(WorkgroupId, widened(pk_block_index))
VARIABLE(WorkgroupSize, widened(pk_block_size))
VARIABLE(NumWorkgroups, widened(pk_grid_size))
VARIABLE(GlobalInvocationId, widened(pk_block_index) * widened(pk_block_size) + widened(pk_thread_index))
VARIABLE(GlobalSize, widened(pk_grid_size) * widened(pk_block_size))
VARIABLE(GlobalOffset, R(0))  // a launch with another is refused
VARIABLE(SubgroupLocalInvocationId, pk_lane())
VARIABLE(SubgroupMaxSize, pk_warp_size)
VARIABLE(SubgroupSize, sub_group_size())
VARIABLE(SubgroupId, own_rank() / pk_warp_size)
VARIABLE(NumSubgroups, (group_size() + pk_warp_size - 1) / pk_warp_size)

// There is one memory.
#define CAST_TO(space) \
    template <class R> INLINE R GenericCastToPtrExplicit_To##space(ptr address, i32) { return address; }
CAST_TO(Global)
CAST_TO(Local)
CAST_TO(Private)
template <class R> INLINE R ocl_prefetch(ptr, i64) {}
