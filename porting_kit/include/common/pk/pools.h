// Allocation in a stream's order, and its pools. CUDA and HIP have the same calls; see pk/graphs.h.
#pragma once

namespace pk {
inline int device_at(const GPU(MemLocation) &location) {
    return location.type == GPU(MemLocationTypeDevice) ? location.id : -1;
}

inline int device_of(const GPU(MemPoolProps) &properties) {
    return properties.allocType == GPU(MemAllocationTypePinned) ? device_at(properties.location) : -1;
}

inline int set_access(MemoryPool *pool, const GPU(MemAccessDesc) *list, size_t count) {
    for (size_t index = 0; index < count; ++index)
        if (const int error = set_pool_access(pool, device_at(list[index].location), list[index].flags)) return error;
    return 0;
}
}  // namespace pk

PK_CALL(MallocAsync, (pk::Result pointer, size_t bytes, GPU(Stream_t) stream),
        pk::allocate_in_order(pointer.slot, bytes, nullptr, PK_OWN_STREAM(stream)))
PK_CALL(MallocFromPoolAsync, (pk::Result pointer, size_t bytes, GPU(MemPool_t) pool, GPU(Stream_t) stream),
        pool ? pk::allocate_in_order(pointer.slot, bytes, (pk::MemoryPool *)pool, PK_OWN_STREAM(stream)) : pk::fail(pk::invalid_value))
PK_CALL(FreeAsync, (void *pointer, GPU(Stream_t) stream), pk::release_in_order(pointer, PK_OWN_STREAM(stream)))
PK_CALL(DeviceGetDefaultMemPool, (GPU(MemPool_t) *pool, int device), pk::default_pool((pk::MemoryPool **)pool, device))
PK_CALL(DeviceGetMemPool, (GPU(MemPool_t) *pool, int device), pk::current_pool((pk::MemoryPool **)pool, device))
PK_CALL(DeviceSetMemPool, (int device, GPU(MemPool_t) pool), pk::set_current_pool(device, (pk::MemoryPool *)pool))
PK_CALL(MemPoolCreate, (GPU(MemPool_t) *pool, const GPU(MemPoolProps) *properties),
        properties ? pk::create_pool((pk::MemoryPool **)pool, pk::device_of(*properties), properties->maxSize) : pk::fail(pk::invalid_value))
PK_CALL(MemPoolDestroy, (GPU(MemPool_t) pool), pk::destroy_pool((pk::MemoryPool *)pool))
PK_CALL(MemPoolSetAttribute, (GPU(MemPool_t) pool, GPU(MemPoolAttr) attribute, void *value),
        pk::set_pool_attribute((pk::MemoryPool *)pool, attribute, value))
PK_CALL(MemPoolGetAttribute, (GPU(MemPool_t) pool, GPU(MemPoolAttr) attribute, void *value),
        pk::pool_attribute((pk::MemoryPool *)pool, attribute, value))
PK_CALL(MemPoolTrimTo, (GPU(MemPool_t) pool, size_t bytes), pk::trim_pool((pk::MemoryPool *)pool, bytes))
PK_CALL(MemPoolSetAccess, (GPU(MemPool_t) pool, const GPU(MemAccessDesc) *list, size_t count),
        pk::set_access((pk::MemoryPool *)pool, list, count))
PK_CALL(MemPoolGetAccess, (GPU(MemAccessFlags) *flags, GPU(MemPool_t) pool, GPU(MemLocation) *location),
        location ? pk::pool_access((int *)flags, (pk::MemoryPool *)pool, pk::device_at(*location)) : pk::fail(pk::invalid_value))
