// Queues, launches, memory, events and errors.

//: DEVICE_ARCH
#ifdef __SYCL_DEVICE_ONLY__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

//: KERNEL_ARCH
// The compute capability whose branches kernels take. The host's pass must see the same, or their captures would differ.
#define KERNEL_ARCH 800

//: API_LEVEL
#define API_LEVEL 12000  // the CUDA version whose branches this port takes

//: sycl_status sycl_success sycl_invalid_value sycl_out_of_memory sycl_invalid_launch sycl_invalid_device sycl_not_ready sycl_failure
enum sycl_status : int {
    sycl_success = 0, sycl_invalid_value = 1, sycl_out_of_memory = 2, sycl_invalid_launch = 9, sycl_invalid_device = 101,
    sycl_not_ready = 600, sycl_failure = 999
};

//: last_error sticky_error
#include <atomic>
inline thread_local sycl_status last_error = sycl_success;
inline std::atomic<sycl_status> sticky_error = sycl_success;  // of work that failed on the device, and never cleared

//: keep_async_errors
#include <cstdio>
// wait_and_throw calls this with the errors of work that has failed since it was submitted.
inline void keep_async_errors(sycl::exception_list errors) {
    for (const std::exception_ptr &thrown : errors) try {
        sticky_error = last_error = sycl_failure;
        std::rethrow_exception(thrown);
    } catch (const std::exception &error) { std::fprintf(stderr, "%s\n", error.what()); }
}

//: default_queues current_device
#include <vector>
// One for each device of the default device's platform. They share a context, so that memory can be copied between them.
inline std::vector<sycl::queue> default_queues = [] {
    const std::vector<sycl::device> devices = sycl::device().get_platform().get_devices();
    const sycl::context context(devices);
    std::vector<sycl::queue> queues;
    for (const sycl::device &device : devices) queues.emplace_back(context, device, sycl::property::queue::in_order{});  //? !checks-status
    for (const sycl::device &device : devices) queues.emplace_back(context, device, keep_async_errors, sycl::property::queue::in_order{});  //? checks-status
    return queues;
}();
inline int current_device = 0;  //? !has-threads
inline thread_local int current_device = 0;  //? has-threads

//: current_queue
#include <c10/xpu/XPUStream.h>
// PyTorch's own work goes to this queue too, and it runs in order.
inline sycl::queue &current_queue() { return c10::xpu::getCurrentXPUStream().queue(); }

//: q
inline sycl::queue q{sycl::property::queue::in_order{}};  //? !checks-status !has-devices
inline sycl::queue q{keep_async_errors, sycl::property::queue::in_order{}};  //? checks-status !has-devices
inline sycl::queue q = default_queues[0];  //? has-devices !has-threads
inline thread_local sycl::queue &q = *new sycl::queue(default_queues[0]);  // static objects may use it as they end  //? has-devices has-threads

//: unless_refused
// Null means that memory ran out, unless nothing was asked for.
template <class Type> Type *unless_refused(Type *memory, size_t count) { return count && !memory ? last_error = sycl_out_of_memory, nullptr : memory; }

//: checked_malloc_device
inline void *checked_malloc_device(size_t bytes, sycl::queue &queue) { return unless_refused(sycl::malloc_device(bytes, queue), bytes); }
template <class Type> Type *checked_malloc_device(size_t count, sycl::queue &queue) { return unless_refused(sycl::malloc_device<Type>(count, queue), count); }

//: checked_malloc_shared
inline void *checked_malloc_shared(size_t bytes, sycl::queue &queue) { return unless_refused(sycl::malloc_shared(bytes, queue), bytes); }
template <class Type> Type *checked_malloc_shared(size_t count, sycl::queue &queue) { return unless_refused(sycl::malloc_shared<Type>(count, queue), count); }

//: checked_malloc_host
inline void *checked_malloc_host(size_t bytes, sycl::queue &queue) { return unless_refused(sycl::malloc_host(bytes, queue), bytes); }
template <class Type> Type *checked_malloc_host(size_t count, sycl::queue &queue) { return unless_refused(sycl::malloc_host<Type>(count, queue), count); }

