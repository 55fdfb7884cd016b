// What the helpers for libcu++ ask of HIP.

//: scoped_atomic_ref
#include <atomic>
// An atomic view of a variable, for the threads within `scope`.
template <class Type, int scope = __HIP_MEMORY_SCOPE_SYSTEM> struct scoped_atomic_ref {
    using value_type = Type;  //? value_type
    using Order = std::memory_order;
    static constexpr Order strongest = std::memory_order_seq_cst;
    Type *at;
    __host__ __device__ explicit scoped_atomic_ref(Type &variable) : at(&variable) {}
    __host__ __device__ Type load(Order order = strongest) const { return __hip_atomic_load(at, int(order), scope); }
    __host__ __device__ void store(Type value, Order order = strongest) const { __hip_atomic_store(at, value, int(order), scope); }
    __host__ __device__ operator Type() const { return load(); }
    __host__ __device__ Type operator=(Type value) const { return store(value), value; }
    __host__ __device__ Type exchange(Type value, Order order = strongest) const { return __hip_atomic_exchange(at, value, int(order), scope); }  //? exchange
    __host__ __device__ Type fetch_add(Type value, Order order = strongest) const { return __hip_atomic_fetch_add(at, value, int(order), scope); }
    __host__ __device__ Type fetch_sub(Type value, Order order = strongest) const { return __hip_atomic_fetch_sub(at, value, int(order), scope); }
    __host__ __device__ Type fetch_min(Type value, Order order = strongest) const { return __hip_atomic_fetch_min(at, value, int(order), scope); }  //? fetch_min
    __host__ __device__ Type fetch_max(Type value, Order order = strongest) const { return __hip_atomic_fetch_max(at, value, int(order), scope); }  //? fetch_max
    __host__ __device__ Type fetch_and(Type value, Order order = strongest) const { return __hip_atomic_fetch_and(at, value, int(order), scope); }  //? atomic-and
    __host__ __device__ Type fetch_or(Type value, Order order = strongest) const { return __hip_atomic_fetch_or(at, value, int(order), scope); }  //? atomic-or
    __host__ __device__ Type fetch_xor(Type value, Order order = strongest) const { return __hip_atomic_fetch_xor(at, value, int(order), scope); }  //? atomic-xor
    __host__ __device__ Type operator+=(Type value) const { return fetch_add(value) + value; }
    __host__ __device__ Type operator-=(Type value) const { return fetch_sub(value) - value; }  //? -=
    __host__ __device__ Type operator&=(Type value) const { return fetch_and(value) & value; }  //? &=
    __host__ __device__ Type operator|=(Type value) const { return fetch_or(value) | value; }  //? |=
    __host__ __device__ Type operator^=(Type value) const { return fetch_xor(value) ^ value; }  //? ^=
    __host__ __device__ Type operator++() const { return fetch_add(1) + 1; }  //? ++
    __host__ __device__ Type operator++(int) const { return fetch_add(1); }  //? ++
    __host__ __device__ Type operator--() const { return fetch_sub(1) - 1; }  //? --
    __host__ __device__ Type operator--(int) const { return fetch_sub(1); }  //? --
    __host__ __device__ bool compare_exchange_strong(Type &expected, Type value, Order order, Order on_failure) const {  //? atomic-compare
        return __hip_atomic_compare_exchange_strong(at, &expected, value, int(order), int(on_failure), scope);  //? atomic-compare
    }  //? atomic-compare
    __host__ __device__ bool compare_exchange_strong(Type &expected, Type value, Order order = strongest) const {  //? atomic-compare
        const Order reading = order == std::memory_order_acq_rel ? std::memory_order_acquire : order;  //? atomic-compare
        return compare_exchange_strong(expected, value, order, order == std::memory_order_release ? std::memory_order_relaxed : reading);  //? atomic-compare
    }  //? atomic-compare
    template <class... Orders> __host__ __device__ bool compare_exchange_weak(Type &expected, Type value, Orders... orders) const {  //? compare_exchange_weak
        return compare_exchange_strong(expected, value, orders...);  //? compare_exchange_weak
    }  //? compare_exchange_weak
    __host__ __device__ void wait(Type old, Order order = strongest) const { while (load(order) == old) {} }  //? atomic-wait
    __host__ __device__ void notify_one() const {}  //? notify_one
    __host__ __device__ void notify_all() const {}  //? notify_all
};

