// Graphs and stream capture. CUDA and HIP have the same calls, so this is read with the kit's types and with AMD's.
// PK_OWN_STREAM gives the engine's stream for a handle.
#pragma once

#include "pk/graph_engine.h"
#include "pk/pools.h"

namespace pk {
inline Graph *own(GPU(Graph_t) graph) { return (Graph *)graph; }
inline Graph **own(GPU(Graph_t) *graph) { return (Graph **)graph; }
inline Executable *own(GPU(GraphExec_t) executable) { return (Executable *)executable; }
inline Executable **own(GPU(GraphExec_t) *executable) { return (Executable **)executable; }
inline Node *own(GPU(GraphNode_t) node) { return (Node *)node; }
inline Node **own(const GPU(GraphNode_t) *nodes) { return (Node **)nodes; }

inline int kernel_work(const GPU(KernelNodeParams) *p, Stream *stream) {
    if (!p || (p->extra && !p->kernelParams)) return fail(p ? GPU(ErrorNotSupported) : int(invalid_value));
    return launch(p->func, {p->gridDim.x, p->gridDim.y, p->gridDim.z}, {p->blockDim.x, p->blockDim.y, p->blockDim.z},
                  p->kernelParams, p->sharedMemBytes, stream);
}

inline int fill_work(const GPU(MemsetParams) *p, Stream *stream) {
    if (!p || (p->elementSize != 1 && p->elementSize != 2 && p->elementSize != 4) || !p->width || !p->height)
        return fail(invalid_value);
    const size_t bytes = p->width * p->elementSize, pitch = p->height > 1 ? p->pitch : bytes;
    return fill(p->dst, p->value, {bytes, p->height, pitch, pitch}, stream, p->elementSize);
}

inline int allocation_work(GPU(MemAllocNodeParams) *p, Stream *stream) {
    if (!p) return fail(invalid_value);
    unsigned readers = 0;
    for (size_t index = 0; index < p->accessDescCount; ++index) {
        const int reader = device_at(p->accessDescs[index].location);
        if (const int error = check_device(reader)) return error;
        readers |= unsigned(p->accessDescs[index].flags != 0) << reader;
    }
    return allocate_for_graph(&p->dptr, p->bytesize, device_of(p->poolProps), readers, stream);
}

// `read` copies the parameters of a node, which must be of that type.
template <class Result, class Read> int read_node(GPU(GraphNode_t) node, NodeType type, Result *result, Read read) {
    NodeParameters parameters;
    if (const int error = describe_node(&parameters, own(node))) return error;
    if (!result || parameters.type != type) return fail(invalid_value);
    return *result = {}, read(parameters, *result), 0;
}

inline int node_type(GPU(GraphNode_t) node, GPU(GraphNodeType) *type) {
    NodeParameters parameters;
    const int error = describe_node(&parameters, own(node));
    return error ? error : give(type, GPU(GraphNodeType)(parameters.type));
}

inline int capture_info(Stream *stream, GPU(StreamCaptureStatus) *status, unsigned long long *id, GPU(Graph_t) *graph,
                        const GPU(GraphNode_t) **dependencies, size_t *count) {
    CaptureInfo info;
    if (const int error = describe_capture(&info, stream)) return error;
    if (id) *id = info.id;
    if (graph) *graph = (GPU(Graph_t))info.graph;
    if (dependencies) *dependencies = (const GPU(GraphNode_t) *)info.dependencies;
    if (count) *count = info.count;
    return give(status, GPU(StreamCaptureStatus)(info.status));
}
}  // namespace pk

PK_CALL(StreamBeginCapture, (GPU(Stream_t) stream, GPU(StreamCaptureMode) mode), pk::begin_capture(PK_OWN_STREAM(stream), mode))
PK_CALL(StreamBeginCaptureToGraph,
        (GPU(Stream_t) stream, GPU(Graph_t) graph, const GPU(GraphNode_t) *after, const GPU(GraphEdgeData) *, size_t count, GPU(StreamCaptureMode) mode),
        graph ? pk::begin_capture(PK_OWN_STREAM(stream), mode, pk::own(graph), pk::own(after), count) : pk::fail(pk::invalid_value))
PK_CALL(StreamEndCapture, (GPU(Stream_t) stream, GPU(Graph_t) *graph), pk::end_capture(PK_OWN_STREAM(stream), pk::own(graph)))
PK_CALL(StreamIsCapturing, (GPU(Stream_t) stream, GPU(StreamCaptureStatus) *status),
        pk::capture_info(PK_OWN_STREAM(stream), status, nullptr, nullptr, nullptr, nullptr))
