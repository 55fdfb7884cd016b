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

//: coalesced_in_warp
#include <hip/hip_cooperative_groups.h>
// The active lanes of this warp of 32, and not of the whole wavefront.
__device__ inline cooperative_groups::coalesced_group coalesced_in_warp() {
#ifdef __AMDGCN__
    return cooperative_groups::binary_partition(cooperative_groups::coalesced_threads(), __lane_id() >= 32);
#else
    return cooperative_groups::coalesced_threads();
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

//: tile_values
// Room for one value from each thread of the block.
template <class Type> __device__ Type *tile_values() {
    __shared__ Type values[1024];
    return values;
}

//: any_tile tile_of
#include <hip/hip_cooperative_groups.h>
// HIP's own tile, up to 32 threads. A wider one uses the block's barrier, so all the block's tiles must make each call together.
template <unsigned count, class = void, bool is_wide = (count > 32)> struct any_tile : cooperative_groups::thread_block_tile<count> {
    unsigned parent_rank, parent_size;
    __device__ any_tile(unsigned rank, unsigned size)
        : cooperative_groups::thread_block_tile<count>(cooperative_groups::tiled_partition<count>(cooperative_groups::this_thread_block())),
          parent_rank(rank), parent_size(size) {}
    __device__ unsigned meta_group_rank() const { return parent_rank / count; }  //? meta_group_rank
    __device__ unsigned meta_group_size() const { return (parent_size + count - 1) / count; }  //? meta_group_size
};
template <unsigned count> struct any_tile<count, void, true> {
    unsigned parent_rank, parent_size;
    __device__ static constexpr unsigned size() { return count; }
    __device__ static constexpr unsigned num_threads() { return count; }  //? num_threads
    __device__ unsigned thread_rank() const { return parent_rank % count; }
    __device__ unsigned meta_group_rank() const { return parent_rank / count; }  //? meta_group_rank
    __device__ unsigned meta_group_size() const { return parent_size / count; }  //? meta_group_size
    __device__ void sync() const { __syncthreads(); }
    template <class Type> __device__ Type shfl(Type value, unsigned rank) const {
        Type *const values = tile_values<Type>();
        const unsigned own = cooperative_groups::this_thread_block().thread_rank();
        values[own] = value;
        __syncthreads();
        value = values[own - thread_rank() + rank % count];
        return __syncthreads(), value;
    }
    __device__ int any(bool vote) const {  //? tile-votes
        for (unsigned bit = 1; bit < count; bit *= 2) vote |= shfl(vote, thread_rank() ^ bit);  //? tile-votes
        return vote;  //? tile-votes
    }  //? tile-votes
    __device__ int all(bool vote) const { return !any(!vote); }  //? tile-votes
};
template <unsigned count, class Parent> __device__ any_tile<count> tile_of(const Parent &parent) { return {parent.thread_rank(), parent.size()}; }

//: partition_by_label
#include <hip/hip_cooperative_groups.h>
// The lanes of a group that have the same label as this one. ROCm 6 has no labeled_partition.
template <class Group, class Label> __device__ cooperative_groups::coalesced_group partition_by_label(const Group &parent, Label label) {
#ifdef __HIP_PLATFORM_AMD__
    struct of_lanes : cooperative_groups::coalesced_group {
        __device__ of_lanes(unsigned long long lanes) : coalesced_group(lanes) {}
    };
    unsigned long long same = 0;
    for (unsigned rank = 0; rank < parent.size(); ++rank) {
        const unsigned long long theirs = parent.shfl((unsigned long long)label, rank);
        same |= 1ull * (theirs == (unsigned long long)label) << parent.shfl(__lane_id(), rank);
    }
    return of_lanes(same);
#else
    return cooperative_groups::labeled_partition(parent, label);
#endif
}

//: partition_in_two
#include <hip/hip_cooperative_groups.h>
// The lanes of a tile that are still active, and for which `side` is as it is for this one.
template <class Tile> __device__ cooperative_groups::coalesced_group partition_in_two(const Tile &tile, bool side) {
#ifdef __HIP_PLATFORM_AMD__
    struct of_lanes : cooperative_groups::coalesced_group {
        __device__ of_lanes(unsigned long long lanes) : coalesced_group(lanes) {}
    };
    const unsigned long long own = ~0ull >> (64 - tile.size()) << (__lane_id() - tile.thread_rank());
    const unsigned long long active = __ballot(true), chosen = __ballot(side);
    return of_lanes(own & (side ? chosen : active & ~chosen));
#else
    return cooperative_groups::binary_partition(tile, side);
#endif
}

//: dot_of_bytes
// Adds the products of four pairs of bytes, which are signed if the words are.
template <class Word, class Sum> __device__ Word dot_of_bytes(Word a, Word b, Sum sum) {
    const auto byte = [](Word word) { return Word(-1) < 0 ? int((signed char)word) : int((unsigned char)word); };
    for (int shift = 0; shift < 32; shift += 8) sum += byte(a >> shift) * byte(b >> shift);
    return sum;
}

//: shuffle_words
// Shuffles a value of any type, a word at a time.
template <class Type, class Shuffle> __device__ Type shuffle_words(Type value, int lane, Shuffle shuffle) {
    int words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int &word : words) word = shuffle(word, lane);
    return __builtin_memcpy((void *)&value, words, sizeof value), value;
}

