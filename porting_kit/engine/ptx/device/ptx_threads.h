// Special registers, warp collectives and barriers.
#pragma once

#include "ptx_integers.h"

// See engine/runtime/split_barriers.cpp and thread_state.cpp.
extern "C" {
__device__ unsigned pk_named_arrive(unsigned barrier, unsigned threads);
__device__ int pk_named_test(unsigned barrier, unsigned phase);
__device__ ptx::u64 pk_thread_register(unsigned slot);
__device__ void pk_set_thread_register(unsigned slot, ptx::u64 value);
__device__ void pk_exit_thread();
__device__ unsigned pk_dynamic_shared_bytes();
__device__ unsigned pk_multiprocessors();
}

namespace ptx {

constexpr u32 whole_warp = ~0u;

// CUDA is also run with 64 lanes, to see whether it depends on the width. PTX goes on counting 32.
__device__ inline u32 laneid() { return pk_lane() % 32; }
template <class T> __device__ T from_lane(u32 lane) { return as<T>(pk_lane_value((pk_lane() & 32) + lane)); }
__device__ inline u32 of_own_warp(u64 lanes) { return lanes >> (pk_lane() & 32); }
__device__ inline u32 meet(u32 mask, u64 value) {
    return of_own_warp(pk_meet_mask(u64(mask) << (pk_lane() & 32), value));
}
__device__ inline u32 meet_active(u64 value) { return of_own_warp(pk_meet_active(0, value)); }

__device__ inline u32 lanemask_eq() { return 1u << laneid(); }
__device__ inline u32 lanemask_lt() { return ones(laneid()); }
__device__ inline u32 lanemask_le() { return ones(laneid() + 1); }
__device__ inline u32 lanemask_gt() { return ~lanemask_le(); }
__device__ inline u32 lanemask_ge() { return ~lanemask_lt(); }
__device__ inline u32 warpid() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32; }
__device__ inline u32 nwarpid() { return 64; }
__device__ inline u32 nsmid() { return pk_multiprocessors(); }
__device__ inline u32 smid() { return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) % nsmid(); }
__device__ inline u32 dynamic_smem_size() { return pk_dynamic_shared_bytes(); }
__device__ inline u32 clock() { return ::clock64(); }
__device__ inline u64 clock64() { return ::clock64(); }
__device__ inline u64 globaltimer() { return ::clock64(); }  // the engine's clock rate is 1 GHz

template <class M> __device__ void read_shuffled(u32 &d, pred &p, u32 b, u32 c) {
    const s32 lane = laneid(), offset = b & 31, segment = c >> 8 & 31;
    const s32 first = lane & segment, bound = first | (c & 31 & ~segment);
    const s32 source = HAS(up)     ? lane - offset
                       : HAS(down) ? lane + offset
                       : HAS(bfly) ? lane ^ offset
                                   : first | (offset & ~segment);
    p = HAS(up) ? source >= bound : source <= bound;
    d = from_lane<u32>(p ? source : lane);
}
template <class M> __device__ void shfl(u32 &d, pred &p, u32 a, u32 b, u32 c, u32 mask) {
    meet(mask, a), read_shuffled<M>(d, p, b, c);
}
template <class M> __device__ void shfl(u32 &d, pred &p, u32 a, u32 b, u32 c) {
    meet_active(a), read_shuffled<M>(d, p, b, c);
}

template <class M, class D> __device__ void count_votes(D &d, u32 lanes) {
    const u32 votes = lanes & of_own_warp(pk_lane_votes());
    d = HAS(all) ? votes == lanes : HAS(uni) ? !votes || votes == lanes : votes;
}
template <class M, class D> __device__ void vote(D &d, pred a, u32 mask) { count_votes<M>(d, meet(mask, a)); }
template <class M, class D> __device__ void vote(D &d, pred a) { count_votes<M>(d, meet_active(a)); }

template <class M, class T> __device__ void match(u32 &d, pred &p, T a, u32 mask) {
    const u32 lanes = meet(mask, a);
    u32 same = 0;
    for (u32 lane = 0; lane < 32; ++lane) same |= u32(from_lane<T>(lane) == a) << lane;
    p = (same & lanes) == lanes, d = HAS(any) || p ? same & lanes : 0;
}

template <class M, class T> __device__ void redux(T &d, T a, u32 mask) {
    const u32 others = meet(mask, u32(a)) & ~lanemask_eq();
    for (u32 lane = 0; lane < 32; ++lane)
        if (const T b = from_lane<T>(lane); others >> lane & 1)
            a = HAS(add) ? T(u32(a) + b) : HAS(min) ? ::min(a, b) : HAS(max) ? ::max(a, b) : combined<M>(a, b);
    d = a;
}

template <class M> __device__ void activemask(u32 &d) { d = meet_active(0); }
template <class M> __device__ void warp_barrier(u32 mask) { __syncwarp(mask); }

template <class M> __device__ void barrier(u32) { __syncthreads(); }

// A warp arrives as one, and counts as 32 threads however many it has.
template <class M> __device__ void barrier(u32 name, u32 threads) {
    const u32 leader = __builtin_ctz(meet(whole_warp, pk::as_barrier));
    meet(whole_warp, laneid() == leader ? pk_named_arrive(name, threads) : 0);
    if constexpr (HAS(sync))
        for (const u32 phase = from_lane<u32>(leader); !pk_named_test(name, phase);) pk_spin();
}

template <class M, class D> __device__ void barrier_vote(D &d, u32, pred a) {
    d = HAS(popc) ? __syncthreads_count(a) : HAS(and) ? __syncthreads_and(a) : __syncthreads_or(a);
}

// The spin keeps the kernel on fibers, which can be left from any depth.
template <class M> __device__ void exit() { pk_spin(), pk_exit_thread(); }
template <class M> __device__ void trap() { pk_trap("the kernel ran PTX's trap"); }
template <class M> __device__ void nanosleep(u32) { pk_spin(); }

}  // namespace ptx
