// The work of each type of a graph's node.

//: kernel_parameters
// A kernel node's launch.
struct kernel_parameters {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};

//: launch_work
#include <tuple>
// A launch, with its own copy of the arguments.
template <class... Types> node_work launch_work(void (*kernel)(launch, Types...), launch config, std::enable_if_t<true, Types>... arguments) {
    const auto values = std::make_shared<std::tuple<Types...>>(arguments...);
    const auto addresses = std::apply([](auto &...value) { return std::make_shared<std::vector<void *>>(std::vector<void *>{(void *)&value...}); }, *values);
    const auto submit = [kernel, config, values, addresses](stream_t stream) mutable {
        config.stream = stream;
        std::apply([&](auto &...value) { kernel(config, value...); }, *values);
    };
    return {kernel_node, submit, kernel_parameters{(void *)kernel, config.grid, config.block, unsigned(config.local_bytes), addresses->data()}};
}

//: node_kernel node_kernels node_kernels_lock packed_work
#include <mutex>  //? has-threads
#include <utility>
// A node names its kernel by a `void *`, so this notes the types of the kernel's parameters.
inline std::map<void *, node_work (*)(const kernel_parameters &)> node_kernels;
inline std::mutex node_kernels_lock;  //? has-threads
template <class... Types, size_t... index> node_work packed_work(void (*kernel)(launch, Types...), launch config, void **values, std::index_sequence<index...>) {
    return launch_work(kernel, config, *static_cast<std::remove_reference_t<Types> *>(values[index])...);
}
template <class... Types> auto node_kernel(void (*kernel)(launch, Types...)) {
    const std::lock_guard held(node_kernels_lock);  //? has-threads
    node_kernels[(void *)kernel] = [](const kernel_parameters &p) {
        return packed_work((void (*)(launch, Types...))p.func, launch(p.gridDim, p.blockDim, p.sharedMemBytes), p.kernelParams, std::index_sequence_for<Types...>());
    };
    return kernel;
}

//: kernel_work
// The launch that a kernel node's parameters describe.
inline node_work kernel_work(const kernel_parameters *given) {
    const std::lock_guard held(node_kernels_lock);  //? has-threads
    if (!node_kernels.count(given->func)) throw sycl::exception(sycl::errc::kernel, "a node's kernel has not been given to node_kernel");
    return node_kernels[given->func](*given);
}

//: copy_work
// A node uses even pageable memory only when it runs.
inline node_work copy_work(void *to, const void *from, size_t bytes) {
    node_work work{copy_node, [=](stream_t stream) { queue_of(stream).memcpy(to, from, bytes); }};
    box_copy box{};  //? cudaGraphMemcpyNodeGetParams
    box.dstPtr = {to, bytes, bytes, 1}, box.srcPtr = {const_cast<void *>(from), bytes, bytes, 1}, box.extent = {bytes, 1, 1}, box.kind = any_direction;  //? cudaGraphMemcpyNodeGetParams
    work.parameters = box;  //? cudaGraphMemcpyNodeGetParams
    return work;
}

//: rows_work
// A copy of rows that have gaps between them.
inline node_work rows_work(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height) {
    return {copy_node, [=](stream_t stream) { copy_rows(queue_of(stream), to, to_pitch, from, from_pitch, width, height); }};
}

//: box_work
// A copy of slices of rows.
inline node_work box_work(const box_copy *given) {
    return {copy_node, [box = *given](stream_t stream) { copy_box(queue_of(stream), &box); }, *given};
}

//: fill_parameters
// A memset node's rows. Its width is in elements of 1, 2 or 4 bytes.
struct fill_parameters {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};

//: fill_work
#include <cstdint>
// Sets each element of each row.
inline node_work fill_work(const fill_parameters *given) {
    const auto submit = [p = *given](stream_t stream) {
        for (size_t row = 0; row < p.height; ++row) {
            void *const start = static_cast<char *>(p.dst) + row * p.pitch;
            if (p.elementSize == 1) queue_of(stream).memset(start, p.value, p.width);
            if (p.elementSize == 2) queue_of(stream).fill(start, std::uint16_t(p.value), p.width);
            if (p.elementSize == 4) queue_of(stream).fill(start, std::uint32_t(p.value), p.width);
        }
    };
    return {fill_node, submit, *given};
}
inline node_work fill_work(void *to, int value, size_t width, size_t height = 1, size_t pitch = 0) {
    const fill_parameters rows{to, pitch, unsigned(value), 1, width, height};
    return fill_work(&rows);
}

//: host_parameters
// A host node's function, and its argument.
struct host_parameters {
    host_function fn;
    void *userData;
};

//: host_work
// A call on the host, once the stream has reached it.
inline node_work host_work(host_function function, void *data) {
    return {host_node, [=](stream_t stream) { run_on_host(queue_of(stream), function, data); }, host_parameters{function, data}};
}
inline node_work host_work(const host_parameters *given) { return host_work(given->fn, given->userData); }

//: child_work
// A copy of a whole graph.
inline node_work child_work(graph_t graph) { return {child_node, nullptr, {}, std::make_shared<graph_state>(*graph)}; }

//: record_work
// Records the event at each launch.
inline node_work record_work(event_t event) { return {record_node, [=](stream_t stream) { event->record(queue_of(stream)); }, event}; }

//: wait_work
// Waits, at each launch, for the event as it was last recorded.
inline node_work wait_work(event_t event) { return {wait_node, [=](stream_t stream) { run_after(queue_of(stream), event); }, event}; }
