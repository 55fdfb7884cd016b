// Allocations, copies and fills.
#include <algorithm>
#include <cstdlib>

#include "calls.h"
#include "pk/images.h"

namespace {

using namespace pk;
using namespace pk::hip;

constexpr size_t largest_fetch = 64;  // one value, in bytes

// rocThrust copies to the host by hipMemcpyWithStream. The same copies of the original's Thrust are not recorded.
bool is_librarys(size_t bytes) {
    static const bool has_thrust = getenv("PK_HAS_THRUST");
    return has_thrust || bytes <= largest_fetch;
}

// Unlike CUDA's, either function frees either kind.
int free_any(void *pointer) { return release(pointer, memory_type(pointer) == hipMemoryTypeHost); }

template <class Use> int with_symbol(const void *symbol, size_t offset, size_t bytes, Use use) {
    void *address;
    const int error = symbol_range(symbol, offset, bytes, &address, nullptr);
    return error ? error : use(address);
}

int copy_box(const hipMemcpy3DParms *given, Stream *stream, bool async) {
    if (!given) return invalid_value;
    hipMemcpy3DParms plain = *given, *box = &plain;
    if (const int error = resolve_arrays(plain)) return error;
    const Rectangle shape = {box->extent.width, box->extent.height, box->dstPtr.pitch, box->srcPtr.pitch};
    for (size_t z = 0; z < box->extent.depth; ++z) {
        const auto slice = [=](const hipPitchedPtr &memory, const hipPos &at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        if (const int error =
                copy(slice(box->dstPtr, box->dstPos), slice(box->srcPtr, box->srcPos), shape, box->kind, stream, async))
            return error;
    }
    return success;
}

int fill_box(hipPitchedPtr memory, int value, hipExtent extent, Stream *stream) {
    for (size_t z = 0; z < extent.depth; ++z) {
        char *const slice = static_cast<char *>(memory.ptr) + z * memory.ysize * memory.pitch;
        if (const int error = fill(slice, value, {extent.width, extent.height, memory.pitch, memory.pitch}, stream))
            return error;
    }
    return success;
}

}  // namespace

CALL(hipMalloc, (void **pointer, size_t bytes), return allocate(pointer, bytes, Space::device);)
CALL(hipExtMallocWithFlags, (void **pointer, size_t bytes, unsigned), return allocate(pointer, bytes, Space::device);)
CALL(hipMallocManaged, (void **pointer, size_t bytes, unsigned), return allocate(pointer, bytes, Space::managed);)
CALL(hipHostMalloc, (void **pointer, size_t bytes, unsigned), return allocate(pointer, bytes, Space::pinned);)
CALL(hipHostAlloc, (void **pointer, size_t bytes, unsigned), return allocate(pointer, bytes, Space::pinned);)
CALL(hipMallocHost, (void **pointer, size_t bytes), return allocate(pointer, bytes, Space::pinned);)
// The pitch is the engine's CUDA's, so that the two buffers can be compared.
CALL(hipMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height),
     return pitch ? allocate(pointer, (*pitch = (width + 511) / 512 * 512) * height, Space::device) : invalid_value;)
CALL(hipMalloc3D, (hipPitchedPtr *memory, hipExtent extent),
     *memory = {nullptr, 0, extent.width, extent.height};
     return hipMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);)
CALL(hipFree, (void *pointer), return free_any(pointer);)
CALL(hipHostFree, (void *pointer), return free_any(pointer);)
CALL(hipFreeHost, (void *pointer), return free_any(pointer);)
CALL(hipHostRegister, (void *pointer, size_t bytes, unsigned), return register_host(pointer, bytes);)
CALL(hipHostUnregister, (void *pointer), return unregister_host(pointer);)
CALL(hipHostGetDevicePointer, (void **device, void *host, unsigned), return map_host(device, host);)
CALL(hipPointerGetAttributes, (hipPointerAttribute_t *attributes, const void *address),
     const auto type = hipMemoryType(memory_type(address));
     void *const at = type ? const_cast<void *>(address) : nullptr;
     const hipPointerAttribute_t found{type, type ? device_of(address) : hipInvalidDeviceId, at, type == hipMemoryTypeDevice ? nullptr : at,
                                       type == hipMemoryTypeManaged, 0};
     return give(attributes, found);)
