// Indices, barriers and the operations across a wavefront, as AMD's instruction set manuals give them.
#include "engine.h"

constexpr u64 as_barrier = 0xba771e75ba771e75;  // see pk/engine.h

LIBRARY u64 __ockl_get_local_id(u32 axis) { return axis < 3 ? pk_thread_index[axis] : 0; }
LIBRARY u64 __ockl_get_group_id(u32 axis) { return axis < 3 ? pk_block_index[axis] : 0; }
LIBRARY u64 __ockl_get_local_size(u32 axis) { return axis < 3 ? pk_block_size[axis] : 1; }
LIBRARY u64 __ockl_get_num_groups(u32 axis) { return axis < 3 ? pk_grid_size[axis] : 1; }
LIBRARY u64 __ockl_get_global_id(u32 axis) {
    return __ockl_get_group_id(axis) * __ockl_get_local_size(axis) + __ockl_get_local_id(axis);
}
#define AXIS(letter, axis)                                                             \
    INTRINSIC(u32, "amdgcn.workitem.id." letter, ()) { return pk_thread_index[axis]; } \
    INTRINSIC(u32, "amdgcn.workgroup.id." letter, ()) { return pk_block_index[axis]; }
// clang-format off
AXIS("x", 0) AXIS("y", 1) AXIS("z", 2)
    // clang-format on

    INTRINSIC(void, "amdgcn.s.barrier", ()) {
    pk_barrier(0);
}
INTRINSIC(void, "amdgcn.wave.barrier", ()) { pk_meet_active(0, as_barrier); }
// HIP passes these only 0 and 1.
LIBRARY int __ockl_wgred_add_i32(int vote) { return pk_barrier(vote) & 0xffff; }
LIBRARY int __ockl_wgred_or_i32(int vote) { return __ockl_wgred_add_i32(vote) != 0; }
LIBRARY int __ockl_wgred_and_i32(int vote) { return __ockl_wgred_add_i32(!vote) == 0; }

LIBRARY int __ockl_grid_is_valid() { return 1; }
LIBRARY void __ockl_grid_sync() {
    pk_barrier(0);
    if (!(pk_thread_index[0] | pk_thread_index[1] | pk_thread_index[2])) pk_grid_barrier();
    pk_barrier(0);
}
// A group of any kind may be one of several devices, so these are linked whether they are reached or not.
#define OF_SEVERAL_DEVICES(Result, name) \
    LIBRARY Result __ockl_multi_grid_##name() { pk_trap("the engine has one device, and no multi-grid groups"); }
// clang-format off
OF_SEVERAL_DEVICES(void, sync) OF_SEVERAL_DEVICES(u32, size) OF_SEVERAL_DEVICES(u32, thread_rank)
OF_SEVERAL_DEVICES(u32, num_grids) OF_SEVERAL_DEVICES(u32, grid_rank)
    // clang-format on
    LIBRARY int __ockl_multi_grid_is_valid() {
    return 0;
}

OURS u64 ballot(bool vote) {
    const u64 active = pk_meet_active(0, vote);
    return active & pk_lane_votes();
}
OURS u64 lanes_below() { return (1ull << pk_lane()) - 1; }

INTRINSIC(u32, "amdgcn.wavefrontsize", ()) { return pk_warp_size; }
INTRINSIC(u64, "amdgcn.ballot.i64", (bool vote)) { return ballot(vote); }
INTRINSIC(u32, "amdgcn.ballot.i32", (bool vote)) { return ballot(vote); }
LIBRARY int __ockl_wfany_i32(int vote) { return ballot(vote) != 0; }
LIBRARY int __ockl_wfall_i32(int vote) { return ballot(!vote) == 0; }
LIBRARY u32 __ockl_lane_u32() { return pk_lane(); }
LIBRARY u32 __ockl_activelane_u32() { return __builtin_popcountll(ballot(true) & lanes_below()); }

// A lane's number is counted with a full mask, for which the short way is left once this is inlined.
INTRINSIC(u32, "amdgcn.mbcnt.lo", (u32 mask, u32 more)) {
    return more + (mask == ~0u ? __builtin_elementwise_min(pk_lane(), 32) : __builtin_popcount(mask & lanes_below()));
}
INTRINSIC(u32, "amdgcn.mbcnt.hi", (u32 mask, u32 more)) {
    return more + (mask == ~0u ? __builtin_elementwise_max(pk_lane() - 32, 0)
                               : __builtin_popcount(mask & lanes_below() >> 32));
}

