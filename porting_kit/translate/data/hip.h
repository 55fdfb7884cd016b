// Helpers for HIP ports; translate/helpers.py explains the markers.

//: DEVICE_ARCH
#ifdef __HIP_DEVICE_COMPILE__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

//: API_LEVEL
#define API_LEVEL 12000  // the CUDA version whose branches this port takes

//: warp_lanes
// The code works on groups of 32 lanes, whether a wavefront has 32 or 64.
constexpr int warp_lanes = 32;

//: warp_ballot
__device__ inline unsigned warp_ballot(bool vote, unsigned mask = ~0u) {
    return unsigned(__ballot(vote) >> (__lane_id() & warp_lanes)) & mask;
}

//: warp_any
__device__ inline int warp_any(bool vote, unsigned mask = ~0u) { return warp_ballot(vote, mask) != 0; }

//: warp_all
__device__ inline int warp_all(bool vote, unsigned mask = ~0u) { return warp_ballot(!vote, mask) == 0; }

//: warp_barrier
__device__ inline void warp_barrier() {
#if HIP_VERSION_MAJOR >= 7
    __syncwarp();
#else
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}
