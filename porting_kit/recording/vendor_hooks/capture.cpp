// Stream capture on a GPU, and memory that is allocated in a stream's order or by a graph. All of that is plain device
// memory here, so that the recorder can fill it, and read it at the end.
#include <atomic>
#include <mutex>
#include <set>

#include "vendor.h"

using namespace pk::record;
using namespace pk::vendor;

extern "C" Status REAL(GPU(Malloc))(void **, size_t);
extern "C" Status REAL(GPU(MemsetAsync))(void *, int, size_t, Stream);

namespace {

std::atomic<int> captures;

std::mutex graph_memory_lock;
auto &graph_memory() {
    static auto &only = *new std::set<const void *>;
    return only;
}

// A capture forbids allocating, unless the thread says that it knows better.
template <class Call> Status despite_captures(Call call) {
    GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);
    GPU(ThreadExchangeStreamCaptureMode)(&mode);
    const Status status = call();
    return GPU(ThreadExchangeStreamCaptureMode)(&mode), status;
}

// A launch may use it again after any free, so it stays until the end.
Status allocate_for_graph(void **memory, size_t bytes) {
    const Status status = despite_captures([&] { return GPU(Malloc)(memory, bytes); });
    const std::lock_guard guard(graph_memory_lock);
    return graph_memory().insert(*memory), status;
}

// In the place of a memory node, so that the graph keeps its shape.
Status capture_idle_node(Stream stream) {
    static void *const unused = [] {
        void *byte = nullptr;
        return despite_captures([&] { return REAL(GPU(Malloc))(&byte, 1); }), byte;
    }();
    return REAL(GPU(MemsetAsync))(unused, 0, 1, stream);
}

Status begin_capture(const std::function<Status()> &real) {
    begin(), adopt_variables();
    const Status status = real();
    return captures += status == success, status;
}

Status with_device_figure(Status status, void *value) {
    if (status == success) *static_cast<uint64_t *>(value) = as_device_figure(*static_cast<uint64_t *>(value));
    return status;
}

}  // namespace

namespace pk::vendor {

bool is_any_capturing() { return captures; }

bool is_capturing(Stream stream) {
    GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
    return captures && stream && GPU(StreamIsCapturing)(stream, &status) == success &&
           status != GPU(StreamCaptureStatusNone);
}

bool is_graph_memory(const void *memory) {
    const std::lock_guard guard(graph_memory_lock);
    return memory && graph_memory().count(memory);
}

}  // namespace pk::vendor

HOOK(GPU(StreamBeginCapture), (Stream stream, GPU(StreamCaptureMode) mode)) {
    return begin_capture([&] { return REAL(GPU(StreamBeginCapture))(stream, mode); });
}

HOOK(GPU(StreamEndCapture), (Stream stream, Graph *graph)) {
    const bool was_capturing = is_capturing(stream);
    const Status status = REAL(GPU(StreamEndCapture))(stream, graph);
    return captures -= was_capturing && !is_capturing(stream), status;
}

HOOK(GPU(MallocAsync), (void **memory, size_t bytes, Stream stream)) {
    if (!is_capturing(stream))
        return captures ? despite_captures([&] { return GPU(Malloc)(memory, bytes); }) : GPU(Malloc)(memory, bytes);
    const Status status = allocate_for_graph(memory, bytes);
    return status == success ? capture_idle_node(stream) : status;
}

HOOK(GPU(MallocFromPoolAsync), (void **memory, size_t bytes, GPU(MemPool_t), Stream stream)) {
    return GPU(MallocAsync)(memory, bytes, stream);
}

HOOK(GPU(FreeAsync), (void *memory, Stream stream)) {
    if (is_capturing(stream)) return is_graph_memory(memory) ? capture_idle_node(stream) : GPU(ErrorInvalidValue);
    return captures ? success : GPU(Free)(memory);  // whose wait would end a capture
}

HOOK(GPU(MemPoolGetAttribute), (GPU(MemPool_t) pool, GPU(MemPoolAttr) attribute, void *value)) {
    const Status status = REAL(GPU(MemPoolGetAttribute))(pool, attribute, value);
    return attribute > GPU(MemPoolAttrReleaseThreshold) ? with_device_figure(status, value) : status;
}

#if BY_VENDOR(CUDART_VERSION >= 11040, HIP_VERSION >= 50500000)
HOOK(GPU(GraphAddMemAllocNode),
     (Node * node, Graph graph, const Node *after, size_t count, GPU(MemAllocNodeParams) *given)) {
    const Status status = allocate_for_graph(&given->dptr, given->bytesize);
    return status == success ? GPU(GraphAddEmptyNode)(node, graph, after, count) : status;
}

HOOK(GPU(GraphAddMemFreeNode), (Node * node, Graph graph, const Node *after, size_t count, void *memory)) {
    return is_graph_memory(memory) ? GPU(GraphAddEmptyNode)(node, graph, after, count) : GPU(ErrorInvalidValue);
}

HOOK(GPU(DeviceGetGraphMemAttribute), (int device, GPU(GraphMemAttributeType) attribute, void *value)) {
    return with_device_figure(REAL(GPU(DeviceGetGraphMemAttribute))(device, attribute, value), value);
}
#endif

#if BY_VENDOR(CUDART_VERSION >= 12030, HIP_VERSION >= 60200000)
HOOK(GPU(StreamBeginCaptureToGraph), (Stream stream, Graph graph, const Node *after, const GPU(GraphEdgeData) *edges,
                                      size_t count, GPU(StreamCaptureMode) mode)) {
    return begin_capture(
        [&] { return REAL(GPU(StreamBeginCaptureToGraph))(stream, graph, after, edges, count, mode); });
}
#endif
