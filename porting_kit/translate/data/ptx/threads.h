// What PTX's memory accesses, collectives and barriers become.

//: thread_in_block
__device__ inline unsigned thread_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

//: lane_in_warp
__device__ inline unsigned lane_in_warp() { return thread_in_block() % 32; }

//: global_timer
// Nanoseconds. AMD's steady clock counts at 25 MHz up to gfx90a, and at 100 MHz since. Elsewhere a cycle stands for one.
__device__ inline long long global_timer() {
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)  //? for-hip
    return 40 * wall_clock64();  //? for-hip
#elif defined(__AMDGCN__)  //? for-hip
    return 10 * wall_clock64();  //? for-hip
#if defined(__SYCL_CUDA_ARCH__)  //? for-sycl
    return __nvvm_read_ptx_sreg_globaltimer();  //? for-sycl
#elif defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)  //? for-sycl
    return 40 * __builtin_readsteadycounter();  //? for-sycl
#elif defined(__AMDGCN__)  //? for-sycl
    return 10 * __builtin_readsteadycounter();  //? for-sycl
#else
    return clock64();
#endif
}

//: thread_carry
// The carry flag, where it passes from one function to another.
__device__ inline bool &thread_carry() {
    __shared__ bool carry_flags[1024];
    return carry_flags[thread_in_block()];
}

//: shared_address
// PTX's address of shared memory has 32 bits. Here they are the pointer's low ones.
__device__ inline size_t shared_address(const void *pointer) { return unsigned(size_t(pointer)); }

//: shared_pointer
// Any pointer into shared memory has the other bits.
__device__ inline char *shared_pointer(unsigned address) {
    extern __shared__ char shared_anchor[];  //? for-hip
    __shared__ char shared_anchor[1];  //? for-sycl
    const size_t near = size_t(&shared_anchor[0]);
    return (char *)(near + int(address - unsigned(near)));
}

//: load_vector
template <class Type, class... To> __device__ void load_vector(const void *from, To &...to) {
    const auto vector = *static_cast<const registers<Type, sizeof...(To)> *>(from);
    int index = 0;
    (put(to, vector.at[index++]), ...);
}

//: store_vector
template <class Type, int count> __device__ void store_vector(void *to, registers<Type, count> vector) { *static_cast<registers<Type, count> *>(to) = vector; }

//: load_relaxed
template <class Type> __device__ Type load_relaxed(const void *from) { return __atomic_load_n(static_cast<const Type *>(from), __ATOMIC_RELAXED); } //? for-hip
// SYCL has no atomics of 8 or 16 bits, so this reads the aligned word that holds such a value. //? for-sycl
template <class Type> __device__ Type load_relaxed(const void *from) { //? for-sycl
    const size_t skipped = reinterpret_cast<size_t>(from) % 4; //? for-sycl
    if constexpr (sizeof(Type) >= 4) return __atomic_load_n(static_cast<const Type *>(from), __ATOMIC_RELAXED); //? for-sycl
    else return Type(load_relaxed<unsigned>(static_cast<const char *>(from) - skipped) >> 8 * skipped); //? for-sycl
} //? for-sycl

//: store_relaxed
template <class Type> __device__ void store_relaxed(void *to, Type value) { __atomic_store_n(static_cast<Type *>(to), value, __ATOMIC_RELAXED); } //? for-hip
// SYCL has no atomics of 8 or 16 bits, so this exchanges the aligned word that holds such a value. //? for-sycl
template <class Type> __device__ void store_relaxed(void *to, Type value) { //? for-sycl
    if constexpr (sizeof(Type) >= 4) { //? for-sycl
        __atomic_store_n(static_cast<Type *>(to), value, __ATOMIC_RELAXED); //? for-sycl
    } else { //? for-sycl
        const unsigned skipped = reinterpret_cast<size_t>(to) % 4, own = ((1u << 8 * sizeof(Type)) - 1) << 8 * skipped; //? for-sycl
        unsigned *const word = (unsigned *)(static_cast<char *>(to) - skipped), old = __atomic_load_n(word, __ATOMIC_RELAXED); //? for-sycl
        for (unsigned seen; (seen = atomicCAS(word, old, (old & ~own) | (unsigned(value) << 8 * skipped & own))) != old;) old = seen; //? for-sycl
    } //? for-sycl
} //? for-sycl