CALL(hipMemGetInfo, (size_t *free, size_t *total), return memory_info(free, total);)
CALL(hipMemPrefetchAsync, (const void *, size_t, int, hipStream_t), return success;)
CALL(hipMemAdvise, (const void *, size_t, hipMemoryAdvise, int), return success;)
CALL(hipStreamAttachMemAsync, (hipStream_t, void *, size_t, unsigned), return success;)

// Each is defined twice: as it is, and as `Async` with a stream.
#define UNWRAPPED(...) __VA_ARGS__
#define BOTH(name, parameters, ...) \
    CALL(name, parameters, Stream *const stream = nullptr; [[maybe_unused]] const bool async = false; __VA_ARGS__)                            \
    CALL(name##Async, (UNWRAPPED parameters, hipStream_t given), Stream *const stream = stream_of(given);   \
         [[maybe_unused]] const bool async = true; __VA_ARGS__)

BOTH(hipMemcpy, (void *to, const void *from, size_t bytes, hipMemcpyKind kind),
     return copy(to, from, row(bytes), kind, stream, async);)
CALL(hipMemcpyWithStream, (void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream),
     if (const auto source = record::host_copy_source(to, from); source && is_librarys(bytes))
         record::may_be_fetch(*source, bytes);
     const int error = copy(to, from, row(bytes), kind, stream_of(stream), true);
     return error ? error : wait_for_stream(stream_of(stream), false);)
#if HIP_VERSION_MAJOR < 7
using HostSource = void *;
#else
using HostSource = const void *;
#endif
BOTH(hipMemcpyHtoD, (hipDeviceptr_t to, HostSource from, size_t bytes),
     return copy(to, from, row(bytes), hipMemcpyHostToDevice, stream, async);)
BOTH(hipMemcpyDtoH, (void *to, hipDeviceptr_t from, size_t bytes),
     return copy(to, from, row(bytes), hipMemcpyDeviceToHost, stream, async);)
BOTH(hipMemcpyDtoD, (hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes),
     return copy(to, from, row(bytes), hipMemcpyDeviceToDevice, stream, async);)
BOTH(hipMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes),
     return copy_between(to, to_device, from, from_device, bytes, stream, async);)
BOTH(hipMemcpy2D,
     (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, hipMemcpyKind kind),
     return copy(to, from, {width, height, to_pitch, from_pitch}, kind, stream, async);)
BOTH(hipMemcpy3D, (const hipMemcpy3DParms *box), return copy_box(box, stream, async);)
BOTH(hipMemset, (void *to, int value, size_t bytes), return fill(to, value, row(bytes), stream);)
BOTH(hipMemsetD8, (hipDeviceptr_t to, unsigned char value, size_t count), return fill(to, value, row(count), stream);)
BOTH(hipMemsetD16, (hipDeviceptr_t to, unsigned short value, size_t count),
     return fill(to, value, row(count * sizeof value), stream, sizeof value);)
BOTH(hipMemsetD32, (hipDeviceptr_t to, int value, size_t count),
     return fill(to, value, row(count * sizeof value), stream, sizeof value);)
BOTH(hipMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
     return fill(to, value, {width, height, pitch, pitch}, stream);)
BOTH(hipMemset3D, (hipPitchedPtr memory, int value, hipExtent extent), return fill_box(memory, value, extent, stream);)
BOTH(hipMemcpyToSymbol, (const void *symbol, const void *from, size_t bytes, size_t offset, hipMemcpyKind kind),
     return with_symbol(symbol, offset, bytes,
                        [&](void *to) { return copy(to, from, row(bytes), kind, stream, async); });)
BOTH(hipMemcpyFromSymbol, (void *to, const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind),
     return with_symbol(symbol, offset, bytes,
                        [&](void *from) { return copy(to, from, row(bytes), kind, stream, async); });)
CALL(hipGetSymbolAddress, (void **address, const void *symbol), return symbol_range(symbol, 0, 0, address, nullptr);)
CALL(hipGetSymbolSize, (size_t *size, const void *symbol), return symbol_range(symbol, 0, 0, nullptr, size);)
