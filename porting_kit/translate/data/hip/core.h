// Versions, warps, and the device functions that HIP lacks.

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

//: warp_match
// The lanes that hold the same value as this one.
template <class Type> __device__ unsigned warp_match(Type value, unsigned mask) {
    unsigned same = 0;
    for (int lane = 0; lane < warp_lanes; ++lane) same |= unsigned(__shfl(value, lane, warp_lanes) == value) << lane;
    return same & warp_ballot(true, mask);
}

//: warp_reduce
// Combines the values of the lanes that `mask` names.
template <class Type, class Operation> __device__ Type warp_reduce(unsigned mask, Type value, Operation operation) {
    const unsigned others = warp_ballot(true, mask) & ~(1u << __lane_id() % warp_lanes);
    Type result = value;
    for (int lane = 0; lane < warp_lanes; ++lane) {
        const Type theirs = __shfl(value, lane, warp_lanes);
        if (others >> lane & 1) result = operation(result, theirs);
    }
    return result;
}

//: dot_of_bytes
// Adds the products of four pairs of bytes, which are signed if the words are.
template <class Word, class Sum> __device__ Word dot_of_bytes(Word a, Word b, Sum sum) {
    const auto byte = [](Word word) { return Word(-1) < 0 ? int((signed char)word) : int((unsigned char)word); };
    for (int shift = 0; shift < 32; shift += 8) sum += byte(a >> shift) * byte(b >> shift);
    return sum;
}

//: pairwise
// Applies a function of two halves to two pairs.
template <class Pair, class Function> __device__ Pair pairwise(Pair a, Pair b, Function function) {
    return Pair(function(a.x, b.x), function(a.y, b.y));
}

//: atomic_add_narrow
// ROCm 6 has no atomicAdd for 16-bit floats, so this exchanges the aligned word that holds the value.
template <class Type, class Value> __device__ Type atomic_add_narrow(Type *at, Value value) {
    const size_t offset = reinterpret_cast<size_t>(at) % 4;
    unsigned *word = reinterpret_cast<unsigned *>(reinterpret_cast<char *>(at) - offset);
    for (unsigned old = atomicOr(word, 0u), next;; old = next) {
        Type before;
        __builtin_memcpy((void *)&before, reinterpret_cast<char *>(&old) + offset, sizeof before);
        const Type sum = before + Type(value);
        __builtin_memcpy(reinterpret_cast<char *>(&(next = old)) + offset, &sum, sizeof sum);
        if ((next = atomicCAS(word, old, next)) == old) return before;
    }
}

//: half_as
// As in CUDA, a number that is out of range gives the nearest end, and NaN gives 0.
template <class Integer> __host__ __device__ Integer half_as(float whole) {
    constexpr long long most = Integer(-1) < 0 ? (1ll << (8 * sizeof(Integer) - 1)) - 1 : Integer(-1), least = Integer(-1) < 0 ? -most - 1 : 0;
    return whole != whole ? 0 : whole <= float(least) ? Integer(least) : whole >= float(most) ? Integer(most) : Integer(whole);
}
