// C++ that makes a SYCL port hard. Each kernel fills one row of 64 ints; test_features.py has NumPy's.
#include <sycl/sycl.hpp>
#include <atomic>
#include <cstdio>
#include <utility>

struct alignas(16) int4 { int x, y, z, w; };

#ifdef __SYCL_DEVICE_ONLY__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

enum sycl_status : int {
    sycl_success = 0, sycl_invalid_value = 1, sycl_out_of_memory = 2, sycl_invalid_launch = 9, sycl_invalid_device = 101,
    sycl_not_ready = 600, sycl_failure = 999
};

inline thread_local sycl_status last_error = sycl_success;
inline std::atomic<sycl_status> sticky_error = sycl_success;  // of work that failed on the device, and never cleared

// wait_and_throw calls this with the errors of work that has failed since it was submitted.
inline void keep_async_errors(sycl::exception_list errors) {
    for (const std::exception_ptr &thrown : errors) try {
        sticky_error = last_error = sycl_failure;
        std::rethrow_exception(thrown);
    } catch (const std::exception &error) { std::fprintf(stderr, "%s\n", error.what()); }
}

inline sycl::queue q_{keep_async_errors, sycl::property::queue::in_order{}};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}
    sycl::queue &queue() const { return q_; }
    sycl::nd_range<3> range() const {
        const sycl::range<3> local(block.z, block.y, block.x);
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};
    }
};

inline sycl::nd_item<3> this_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }

// Local memory of no fixed type, aligned for any.
using local_chunk = sycl::uint4;
inline size_t local_chunks(size_t bytes) { return (bytes ? bytes - 1 : 0) / sizeof(local_chunk) + 1; }
inline void *local_address(const sycl::local_accessor<local_chunk> &memory) { return &memory[0]; }

// A variable in the device's memory, which starts as zero or as `value`.
template <class Type> Type &device_variable(Type *memory) {
    q_.memset((void *)memory, 0, sizeof(Type)).wait();
    return *memory;
}
template <class Type> Type &device_variable(Type *memory, const std::remove_reference_t<Type> &value) {
    q_.memcpy((void *)memory, (const void *)&value, sizeof(Type)).wait();
    return *memory;
}

template <class Global, class Type> bool publish(Global &global, Type *address) {
    q_.copy(&address, global).wait();
    return true;
}

// Gives a call the status that CUDA would return. One that succeeds leaves the last error as it was.
#define SYCL_TRY(...) sycl_try([&] { __VA_ARGS__; })
template <class Action> sycl_status sycl_try(Action action) try {
    const sycl_status earlier = std::exchange(last_error, sticky_error);
    action();
    return last_error ? last_error : std::exchange(last_error, earlier);
} catch (const sycl::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return last_error = sycl_failure;
}

#define LANE unsigned(item_.get_local_id(2))
#define BOTH inline
#define MIRROR(array) (array[63 - LANE])

namespace tuning {
static auto &offsets = device_variable(sycl::malloc_device<int[2]>(1, q_), {100, 200});
}
const int primes[3] = {2, 3, 5};
static auto &q = device_variable(sycl::malloc_device<int>(1, q_), 7);
static auto &item = device_variable(sycl::malloc_device<int>(1, q_), 11);
sycl::ext::oneapi::experimental::device_global<decltype(&item)> item_global;
static const bool item_published = publish(item_global, &item);

struct alignas(16) Pair {
    int first, second;
    int sum(decltype(q) q) const { return first + second + q; }
    int operator()(int k) const { const auto item_ = this_item(); auto &item = *item_global.get(); return first * k + item + LANE; }
};

template <class T>
struct SharedMemory {
    operator T *() {
        void *dynamic_shared = *sycl::ext::oneapi::group_local_memory_for_overwrite<local_chunk[49152 / sizeof(local_chunk)]>(this_item().get_group());
        auto *raw = static_cast<int *>(dynamic_shared);
        return (T *)raw;
    }
};

BOTH int where() {
#ifdef __SYCL_DEVICE_ONLY__
    const auto item_ = this_item();
#endif
#ifdef __SYCL_DEVICE_ONLY__
#if DEVICE_ARCH >= 700
    return LANE;
#endif
#endif
    return -1;
}

int mirrored(sycl::nd_item<3> item_, int (&mirrored_ring)[64], int value, int bias = 1);

template <class T>
T rotated(sycl::nd_item<3> item_, T value) {
    auto &ring = *sycl::ext::oneapi::group_local_memory_for_overwrite<T[64]>(item_.get_group());
    ring[LANE] = value;
    sycl::group_barrier(item_.get_group());
    return ring[(LANE + 1) % 64];
}