PK_CALL(StreamGetCaptureInfo_v2,
        (GPU(Stream_t) stream, GPU(StreamCaptureStatus) *status, unsigned long long *id = nullptr, GPU(Graph_t) *graph = nullptr,
         const GPU(GraphNode_t) **after = nullptr, size_t *count = nullptr),
        pk::capture_info(PK_OWN_STREAM(stream), status, id, graph, after, count))
PK_CALL(StreamUpdateCaptureDependencies, (GPU(Stream_t) stream, GPU(GraphNode_t) *after, size_t count, unsigned flags = 0),
        pk::change_capture_dependencies(PK_OWN_STREAM(stream), pk::own(after), count, flags))
PK_CALL(ThreadExchangeStreamCaptureMode, (GPU(StreamCaptureMode) *mode), pk::exchange_capture_mode((int *)mode))
PK_CALL(EventRecordWithFlags, (GPU(Event_t) event, GPU(Stream_t) stream = nullptr, unsigned flags = 0),
        pk::record_event((pk::Event *)event, PK_OWN_STREAM(stream), flags))

PK_CALL(GraphCreate, (GPU(Graph_t) *graph, unsigned flags), pk::create_graph(pk::own(graph), flags))
PK_CALL(GraphDestroy, (GPU(Graph_t) graph), pk::destroy_graph(pk::own(graph)))
PK_CALL(GraphClone, (GPU(Graph_t) *clone, GPU(Graph_t) graph), pk::clone_graph(pk::own(clone), pk::own(graph)))
PK_CALL(GraphNodeFindInClone, (GPU(GraphNode_t) *found, GPU(GraphNode_t) node, GPU(Graph_t) clone),
        pk::find_in_clone(pk::own(found), pk::own(node), pk::own(clone)))
PK_CALL(GraphDestroyNode, (GPU(GraphNode_t) node), pk::destroy_node(pk::own(node)))
PK_CALL(GraphAddDependencies, (GPU(Graph_t) graph, const GPU(GraphNode_t) *from, const GPU(GraphNode_t) *to, size_t count),
        pk::add_edges(pk::own(graph), pk::own(from), pk::own(to), count))
PK_CALL(GraphRemoveDependencies, (GPU(Graph_t) graph, const GPU(GraphNode_t) *from, const GPU(GraphNode_t) *to, size_t count),
        pk::remove_edges(pk::own(graph), pk::own(from), pk::own(to), count))
PK_CALL(GraphGetNodes, (GPU(Graph_t) graph, GPU(GraphNode_t) *nodes, size_t *count), pk::list_nodes(pk::own(graph), false, pk::own(nodes), count))
PK_CALL(GraphGetRootNodes, (GPU(Graph_t) graph, GPU(GraphNode_t) *nodes, size_t *count), pk::list_nodes(pk::own(graph), true, pk::own(nodes), count))
PK_CALL(GraphGetEdges, (GPU(Graph_t) graph, GPU(GraphNode_t) *from, GPU(GraphNode_t) *to, size_t *count),
        pk::list_edges(pk::own(graph), pk::own(from), pk::own(to), count))
PK_CALL(GraphNodeGetDependencies, (GPU(GraphNode_t) node, GPU(GraphNode_t) *nodes, size_t *count), pk::list_dependencies(pk::own(node), pk::own(nodes), count))
PK_CALL(GraphNodeGetDependentNodes, (GPU(GraphNode_t) node, GPU(GraphNode_t) *nodes, size_t *count), pk::list_dependents(pk::own(node), pk::own(nodes), count))
PK_CALL(GraphNodeGetType, (GPU(GraphNode_t) node, GPU(GraphNodeType) *type), pk::node_type(node, type))
PK_CALL(GraphDebugDotPrint, (GPU(Graph_t), const char *, unsigned), 0)

// The calls that add a node, change it in its graph, and change it in an executable graph. `work` gives it to `stream`.
#define PK_LISTED(...) __VA_ARGS__
#define PK_NODE_PLACE GPU(GraphNode_t) *node, GPU(Graph_t) graph, const GPU(GraphNode_t) *after, size_t count
#define PK_NODE_WORK(work) [&](pk::Stream *stream) -> int { return work; }
#define PK_ADD_NODE(add, parameters, work) \
    PK_CALL(add, (PK_NODE_PLACE, PK_LISTED parameters), pk::add_node(pk::own(node), pk::own(graph), pk::own(after), count, PK_NODE_WORK(work)))
