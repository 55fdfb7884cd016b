// The runtime functions whose names differ between CUDA and HIP only in their prefix, which GPU(name) adds.
#pragma once

#include "pk/api_types.h"
#include "pk/images.h"

#define PK_OWN_STREAM(stream) stream
#define PK_STREAM GPU(Stream_t) stream = nullptr
// A query needs no context, so it still succeeds once a kernel has faulted.
#define PK_QUERY(name, parameters, result) \
    inline GPU(Error_t) GPU(name) parameters { return GPU(Error_t)(result); }
#define PK_CALL(name, parameters, result) PK_QUERY(name, parameters, pk::or_sticky(result))

namespace pk {
constexpr int invalid_value = 1;

inline int or_sticky(int error) { return sticky_error() ? sticky_error() : error; }
inline Rectangle row(size_t bytes) { return {bytes, 1, bytes, bytes}; }

template <class T, class U> int give(T *to, const U &value) {
    if (!to) return fail(invalid_value);
    *to = T{value};
    return 0;
}

template <class Use> int with_symbol(const void *symbol, size_t offset, size_t bytes, Use use) {
    void *address;
    const int error = symbol_range(symbol, offset, bytes, &address, nullptr);
    return error ? error : use(address);
}

// A symbol is named by the variable itself, or by its address as `const void *`.
struct Symbol {
    const void *address;
    Symbol(const void *address) : address(address) {}
    template <class T> Symbol(const T &variable) : address((const void *)&variable) {}
};

// A kernel of any signature, or its address.
struct Function {
    const void *address;
    Function(const void *address) : address(address) {}
    template <class... P> Function(void (*kernel)(P...)) : address((const void *)kernel) {}
};

// Where an allocation's address goes: a pointer to a pointer of any type.
struct Result {
    void **slot;
    template <class T> Result(T **slot) : slot((void **)slot) {}
    template <class T> Result(T *__restrict__ *slot) : slot((void **)slot) {}
};
}  // namespace pk

inline const char *GPU(GetErrorName)(GPU(Error_t) error) { return pk::error_name(error); }
inline const char *GPU(GetErrorString)(GPU(Error_t) error) { return pk::error_text(error); }
PK_CALL(GetLastError, (), pk::last_error(true))
PK_CALL(PeekAtLastError, (), pk::last_error(false))

PK_QUERY(GetDeviceCount, (int *count), pk::give(count, pk::device_count()))
PK_QUERY(GetDevice, (int *device), pk::give(device, pk::current_device()))
PK_CALL(SetDevice, (int device), pk::set_device(device))
PK_QUERY(ChooseDevice, (int *device, const PK_PROPERTIES *), pk::give(device, 0))
PK_QUERY(DeviceCanAccessPeer, (int *can, int device, int peer), pk::can_access_peer(can, device, peer))
PK_CALL(DeviceEnablePeerAccess, (int peer, unsigned flags), pk::enable_peer_access(peer, flags))
PK_CALL(DeviceDisablePeerAccess, (int peer), pk::disable_peer_access(peer))
PK_QUERY(DeviceGetP2PAttribute, (int *value, GPU(DeviceP2PAttr) attribute, int device, int peer),
         pk::peer_attribute(value, pk::PeerAttribute(attribute - GPU(DevP2PAttrPerformanceRank)), device, peer))
PK_CALL(SetDeviceFlags, (unsigned), 0)
PK_QUERY(GetDeviceProperties, (PK_PROPERTIES *properties, int device),
         pk::check_device(device) ?: pk::give(properties, pk::describe_device()))
PK_CALL(DeviceSynchronize, (), pk::wait_for_current_device())
PK_QUERY(DeviceReset, (), pk::reset_device())
PK_CALL(DeviceSetLimit, (PK_LIMIT limit, size_t value), pk::set_limit(limit, value))
PK_CALL(DeviceGetLimit, (size_t *value, PK_LIMIT limit), pk::get_limit(value, limit))
PK_CALL(DeviceSetCacheConfig, (PK_CACHE_CONFIG), 0)
PK_CALL(DeviceGetCacheConfig, (PK_CACHE_CONFIG *config), pk::give(config, GPU(FuncCachePreferNone)))
PK_CALL(DeviceSetSharedMemConfig, (GPU(SharedMemConfig)), 0)
PK_CALL(DeviceGetSharedMemConfig, (GPU(SharedMemConfig) *config), pk::give(config, GPU(SharedMemBankSizeFourByte)))
PK_QUERY(DriverGetVersion, (int *version), pk::give(version, pk::runtime_version()))
PK_QUERY(RuntimeGetVersion, (int *version), pk::give(version, pk::runtime_version()))

