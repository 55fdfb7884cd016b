// Queues, launches, memory, events and errors.

//: DEVICE_ARCH
#ifdef __SYCL_DEVICE_ONLY__
#define DEVICE_ARCH 800  // the compute capability whose branches this port takes
#endif

//: API_LEVEL
#define API_LEVEL 12000  // the CUDA version whose branches this port takes

//: q
inline sycl::queue q{sycl::property::queue::in_order{}};

//: dim3
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}  //? uint3
    constexpr operator uint3() const { return {x, y, z}; }  //? uint3
};

//: blocking_stream non_blocking_stream
enum { blocking_stream, non_blocking_stream };

//: stream_state stream_t all_streams streams_lock
#include <list>
#include <mutex>  //? has-threads
struct stream_state {
    bool blocking;
    sycl::queue queue{q.get_context(), q.get_device(), sycl::property::queue::in_order{}};
};
using stream_t = stream_state *;  // null is the default stream, q
inline std::list<stream_state> all_streams;
inline std::mutex streams_lock;  //? has-threads

//: queue_of
// The default stream and the blocking streams wait for each other.
inline sycl::queue &queue_of(stream_t stream = nullptr) {
    if (stream && stream->blocking) q.wait();
    if (stream) return stream->queue;
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &other : all_streams)
        if (other.blocking) other.queue.wait();
    return q;
}

//: create_stream
inline stream_t create_stream(unsigned flags = blocking_stream) {
    const std::lock_guard held(streams_lock);  //? has-threads
    return &all_streams.emplace_back(stream_state{flags == blocking_stream});
}

//: thread_stream
// The calling thread's own stream.
inline stream_t thread_stream() {
    thread_local const stream_t own = create_stream();
    return own;
}

//: stream_flags
// What a stream was created with.
inline unsigned stream_flags(stream_t stream) { return stream && !stream->blocking ? non_blocking_stream : blocking_stream; }

//: destroy_stream
inline void destroy_stream(stream_t stream) {
    stream->queue.wait();
    const std::lock_guard held(streams_lock);  //? has-threads
    all_streams.remove_if([&](const stream_state &other) { return &other == stream; });
}

//: wait_for_all_queues
inline void wait_for_all_queues() {
    q.wait();
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &stream : all_streams) stream.queue.wait();
}

//: launch
// A kernel's grid and block. SYCL lists the dimensions the other way round: x is the last.
struct launch {
    dim3 grid, block;
    size_t local_bytes;
    stream_t stream;  //? has-streams
    launch(dim3 grid, dim3 block, size_t local_bytes = 0, stream_t stream = nullptr)  //? has-streams
        : grid(grid), block(block), local_bytes(local_bytes), stream(stream) {}  //? has-streams
    launch(dim3 grid, dim3 block, size_t local_bytes = 0) : grid(grid), block(block), local_bytes(local_bytes) {}  //? !has-streams
    sycl::queue &queue() const { return queue_of(stream); }  //? has-streams
    sycl::queue &queue() const { return q; }  //? !has-streams
    sycl::nd_range<3> range() const {
        const sycl::range<3> local(block.z, block.y, block.x);  //? !flat-blocks
        const sycl::range<3> local(1, 1, block.x * block.y * block.z);  //? flat-blocks
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};
    }
};

//: shaped_item
// A sub-group may not span the rows of a work-group, as a warp does. So blocks are launched as one row, and this gives
// them their shape back.
struct shaped_item : sycl::nd_item<3> {
    dim3 block;
    size_t get_local_range(int dimension) const { return dimension == 2 ? block.x : dimension == 1 ? block.y : block.z; }
    size_t get_local_id(int dimension) const {
        const unsigned rank = get_local_linear_id();
        return dimension == 2 ? rank % block.x : dimension == 1 ? rank / block.x % block.y : rank / block.x / block.y;
    }
};

//: this_item
inline sycl::nd_item<3> this_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }

//: local_chunk local_chunks local_address
// Local memory of no fixed type, aligned for any.
using local_chunk = sycl::uint4;
inline size_t local_chunks(size_t bytes) { return bytes / sizeof(local_chunk) + 1; }
inline void *local_address(const sycl::local_accessor<local_chunk> &memory) { return &memory[0]; }

//: wait_and_free
inline void wait_and_free(const void *memory) {
    q.wait();  //? !has-streams
    wait_for_all_queues();  //? has-streams
    // CUDA only refuses a pointer that is not its own, where SYCL may crash.
    if (sycl::get_pointer_type(memory, q.get_context()) != sycl::usm::alloc::unknown) sycl::free(const_cast<void *>(memory), q);
}

//: copy_kind host_to_host host_to_device device_to_host device_to_device any_direction
enum copy_kind { host_to_host, host_to_device, device_to_host, device_to_device, any_direction };