#define PK_UPDATE_NODE(update, parameters, work) \
    PK_CALL(update, (GPU(GraphExec_t) executable, GPU(GraphNode_t) node, PK_LISTED parameters), pk::update_node(pk::own(executable), pk::own(node), PK_NODE_WORK(work)))
#define PK_NODE_CALLS(add, change, update, parameters, work) \
    PK_ADD_NODE(add, parameters, work)                       \
    PK_CALL(change, (GPU(GraphNode_t) node, PK_LISTED parameters), pk::change_node(pk::own(node), PK_NODE_WORK(work)))                                                  \
    PK_UPDATE_NODE(update, parameters, work)

PK_NODE_CALLS(GraphAddKernelNode, GraphKernelNodeSetParams, GraphExecKernelNodeSetParams,
              (const GPU(KernelNodeParams) *given), pk::kernel_work(given, stream))
PK_NODE_CALLS(GraphAddMemsetNode, GraphMemsetNodeSetParams, GraphExecMemsetNodeSetParams,
              (const GPU(MemsetParams) *given), pk::fill_work(given, stream))
PK_NODE_CALLS(GraphAddHostNode, GraphHostNodeSetParams, GraphExecHostNodeSetParams, (const GPU(HostNodeParams) *given),
              given ? pk::call_host(stream, given->fn, given->userData) : pk::fail(pk::invalid_value))
PK_NODE_CALLS(GraphAddMemcpyNode, GraphMemcpyNodeSetParams, GraphExecMemcpyNodeSetParams,
              (const GPU(Memcpy3DParms) *given),
              given ? GPU(Memcpy3DAsync)(given, (GPU(Stream_t))stream) : pk::fail(pk::invalid_value))
PK_NODE_CALLS(GraphAddMemcpyNode1D, GraphMemcpyNodeSetParams1D, GraphExecMemcpyNodeSetParams1D,
              (void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind),
              GPU(MemcpyAsync)(to, from, bytes, kind, (GPU(Stream_t))stream))
PK_NODE_CALLS(GraphAddMemcpyNodeToSymbol, GraphMemcpyNodeSetParamsToSymbol, GraphExecMemcpyNodeSetParamsToSymbol,
              (pk::Symbol symbol, const void *from, size_t bytes, size_t offset, GPU(MemcpyKind) kind),
              GPU(MemcpyToSymbolAsync)(symbol.address, from, bytes, offset, kind, (GPU(Stream_t))stream))
PK_NODE_CALLS(GraphAddMemcpyNodeFromSymbol, GraphMemcpyNodeSetParamsFromSymbol, GraphExecMemcpyNodeSetParamsFromSymbol,
              (void *to, pk::Symbol symbol, size_t bytes, size_t offset, GPU(MemcpyKind) kind),
              GPU(MemcpyFromSymbolAsync)(to, symbol.address, bytes, offset, kind, (GPU(Stream_t))stream))
PK_NODE_CALLS(GraphAddEventRecordNode, GraphEventRecordNodeSetEvent, GraphExecEventRecordNodeSetEvent,
              (GPU(Event_t) event), pk::record_event((pk::Event *)event, stream, true))
PK_NODE_CALLS(GraphAddEventWaitNode, GraphEventWaitNodeSetEvent, GraphExecEventWaitNodeSetEvent, (GPU(Event_t) event),
              pk::stream_after_event(stream, (pk::Event *)event, true))
PK_ADD_NODE(GraphAddChildGraphNode, (GPU(Graph_t) child), pk::embed_graph(pk::own(child), stream))
PK_UPDATE_NODE(GraphExecChildGraphNodeSetParams, (GPU(Graph_t) child), pk::embed_graph(pk::own(child), stream))
PK_ADD_NODE(GraphAddMemAllocNode, (GPU(MemAllocNodeParams) *given), pk::allocation_work(given, stream))
PK_ADD_NODE(GraphAddMemFreeNode, (void *pointer), pk::release_in_order(pointer, stream))
PK_CALL(GraphAddEmptyNode, (PK_NODE_PLACE), pk::add_node(pk::own(node), pk::own(graph), pk::own(after), count, [](pk::Stream *) { return 0; }))