int mirrored(sycl::nd_item<3> item_, int (&mirrored_ring)[64], int value, int bias) {
    auto &ring = mirrored_ring;
    ring[LANE] = value;
    sycl::group_barrier(item_.get_group());
    return MIRROR(ring) + bias;
}

void advance(sycl::nd_item<3> item_, int *&pointer) { pointer += LANE; }
int from_pool(sycl::nd_item<3> item_, void *dynamic_shared) { auto *pool = static_cast<int *>(dynamic_shared); return MIRROR(pool); }

extern "C" void helpers(launch config_, int *out) {
    config_.queue().submit([&](sycl::handler &cgh) {
        sycl::local_accessor<int[64], 0> mirrored_ring_local(cgh);
        cgh.parallel_for(config_.range(), [=, offsets_address = &tuning::offsets](sycl::nd_item<3> item_) {
            auto &offsets = *offsets_address;
            int (&mirrored_ring)[64] = mirrored_ring_local;
            out[LANE] = mirrored(item_, mirrored_ring, rotated(item_, int(LANE))) + offsets[LANE % 2];
        });
    });
}

void changed_parameters(launch config_, int *out, int n, Pair pair, int *config)
{   // every parameter is changed
    config_.queue().parallel_for(config_.range(), [=, q_address = &q, out_given = out, n_given = n, pair_given = pair, config_given = config](sycl::nd_item<3> item_) {
        auto &q = *q_address;
        auto out = out_given;
        auto n = n_given;
        auto pair = pair_given;
        auto config = config_given;
        advance(item_, out);
        n *= 2;
        pair.first += LANE;
        *out = n + pair.sum(q) + pair(2) + primes[LANE % 3] + (config++ == nullptr);
    });
}

void local_types(launch config_, int *out) {
    config_.queue().submit([&](sycl::handler &cgh) {
        const int half = 32;
        typedef int Cell;
        enum { rows = 2 };
        sycl::local_accessor<Cell[rows][half], 0> cells_local(cgh);
        sycl::local_accessor<Cell, 0> count_local(cgh);
        sycl::local_accessor<local_chunk> bytes_local(local_chunks(sizeof(char[64])), cgh);
        cgh.parallel_for(config_.range(), [=](sycl::nd_item<3> item_) {
            Cell (&cells)[rows][half] = cells_local;
            Cell &count = count_local;
            auto &bytes = *static_cast<char (*)[64]>(local_address(bytes_local));
            if (LANE == 0) count = sizeof cells;
            (&cells[0][0])[LANE] = LANE;
            bytes[LANE] = 1;
            sycl::group_barrier(item_.get_group());
            auto row_of = [&](int k) { return k / half + unsigned(item_.get_group(2)); };
            out[LANE] = count + cells[1 - row_of(LANE)][LANE % half] + (reinterpret_cast<int4 *>(bytes)[1].y == 0x01010101);
        });
    });
}

void file_scope_pool(launch config_, int *out) {
    config_.queue().submit([&](sycl::handler &cgh) {
        sycl::local_accessor<local_chunk> dynamic_local(local_chunks(config_.local_bytes), cgh);
        cgh.parallel_for(config_.range(), [=](sycl::nd_item<3> item_) {
            void *dynamic_shared = local_address(dynamic_local);
            auto *pool = static_cast<int *>(dynamic_shared);
            pool[LANE] = 3 * where();
            sycl::group_barrier(item_.get_group());
            out[LANE] = from_pool(item_, dynamic_shared);
        });
    });
}

template <class T>
void groups(launch config_, T *out) {
    config_.queue().parallel_for(config_.range(), [=](sycl::nd_item<3> item_) {
        sycl::group<3> block = item_.get_group();
        T *tile = SharedMemory<T>();
        tile[unsigned(block.get_local_linear_id())] = dim3(item_.get_local_id(2), item_.get_local_id(1), item_.get_local_id(0)).x + unsigned(block.get_local_linear_range());
        sycl::group_barrier(block);
        const T value = MIRROR(tile);
        sycl::group_barrier(block);
        out[LANE] = value;
    });
}
template void groups<float>(launch config_, float *);

void nothing(launch config_) {
    config_.queue().parallel_for(config_.range(), [=](sycl::nd_item<3> item_) {
    });
}

int main() {
    int *out;
    out = sycl::malloc_device<int>(5 * 64, q_);
    helpers(launch(1, 64), out);
    changed_parameters(launch(1,  // one block
                         64), out + 64, 5, Pair{1, 2}, NULL);
    local_types(launch(1, 64), out + 128);
    file_scope_pool(launch(1, 64, 64 * sizeof(int)), out + 192);
    groups(launch(1, 64, 64 * sizeof(int)), out + 256);
    if (where() == -1) nothing(launch(1, 1));
    else {}
    return SYCL_TRY(q_.wait_and_throw());
}