// An inactive lane gives `otherwise`.
OURS u32 from_lane(u32 value, int lane, u32 otherwise = 0) {
    const u64 active = pk_meet_active(0, value);
    const u32 theirs = pk_lane_value(lane);
    return lane >= 0 && active >> (lane & 63) & 1 ? theirs : otherwise;
}

INTRINSIC(u32, "amdgcn.ds.bpermute", (u32 address, u32 value)) {
    return from_lane(value, address / 4 & (pk_warp_size - 1));
}
INTRINSIC(u32, "amdgcn.ds.permute", (u32 address, u32 value)) {
    u32 received = 0;
    for (u64 rest = pk_meet_active(0, u64(address / 4 & (pk_warp_size - 1)) << 32 | value); rest; rest &= rest - 1)
        if (const u64 sent = pk_lane_value(__builtin_ctzll(rest)); sent >> 32 == pk_lane()) received = sent;
    return received;
}
INTRINSIC(u32, "amdgcn.readlane.i32", (u32 value, u32 lane)) {
    pk_meet_active(0, value);
    return pk_lane_value(lane & (pk_warp_size - 1));
}
INTRINSIC(u32, "amdgcn.readfirstlane.i32", (u32 value)) {
    return pk_lane_value(__builtin_ctzll(pk_meet_active(0, value)));
}

OURS int within_quad(int lane, u32 choices) { return (lane & ~3) | (choices >> 2 * (lane & 3) & 3); }

INTRINSIC(u32, "amdgcn.ds.swizzle", (u32 value, u32 pattern)) {
    const int lane = pk_lane();
    if (pattern >= 0xC000) pk_trap("the engine has no rotating or FFT mode of ds_swizzle");
    const int masked = (((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31;
    return from_lane(value, pattern & 0x8000 ? within_quad(lane, pattern) : (lane & 32) | masked);
}

// The lane that a data-parallel primitive reads, or -1. A row has 16 lanes.
OURS int source_of(int lane, u32 control) {
    const int row = lane & ~15, place = lane & 15, count = control & 15, last = pk_warp_size - 1;
    if (control < 0x100) return within_quad(lane, control);
    switch (control & ~15) {
        case 0x100: return place + count < 16 ? lane + count : -1;
        case 0x110: return place >= count ? lane - count : -1;
        case 0x120: return row | ((place - count) & 15);
        case 0x150: return row | count;
        case 0x160: return lane ^ count;
    }
    switch (control) {
        case 0x130: return lane < last ? lane + 1 : -1;
        case 0x134: return (lane + 1) & last;
        case 0x138: return lane - 1;
        case 0x13C: return (lane - 1) & last;
        case 0x140: return lane ^ 15;
        case 0x141: return lane ^ 7;
        case 0x142: return row - 1;
        case 0x143: return lane >= 32 ? 31 : -1;
    }
    pk_trap("the engine does not know this DPP control");
}

INTRINSIC(u32, "amdgcn.update.dpp.i32", (u32 old, u32 value, u32 control, u32 rows, u32 banks, bool bounded)) {
    const int lane = pk_lane();
    const u32 moved = from_lane(value, source_of(lane, control), bounded ? 0 : old);
    return rows >> lane / 16 & banks >> (lane / 4 & 3) & 1 ? moved : old;
}

// There is one memory, and it keeps the order of accesses.
INTRINSIC(bool, "amdgcn.is.shared", (const void *)) { return false; }
INTRINSIC(bool, "amdgcn.is.private", (const void *)) { return false; }
INTRINSIC(void, "amdgcn.s.waitcnt", (int)) {}
INTRINSIC(void, "amdgcn.sched.barrier", (int)) {}
INTRINSIC(void, "amdgcn.s.setprio", (short)) {}
INTRINSIC(void, "amdgcn.s.sleep", (int)) { pk_spin(); }

INTRINSIC(long, "amdgcn.s.memtime", ()) { return pk_clock(); }
INTRINSIC(long, "readcyclecounter", ()) { return pk_clock(); }
LIBRARY long __ockl_steadyctr_u64() { return pk_steady_count(); }

INTRINSIC(void, "trap", ()) { pk_trap("the kernel trapped, as abort does"); }
INTRINSIC(void, "trap.of.mask", ()) { pk_trap("the mask of a _sync function is not the set of active lanes"); }