//: check_device
// The port has one device, whose number is 0.
inline void check_device(int number) { if (number != 0) last_error = sycl_invalid_device; }

//: dim3
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}  //? uint3
    constexpr operator uint3() const { return {x, y, z}; }  //? uint3
};

//: blocking_stream non_blocking_stream
enum { blocking_stream, non_blocking_stream };

//: capture_state capture_point
#include <memory>
#include <vector>
// A graph that streams are being captured into, and the nodes that a stream's next one will depend on.
struct capture_state {
    struct graph_state *graph;
    unsigned long long id;
    bool failed = false;
};
struct capture_point {
    std::shared_ptr<capture_state> capture;
    std::vector<struct graph_node *> nodes;
};

//: stream_state stream_t all_streams streams_lock
#include <list>
#include <mutex>  //? has-threads
struct stream_state {
    bool blocking;
    sycl::queue queue{q.get_context(), q.get_device(), sycl::property::queue::in_order{}};  //? !checks-status
    sycl::queue queue{q.get_context(), q.get_device(), keep_async_errors, sycl::property::queue::in_order{}};  //? checks-status
    int device = current_device;  //? has-devices
    capture_point captured;  //? has-capture
};
using stream_t = stream_state *;  // null is the default stream, q
inline std::list<stream_state> all_streams;
inline std::mutex streams_lock;  //? has-threads

//: queue_of
// The default stream and the blocking streams wait for each other.
inline sycl::queue &queue_of(stream_t stream = nullptr) {
    if (stream && stream->captured.capture) {  //? has-capture
        stream->captured.capture->failed = true;  //? has-capture
        throw sycl::exception(sycl::errc::invalid, "this call cannot be captured into a graph");  //? has-capture
    }  //? has-capture
    if (stream && stream->blocking) q.wait_and_throw();  //? !has-devices
    if (stream && stream->blocking) default_queues[stream->device].wait_and_throw();  //? has-devices
    if (stream) return stream->queue;
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &other : all_streams)
        if (other.blocking) other.queue.wait_and_throw();  //? !has-devices
        if (other.blocking && other.device == current_device) other.queue.wait_and_throw();  //? has-devices
    return q;
}

//: prefetch_in_stream
#include <vector>
// In the default stream it follows the blocking streams, but the host goes on: a kernel may be waiting for it.
inline void prefetch_in_stream(const void *memory, size_t bytes, stream_t stream = nullptr) {
    if (stream) return void(queue_of(stream).prefetch(memory, bytes));
    std::vector<sycl::event> earlier;
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &other : all_streams)
        if (other.blocking) earlier.push_back(other.queue.prefetch(memory, bytes));  //? !has-devices
        if (other.blocking && other.device == current_device) earlier.push_back(other.queue.prefetch(memory, bytes));  //? has-devices
    q.prefetch(memory, bytes, earlier);
}

//: create_stream
inline stream_t create_stream(unsigned flags = blocking_stream) {
    const std::lock_guard held(streams_lock);  //? has-threads
    return &all_streams.emplace_back(stream_state{flags == blocking_stream});
}

//: thread_stream
// The calling thread's own stream.
inline stream_t thread_stream() {
    thread_local const stream_t own = create_stream();  //? !has-devices
    thread_local std::vector<stream_t> by_device(default_queues.size());  //? has-devices
    stream_t &own = by_device[current_device];  //? has-devices
    if (!own) own = create_stream();  //? has-devices
    return own;
}

//: stream_flags
// What a stream was created with.
inline unsigned stream_flags(stream_t stream) { return stream && !stream->blocking ? non_blocking_stream : blocking_stream; }

//: destroy_stream
inline void destroy_stream(stream_t stream) {
    stream->queue.wait_and_throw();
    const std::lock_guard held(streams_lock);  //? has-threads
    all_streams.remove_if([&](const stream_state &other) { return &other == stream; });
}

