// The types and constants whose names differ between CUDA and HIP only in their prefix, which GPU(name) adds.
#pragma once

#include "pk/engine.h"

using GPU(Stream_t) = pk::Stream *;
using GPU(Event_t) = pk::Event *;
using GPU(HostFn_t) = void (*)(void *);
using GPU(StreamCallback_t) = void (*)(GPU(Stream_t), GPU(Error_t), void *);
struct GPU(FuncAttributes) : pk::FunctionAttributes {};

enum GPU(MemcpyKind) {
    GPU(MemcpyHostToHost),
    GPU(MemcpyHostToDevice),
    GPU(MemcpyDeviceToHost),
    GPU(MemcpyDeviceToDevice),
    GPU(MemcpyDefault),
};

struct GPU(Extent) {
    size_t width, height, depth;
};
struct GPU(Pos) {
    size_t x, y, z;
};
struct GPU(PitchedPtr) {
    void *ptr;
    size_t pitch, xsize, ysize;
};
struct GPU(Memcpy3DParms) {
    struct GPU(Array) *srcArray;
    GPU(Pos) srcPos;
    GPU(PitchedPtr) srcPtr;
    struct GPU(Array) *dstArray;
    GPU(Pos) dstPos;
    GPU(PitchedPtr) dstPtr;
    GPU(Extent) extent;
    GPU(MemcpyKind) kind;
};
inline GPU(Extent) PK_MAKE(Extent)(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline GPU(Pos) PK_MAKE(Pos)(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline GPU(PitchedPtr) PK_MAKE(PitchedPtr)(void *at, size_t pitch, size_t x, size_t y) { return {at, pitch, x, y}; }

enum GPU(MemoryType) {
    GPU(MemoryTypeUnregistered),
    GPU(MemoryTypeHost),
    GPU(MemoryTypeDevice),
    GPU(MemoryTypeManaged)
};
struct PK_POINTER_ATTRIBUTES {
    GPU(MemoryType) type;
    int device;
    void *devicePointer, *hostPointer;
};

enum GPU(DeviceP2PAttr) {
    GPU(DevP2PAttrPerformanceRank) = 1,
    GPU(DevP2PAttrAccessSupported),
    GPU(DevP2PAttrNativeAtomicSupported)
};

enum GPU(MemoryAdvise) {
    GPU(MemAdviseSetReadMostly) = 1,
    GPU(MemAdviseUnsetReadMostly),
    GPU(MemAdviseSetPreferredLocation),
    GPU(MemAdviseUnsetPreferredLocation),
    GPU(MemAdviseSetAccessedBy),
    GPU(MemAdviseUnsetAccessedBy),
};

enum GPU(FuncAttribute) {
    GPU(FuncAttributeMaxDynamicSharedMemorySize) = 8,
    GPU(FuncAttributePreferredSharedMemoryCarveout),
};

enum GPU(SharedMemConfig) {
    GPU(SharedMemBankSizeDefault),
    GPU(SharedMemBankSizeFourByte),
    GPU(SharedMemBankSizeEightByte),
};

enum PK_CACHE_CONFIG {
    GPU(FuncCachePreferNone),
    GPU(FuncCachePreferShared),
    GPU(FuncCachePreferL1),
    GPU(FuncCachePreferEqual)
};
enum PK_LIMIT : int {
    GPU(LimitStackSize),
    GPU(LimitPrintfFifoSize),
    GPU(LimitMallocHeapSize),
    GPU(LimitPersistingL2CacheSize) = 6
};
enum GPU(ComputeMode) { GPU(ComputeModeDefault), GPU(ComputeModeExclusive), GPU(ComputeModeProhibited) };

constexpr int GPU(CpuDeviceId) = -1;
constexpr unsigned GPU(StreamNonBlocking) = 1;
constexpr unsigned GPU(EventDefault) = 0, GPU(EventBlockingSync) = 1, GPU(EventDisableTiming) = 2;
constexpr unsigned GPU(MemAttachGlobal) = 1, GPU(MemAttachHost) = 2;
constexpr unsigned GPU(HostRegisterDefault) = 0, GPU(HostRegisterPortable) = 1, GPU(HostRegisterMapped) = 2;
constexpr unsigned GPU(DeviceScheduleAuto) = 0, GPU(DeviceScheduleSpin) = 1, GPU(DeviceScheduleYield) = 2;
constexpr unsigned GPU(DeviceScheduleBlockingSync) = 4, GPU(DeviceMapHost) = 8;
