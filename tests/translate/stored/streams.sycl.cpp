#include <sycl/sycl.hpp>
#include <atomic>
#include <cstdio>
#include <list>
#include <chrono>
#include <memory>
#include <utility>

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

inline void *checked_malloc_host(size_t bytes, sycl::queue &queue) { return unless_refused(sycl::malloc_host(bytes, queue), bytes); }
template <class Type> Type *checked_malloc_host(size_t count, sycl::queue &queue) { return unless_refused(sycl::malloc_host<Type>(count, queue), count); }

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

enum { blocking_stream, non_blocking_stream };

struct stream_state {
    bool blocking;
    sycl::queue queue{q.get_context(), q.get_device(), keep_async_errors, sycl::property::queue::in_order{}};
};
using stream_t = stream_state *;  // null is the default stream, q
inline std::list<stream_state> all_streams;

// The default stream and the blocking streams wait for each other.
inline sycl::queue &queue_of(stream_t stream = nullptr) {
    if (stream && stream->blocking) q.wait_and_throw();
    if (stream) return stream->queue;
    for (stream_state &other : all_streams)
        if (other.blocking) other.queue.wait_and_throw();
    return q;
}

inline stream_t create_stream(unsigned flags = blocking_stream) {
    return &all_streams.emplace_back(stream_state{flags == blocking_stream});
}

inline void destroy_stream(stream_t stream) {
    stream->queue.wait_and_throw();
    all_streams.remove_if([&](const stream_state &other) { return &other == stream; });
}

inline void wait_for_all_queues() {
    q.wait_and_throw();
    for (stream_state &stream : all_streams) stream.queue.wait_and_throw();
}

// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    stream_t stream;
    launch(dim3 grid, dim3 block, size_t local_bytes = 0, stream_t stream = nullptr)
        : grid(grid), block(block), local_bytes(local_bytes), stream(stream) {}
    sycl::queue &queue() const { return queue_of(stream); }
    sycl::nd_range<1> range_1d() const {
        if ((grid.y | grid.z | block.y | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no y or z");
        return {size_t(grid.x) * block.x, block.x};
    }
};

inline void wait_and_free(const void *memory) {
    wait_for_all_queues();
    // CUDA only refuses a pointer that is not its own, where SYCL may crash.
    if (sycl::get_pointer_type(memory, q.get_context()) != sycl::usm::alloc::unknown) sycl::free(const_cast<void *>(memory), q);
    else if (memory) last_error = sycl_invalid_value;
}

// As in CUDA, a copy of pageable memory is done with that memory when the call returns.
inline void copy_async(sycl::queue &queue, void *to, const void *from, size_t bytes) {
    sycl::event copied = queue.memcpy(to, from, bytes);
    for (const void *side : {static_cast<const void *>(to), from})
        if (sycl::get_pointer_type(side, queue.get_context()) == sycl::usm::alloc::unknown) copied.wait_and_throw();
}

// The host does the work once the queue has reached it.
template <class Work> sycl::event after_queue(sycl::queue &queue, Work work) {
#ifdef __ACPP__  // AdaptiveCpp has no host_task
    return queue.wait_and_throw(), work(), sycl::event();
#else
    return queue.submit([&](sycl::handler &cgh) { cgh.host_task(work); });
#endif
}

struct timed_event {
    using clock = std::chrono::steady_clock;
    sycl::event done;
    std::shared_ptr<clock::time_point> time = std::make_shared<clock::time_point>();
    void record(sycl::queue &queue) { done = after_queue(queue, [time = time] { *time = clock::now(); }); }
};
using event_t = timed_event *;

inline float elapsed_ms(event_t start, event_t end) {
    sycl::event::wait({start->done, end->done});
    return std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
}

inline void run_after(sycl::queue &queue, event_t event) {
#ifndef __ACPP__  // where recording an event has waited for it
    queue.submit([&](sycl::handler &cgh) {
        cgh.depends_on(event->done);
        cgh.host_task([] {});
    });
#endif
}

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

#include "common.h"

void scale(launch config, float *values, float factor, int n) {
    config.queue().parallel_for(config.range_1d(), [=](sycl::nd_item<1> item) {
        int i = item.get_global_id(0);
        if (i < n) values[i] = values[i] * factor + 1.0f;
    });
}

void multiply(launch config, const float *left, const float *right, float *out, int n) {
    config.queue().parallel_for(config.range_1d(), [=](sycl::nd_item<1> item) {
        int i = item.get_global_id(0);
        if (i < n) out[i] = left[i] * right[i];
    });
}

int main(int argc, char **argv) {
    const int n = 4000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> in = samples<float>(2 * n, 1);
    float *pinned, *d_half[2], *d_out;
    stream_t streams[2];
    event_t start, scaled, stop;
    CHECK(SYCL_TRY(pinned = (float *)checked_malloc_host(2 * bytes, q)));
    CHECK(SYCL_TRY(d_out = (float *)checked_malloc_device(bytes, q)));
    CHECK(SYCL_TRY(start = new timed_event));
    CHECK(SYCL_TRY(stop = new timed_event));
    CHECK(SYCL_TRY(scaled = new timed_event));
    memcpy(pinned, in.data(), 2 * bytes);

    CHECK(SYCL_TRY(start->record(queue_of())));
    for (int half = 0; half < 2; ++half) {
        CHECK(SYCL_TRY(streams[half] = create_stream(non_blocking_stream)));
        CHECK(SYCL_TRY(d_half[half] = (decltype(+d_half[half]))checked_malloc_device(bytes, q)));
        CHECK(SYCL_TRY(copy_async(queue_of(streams[half]), d_half[half], pinned + half * n, bytes)));
        scale(launch((n + 127) / 128, 128, 0, streams[half]), d_half[half], 2.0f + half, n);
    }
    CHECK(SYCL_TRY(scaled->record(queue_of(streams[0]))));
    CHECK(SYCL_TRY(run_after(queue_of(streams[1]), scaled)));
    multiply(launch((n + 127) / 128, 128, 0, streams[1]), d_half[0], d_half[1], d_out, n);
    CHECK(SYCL_TRY(queue_of(streams[1]).wait_and_throw()));
    CHECK(SYCL_TRY(copy_async(queue_of(streams[0]), pinned, d_out, bytes)));
    CHECK(SYCL_TRY(stop->record(queue_of(streams[0]))));
    CHECK(SYCL_TRY(stop->done.wait_and_throw()));

    std::vector<float> out(pinned, pinned + n);
    float ms;
    CHECK(SYCL_TRY(ms = elapsed_ms(start, stop)));
    if (argc == 1) printf("%.3f ms, first result %.4f\n", ms, out[0]);
    for (stream_t stream : streams) CHECK(SYCL_TRY(destroy_stream(stream)));
    CHECK(SYCL_TRY(wait_and_free(pinned)));
    return finish(argc, argv, out.data(), n);
}