inline GPU(Error_t) GPU(DeviceGetAttribute)(int *value, PK_ATTRIBUTE attribute, int device) {
    if (const int error = pk::check_device(device)) return GPU(Error_t)(error);
    const pk::DeviceProperties properties = pk::describe_device();
    switch (attribute) {
#define PK_ATTRIBUTE_ROW(cuda, cuda_value, hip, field) \
    case PK_ATTRIBUTE_NAME(cuda, hip): return GPU(Error_t)(pk::give(value, int(properties.field)));
#include "pk/attributes.inc"
#undef PK_ATTRIBUTE_ROW
    }
    return GPU(Error_t)(pk::fail(pk::invalid_value));
}

PK_CALL(Malloc, (pk::Result pointer, size_t bytes), pk::allocate(pointer.slot, bytes, pk::Space::device))
PK_CALL(MallocManaged, (pk::Result pointer, size_t bytes, unsigned = GPU(MemAttachGlobal)),
        pk::allocate(pointer.slot, bytes, pk::Space::managed))
PK_CALL(MallocPitch, (pk::Result pointer, size_t *pitch, size_t width, size_t height),
        pk::allocate(pointer.slot, (*pitch = (width + 511) / 512 * 512) * height, pk::Space::device))
PK_CALL(Free, (void *pointer), pk::release(pointer, false))
PK_CALL(Malloc3D, (GPU(PitchedPtr) *memory, GPU(Extent) extent),
        (*memory = {nullptr, 0, extent.width, extent.height},
         GPU(MallocPitch)(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth)))
PK_CALL(HostRegister, (void *pointer, size_t bytes, unsigned), pk::register_host(pointer, bytes))
PK_CALL(HostUnregister, (void *pointer), pk::unregister_host(pointer))
PK_CALL(HostGetDevicePointer, (pk::Result device, void *host, unsigned), pk::map_host(device.slot, host))
inline GPU(Error_t) GPU(PointerGetAttributes)(PK_POINTER_ATTRIBUTES *attributes, const void *address) {
    if (!attributes) return GPU(Error_t)(pk::fail(pk::invalid_value));
    const auto type = GPU(MemoryType)(pk::memory_type(address));
    void *const at = const_cast<void *>(address);
    *attributes = {type, type ? pk::device_of(address) : -2, type ? at : nullptr,
                   type == GPU(MemoryTypeDevice) ? nullptr : at};
    return GPU(Success);
}
PK_CALL(MemGetInfo, (size_t *free, size_t *total), pk::memory_info(free, total))
PK_CALL(MemPrefetchAsync, (const void *, size_t, int, PK_STREAM), 0)
PK_CALL(MemAdvise, (const void *, size_t, GPU(MemoryAdvise), int), 0)

PK_CALL(Memcpy, (void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind),
        pk::copy(to, from, pk::row(bytes), kind, nullptr, false))
PK_CALL(MemcpyAsync, (void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind, PK_STREAM),
        pk::copy(to, from, pk::row(bytes), kind, stream, true))
PK_CALL(Memcpy2D,
        (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, GPU(MemcpyKind) kind),
        pk::copy(to, from, {width, height, to_pitch, from_pitch}, kind, nullptr, false))
PK_CALL(Memcpy2DAsync,
        (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, GPU(MemcpyKind) kind,
         PK_STREAM),
        pk::copy(to, from, {width, height, to_pitch, from_pitch}, kind, stream, true))
PK_CALL(Memset, (void *to, int value, size_t bytes), pk::fill(to, value, pk::row(bytes), nullptr))
PK_CALL(MemsetAsync, (void *to, int value, size_t bytes, PK_STREAM), pk::fill(to, value, pk::row(bytes), stream))
PK_CALL(Memset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
        pk::fill(to, value, {width, height, pitch, pitch}, nullptr))