//: wait_for_all_queues
inline void wait_for_all_queues() {
    q.wait_and_throw();  //? !has-devices
    for (sycl::queue &queue : default_queues) queue.wait_and_throw();  //? has-devices
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &stream : all_streams) stream.queue.wait_and_throw();
}

//: refuse_if_invalid
// CUDA does not start a kernel whose sizes are outside its limits, and sets the last error. An empty grid runs nothing.
inline void refuse_if_invalid(dim3 &grid, dim3 &block, size_t &local_bytes) {
    const size_t threads = size_t(block.x) * block.y * block.z;
    const bool fits = threads && threads <= 1024 && block.z <= 64 && grid.x && grid.y && grid.z && grid.x < 1u << 31 && (grid.y | grid.z) < 1u << 16;
    if (fits && local_bytes <= 48 << 10) return;  //? !cudaFuncAttributeMaxDynamicSharedMemorySize
    if (fits && local_bytes <= q.get_device().get_info<sycl::info::device::local_mem_size>()) return;  //? cudaFuncAttributeMaxDynamicSharedMemorySize
    last_error = fits ? sycl_invalid_value : sycl_invalid_launch;
    grid = 0, block = 1, local_bytes = 0;
}

//: launch
// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    stream_t stream;  //? has-streams
    launch(dim3 grid, dim3 block, size_t local_bytes = 0, stream_t stream = nullptr)  //? has-streams !checks-launches
        : grid(grid), block(block), local_bytes(local_bytes), stream(stream) {}  //? has-streams !checks-launches
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}  //? !has-streams !checks-launches
    launch(dim3 groups, dim3 items, size_t bytes = 0, stream_t stream = nullptr)  //? has-streams checks-launches
        : grid(groups), block(items), local_bytes(bytes), stream(stream) { refuse_if_invalid(grid, block, local_bytes); }  //? has-streams checks-launches
    launch(dim3 groups, dim3 items, size_t bytes = 0) : grid(groups), block(items), local_bytes(bytes) { refuse_if_invalid(grid, block, local_bytes); }  //? !has-streams checks-launches
    sycl::queue &queue() const { return queue_of(stream); }  //? has-streams
    sycl::queue &queue() const { return q; }  //? !has-streams
    sycl::nd_range<1> range_1d() const {  //? with-range_1d
        if ((grid.y | grid.z | block.y | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no y or z");  //? with-range_1d
        return {size_t(grid.x) * block.x, block.x};  //? with-range_1d
    }  //? with-range_1d
    sycl::nd_range<2> range_2d() const {  //? with-range_2d
        if ((grid.z | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no z");  //? with-range_2d
        return {{size_t(grid.y) * block.y, size_t(grid.x) * block.x}, {block.y, block.x}};  //? with-range_2d
    }  //? with-range_2d
    sycl::nd_range<3> range() const {  //? with-range
        const sycl::range<3> local(block.z, block.y, block.x);  //? with-range
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};  //? with-range
    }  //? with-range
    sycl::nd_range<@RANK> flat_range() const {  //? flat-blocks
        if ((grid.z | block.z) > 1) throw sycl::exception(sycl::errc::nd_range, "this kernel has no z");  //? flat-blocks rank-2
        const sycl::range<2> local(1, block.x * block.y);  //? flat-blocks rank-2
        return {sycl::range<2>(grid.y, grid.x) * local, local};  //? flat-blocks rank-2
        const sycl::range<3> local(1, 1, block.x * block.y * block.z);  //? flat-blocks rank-3
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};  //? flat-blocks rank-3
    }  //? flat-blocks
};

//: shaped_item
// A sub-group may not span the rows of a work-group, as a warp does. So blocks are launched as one row, and this gives
// them their shape back.
struct shaped_item : sycl::nd_item<@RANK> {
    dim3 block;
    size_t get_local_range(int dimension) const { return dimension == 1 ? block.x : block.y; }  //? rank-2
    size_t get_local_range(int dimension) const { return dimension == 2 ? block.x : dimension == 1 ? block.y : block.z; }  //? rank-3
    size_t get_local_id(int dimension) const {
        const unsigned rank = get_local_linear_id();
        return dimension == 1 ? rank % block.x : rank / block.x;  //? rank-2
        return dimension == 2 ? rank % block.x : dimension == 1 ? rank / block.x % block.y : rank / block.x / block.y;  //? rank-3
    }
};

//: this_item
inline sycl::nd_item<@RANK> this_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<@RANK>(); }