//: scoped_fence
#include <atomic>
// HIP's fences are as strong as any order asks for.
__device__ inline void scoped_fence(std::memory_order order, int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    if (order == std::memory_order_relaxed) return;
    if (scope == __HIP_MEMORY_SCOPE_SYSTEM) __threadfence_system();
    else if (scope == __HIP_MEMORY_SCOPE_AGENT) __threadfence();
    else __threadfence_block();
}

//: block_barrier
#include <assert.h>
// Every thread of the block arrives and then waits, so the wait is the block's own barrier.
struct block_barrier {
    struct arrival_token {};
    __device__ friend void init(block_barrier *, unsigned count) { assert(count == blockDim.x * blockDim.y * blockDim.z); }
    __device__ arrival_token arrive() { return {}; }  //? arrive
    __device__ void wait(arrival_token) { __syncthreads(); }  //? arrive
    __device__ void arrive_and_wait() { __syncthreads(); }  //? arrive_and_wait
};

//: block_pipeline
// Every thread of the group both copies and consumes. Copies are done at once, so barriers alone keep the stages apart.
struct block_pipeline {
    bool is_of_block;  // or of a tile
    template <class Group, class State> __device__ block_pipeline(const Group &group, State *)
        : is_of_block(group.size() == blockDim.x * blockDim.y * blockDim.z) { group.sync(); }
    __device__ void producer_acquire() {}
    __device__ void producer_commit() {}
    __device__ void consumer_wait() { is_of_block ? __syncthreads() : warp_barrier(); }
    __device__ void consumer_release() { consumer_wait(); }
    __device__ void quit() {}  //? quit
};

//: span_view
#include <iterator>
// C++20's std::span: a pointer and a count.
template <class Type, size_t fixed = size_t(-1)> struct span_view {
    using element_type = Type;  //? element_type
    using value_type = std::remove_cv_t<Type>;  //? value_type
    Type *items = nullptr;
    size_t count = 0;
    constexpr span_view() = default;
    constexpr span_view(Type *items, size_t count) : items(items), count(count) {}
    template <class End> constexpr span_view(Type *items, End *end) : items(items), count(end - items) {}
    template <class Range, class = decltype(static_cast<Type *>(std::data(std::declval<Range &>())))>
    constexpr span_view(Range &&range) : items(std::data(range)), count(std::size(range)) {}
    constexpr Type &operator[](size_t index) const { return items[index]; }
    constexpr Type *data() const { return items; }
    constexpr size_t size() const { return count; }
    constexpr size_t size_bytes() const { return count * sizeof(Type); }  //? size_bytes
    constexpr bool empty() const { return count == 0; }  //? empty
    constexpr Type *begin() const { return items; }
    constexpr Type *end() const { return items + count; }
    constexpr Type &front() const { return items[0]; }  //? front
    constexpr Type &back() const { return items[count - 1]; }  //? back
    constexpr span_view<Type> first(size_t kept) const { return {items, kept}; }  //? first
    constexpr span_view<Type> last(size_t kept) const { return {end() - kept, kept}; }  //? last
    constexpr span_view<Type> subspan(size_t from, size_t kept = size_t(-1)) const { return {items + from, kept == size_t(-1) ? count - from : kept}; }  //? subspan
    template <size_t kept> constexpr span_view<Type, kept> first() const { return first(kept); }  //? first
    template <size_t kept> constexpr span_view<Type, kept> last() const { return last(kept); }  //? last
    template <size_t from, size_t kept = size_t(-1)> constexpr span_view<Type, kept> subspan() const { return subspan(from, kept); }  //? subspan
};
template <class Range> span_view(Range &&range) -> span_view<std::remove_pointer_t<decltype(std::data(range))>>;