//: copy_to_shared
// The copy is made at once, so there is nothing to wait for. Bytes past `read` are zeros.
__device__ inline void copy_to_shared(void *to, const void *from, unsigned bytes, unsigned read = 16) {
    if (read >= bytes)
        for (unsigned word = 0; word < bytes / 4; ++word) static_cast<unsigned *>(to)[word] = static_cast<const unsigned *>(from)[word];
    else
        for (unsigned at = 0; at < bytes; ++at) static_cast<char *>(to)[at] = at < read ? static_cast<const char *>(from)[at] : 0;
}

//: shuffle_way lanes_up lanes_down lanes_across one_lane shuffle_bounded
// PTX's shuffle. `bounds` has the last lane that may be read, and above it the bits that name a segment.
enum shuffle_way { lanes_up, lanes_down, lanes_across, one_lane };
__device__ inline unsigned shuffle_bounded(shuffle_way way, unsigned mask, unsigned value, unsigned step, unsigned bounds, bool *is_within = nullptr) {
    const int lane = lane_in_warp(), by = step % 32, within = ~bounds >> 8 & 31, start = lane & ~within, limit = start + (bounds & within);
    const int source = way == lanes_up ? lane - by : way == lanes_down ? lane + by : way == lanes_across ? lane ^ by : start + (by & within);
    const bool valid = way == lanes_up ? source >= limit : source <= limit;
    if (is_within) *is_within = valid;
    return __shfl_sync(mask, value, valid ? source : lane);
}

//: reduce_bits
template <class Function> __device__ unsigned reduce_bits(unsigned mask, unsigned value, Function function) {
    const unsigned others = __ballot_sync(mask, true) & ~(1u << lane_in_warp());
    unsigned result = value;
    for (int lane = 0; lane < 32; ++lane) {
        const unsigned theirs = __shfl_sync(mask, value, others >> lane & 1 ? lane : lane_in_warp());
        if (others >> lane & 1) result = function(result, theirs);
    }
    return result;
}

//: named_barriers reset_named_barriers arrive_at_barrier wait_at_barrier
// AMD's GPUs have one barrier for a block, so these are counters: the phase above 16 bits, and below it who has come.
__device__ inline unsigned *named_barriers() {
    __shared__ unsigned barrier_counters[16];
    return barrier_counters;
}
__device__ inline void reset_named_barriers() {
    for (unsigned name = thread_in_block(); name < 16; name += blockDim.x * blockDim.y * blockDim.z) named_barriers()[name] = 0;
    __syncthreads();
}
__device__ inline unsigned arrive_at_barrier(unsigned name, unsigned threads) {
    unsigned *counter = named_barriers() + name, old = 0;
    __syncwarp();
    __threadfence_block();
    if (lane_in_warp() == 0)
        for (unsigned seen; (seen = atomicCAS(counter, old, (old & 0xffff) + 32 < threads ? old + 32 : (old | 0xffff) + 1)) != old;) old = seen;
    return __shfl_sync(~0u, old >> 16, 0);
}
__device__ inline void wait_at_barrier(unsigned name, unsigned threads) {
    for (const unsigned phase = arrive_at_barrier(name, threads); load_relaxed<unsigned>(named_barriers() + name) >> 16 == phase;) {}
    __threadfence_block();
}

//: start_phases
// An mbarrier as one word: the phase's parity, then 15 bits for the arrivals of each phase, and 15 for those still to come.
__device__ inline void start_phases(void *barrier, unsigned count) { *static_cast<unsigned *>(barrier) = count << 16 | count << 1; }

//: arrive_in_phase
// Returns the word as it was.
__device__ inline unsigned arrive_in_phase(void *barrier, unsigned count = 1, bool leaves = false) {
    __threadfence_block();
    for (unsigned old = load_relaxed<unsigned>(barrier), seen;; old = seen) {
        const unsigned next = old - (count << 16) - (leaves ? count << 1 : 0);
        if ((seen = atomicCAS(static_cast<unsigned *>(barrier), old, next >> 16 ? next : (next >> 1 << 16 | next) ^ 1)) == old) return old;
    }
}

//: phase_is_over
__device__ inline bool phase_is_over(void *barrier, unsigned state) {
    // Without this, a work-item that waits may keep the others from ever arriving.  //? for-sycl
    __syncthreads();  //? for-sycl
    const bool is_over = (load_relaxed<unsigned>(barrier) ^ state) & 1;
    __threadfence_block();
    return is_over;
}