//: local_chunk local_chunks local_address
// Local memory of no fixed type, aligned for any.
using local_chunk = sycl::uint4;
inline size_t local_chunks(size_t bytes) { return (bytes ? bytes - 1 : 0) / sizeof(local_chunk) + 1; }
inline void *local_address(const sycl::local_accessor<local_chunk> &memory) { return &memory[0]; }

//: wait_and_free
inline void wait_and_free(const void *memory) {
    q.wait_and_throw();  //? !has-streams
    wait_for_all_queues();  //? has-streams
    // CUDA only refuses a pointer that is not its own, where SYCL may crash.
    if (sycl::get_pointer_type(memory, q.get_context()) != sycl::usm::alloc::unknown) sycl::free(const_cast<void *>(memory), q);
    else if (memory) last_error = sycl_invalid_value;  //? checks-status
}

//: copy_kind host_to_host host_to_device device_to_host device_to_device any_direction
enum copy_kind { host_to_host, host_to_device, device_to_host, device_to_device, any_direction };

//: copy_async
// As in CUDA, a copy of pageable memory is done with that memory when the call returns.
inline void copy_async(sycl::queue &queue, void *to, const void *from, size_t bytes) {
    sycl::event copied = queue.memcpy(to, from, bytes);
    for (const void *side : {static_cast<const void *>(to), from})
        if (sycl::get_pointer_type(side, queue.get_context()) == sycl::usm::alloc::unknown) copied.wait_and_throw();
}

//: row_pitch
inline size_t row_pitch(size_t width) { return (width + 511) / 512 * 512; }

//: copy_rows
inline void copy_rows(sycl::queue &queue, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height) {
#ifdef SYCL_EXT_ONEAPI_MEMCPY2D
    if (width && height) queue.ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, height);
#else  // SYCL 2020 has no two-dimensional copy for pointers
    for (size_t row = 0; row < height; ++row)
        queue.memcpy(static_cast<char *>(to) + row * to_pitch, static_cast<const char *>(from) + row * from_pitch, width);
#endif
    queue.wait_and_throw();
}

//: set_rows
inline void set_rows(sycl::queue &queue, void *to, size_t pitch, int value, size_t width, size_t height) {
#ifdef SYCL_EXT_ONEAPI_MEMCPY2D
    if (width && height) queue.ext_oneapi_memset2d(to, pitch, value, width, height);
#else
    for (size_t row = 0; row < height; ++row) queue.memset(static_cast<char *>(to) + row * pitch, value, width);
#endif
    queue.wait_and_throw();
}

//: device_variable
// A variable in the device's memory, which starts as zero or as `value`.
template <class Type> Type &device_variable(Type *memory) {
    q.memset((void *)memory, 0, sizeof(Type)).wait();
    return *memory;
}
template <class Type> Type &device_variable(Type *memory, const std::remove_reference_t<Type> &value) {
    q.memcpy((void *)memory, (const void *)&value, sizeof(Type)).wait();
    return *memory;
}

//: publish
template <class Global, class Type> bool publish(Global &global, Type *address) {
    q.copy(&address, global).wait();
    return true;
}

//: after_queue
// The host does the work once the queue has reached it.
template <class Work> sycl::event after_queue(sycl::queue &queue, Work work) {
#ifdef __ACPP__  // AdaptiveCpp has no host_task
    return queue.wait_and_throw(), work(), sycl::event();
#else
    return queue.submit([&](sycl::handler &cgh) { cgh.host_task(work); });
#endif
}

