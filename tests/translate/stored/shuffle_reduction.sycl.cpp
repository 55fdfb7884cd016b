#include <sycl/sycl.hpp>
#include <atomic>
#include <cstdio>
#include <utility>
#include <cstdlib>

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

inline sycl::queue q{keep_async_errors, sycl::property::queue::in_order{}};

// Null means that memory ran out, unless nothing was asked for.
template <class Type> Type *unless_refused(Type *memory, size_t count) { return count && !memory ? last_error = sycl_out_of_memory, nullptr : memory; }

inline void *checked_malloc_device(size_t bytes, sycl::queue &queue) { return unless_refused(sycl::malloc_device(bytes, queue), bytes); }
template <class Type> Type *checked_malloc_device(size_t count, sycl::queue &queue) { return unless_refused(sycl::malloc_device<Type>(count, queue), count); }

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}
    sycl::queue &queue() const { return q; }
    sycl::nd_range<1> range_1d() const {
        if ((grid.y | grid.z | block.y | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no y or z");
        return {size_t(grid.x) * block.x, block.x};
    }
};

inline const char *error_string(sycl_status status) {
    return status == sycl_success ? "no error" : status == sycl_out_of_memory ? "out of memory"
         : status == sycl_invalid_value ? "invalid argument" : status == sycl_invalid_device ? "invalid device ordinal"
         : status == sycl_not_ready ? "device not ready" : "SYCL exception";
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

constexpr int warp_lanes = 32;

template <class Type>
using device_atomic = sycl::atomic_ref<Type, sycl::memory_order::relaxed, sycl::memory_scope::device>;

template <class Type> Type atomicAdd(Type *at, std::common_type_t<Type> value) { return device_atomic<Type>(*at).fetch_add(value); }

#ifndef SUB_GROUP_SIZE
#ifdef __GFX9__  // AMD's GPUs with 64 lanes, where the warp functions work on each 32 apart
#define SUB_GROUP_SIZE 64
#else
#define SUB_GROUP_SIZE 32
#endif
#endif

#ifndef __LIBSYCL_MAJOR_VERSION  // DPC++ refuses a size of sub-group that the device lacks. Others ignore the request.
inline const bool has_warps = [] {
    for (size_t size : q.get_device().get_info<sycl::info::device::sub_group_sizes>())
        if (size != 32 && size != 64) std::fprintf(stderr, "This program needs sub-groups of 32 or 64, not %zu\n", size), std::exit(1);
    return true;
}();
#endif

// Without this, Intel's CPU compiler may skip the lanes that store nothing, though others read their values.
inline void keep_all_lanes() {
#ifdef __SPIR__
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::sub_group);
#endif
}

// Reads the lane `offset` away. A lane that would read past a partial sub-group keeps its own value.
template <class Type> Type read_lane(sycl::sub_group group, Type value, int offset) {
    const unsigned lane = group.get_local_linear_id(), source = lane + offset;
    keep_all_lanes();
    return sycl::select_from_group(group, value, source < group.get_local_linear_range() ? source : lane);
}

template <class Item, class Type> auto shuffle_down(Item item, Type value, int delta, int width = warp_lanes) {
    const int lane = item.get_sub_group().get_local_linear_id() % width;
    return read_lane(item.get_sub_group(), +value, lane + delta < width ? delta : 0);
}

#include "common.h"

#define FULL_MASK 0xffffffff

float warp_sum(sycl::nd_item<1> item, float value) {
    for (int offset = warp_lanes / 2; offset > 0; offset /= 2) value += shuffle_down(item, value, offset);
    return value;
}

float block_sum(sycl::nd_item<1> item, float (&of_warp)[32], float value) {
    int lane = item.get_local_id(0) % warp_lanes, warp = item.get_local_id(0) / warp_lanes;
    value = warp_sum(item, value);
    if (lane == 0) of_warp[warp] = value;
    sycl::group_barrier(item.get_group());
    value = unsigned(item.get_local_id(0)) < item.get_local_range(0) / warp_lanes ? of_warp[lane] : 0.0f;
    const bool inside = warp == 0;
    if (const auto lanes_result = warp_sum(item, value); inside) value = lanes_result;
    return value;
}

// Blocks add to the total in any order, so its last bits change from run to run.
void total(launch config, const float *in, float *out, int n) {
    config.queue().submit([&](sycl::handler &cgh) {
        sycl::local_accessor<float[32], 0> of_warp_local(cgh);
        cgh.parallel_for(config.range_1d(), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(SUB_GROUP_SIZE)]] {
            float (&of_warp)[32] = of_warp_local;
            int i = item.get_global_id(0);
            float sum = block_sum(item, of_warp, i < n ? in[i] * 1.5f : 0.0f);
            if (item.get_local_id(0) == 0) atomicAdd(out, sum);
        });
    });
}

int main(int argc, char **argv) {
    const int n = 100000;
    std::vector<float> in = samples<float>(n, 1);
    float *d_in, *d_out, out = 0;
    CHECK(SYCL_TRY(d_in = checked_malloc_device<float>(n, q)));
    CHECK(SYCL_TRY(d_out = checked_malloc_device<float>(1, q)));
    CHECK(SYCL_TRY(q.memcpy(d_in, in.data(), n * sizeof(float)).wait_and_throw()));
    CHECK(SYCL_TRY(q.memset(d_out, 0, sizeof(float)).wait_and_throw()));
    total(launch((n + 127) / 128, 128), d_in, d_out, n);
    CHECK(SYCL_TRY(q.memcpy(&out, d_out, sizeof(float)).wait_and_throw()));
    return finish(argc, argv, &out, 1);
}