//: copy_async
// As in CUDA, a copy of pageable memory is done with that memory when the call returns.
inline void copy_async(sycl::queue &queue, void *to, const void *from, size_t bytes) {
    sycl::event copied = queue.memcpy(to, from, bytes);
    for (const void *side : {static_cast<const void *>(to), from})
        if (sycl::get_pointer_type(side, queue.get_context()) == sycl::usm::alloc::unknown) copied.wait();
}

//: row_pitch
inline size_t row_pitch(size_t width) { return (width + 511) / 512 * 512; }

//: copy_rows
inline void copy_rows(sycl::queue &queue, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                      size_t height) {
    for (size_t row = 0; row < height; ++row)
        queue.memcpy(static_cast<char *>(to) + row * to_pitch, static_cast<const char *>(from) + row * from_pitch, width);
    queue.wait();
}

//: set_rows
inline void set_rows(sycl::queue &queue, void *to, size_t pitch, int value, size_t width, size_t height) {
    for (size_t row = 0; row < height; ++row) queue.memset(static_cast<char *>(to) + row * pitch, value, width);
    queue.wait();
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

//: timed_event event_t
#include <chrono>
#include <memory>
struct timed_event {
    using clock = std::chrono::steady_clock;
    sycl::event done;
    std::shared_ptr<clock::time_point> time = std::make_shared<clock::time_point>();
    void record(sycl::queue &queue) {
        done = queue.submit([&](sycl::handler &cgh) { cgh.host_task([time = time] { *time = clock::now(); }); });
    }
};
using event_t = timed_event *;

//: elapsed_ms
inline float elapsed_ms(event_t start, event_t end) {
    sycl::event::wait({start->done, end->done});
    return std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
}

//: run_after
inline void run_after(sycl::queue &queue, event_t event) {
    queue.submit([&](sycl::handler &cgh) {
        cgh.depends_on(event->done);
        cgh.host_task([] {});
    });
}

//: host_function
using host_function = void (*)(void *);

//: run_on_host
inline void run_on_host(sycl::queue &queue, host_function function, void *data) {
    queue.submit([&](sycl::handler &cgh) { cgh.host_task([=] { function(data); }); });
}

//: sycl_status sycl_success sycl_out_of_memory sycl_not_ready sycl_failure
enum sycl_status : int { sycl_success = 0, sycl_out_of_memory = 2, sycl_not_ready = 600, sycl_failure = 999 };

//: last_error
inline thread_local sycl_status last_error = sycl_success;

//: take_last_error
#include <utility>
inline sycl_status take_last_error() { return std::exchange(last_error, sycl_success); }

//: error_string
inline const char *error_string(sycl_status status) {
    return status == sycl_success ? "no error" : status == sycl_out_of_memory ? "out of memory"
         : status == sycl_not_ready ? "device not ready" : "SYCL exception";
}

//: error_name
inline const char *error_name(sycl_status status) { return status == sycl_success ? "sycl_success" : "sycl_failure"; }

//: sycl_try SYCL_TRY
#include <cstdio>
// Turns an exception, or an allocation that gives null, into a status.
#define SYCL_TRY(...) sycl_try([&] { return __VA_ARGS__; })
template <class Action> sycl_status sycl_try(Action action) try {
    if constexpr (std::is_pointer_v<decltype(action())>) return action() ? sycl_success : last_error = sycl_out_of_memory;
    else return action(), sycl_success;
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
inline sycl_status query_queue(sycl::queue &queue) { return queue.wait(), sycl_success; }

//: stream_callback add_callback
// A function that the host calls once the stream's earlier work is done.
using stream_callback = void (*)(stream_t, sycl_status, void *);
inline void add_callback(stream_t stream, stream_callback function, void *data) {
    queue_of(stream).submit([&](sycl::handler &cgh) { cgh.host_task([=] { function(stream, sycl_success, data); }); });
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
    if (config.range().get_group_range().size() > q.get_device().get_info<sycl::info::device::max_compute_units>())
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
    return {sycl::malloc_device(pitch * size.height * size.depth, q), pitch, size.width, size.height};
}

//: copy_box
// SYCL 2020 has no three-dimensional copy for pointers, so this goes slice by slice.
inline void copy_box(sycl::queue &queue, const box_copy *copy) {
    for (size_t z = 0; z < copy->extent.depth; ++z) {
        const auto slice = [z](pitched_pointer memory, position3 at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        copy_rows(queue, slice(copy->dstPtr, copy->dstPos), copy->dstPtr.pitch, slice(copy->srcPtr, copy->srcPos),
                  copy->srcPtr.pitch, copy->extent.width, copy->extent.height);
    }
}

//: set_box
// Fills slices of padded rows.
inline void set_box(sycl::queue &queue, pitched_pointer memory, int value, extent3 size) {
    for (size_t z = 0; z < size.depth; ++z)
        set_rows(queue, static_cast<char *>(memory.ptr) + z * memory.ysize * memory.pitch, memory.pitch, value, size.width, size.height);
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
        case sycl::usm::alloc::device: return {device_memory, 0, at, nullptr};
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