//: load_matrices
// Each lane gets two elements of each 8x8 matrix. Lane 8 * i + j has the address of row j of matrix i.
template <bool transposed, class... To> __device__ void load_matrices(const void *row, To &...to) {
    const unsigned quad = lane_in_warp() / 4, pair = lane_in_warp() % 4 * 2;
    unsigned words[sizeof...(To)];
    __syncwarp();
    for (unsigned matrix = 0; matrix < sizeof...(To); ++matrix) {
        const size_t first = __shfl_sync(~0u, size_t(row), 8 * matrix + (transposed ? pair : quad));
        const size_t second = transposed ? __shfl_sync(~0u, size_t(row), 8 * matrix + pair + 1) : first + 2;
        const unsigned column = transposed ? quad : pair;
        words[matrix] = ((const uint16_t *)first)[column] | unsigned(((const uint16_t *)second)[column]) << 16;
    }
    __syncwarp();
    int index = 0;
    (put(to, words[index++]), ...);
}

//: transpose_matrix
// Of an 8x8 matrix of which each lane holds two elements.
__device__ inline unsigned transpose_matrix(unsigned pair) {
    const unsigned lane = lane_in_warp(), source = lane % 4 * 8 + lane / 8, picked = lane & 4 ? 0x7632 : 0x5410;
    const unsigned upper = __shfl_sync(~0u, pair, source), lower = __shfl_sync(~0u, pair, source + 4);
    return __byte_perm(upper, lower, picked);
}

//: of_type
#include <type_traits>
// How a register holds a matrix's elements.
template <class Type> struct of_type {
    static constexpr int count = 1;
    __device__ static auto element(Type held, int) { return std::conditional_t<std::is_integral_v<Type>, int64_t, Type>(held); }
    template <class Sum> __device__ static Type packed(const Sum *sums) { return Type(sums[0]); }
};

//: of_clamped_ints
struct of_clamped_ints : of_type<int> {
    __device__ static int packed(const int64_t *sums) { return saturate_to<int>(sums[0]); }
};

//: of_halves
struct of_halves {
    static constexpr int count = 2;
    __device__ static float element(unsigned held, int index) { return from_half(held >> 16 * index); }
    __device__ static unsigned packed(const float *sums) { return to_half(sums[0]) | to_half(sums[1]) << 16; }
};

//: of_bfloats
struct of_bfloats {
    static constexpr int count = 2;
    __device__ static float element(unsigned held, int index) { return from_bfloat(held >> 16 * index); }
};

//: of_tensor_floats
struct of_tensor_floats {
    static constexpr int count = 1;
    __device__ static float element(unsigned held, int) { return __uint_as_float(held >> 13 << 13); }
};

//: of_integers
template <class Word, int bits> struct of_integers {
    static constexpr int count = 32 / bits;
    __device__ static int element(unsigned held, int index) { return int(bit_field(Word(held), bits * index, bits)); }
};

//: multiply_tiles
// d = a * b + c, with the elements where mma.sync has them. Four lanes in a row hold a row of `a` and a column of `b`.
template <class InResult, class InLeft, class InRight, class InAddend, class Word, int a_count, int b_count, class Addend, int c_count, class... To>
__device__ void multiply_tiles(registers<Word, a_count> a, registers<Word, b_count> b, registers<Addend, c_count> c, To &...d) {
    constexpr int rows = a_count / b_count;
    const int lane = lane_in_warp();
    decltype(InAddend::element(c.at[0], 0)) sums[2 * rows];
    for (int i = 0; i < 2 * rows; ++i) sums[i] = InAddend::element(c.at[i / InAddend::count], i % InAddend::count);
    // Kernels have hundreds of these, and unrolled shuffles take a SYCL runtime minutes to compile.  //? for-sycl
#pragma unroll 1  //? for-sycl
    for (int step = 0; step < 4 * b_count; ++step) {
        const Word even = __shfl_sync(~0u, b.at[step / 4], lane % 4 * 8 + step % 4), odd = __shfl_sync(~0u, b.at[step / 4], lane % 4 * 8 + 4 + step % 4);
        for (int row = 0; row < rows; ++row) {
            const Word left = __shfl_sync(~0u, a.at[step / 4 * rows + row], (lane & ~3) + step % 4);
            for (int i = 0; i < InLeft::count; ++i) {
                sums[2 * row] += InLeft::element(left, i) * InRight::element(even, i);
                sums[2 * row + 1] += InLeft::element(left, i) * InRight::element(odd, i);
            }
        }
    }
    int index = 0;
    (put(d, InResult::packed(sums + InResult::count * index++)), ...);
}