//: timed_event event_t
#include <chrono>
#include <memory>
struct timed_event {
    using clock = std::chrono::steady_clock;
    sycl::event done;
    capture_point captured;  //? has-capture
    std::shared_ptr<clock::time_point> time = std::make_shared<clock::time_point>();
    void record(sycl::queue &queue) { done = after_queue(queue, [time = time] { *time = clock::now(); }); }
};
using event_t = timed_event *;

//: elapsed_ms
inline float elapsed_ms(event_t start, event_t end) {
    sycl::event::wait({start->done, end->done});
    return std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
}

//: run_after
inline void run_after(sycl::queue &queue, event_t event) {
#ifndef __ACPP__  // where recording an event has waited for it
    queue.submit([&](sycl::handler &cgh) {
        cgh.depends_on(event->done);
        cgh.host_task([] {});
    });
#endif
}

//: host_function
using host_function = void (*)(void *);

//: run_on_host
inline void run_on_host(sycl::queue &queue, host_function function, void *data) { after_queue(queue, [=] { function(data); }); }

//: take_last_error
#include <utility>
inline sycl_status take_last_error() { return std::exchange(last_error, sticky_error); }

//: error_string
inline const char *error_string(sycl_status status) {
    return status == sycl_success ? "no error" : status == sycl_out_of_memory ? "out of memory"
         : status == sycl_invalid_value ? "invalid argument" : status == sycl_invalid_device ? "invalid device ordinal"
         : status == sycl_invalid_launch ? "invalid configuration argument"  //? checks-launches
         : status == 704 ? "peer access is already enabled" : status == 705 ? "peer access has not been enabled"  //? has-devices
         : status == 900 ? "operation not permitted when stream is capturing"  //? has-capture
         : status == 901 ? "operation failed due to a previous error during capture"  //? has-capture
         : status == sycl_not_ready ? "device not ready" : "SYCL exception";
}

//: error_name
inline const char *error_name(sycl_status status) { return status == sycl_success ? "sycl_success" : "sycl_failure"; }

//: sycl_try SYCL_TRY
#include <cstdio>
#include <utility>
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

//: query_event
inline sycl_status query_event(event_t event) {
    const auto state = event->done.get_info<sycl::info::event::command_execution_status>();
    return state == sycl::info::event_command_status::complete ? sycl_success : sycl_not_ready;
}

//: query_queue
// SYCL 2020 cannot ask whether a queue is idle, so this waits.
inline sycl_status query_queue(sycl::queue &queue) { return SYCL_TRY(queue.wait_and_throw()); }

//: stream_callback add_callback
// A function that the host calls once the stream's earlier work is done.
using stream_callback = void (*)(stream_t, sycl_status, void *);
inline void add_callback(stream_t stream, stream_callback function, void *data) {
    after_queue(queue_of(stream), [=] { function(stream, sycl_success, data); });
}

//: priority_range
// SYCL 2020's queues have one priority.
inline void priority_range(int *least, int *greatest) {
    for (int *priority : {least, greatest})
        if (priority) *priority = 0;
}

//: launch_with unpack_arguments
#include <utility>
// Launches a kernel whose arguments are given as an array of their addresses.
template <class... Types, size_t... index>
void unpack_arguments(void (*kernel)(launch, Types...), launch config, void **values, std::index_sequence<index...>) {
    kernel(config, *static_cast<Types *>(values[index])...);
}
template <class... Types> void launch_with(void (*kernel)(launch, Types...), launch config, void **values) {
    unpack_arguments(kernel, config, values, std::index_sequence_for<Types...>());
}

//: all_resident
// Work-groups that wait for each other must all run at once, so a larger grid is refused and does not hang.
inline launch all_resident(launch config) {
    if (size_t(config.grid.x) * config.grid.y * config.grid.z > q.get_device().get_info<sycl::info::device::max_compute_units>())
        throw sycl::exception(sycl::errc::nd_range, "a cooperative launch has more work-groups than compute units");
    return config;
}

