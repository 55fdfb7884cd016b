// The types and constants of graphs and memory pools, whose names differ between CUDA and HIP only in their prefix.
#pragma once

#include "pk/graph_engine.h"

enum GPU(MemLocationType) { GPU(MemLocationTypeInvalid), GPU(MemLocationTypeDevice), GPU(MemLocationTypeHost) };
struct GPU(MemLocation) {
    GPU(MemLocationType) type;
    int id;
};

using GPU(MemPool_t) = pk::MemoryPool *;
enum GPU(MemPoolAttr) {
    GPU(MemPoolReuseFollowEventDependencies) = 1,
    GPU(MemPoolReuseAllowOpportunistic),
    GPU(MemPoolReuseAllowInternalDependencies),
    GPU(MemPoolAttrReleaseThreshold),
    GPU(MemPoolAttrReservedMemCurrent),
    GPU(MemPoolAttrReservedMemHigh),
    GPU(MemPoolAttrUsedMemCurrent),
    GPU(MemPoolAttrUsedMemHigh),
};
enum GPU(MemAllocationType) { GPU(MemAllocationTypeInvalid), GPU(MemAllocationTypePinned) };
enum GPU(MemAllocationHandleType) { GPU(MemHandleTypeNone) };
struct GPU(MemPoolProps) {
    GPU(MemAllocationType) allocType;
    GPU(MemAllocationHandleType) handleTypes;
    GPU(MemLocation) location;
    void *win32SecurityAttributes;
    size_t maxSize;
};
enum GPU(MemAccessFlags) {
    GPU(MemAccessFlagsProtNone),
    GPU(MemAccessFlagsProtRead),
    GPU(MemAccessFlagsProtReadWrite) = 3
};
struct GPU(MemAccessDesc) {
    GPU(MemLocation) location;
    GPU(MemAccessFlags) flags;
};

using GPU(Graph_t) = pk::Graph *;
using GPU(GraphExec_t) = pk::Executable *;
using GPU(GraphNode_t) = pk::Node *;
struct GPU(GraphEdgeData);  // of programmatic dependencies, which the engine lacks, so a program can only pass null

enum GPU(StreamCaptureMode) {
    GPU(StreamCaptureModeGlobal),
    GPU(StreamCaptureModeThreadLocal),
    GPU(StreamCaptureModeRelaxed)
};
enum GPU(StreamCaptureStatus) {
    GPU(StreamCaptureStatusNone),
    GPU(StreamCaptureStatusActive),
    GPU(StreamCaptureStatusInvalidated)
};
enum GPU(StreamUpdateCaptureDependenciesFlags) { GPU(StreamAddCaptureDependencies), GPU(StreamSetCaptureDependencies) };
enum GPU(GraphInstantiateFlags) {
    GPU(GraphInstantiateFlagAutoFreeOnLaunch) = 1,
    GPU(GraphInstantiateFlagUseNodePriority) = 8
};
constexpr unsigned GPU(EventRecordDefault) = 0, GPU(EventRecordExternal) = 1;
constexpr unsigned GPU(EventWaitDefault) = 0, GPU(EventWaitExternal) = 1;

enum GPU(GraphNodeType) {
    GPU(GraphNodeTypeKernel),
    GPU(GraphNodeTypeMemcpy),
    GPU(GraphNodeTypeMemset),
    GPU(GraphNodeTypeHost),
    GPU(GraphNodeTypeGraph),
    GPU(GraphNodeTypeEmpty),
    GPU(GraphNodeTypeWaitEvent),
    GPU(GraphNodeTypeEventRecord),
    GPU(GraphNodeTypeMemAlloc) = 10,
    GPU(GraphNodeTypeMemFree),
};
enum GPU(GraphExecUpdateResult) {
    GPU(GraphExecUpdateSuccess),
    GPU(GraphExecUpdateError),
    GPU(GraphExecUpdateErrorTopologyChanged),
    GPU(GraphExecUpdateErrorNodeTypeChanged),
    GPU(GraphExecUpdateErrorFunctionChanged),
    GPU(GraphExecUpdateErrorParametersChanged),
    GPU(GraphExecUpdateErrorNotSupported),
    GPU(GraphExecUpdateErrorUnsupportedFunctionChange),
};
enum GPU(GraphMemAttributeType) {
    GPU(GraphMemAttrUsedMemCurrent),
    GPU(GraphMemAttrUsedMemHigh),
    GPU(GraphMemAttrReservedMemCurrent),
    GPU(GraphMemAttrReservedMemHigh),
};

struct GPU(KernelNodeParams) {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};
struct GPU(MemsetParams) {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};
struct GPU(HostNodeParams) {
    GPU(HostFn_t) fn;
    void *userData;
};
struct GPU(MemAllocNodeParams) {
    GPU(MemPoolProps) poolProps;
    const GPU(MemAccessDesc) *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};
