// What a graph's copy nodes copy. NVIDIA's runtime says so for each. AMD's does only for a box, so its are noted as
// made.
#include <map>
#include <mutex>

#include "vendor.h"

using namespace pk::vendor;

std::vector<Rows> pk::vendor::slices_of(const GPU(Memcpy3DParms) &box) {
    std::vector<Rows> slices;
    for (size_t z = 0; z < box.extent.depth && !box.srcArray && !box.dstArray; ++z) {
        const auto slice = [z](const GPU(PitchedPtr) &memory, const GPU(Pos) &at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        slices.push_back({slice(box.dstPtr, box.dstPos), slice(box.srcPtr, box.srcPos), box.extent.width,
                          box.extent.height, box.dstPtr.pitch, box.srcPtr.pitch});
    }
    return slices;
}

#ifndef PK_AMD
void pk::vendor::note_captured_copy(Stream, const Rows &) {}

std::vector<Rows> pk::vendor::slices_of(Node node, cudaGraphNodeType type) {
    cudaMemcpy3DParms box{};
    if (type == cudaGraphNodeTypeMemcpy) checked("recording a graph", cudaGraphMemcpyNodeGetParams(node, &box));
    return slices_of(box);
}
#else
namespace {

std::recursive_mutex lock;
auto &known() {
    static auto &only = *new std::map<Node, std::vector<Rows> >;
    return only;
}

Status note(Status status, const Node *node, const std::vector<Rows> &slices) {
    const std::lock_guard guard(lock);
    if (status == success) known()[*node] = slices;
    return status;
}

std::vector<Node> nodes_of(Graph graph) {
    size_t count = 0;
    if (graph) hipGraphGetNodes(graph, nullptr, &count);
    std::vector<Node> nodes(count);
    if (count) hipGraphGetNodes(graph, nodes.data(), &count);
    return nodes;
}

}  // namespace

void pk::vendor::note_captured_copy(Stream stream, const Rows &rows) {
    hipStreamCaptureStatus state;
    unsigned long long id;
    Graph graph;
    const Node *last;
    size_t count = 0;
    if (hipStreamGetCaptureInfo_v2(stream, &state, &id, &graph, &last, &count) == success && count == 1)
        note(success, last, {rows});
}

std::vector<Rows> pk::vendor::slices_of(Node node, hipGraphNodeType type) {
    const std::lock_guard guard(lock);
    if (type != hipGraphNodeTypeMemcpy && type != hipGraphNodeTypeMemcpyFromSymbol) return {};
    if (known().count(node)) return known()[node];
    return cannot_record("a graph has a copy that AMD's runtime does not describe", success), std::vector<Rows>();
}

#define PLACE Node *node, Graph graph, const Node *after, size_t count
HOOK(hipGraphAddMemcpyNode, (PLACE, const hipMemcpy3DParms *box)) {
    return note(REAL(hipGraphAddMemcpyNode)(node, graph, after, count, box), node, slices_of(*box));
}

HOOK(hipGraphAddMemcpyNode1D, (PLACE, void *to, const void *from, size_t bytes, Kind kind)) {
    return note(REAL(hipGraphAddMemcpyNode1D)(node, graph, after, count, to, from, bytes, kind), node,
                {row(to, from, bytes)});
}

HOOK(hipGraphAddMemcpyNodeFromSymbol, (PLACE, void *to, const void *symbol, size_t bytes, size_t offset, Kind kind)) {
    return note(REAL(hipGraphAddMemcpyNodeFromSymbol)(node, graph, after, count, to, symbol, bytes, offset, kind), node,
                {row(to, address_of(symbol, offset), bytes)});
}

HOOK(hipGraphMemcpyNodeSetParams, (Node node, const hipMemcpy3DParms *box)) {
    return note(REAL(hipGraphMemcpyNodeSetParams)(node, box), &node, slices_of(*box));
}

HOOK(hipGraphMemcpyNodeSetParams1D, (Node node, void *to, const void *from, size_t bytes, Kind kind)) {
    return note(REAL(hipGraphMemcpyNodeSetParams1D)(node, to, from, bytes, kind), &node, {row(to, from, bytes)});
}

HOOK(hipGraphMemcpyNodeSetParamsFromSymbol,
     (Node node, void *to, const void *symbol, size_t bytes, size_t offset, Kind kind)) {
    return note(REAL(hipGraphMemcpyNodeSetParamsFromSymbol)(node, to, symbol, bytes, offset, kind), &node,
                {row(to, address_of(symbol, offset), bytes)});
}

HOOK(hipGraphClone, (Graph * clone, Graph graph)) {
    const Status status = REAL(hipGraphClone)(clone, graph);
    const std::lock_guard guard(lock);
    for (const Node node : status == success ? nodes_of(graph) : std::vector<Node>())
        if (Node copy; known().count(node)) note(hipGraphNodeFindInClone(&copy, node, *clone), &copy, known()[node]);
    return status;
}

HOOK(hipGraphDestroy, (Graph graph)) {
    const std::lock_guard guard(lock);
    for (const Node node : nodes_of(graph)) known().erase(node);
    return REAL(hipGraphDestroy)(graph);
}
#endif