//: extent3 position3 pitched_pointer box_copy
// Memory in slices of padded rows. A width is in bytes.
struct extent3 { size_t width, height, depth; };
struct position3 { size_t x, y, z; };
struct pitched_pointer { void *ptr; size_t pitch, xsize, ysize; };
struct box_copy {
    std::nullptr_t srcArray, dstArray;  //? srcArray
    position3 srcPos, dstPos;
    pitched_pointer srcPtr, dstPtr;
    extent3 extent;
    copy_kind kind;
};

//: allocate_box
// Allocates slices of padded rows.
inline pitched_pointer allocate_box(extent3 size) {
    const size_t pitch = row_pitch(size.width);
    return {sycl::malloc_device(pitch * size.height * size.depth, q), pitch, size.width, size.height};  //? !host-reads !checks-status
    return {sycl::malloc_shared(pitch * size.height * size.depth, q), pitch, size.width, size.height};  //? host-reads !checks-status
    return {checked_malloc_device(pitch * size.height * size.depth, q), pitch, size.width, size.height};  //? !host-reads checks-status
    return {checked_malloc_shared(pitch * size.height * size.depth, q), pitch, size.width, size.height};  //? host-reads checks-status
}

//: copy_box
// SYCL 2020 has no three-dimensional copy for pointers, so this goes slice by slice unless they have no gaps between them.
inline void copy_box(sycl::queue &queue, const box_copy *copy) {
    const bool joined = copy->srcPtr.ysize == copy->extent.height && copy->dstPtr.ysize == copy->extent.height;
    const size_t slices = joined ? copy->extent.depth : 1;
    for (size_t z = 0; z < copy->extent.depth; z += slices) {
        const auto slice = [z](pitched_pointer memory, position3 at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        copy_rows(queue, slice(copy->dstPtr, copy->dstPos), copy->dstPtr.pitch, slice(copy->srcPtr, copy->srcPos),
                  copy->srcPtr.pitch, copy->extent.width, copy->extent.height * slices);
    }
}

//: set_box
// Fills slices of padded rows.
inline void set_box(sycl::queue &queue, pitched_pointer memory, int value, extent3 size) {
    const size_t slices = memory.ysize == size.height ? size.depth : 1;
    for (size_t z = 0; z < size.depth; z += slices)
        set_rows(queue, static_cast<char *>(memory.ptr) + z * memory.ysize * memory.pitch, memory.pitch, value, size.width, size.height * slices);
}

//: memory_kind plain_memory pinned_memory device_memory managed_memory pointer_attributes
// Where a pointer leads.
enum memory_kind { plain_memory, pinned_memory, device_memory, managed_memory };
struct pointer_attributes {
    memory_kind type;
    int device;
    void *devicePointer, *hostPointer;
};

//: describe_pointer
// Asks SYCL which kind of allocation holds an address.
inline pointer_attributes describe_pointer(const void *address) {
    void *const at = const_cast<void *>(address);
    switch (sycl::get_pointer_type(address, q.get_context())) {
        case sycl::usm::alloc::host: return {pinned_memory, 0, at, at};
        case sycl::usm::alloc::device: return {device_memory, 0, at, nullptr};  //? !asks-pointers-device
        case sycl::usm::alloc::device:  //? asks-pointers-device
            for (int number = 0;; ++number)  //? asks-pointers-device
                if (default_queues.at(number).get_device() == sycl::get_pointer_device(address, q.get_context())) return {device_memory, number, at, nullptr};  //? asks-pointers-device
        case sycl::usm::alloc::shared: return {managed_memory, 0, at, at};
        default: return {plain_memory, -2, nullptr, at};
    }
}

//: bytes_of
#include <cstring>
// A kernel's argument as CUDA passes it: its bytes, with no constructor or destructor run for them on the device.
template <class Type> struct bytes_of {
    alignas(Type) unsigned char bytes[sizeof(Type)];
    bytes_of(const Type &given) { std::memcpy(bytes, (const void *)&given, sizeof bytes); }
    Type &value() { return *reinterpret_cast<Type *>(bytes); }
};
