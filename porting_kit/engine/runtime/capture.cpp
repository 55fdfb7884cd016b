// Stream capture: work that is given to a stream becomes a graph's nodes, and events become its edges.
#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "graph.h"
#include "streams.h"

namespace pk {

enum Mode { global, thread_local_only, relaxed };

struct Capture {
    Graph *graph;
    bool owns_graph;
    int mode;
    uint64_t id;
    std::vector<std::shared_ptr<Stream>> streams;  // first the one that it began in, and none once it has ended
    std::thread::id thread = std::this_thread::get_id();
    bool is_invalidated = false;
};

namespace {

auto &under_way() {
    static auto &only = *new std::set<std::shared_ptr<Capture>>;
    return only;
}

thread_local int threads_mode = global;

int invalidate(Capture &capture, Error error, const std::string &what) {
    return std::exchange(capture.is_invalidated, true) ? fail(error) : note_misuse(error, what);
}

// Each capture that `forbids` the call.
template <class Test> int invalidate_each(Test forbids, Error error, const std::string &what) {
    int result = success;
    for (const auto &capture : under_way())
        if (forbids(*capture)) result = invalidate(*capture, error, what);
    return result;
}

bool has_stream(const Capture &capture, bool only_blocking) {
    return std::any_of(capture.streams.begin(), capture.streams.end(), [&](const auto &stream) {
        return stream->device == current_device() && (stream->blocking || !only_blocking);
    });
}

void add_dependencies(CapturePoint &point, Node *const *nodes, size_t count) {
    for (size_t index = 0; index < count; ++index)
        if (!std::count(point.nodes.begin(), point.nodes.end(), nodes[index])) point.nodes.push_back(nodes[index]);
}

// Whether the stream that it began in comes after the work of every other.
bool is_joined(const Capture &capture) {
    std::set<Node *> reached;
    for (std::vector<Node *> next = capture.streams[0]->captured.nodes; !next.empty();) {
        Node *const node = next.back();
        next.pop_back();
        if (reached.insert(node).second) next.insert(next.end(), node->dependencies.begin(), node->dependencies.end());
    }
    for (const auto &stream : capture.streams)
        for (Node *node : stream->captured.nodes)
            if (!reached.count(node)) return false;
    return true;
}

// A box is copied slice by slice.
Operation merged(const std::vector<std::unique_ptr<Node>> &nodes) {
    Operation whole = nodes[0]->operation;
    NodeParameters &box = whole.parameters;
    box.slices = nodes.size(), box.to_rows = box.from_rows = box.shape.height;
    if (nodes.size() == 1) return whole;
    if (const NodeParameters &second = nodes[1]->operation.parameters; box.type == NodeType::copy) {
        box.to_rows = (uintptr_t(second.to) - uintptr_t(box.to)) / box.shape.to_pitch;
        box.from_rows = (uintptr_t(second.from) - uintptr_t(box.from)) / box.shape.from_pitch;
    }
    std::vector<std::function<int(Stream *)>> parts;
    for (const auto &node : nodes) parts.push_back(node->operation.submit);
    whole.submit = [parts](Stream *stream) {
        int error = success;
        for (const auto &part : parts) error = error ? error : part(stream);
        return error;
    };
    return whole;
}

}  // namespace

int note_misuse(int error, const std::string &what) {
    if (static std::set<std::string> &noted = *new std::set<std::string>; noted.insert(what).second)
        record::Entry("misuse").text("what", what).text("frames", record::call_stack());
    return fail(error);
}

bool is_capturing(Stream *stream) { return stream && stream->captured.capture; }

int admit(Stream *stream) {
    if (!is_stream(stream)) return fail(invalid_handle);
    if (is_capturing(stream)) return stream->captured.capture->is_invalidated ? fail(capture_invalidated) : success;
    if (stream || under_way().empty()) return success;
    return invalidate_each([](const Capture &capture) { return has_stream(capture, true); }, capture_implicit,
                           "this uses the default stream, which would wait for a stream that is being captured");
}

int capture(Stream *stream, Operation operation) {
    operation.stack = record::timing() ? "" : record::call_stack(), operation.device = stream->device;
    CapturePoint &point = stream->captured;
    point.nodes = {point.capture->graph->add(std::move(operation), point.nodes)};
    return success;
}

int operation_of(NodeWork work, Operation *operation) {
    static Stream *const own = [] {
        Stream *made;
        return create_stream(&made, non_blocking), made;
    }();
    Graph parts;
    own->device = current_device();
    own->captured = {std::make_shared<Capture>(Capture{&parts})};
    const int error = work.give(work.call, own);
    own->captured = {};
    if (!error && !parts.nodes.empty()) *operation = merged(parts.nodes);
    return error;
}

int refuse_in_capture(Stream *stream, const char *what) {
    if (const int error = admit(stream); error || !is_capturing(stream)) return error;
    return invalidate(*stream->captured.capture, capture_unsupported,
                      std::string("this ") + what + " a stream that is being captured");
}

int refuse_in_any_capture(const char *what) {
    return invalidate_each([](const Capture &capture) { return has_stream(capture, false); }, capture_unsupported,
                           std::string("this ") + what + " while a stream is being captured");
}

int refuse_if_unsafe(const char *what) {
    if (threads_mode == relaxed || under_way().empty()) return success;
    const auto forbids = [](const Capture &capture) {
        return capture.thread == std::this_thread::get_id() ? capture.mode != relaxed
                                                            : capture.mode == global && threads_mode == global;
    };
    return invalidate_each(forbids, capture_unsupported,
                           std::string("this ") + what + " during a capture whose mode is not relaxed");
}

int refuse_captured(const Event &event) {
    Capture &capture = *event.captured.capture;
    const char *const what = "this uses an event that was last recorded in a capture, and so never happens";
    return capture.streams.empty() ? note_misuse(invalid_value, what) : invalidate(capture, captured_event, what);
}

int wait_for_captured(Stream *stream, const Event &event) {
    const std::shared_ptr<Capture> &theirs = event.captured.capture;
    if (!theirs && !event.mark.stream) return success;
    if (!theirs)
        return invalidate(*stream->captured.capture, capture_isolation,
                          "a stream that is being captured waits for an event from outside the capture");
    if (theirs->streams.empty()) return refuse_captured(event);
    if (!stream) return invalidate(*theirs, capture_implicit, "the default stream cannot join a capture");
    if (is_capturing(stream) && stream->captured.capture != theirs) {
        theirs->is_invalidated = true;
        return invalidate(*stream->captured.capture, capture_merge, "this would merge two captures");
    }
    if (!is_capturing(stream)) stream->captured = {theirs}, theirs->streams.push_back(stream->shared_from_this());
    return add_dependencies(stream->captured, event.captured.nodes.data(), event.captured.nodes.size()), success;
}

int begin_capture(Stream *stream, int mode, Graph *graph, Node *const *dependencies, size_t count) {
    static uint64_t captures = 0;
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    if (!stream) return note_misuse(capture_unsupported, "the default stream cannot be captured");
    if (is_capturing(stream)) return note_misuse(illegal_state, "this stream is being captured already");
    if (mode < global || mode > relaxed || (graph && !(is_graph(graph) && graph->holds(dependencies, count))))
        return fail(invalid_value);
    const Capture begun{graph ? graph : new Graph, !graph, mode, ++captures, {stream->shared_from_this()}};
    stream->captured = {std::make_shared<Capture>(begun), {dependencies, dependencies + count}};
    return under_way().insert(stream->captured.capture), success;
}

int end_capture(Stream *stream, Graph **graph) {
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    if (!is_capturing(stream)) return note_misuse(illegal_state, "this stream is not being captured");
    const std::shared_ptr<Capture> capture = stream->captured.capture;
    if (capture->streams[0].get() != stream)
        return invalidate(*capture, capture_unmatched, "a capture must end in the stream that it began in");
    if (capture->mode != relaxed && capture->thread != std::this_thread::get_id())
        return note_misuse(capture_wrong_thread, "a capture must end in the thread that began it");
    int error = capture->is_invalidated ? fail(capture_invalidated) : success;
    if (!error && !is_joined(*capture))
        error = note_misuse(capture_unjoined, "a stream that joined this capture has work that nothing waits for");
    for (const auto &joined : std::exchange(capture->streams, {})) joined->captured = {};
    under_way().erase(capture);
    if (graph) *graph = error ? nullptr : capture->graph;
    if ((error || !graph) && capture->owns_graph) delete capture->graph;
    return error;
}

int describe_capture(CaptureInfo *info, Stream *stream) {
    enum { none, active, invalidated };
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    *info = {none};
    for (const auto &capture : under_way())
        if (!stream && has_stream(*capture, true)) return fail(capture_implicit);
    if (!is_capturing(stream)) return success;
    const auto &[capture, nodes] = stream->captured;
    *info = {capture->is_invalidated ? invalidated : active, capture->id, capture->graph, nodes.data(), nodes.size()};
    return success;
}

int change_capture_dependencies(Stream *stream, Node *const *dependencies, size_t count, unsigned replaces) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream)) return error;
    if (!is_capturing(stream)) return fail(illegal_state);
    if (replaces > 1 || !stream->captured.capture->graph->holds(dependencies, count)) return fail(invalid_value);
    const std::vector<Node *> given(dependencies, dependencies + count);  // which may be the stream's own
    if (replaces) stream->captured.nodes.clear();
    return add_dependencies(stream->captured, given.data(), count), success;
}

int exchange_capture_mode(int *mode) {
    if (!mode || *mode < global || *mode > relaxed) return fail(invalid_value);
    return std::swap(*mode, threads_mode), success;
}

}  // namespace pk
