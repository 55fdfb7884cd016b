// What the files in this folder share. They are compiled for AMD's GPUs, and linked ahead of AMD's device libraries.
#pragma once

using u32 = unsigned;
using u64 = unsigned long long;

#define DEVICE __attribute__((device))
#define OURS static inline DEVICE __attribute__((always_inline))
// One of AMD's library functions, which takes the place of theirs.
#define LIBRARY extern "C" DEVICE __attribute__((always_inline))
// A call of LLVM's intrinsic `name` comes here instead; see adapting.py.
#define INTRINSIC(Result, name, parameters) INTRINSIC_AT(__COUNTER__, Result, name, parameters)
#define INTRINSIC_AT(number, ...) INTRINSIC_NUMBERED(number, __VA_ARGS__)
#define INTRINSIC_NUMBERED(number, Result, name, parameters)                                              \
    DEVICE __attribute__((always_inline, used)) Result intrinsic##number parameters asm("pk.llvm." name); \
    DEVICE Result intrinsic##number parameters

// See ../../runtime.
extern "C" {
extern const DEVICE u32 pk_thread_index[3], pk_block_index[3], pk_block_size[3], pk_grid_size[3], pk_warp_size;
DEVICE u32 pk_barrier(int vote);
DEVICE u64 pk_meet_active(u64 key, u64 value);
DEVICE u64 pk_lane_value(int lane);
DEVICE u64 pk_lane_votes();
DEVICE int pk_lane() __attribute__((const));
DEVICE int pk_is_gfx90a() __attribute__((const));
DEVICE void pk_spin();
DEVICE void pk_grid_barrier();
DEVICE long pk_clock();
DEVICE long pk_steady_count();
[[noreturn]] DEVICE void pk_trap(const char *reason);
DEVICE __attribute__((const)) float pk_rsqrtf(float x);
}

template <class To, class From> OURS To bits_as(From value) { return __builtin_bit_cast(To, value); }
