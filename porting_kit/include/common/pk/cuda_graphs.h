// The forms of the graph, pool and stream calls that only CUDA has. Those with edge data are CUDA 13's.
#pragma once

#include "pk/graph_types.h"
#include "pk/graphs.h"

struct cudaGraphExecUpdateResultInfo {
    cudaGraphExecUpdateResult result;
    cudaGraphNode_t errorNode, errorFromNode;
};

PK_CALL(GraphInstantiate, (cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags = 0), pk::instantiate(executable, graph, flags))
PK_CALL(GraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *info),
        info ? (*info = {}, cudaGraphExecUpdate(executable, graph, &info->errorNode, &info->result)) : pk::fail(pk::invalid_value))
PK_CALL(StreamGetCaptureInfo,
        (cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id = nullptr, cudaGraph_t *graph = nullptr,
         const cudaGraphNode_t **after = nullptr, size_t *count = nullptr),
        pk::capture_info(stream, status, id, graph, after, count))
PK_CALL(StreamGetCaptureInfo,
        (cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph,
         const cudaGraphNode_t **after, const cudaGraphEdgeData **, size_t *count),
        pk::capture_info(stream, status, id, graph, after, count))
PK_CALL(StreamUpdateCaptureDependencies, (cudaStream_t stream, cudaGraphNode_t *after, const cudaGraphEdgeData *, size_t count, unsigned flags),
        pk::change_capture_dependencies(stream, after, count, flags))
PK_CALL(GraphAddDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const cudaGraphEdgeData *, size_t count),
        cudaGraphAddDependencies(graph, from, to, count))
PK_CALL(GraphRemoveDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const cudaGraphEdgeData *, size_t count),
        cudaGraphRemoveDependencies(graph, from, to, count))
PK_CALL(GraphGetEdges, (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *, size_t *count),
        pk::list_edges(graph, from, to, count))
PK_CALL(GraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *, size_t *count), pk::list_dependencies(node, nodes, count))
PK_CALL(GraphNodeGetDependentNodes, (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *, size_t *count), pk::list_dependents(node, nodes, count))
PK_CALL(MallocAsync, (pk::Result pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream), cudaMallocFromPoolAsync(pointer, bytes, pool, stream))

// These only tune the L2 cache, which the engine does not model.
enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
struct cudaAccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    cudaAccessProperty hitProp, missProp;
};
enum cudaStreamAttrID { cudaStreamAttributeAccessPolicyWindow = 1 };
union cudaStreamAttrValue {
    cudaAccessPolicyWindow accessPolicyWindow;
};
inline cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID, const cudaStreamAttrValue *value) {
    unsigned flags;
    return value ? cudaStreamGetFlags(stream, &flags) : cudaError_t(pk::fail(pk::invalid_value));
}
PK_CALL(CtxResetPersistingL2Cache, (), 0)