//: pairwise
// Applies a function of two halves to two pairs.
template <class Pair, class Function> __host__ __device__ Pair pairwise(Pair a, Pair b, Function function) {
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

//: ordered_unequal
// As CUDA's __hne, it is false for a NaN. AMD's is true.
__host__ __device__ inline bool ordered_unequal(float a, float b) { return a < b || a > b; }

//: bfloat16_shuffles
#include <hip/hip_bf16.h>
// ROCm 6 has no shuffles for bfloat16, so these move its bits.
#define SHUFFLE_BITS(name, Type, Lane) \
    template <class = void> __device__ Type name(Type value, Lane lane, int width) { \
        int bits = 0; \
        __builtin_memcpy(&bits, &value, sizeof value); \
        bits = name(bits, lane, width); \
        return __builtin_memcpy((void *)&value, &bits, sizeof value), value; \
    }
#define SHUFFLE_BFLOATS(name, Lane) SHUFFLE_BITS(name, __hip_bfloat16, Lane) SHUFFLE_BITS(name, __hip_bfloat162, Lane)
SHUFFLE_BFLOATS(__shfl, int) SHUFFLE_BFLOATS(__shfl_xor, int) SHUFFLE_BFLOATS(__shfl_up, unsigned) SHUFFLE_BFLOATS(__shfl_down, unsigned)
#undef SHUFFLE_BFLOATS
#undef SHUFFLE_BITS

//: common_min
#include <math.h>
#include <type_traits>
// As CUDA's min: two numbers are compared in their common type, and a NaN is passed over.
template <class A, class B> __host__ __device__ auto common_min(A a, B b) {
    if constexpr (!std::is_arithmetic_v<A> || !std::is_arithmetic_v<B>) return b < a ? b : a;
    else if constexpr (std::is_floating_point_v<decltype(a + b)>) return fmin(decltype(a + b)(a), decltype(a + b)(b));
    else return b < a ? +b : +a;
}

//: common_max
#include <math.h>
#include <type_traits>
// As CUDA's max: two numbers are compared in their common type, and a NaN is passed over.
template <class A, class B> __host__ __device__ auto common_max(A a, B b) {
    if constexpr (!std::is_arithmetic_v<A> || !std::is_arithmetic_v<B>) return a < b ? b : a;
    else if constexpr (std::is_floating_point_v<decltype(a + b)>) return fmax(decltype(a + b)(a), decltype(a + b)(b));
    else return a < b ? +b : +a;
}

//: kept_error take_last_error peek_at_last_error pending_error
// ROCm 6 forgets an error at the next call. These keep it until it is asked for, as CUDA does.
inline thread_local hipError_t pending_error = hipSuccess;
inline hipError_t kept_error(hipError_t status) { return status == hipSuccess ? status : pending_error = status; }
inline hipError_t peek_at_last_error() { return (void)kept_error(hipGetLastError()), pending_error; }
inline hipError_t take_last_error() {
    const hipError_t error = peek_at_last_error();
    return pending_error = hipSuccess, error;
}

//: device_major device_minor
// The compute capability whose branches this port takes. AMD's GPUs report numbers with another meaning.
constexpr int device_major = 8, device_minor = 0;

//: device_capability
// Gives a part of that compute capability, if there is such a device.
inline hipError_t device_capability(int *value, hipDeviceAttribute_t part, int device) {
    const hipError_t status = hipDeviceGetAttribute(value, part, device);
    if (status == hipSuccess) *value = part == hipDeviceAttributeComputeCapabilityMajor ? device_major : device_minor;
    return status;
}

//: half2_bits
#include <hip/hip_fp16.h>
// The bits of a pair of halves. The members of HIP's own __half2_raw are no integers.
struct alignas(4) half2_bits {
    unsigned short x, y;
    half2_bits() = default;
    __host__ __device__ half2_bits(unsigned short x, unsigned short y) : x(x), y(y) {}
    __host__ __device__ half2_bits(const __half2 &pair) { __builtin_memcpy((void *)this, &pair, sizeof pair); }
    __host__ __device__ operator __half2() const { return {__builtin_bit_cast(__half, x), __builtin_bit_cast(__half, y)}; }
};

//: fast_exp
// CUDA's __expf. HIP's would flush a subnormal result to 0.
__device__ inline float fast_exp(float x) { return exp2f(x * 1.44269504f); }

//: fast_exp10
// CUDA's __exp10f. HIP's would flush a subnormal result to 0.
__device__ inline float fast_exp10(float x) { return exp2f(x * 3.32192809f); }