#define PK_READ_NODE(name, type, Result, statements) \
    PK_CALL(name, (GPU(GraphNode_t) node, Result * result), \
            pk::read_node(node, pk::NodeType::type, result, [](const pk::NodeParameters &own, Result &p) { PK_LISTED statements; }))
PK_READ_NODE(GraphKernelNodeGetParams, kernel, GPU(KernelNodeParams),
             (p.func = const_cast<void *>(own.kernel), p.gridDim = {own.grid.x, own.grid.y, own.grid.z},
              p.blockDim = {own.block.x, own.block.y, own.block.z}, p.sharedMemBytes = own.shared_bytes,
              p.kernelParams = own.arguments))
PK_READ_NODE(GraphMemsetNodeGetParams, fill, GPU(MemsetParams),
             (p.dst = own.to, p.pitch = own.shape.to_pitch, p.value = own.value, p.elementSize = own.element_bytes,
              p.width = own.shape.width / own.element_bytes, p.height = own.shape.height))
PK_READ_NODE(GraphMemcpyNodeGetParams, copy, GPU(Memcpy3DParms),
             (p.dstPtr = {own.to, own.shape.to_pitch, own.shape.width, own.to_rows},
              p.srcPtr = {const_cast<void *>(own.from), own.shape.from_pitch, own.shape.width, own.from_rows},
              p.extent = {own.shape.width, own.shape.height, own.slices}, p.kind = GPU(MemcpyKind)(own.kind)))
PK_READ_NODE(GraphHostNodeGetParams, host, GPU(HostNodeParams), (p.fn = own.function, p.userData = own.data))
PK_READ_NODE(GraphChildGraphNodeGetGraph, child, GPU(Graph_t), (p = (GPU(Graph_t))own.child))
PK_READ_NODE(GraphEventRecordNodeGetEvent, event_record, GPU(Event_t), (p = (GPU(Event_t))own.event))
PK_READ_NODE(GraphEventWaitNodeGetEvent, event_wait, GPU(Event_t), (p = (GPU(Event_t))own.event))

PK_CALL(GraphInstantiate, (GPU(GraphExec_t) *executable, GPU(Graph_t) graph, GPU(GraphNode_t) *, char *, size_t),
        pk::instantiate(pk::own(executable), pk::own(graph), 0))
PK_CALL(GraphInstantiateWithFlags, (GPU(GraphExec_t) *executable, GPU(Graph_t) graph, unsigned long long flags = 0),
        pk::instantiate(pk::own(executable), pk::own(graph), flags))
PK_CALL(GraphExecDestroy, (GPU(GraphExec_t) executable), pk::destroy_executable(pk::own(executable)))
PK_CALL(GraphExecGetFlags, (GPU(GraphExec_t) executable, unsigned long long *flags), pk::executable_flags(pk::own(executable), flags))
PK_CALL(GraphExecUpdate, (GPU(GraphExec_t) executable, GPU(Graph_t) graph, GPU(GraphNode_t) *culprit, GPU(GraphExecUpdateResult) *result),
        pk::update_executable(pk::own(executable), pk::own(graph), pk::own(culprit), (pk::UpdateResult *)result))
PK_CALL(GraphNodeSetEnabled, (GPU(GraphExec_t) executable, GPU(GraphNode_t) node, unsigned is_enabled),
        pk::enable_node(pk::own(executable), pk::own(node), is_enabled))
PK_CALL(GraphNodeGetEnabled, (GPU(GraphExec_t) executable, GPU(GraphNode_t) node, unsigned *is_enabled),
        pk::is_node_enabled(pk::own(executable), pk::own(node), is_enabled))
PK_CALL(GraphUpload, (GPU(GraphExec_t) executable, GPU(Stream_t) stream), pk::upload_graph(pk::own(executable), PK_OWN_STREAM(stream)))
PK_CALL(GraphLaunch, (GPU(GraphExec_t) executable, GPU(Stream_t) stream), pk::launch_graph(pk::own(executable), PK_OWN_STREAM(stream)))

PK_CALL(DeviceGetGraphMemAttribute, (int device, GPU(GraphMemAttributeType) attribute, void *value), pk::graph_memory_attribute(device, attribute, value))
PK_CALL(DeviceSetGraphMemAttribute, (int device, GPU(GraphMemAttributeType) attribute, void *value), pk::reset_graph_memory_attribute(device, attribute, value))
PK_CALL(DeviceGraphMemTrim, (int device), pk::check_device(device))