PK_CALL(Memset2DAsync, (void *to, size_t pitch, int value, size_t width, size_t height, PK_STREAM),
        pk::fill(to, value, {width, height, pitch, pitch}, stream))
PK_CALL(MemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes),
        pk::copy_between(to, to_device, from, from_device, bytes, nullptr, false))
PK_CALL(MemcpyPeerAsync, (void *to, int to_device, const void *from, int from_device, size_t bytes, PK_STREAM),
        pk::copy_between(to, to_device, from, from_device, bytes, stream, true))

namespace pk {
inline int copy_box(const GPU(Memcpy3DParms) *given, Stream *stream, bool async) {
    GPU(Memcpy3DParms) plain = *given, *box = &plain;
    if (const int error = resolve_arrays(plain)) return error;
    const Rectangle shape = {box->extent.width, box->extent.height, box->dstPtr.pitch, box->srcPtr.pitch};
    for (size_t z = 0; z < box->extent.depth; ++z) {
        const auto slice = [=](const GPU(PitchedPtr) &memory, const GPU(Pos) &at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        if (const int error =
                copy(slice(box->dstPtr, box->dstPos), slice(box->srcPtr, box->srcPos), shape, box->kind, stream, async))
            return error;
    }
    return 0;
}
}  // namespace pk
PK_CALL(Memcpy3D, (const GPU(Memcpy3DParms) *box), pk::copy_box(box, nullptr, false))
PK_CALL(Memcpy3DAsync, (const GPU(Memcpy3DParms) *box, PK_STREAM), pk::copy_box(box, stream, true))
inline GPU(Error_t) GPU(Memset3D)(GPU(PitchedPtr) memory, int value, GPU(Extent) extent) {
    for (size_t z = 0; z < extent.depth; ++z)
        if (const auto error = GPU(Memset2D)(static_cast<char *>(memory.ptr) + z * memory.ysize * memory.pitch,
                                             memory.pitch, value, extent.width, extent.height))
            return error;
    return GPU(Success);
}

#define PK_SYMBOL_COPY(to, from, stream, async)    \
    pk::with_symbol(symbol.address, offset, bytes, \
                    [&](void *at) { return pk::copy(to, from, pk::row(bytes), kind, stream, async); })
#define PK_TO_SYMBOL \
    pk::Symbol symbol, const void *from, size_t bytes, size_t offset = 0, GPU(MemcpyKind) kind = GPU(MemcpyHostToDevice)
#define PK_FROM_SYMBOL \
    void *to, pk::Symbol symbol, size_t bytes, size_t offset = 0, GPU(MemcpyKind) kind = GPU(MemcpyDeviceToHost)
PK_CALL(MemcpyToSymbol, (PK_TO_SYMBOL), PK_SYMBOL_COPY(at, from, nullptr, false))
PK_CALL(MemcpyToSymbolAsync, (PK_TO_SYMBOL, PK_STREAM), PK_SYMBOL_COPY(at, from, stream, true))
PK_CALL(MemcpyFromSymbol, (PK_FROM_SYMBOL), PK_SYMBOL_COPY(to, at, nullptr, false))
PK_CALL(MemcpyFromSymbolAsync, (PK_FROM_SYMBOL, PK_STREAM), PK_SYMBOL_COPY(to, at, stream, true))
PK_CALL(GetSymbolAddress, (void **address, pk::Symbol symbol), pk::symbol_range(symbol.address, 0, 0, address, nullptr))
PK_CALL(GetSymbolSize, (size_t *size, pk::Symbol symbol), pk::symbol_range(symbol.address, 0, 0, nullptr, size))

PK_CALL(StreamCreate, (GPU(Stream_t) *stream), pk::create_stream(stream, 0))
PK_CALL(StreamCreateWithFlags, (GPU(Stream_t) *stream, unsigned flags), pk::create_stream(stream, flags))
PK_CALL(StreamCreateWithPriority, (GPU(Stream_t) *stream, unsigned flags, int), pk::create_stream(stream, flags))
PK_CALL(DeviceGetStreamPriorityRange, (int *least, int *greatest), (least && (*least = 0), greatest && (*greatest = 0), 0))
PK_CALL(StreamGetFlags, (GPU(Stream_t) stream, unsigned *flags), pk::stream_flags(stream, flags))
PK_CALL(StreamGetPriority, (GPU(Stream_t), int *priority), pk::give(priority, 0))
PK_CALL(StreamDestroy, (GPU(Stream_t) stream), pk::destroy_stream(stream))
PK_CALL(StreamSynchronize, (GPU(Stream_t) stream), pk::wait_for_stream(stream, false))
PK_CALL(StreamQuery, (GPU(Stream_t) stream), pk::wait_for_stream(stream, true))
PK_CALL(StreamWaitEvent, (GPU(Stream_t) stream, GPU(Event_t) event, unsigned flags = 0), pk::stream_after_event(stream, event, flags))
PK_CALL(LaunchHostFunc, (GPU(Stream_t) stream, GPU(HostFn_t) function, void *data), pk::call_host(stream, function, data))
inline GPU(Error_t) GPU(StreamAddCallback)(GPU(Stream_t) stream, GPU(StreamCallback_t) function, void *data, unsigned) {
    struct Call {
        GPU(Stream_t) stream;
        GPU(StreamCallback_t) function;
        void *data;
    };
    const auto run = [](void *pending) {
        const Call *call = static_cast<Call *>(pending);
        call->function(call->stream, GPU(Success), call->data);
        delete call;
    };
    return GPU(Error_t)(pk::or_sticky(pk::call_host_once(stream, run, new Call{stream, function, data})));
}
PK_CALL(EventCreate, (GPU(Event_t) *event), pk::create_event(event, 0))
PK_CALL(EventCreateWithFlags, (GPU(Event_t) *event, unsigned flags), pk::create_event(event, flags))
PK_CALL(EventDestroy, (GPU(Event_t) event), pk::destroy_event(event))
PK_CALL(EventRecord, (GPU(Event_t) event, PK_STREAM), pk::record_event(event, stream))
PK_CALL(EventSynchronize, (GPU(Event_t) event), pk::wait_for_event(event, false))
PK_CALL(EventQuery, (GPU(Event_t) event), pk::wait_for_event(event, true))
PK_CALL(EventElapsedTime, (float *ms, GPU(Event_t) start, GPU(Event_t) end), pk::elapsed_time(ms, start, end))

// CUDA takes a kernel by name in these; HIP takes only its address.
PK_CALL(FuncGetAttributes, (GPU(FuncAttributes) *attributes, PK_KERNEL kernel),
        pk::function_attributes(attributes, pk::Function(kernel).address))
PK_CALL(FuncSetAttribute, (PK_KERNEL kernel, GPU(FuncAttribute) attribute, int value),
        attribute == GPU(FuncAttributeMaxDynamicSharedMemorySize) ? pk::allow_dynamic_shared(pk::Function(kernel).address, value) : 0)
PK_CALL(FuncSetCacheConfig, (PK_KERNEL, PK_CACHE_CONFIG), 0)
PK_CALL(FuncSetSharedMemConfig, (PK_KERNEL, GPU(SharedMemConfig)), 0)
PK_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, pk::Function kernel, int block_size, size_t shared_bytes),
        pk::resident_blocks(blocks, kernel.address, block_size, shared_bytes))

inline GPU(Error_t) GPU(OccupancyMaxPotentialBlockSize)(int *grid_size, int *block_size, pk::Function kernel,
                                                        size_t shared_bytes = 0, int limit = 0) {
    pk::FunctionAttributes attributes;
    if (const int error = pk::function_attributes(&attributes, kernel.address)) return GPU(Error_t)(error);
    *block_size = limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    const int error = pk::resident_blocks(grid_size, kernel.address, *block_size, shared_bytes);
    *grid_size *= pk::describe_device().multiProcessorCount;
    return GPU(Error_t)(error);
}

PK_CALL(LaunchCooperativeKernel, (PK_KERNEL kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0, PK_STREAM),
        pk::launch(pk::Function(kernel).address, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments, shared_bytes,
                   stream, true))

// clang turns <<<>>> into calls to these two, in either dialect.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, PK_STREAM);
extern "C" GPU(Error_t) cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                         size_t shared_bytes = 0, PK_STREAM);
