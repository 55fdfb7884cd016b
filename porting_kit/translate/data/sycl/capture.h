// Stream capture. In a program that has it, each call that gives work to a stream asks whether that is being captured.

//: capture_status not_capturing capturing capture_failed
// Whether a stream's work goes into a graph.
enum capture_status { not_capturing, capturing, capture_failed };

//: is_captured
// Whether a stream's work goes into a graph.
inline bool is_captured(stream_t stream) { return stream && stream->captured.capture; }

//: begin_capture
#include <atomic>
// From here on the stream's work goes into a graph, after `count` of its nodes.
inline void begin_capture(stream_t stream, graph_t graph = nullptr, const node_t *after = nullptr, size_t count = 0) {
    static std::atomic<unsigned long long> captures;
    if (!stream || is_captured(stream)) return void(last_error = sycl_status(stream ? 401 : 900));
    stream->captured = {std::make_shared<capture_state>(capture_state{graph ? graph : new graph_state, ++captures}), {after, after + count}};
}

//: end_capture
// Returns the graph, or null if the capture has failed. The streams that joined it leave it too.
inline graph_t end_capture(stream_t stream) {
    if (!is_captured(stream)) return last_error = sycl_status(401), nullptr;
    const std::shared_ptr<capture_state> capture = stream->captured.capture;
    const std::lock_guard held(streams_lock);  //? has-threads
    for (stream_state &other : all_streams)
        if (other.captured.capture == capture) other.captured = {};
    return capture->failed ? last_error = sycl_status(901), nullptr : capture->graph;
}

//: describe_capture
// Each result but the first may be left out.
inline void describe_capture(stream_t stream, capture_status *status, unsigned long long *id = nullptr, graph_t *graph = nullptr,
                             const node_t **after = nullptr, size_t *count = nullptr) {
    if (!is_captured(stream)) return void(*status = not_capturing);
    const capture_point &point = stream->captured;
    *status = point.capture->failed ? capture_failed : capturing;
    if (id) *id = point.capture->id;
    if (graph) *graph = point.capture->graph;
    if (after) *after = point.nodes.data();
    if (count) *count = point.nodes.size();
}

//: capture_after
#include <algorithm>
// The stream's next node depends on these too, or on these alone.
inline void capture_after(stream_t stream, const node_t *nodes, size_t count, bool alone = false) {
    std::vector<node_t> all = alone ? std::vector<node_t>() : stream->captured.nodes;
    for (size_t i = 0; i < count; ++i)
        if (std::find(all.begin(), all.end(), nodes[i]) == all.end()) all.push_back(nodes[i]);
    stream->captured.nodes = all;
}

//: exchange_capture_mode
#include <utility>
// The port allows every call during a capture, so it only keeps the mode.
inline void exchange_capture_mode(int *mode) {
    thread_local int kept = 0;
    std::swap(*mode, kept);
}

//: in_stream
// Submits the work, or makes a node of it if the stream is being captured.
inline void in_stream(stream_t stream, node_work work) {
    if (!is_captured(stream)) return work.submit(stream);
    capture_point &point = stream->captured;
    point.nodes = {add_node(point.capture->graph, point.nodes.data(), point.nodes.size(), std::move(work))};
}

//: launch_in_stream
// Launches a kernel, or makes a node of the launch if its stream is being captured.
template <class... Types> void launch_in_stream(void (*kernel)(launch, Types...), launch config, std::enable_if_t<true, Types>... arguments) {
    node_kernel(kernel);  //? cudaGraphKernelNodeGetParams
    is_captured(config.stream) ? in_stream(config.stream, launch_work(kernel, config, arguments...)) : kernel(config, arguments...);
}

//: call_in_stream
// The same for a kernel that its arguments choose: a template, or one with overloads or default arguments.
template <class Call, class... Types> void call_in_stream(Call call, launch config, Types... arguments) {
    in_stream(config.stream, {kernel_node, [=](stream_t stream) mutable { config.stream = stream, call(config, arguments...); }});
}

//: launch_packed_in_stream
// Launches or captures a kernel whose arguments are given as an array of their addresses.
template <class... Types> void launch_packed_in_stream(void (*kernel)(launch, Types...), launch config, void **values) {
    in_stream(config.stream, packed_work(node_kernel(kernel), config, values, std::index_sequence_for<Types...>()));
}

