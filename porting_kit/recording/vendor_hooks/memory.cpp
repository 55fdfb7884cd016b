// Allocations and copies on a GPU.
#include <map>
#include <mutex>

#include "vendor.h"

using namespace pk::record;
using namespace pk::vendor;

namespace {

template <class Allocate> Status allocate(void **memory, size_t bytes, const char *space, Allocate real) {
    begin();
    const Status status = real(bytes ? bytes + slack : 0);
    if (status == GPU(ErrorMemoryAllocation)) refused_allocation(bytes);
    if (status == success && bytes) allocated(*memory, bytes, space);
    return status;
}

// Freeing waits for the device in any case.
void release(void *memory) {
    begin();
    if (place_of(memory) && wait_for_device() == success) released(memory);
}

// It is recorded at its place in its stream. That holds up neither the host nor other streams.
void host_copy(const Rows &rows, Place source, Stream stream, bool async) {
    using Work = std::function<void()>;
    const Work work = [rows, source] { record_host_copy(rows, source); };
    // A copy to pageable memory is done when its call returns.
    if (!async || !place_of(rows.to)) return async ? GPU(StreamSynchronize)(stream), work() : work();
    const auto call = [](Stream, Status, void *pending) { (*std::unique_ptr<Work>(static_cast<Work *>(pending)))(); };
    checked("recording a copy", GPU(StreamAddCallback)(stream, call, new Work(work), 0));
}

Status copy(const Rows &rows, Stream stream, bool async, const std::function<Status()> &real) {
    begin();
    Status status = success;
    if (is_capturing(stream)) {
        if ((status = real()) == success) note_copy_call(rows.to, rows.from), note_captured_copy(stream, rows);
        return status;
    }
    if (const auto cost = cost_of_copy(rows.to, rows.from); cost && !is_any_capturing()) {
        wait_for_device();
        time_cost(*cost, rows.width * rows.height, [&] { return (status = real()) == wait_for_device(); });
        return status;
    }
    status = async ? checked("a copy", real()) : waiting("a copy", real);
    note_copy_call(rows.to, rows.from);
    const auto source = host_copy_source(rows.to, rows.from);
    if (status == success && source && rows.width) host_copy(rows, *source, stream, async);
    return status;
}

// Registered memory is among the results once a kernel can write it.
std::mutex registered_lock;
auto &registered() {
    static auto &only = *new std::map<void *, size_t>;
    return only;
}

}  // namespace

char *pk::vendor::address_of(const void *symbol, size_t offset) {
    void *address = nullptr;
    begin(), adopt_variables();
    GPU(GetSymbolAddress)(&address, symbol);
    return static_cast<char *>(address) + offset;
}

void pk::vendor::record_host_copy(const Rows &rows, Place source) {
    for (size_t index = 0; index < rows.height; ++index) {
        const char *const landing = rows.to + index * rows.to_pitch;
        copied_to_host({source.allocation, source.offset + index * rows.from_pitch, 0, false, landing}, landing,
                       rows.width);
    }
}

HOOK(GPU(Malloc), (void **memory, size_t bytes)) {
    return allocate(memory, bytes, "device", [&](size_t size) { return REAL(GPU(Malloc))(memory, size); });
}

HOOK(GPU(MallocManaged), (void **memory, size_t bytes, unsigned flags)) {
    return allocate(memory, bytes, "managed",
                    [&](size_t size) { return REAL(GPU(MallocManaged))(memory, size, flags); });
}

#define ALLOCATE_PINNED BY_VENDOR(cudaHostAlloc, hipHostMalloc)
HOOK(ALLOCATE_PINNED, (void **memory, size_t bytes, unsigned flags)) {
    return allocate(memory, bytes, "pinned", [&](size_t size) { return REAL(ALLOCATE_PINNED)(memory, size, flags); });
}

HOOK(GPU(MallocHost), (void **memory, size_t bytes)) { return ALLOCATE_PINNED(memory, bytes, 0); }

// The pitch is the engine's on every device, so that buffers have one layout. Both vendors' alignments divide it.
HOOK(GPU(MallocPitch), (void **memory, size_t *pitch, size_t width, size_t height)) {
    return GPU(Malloc)(memory, (*pitch = (width + 511) / 512 * 512) * height);
}