//: copy_in_stream
// Copies, or makes a node of the copy if the stream is being captured.
inline void copy_in_stream(stream_t stream, void *to, const void *from, size_t bytes) {
    is_captured(stream) ? in_stream(stream, copy_work(to, from, bytes)) : copy_async(queue_of(stream), to, from, bytes);
}

//: record_in_stream
// In a capture an event only marks the nodes so far, unless it is external.
inline void record_in_stream(stream_t stream, event_t event, bool external = false) {
    if (is_captured(stream) && external) return in_stream(stream, record_work(event));
    is_captured(stream) ? void(event->captured = stream->captured) : (event->captured = {}, event->record(queue_of(stream)));
}

//: wait_in_stream
// A stream that waits for a captured event joins that capture.
inline void wait_in_stream(stream_t stream, event_t event, bool external = false) {
    if (is_captured(stream) && external) return in_stream(stream, wait_work(event));
    if (!event->captured.capture) return is_captured(stream) ? void() : run_after(queue_of(stream), event);
    stream->captured.capture = event->captured.capture;
    capture_after(stream, event->captured.nodes.data(), event->captured.nodes.size());
}

//: wait_for_stream
// As in CUDA, a wait for a stream that is being captured fails, and so does the capture.
inline void wait_for_stream(stream_t stream) {
    if (is_captured(stream)) return void((stream->captured.capture->failed = true, last_error = sycl_status(900)));
    queue_of(stream).wait_and_throw();
}

//: stream_held stream_among
// The stream that a library's call is given, as an argument or in a handle.
inline stream_t *stream_held(stream_t &stream, int) { return &stream; }
template <class Handle> auto stream_held(Handle *&handle, int) -> decltype(&handle->stream) { return handle ? &handle->stream : nullptr; }
template <class Type> stream_t *stream_held(Type &, long) { return nullptr; }
template <class... Types> stream_t *stream_among(Types &...arguments) {
    stream_t *last = nullptr;
    for (stream_t *held : {last, stream_held(arguments, 0)...}) last = held ? held : last;
    return last;
}

//: kept_argument
#include <cstring>
// An argument of a library's captured call. A handle, a descriptor or a factor on the host counts as it was at the call.
template <class Type> struct kept_argument {
    Type value;
    std::shared_ptr<void> copy;
    kept_argument(Type given) : value(given) {
        using pointee = std::remove_cv_t<std::remove_pointer_t<Type>>;
        if constexpr (std::is_pointer_v<Type> && !std::is_same_v<Type, stream_t> && (std::is_void_v<pointee> || std::is_trivially_copyable_v<pointee>)) {
            constexpr size_t bytes = sizeof(std::conditional_t<std::is_void_v<pointee>, double[2], pointee>);
            if (!given || sycl::get_pointer_type(given, q.get_context()) != sycl::usm::alloc::unknown) return;
            copy = std::shared_ptr<std::max_align_t[]>(new std::max_align_t[bytes / sizeof(std::max_align_t) + 1]);
            value = static_cast<Type>(std::memcpy(copy.get(), given, bytes));
        }
    }
};

//: library_call_in_stream
#include <tuple>
#include <utility>
// Calls a library, or makes a node of the call if its stream is being captured.
template <class Call, class... Types> void library_call_in_stream(Call call, Types... arguments) {
    const stream_t *const given = stream_among(arguments...);
    if (!given || !is_captured(*given)) return void(call(arguments...));
    const auto submit = [call](stream_t stream, auto &...kept) mutable {
        const stream_t earlier = std::exchange(*stream_among(kept.value...), stream);
        call(kept.value...);
        *stream_among(kept.value...) = earlier;
    };
    in_stream(*given, {kernel_node, [submit = submit, kept = std::make_tuple(kept_argument<Types>(arguments)...)](stream_t stream) mutable {
        std::apply([&](auto &...each) { submit(stream, each...); }, kept);
    }});
}

//: algorithm_in_stream
// The same for one of CUB's algorithms. With no room it only says how much it needs, and so is never captured.
template <class Call, class... Types> sycl_status algorithm_in_stream(Call call, void *room, size_t &bytes, Types... arguments) {
    const stream_t *const given = stream_among(arguments...);
    if (!room || !given || !is_captured(*given)) return call(room, bytes, arguments...);
    return library_call_in_stream([=](auto &...kept) mutable { call(room, bytes, kept...); }, arguments...), sycl_success;
}