HOOK(GPU(Malloc3D), (GPU(PitchedPtr) *memory, GPU(Extent) extent)) {
    *memory = {nullptr, 0, extent.width, extent.height};
    return GPU(MallocPitch)(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

HOOK(GPU(Free), (void *memory)) {
    return is_graph_memory(memory) ? wait_for_device() : (release(memory), REAL(GPU(Free))(memory));
}

#define FREE_PINNED BY_VENDOR(cudaFreeHost, hipHostFree)
HOOK(FREE_PINNED, (void *memory)) { return release(memory), REAL(FREE_PINNED)(memory); }

HOOK(GPU(HostRegister), (void *memory, size_t bytes, unsigned flags)) {
    const std::lock_guard guard(registered_lock);
    registered()[memory] = bytes;
    return REAL(GPU(HostRegister))(memory, bytes, flags);
}

HOOK(GPU(HostUnregister), (void *memory)) { return release(memory), REAL(GPU(HostUnregister))(memory); }

HOOK(GPU(HostGetDevicePointer), (void **device, void *host, unsigned flags)) {
    const std::lock_guard guard(registered_lock);
    if (const auto found = registered().extract(host)) adopted(host, found.mapped(), "pinned", nullptr);
    return REAL(GPU(HostGetDevicePointer))(device, host, flags);
}

HOOK(GPU(Memcpy), (void *to, const void *from, size_t bytes, Kind kind)) {
    return copy(row(to, from, bytes), nullptr, false, [&] { return REAL(GPU(Memcpy))(to, from, bytes, kind); });
}

HOOK(GPU(MemcpyAsync), (void *to, const void *from, size_t bytes, Kind kind, Stream stream)) {
    return copy(row(to, from, bytes), stream, true,
                [&] { return REAL(GPU(MemcpyAsync))(to, from, bytes, kind, stream); });
}

#define RECTANGLE void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, Kind kind
#define AS_ROWS {static_cast<char *>(to), static_cast<const char *>(from), width, height, to_pitch, from_pitch}
HOOK(GPU(Memcpy2D), (RECTANGLE)) {
    return copy(AS_ROWS, nullptr, false,
                [&] { return REAL(GPU(Memcpy2D))(to, to_pitch, from, from_pitch, width, height, kind); });
}

HOOK(GPU(Memcpy2DAsync), (RECTANGLE, Stream stream)) {
    return copy(AS_ROWS, stream, true,
                [&] { return REAL(GPU(Memcpy2DAsync))(to, to_pitch, from, from_pitch, width, height, kind, stream); });
}

HOOK(GPU(Memcpy3D), (const GPU(Memcpy3DParms) *box)) {
    if (box->srcArray || box->dstArray) return cannot_record("it copies a 3D array", REAL(GPU(Memcpy3D))(box));
    Status status = success;
    for (size_t z = 0; z < box->extent.depth && status == success; ++z) {
        const auto slice = [z](const GPU(PitchedPtr) &memory, const GPU(Pos) &at) {
            return static_cast<char *>(memory.ptr) + ((at.z + z) * memory.ysize + at.y) * memory.pitch + at.x;
        };
        status = GPU(Memcpy2D)(slice(box->dstPtr, box->dstPos), box->dstPtr.pitch, slice(box->srcPtr, box->srcPos),
                               box->srcPtr.pitch, box->extent.width, box->extent.height, box->kind);
    }
    return status;
}

#if BY_VENDOR(1, HIP_VERSION_MAJOR >= 6)  // ROCm 5.2 gives it a C++ name
HOOK(GPU(CreateSurfaceObject), (GPU(SurfaceObject_t) *surface, const GPU(ResourceDesc) *resource)) {
    return cannot_record("its kernels may write to a surface", REAL(GPU(CreateSurfaceObject))(surface, resource));
}
#endif

HOOK(GPU(MemcpyToSymbol), (const void *symbol, const void *from, size_t bytes, size_t offset, Kind kind)) {
    return copy(row(address_of(symbol, offset), from, bytes), nullptr, false,
                [&] { return REAL(GPU(MemcpyToSymbol))(symbol, from, bytes, offset, kind); });
}

HOOK(GPU(MemcpyFromSymbol), (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind)) {
    return copy(row(to, address_of(symbol, offset), bytes), nullptr, false,
                [&] { return REAL(GPU(MemcpyFromSymbol))(to, symbol, bytes, offset, kind); });
}

HOOK(GPU(MemcpyFromSymbolAsync),
     (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind, Stream stream)) {
    return copy(row(to, address_of(symbol, offset), bytes), stream, true,
                [&] { return REAL(GPU(MemcpyFromSymbolAsync))(to, symbol, bytes, offset, kind, stream); });
}

HOOK(GPU(GetSymbolAddress), (void **address, const void *symbol)) {
    begin(), adopt_variables();
    return REAL(GPU(GetSymbolAddress))(address, symbol);
}

HOOK(GPU(Memset), (void *to, int value, size_t bytes)) {
    return checked("a memset", REAL(GPU(Memset))(to, value, bytes));
}

HOOK(GPU(MemsetAsync), (void *to, int value, size_t bytes, Stream stream)) {
    return checked("a memset", REAL(GPU(MemsetAsync))(to, value, bytes, stream));
}
