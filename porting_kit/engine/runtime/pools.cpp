// Memory pools, and allocating and freeing in a stream's order.
#include <algorithm>
#include <cstring>

#include "graph.h"
#include "observer.h"
#include "pool.h"
#include "streams.h"

namespace pk {
namespace {

constexpr int reads = 1, reads_and_writes = 3;

struct Pools {
    std::map<MemoryPool *, std::shared_ptr<MemoryPool>> all;
    MemoryPool *standard[most_devices], *current[most_devices];

    Pools() {
        for (int device = 0; device < most_devices; ++device) standard[device] = current[device] = add({device});
    }
    MemoryPool *add(const MemoryPool &pool) {
        const auto made = std::make_shared<MemoryPool>(pool);
        return (all[made.get()] = made).get();
    }
};
Pools &pools() {
    static Pools &only = *new Pools;
    return only;
}

bool is_pool(MemoryPool *pool) { return pools().all.count(pool); }

int give_pool(MemoryPool **pool, MemoryPool *const *by_device, int device) {
    if (const int error = check_device(device)) return error;
    return pool ? (*pool = by_device[device], success) : fail(invalid_value);
}

}  // namespace

void MemoryPool::take(size_t bytes) {
    most_used = std::max(most_used, used += bytes);
    most_reserved = std::max(most_reserved, reserved = std::max(reserved, used));
}

void MemoryPool::give_back(size_t bytes) { used -= bytes, trim(threshold); }

void MemoryPool::trim(size_t kept) { reserved = std::max(used, std::min<uint64_t>(reserved, kept)); }

// Each driver rounds and caches in its own way, so the figures describe the device.
int MemoryPool::get(int attribute, void *value) const {
    if (!value || attribute < first_reuse_policy || attribute > used_most) return fail(invalid_value);
    if (attribute < release_threshold) return *static_cast<int *>(value) = reuse_policies[attribute - 1], success;
    const uint64_t figures[] = {threshold, reserved, most_reserved, used, most_used};
    uint64_t figure = figures[attribute - release_threshold];
    if (attribute != release_threshold) figure = record::as_device_figure(figure);
    return std::memcpy(value, &figure, sizeof figure), success;
}

int MemoryPool::set(int attribute, const void *value) {
    if (!value || attribute < first_reuse_policy) return fail(invalid_value);
    if (attribute < release_threshold) return reuse_policies[attribute - 1] = *static_cast<const int *>(value), success;
    uint64_t figure;
    std::memcpy(&figure, value, sizeof figure);
    if (attribute == release_threshold) return threshold = figure, success;
    if (attribute == reserved_most && !figure) return most_reserved = reserved, success;
    if (attribute == used_most && !figure) return most_used = used, success;
    return fail(invalid_value);
}

int default_pool(MemoryPool **pool, int device) {
    const auto lock = lock_runtime();
    return give_pool(pool, pools().standard, device);
}

int current_pool(MemoryPool **pool, int device) {
    const auto lock = lock_runtime();
    return give_pool(pool, pools().current, device);
}

int set_current_pool(int device, MemoryPool *pool) {
    const auto lock = lock_runtime();
    if (const int error = check_device(device)) return error;
    return is_pool(pool) && pool->device == device ? (pools().current[device] = pool, success) : fail(invalid_value);
}

int create_pool(MemoryPool **pool, int device, size_t most_bytes) {
    const auto lock = lock_runtime();
    if (!pool || device < 0 || device >= device_count()) return fail(invalid_value);
    return *pool = pools().add({device, 0, most_bytes}), success;
}

int destroy_pool(MemoryPool *pool) {
    const auto lock = lock_runtime();
    if (!is_pool(pool) || pool == pools().standard[pool->device]) return fail(invalid_value);
    if (MemoryPool *&current = pools().current[pool->device]; current == pool) current = pools().standard[pool->device];
    return pools().all.erase(pool), success;
}

int pool_attribute(MemoryPool *pool, int attribute, void *value) {
    const auto lock = lock_runtime();
    return is_pool(pool) ? pool->get(attribute, value) : fail(invalid_value);
}

int set_pool_attribute(MemoryPool *pool, int attribute, const void *value) {
    const auto lock = lock_runtime();
    return is_pool(pool) ? pool->set(attribute, value) : fail(invalid_value);
}

int trim_pool(MemoryPool *pool, size_t kept) {
    const auto lock = lock_runtime();
    return is_pool(pool) ? (pool->trim(kept), success) : fail(invalid_value);
}

int set_pool_access(MemoryPool *pool, int device, int flags) {
    const auto lock = lock_runtime();
    if (!is_pool(pool)) return fail(invalid_value);
    if (const int error = check_device(device)) return error;
    if (flags == reads) record::Entry("unrecorded").text("what", "the CPU engine has no read-only access to a pool");
    if (device == pool->device) return flags ? success : fail(invalid_device);
    return pool->readers = (pool->readers & ~(1u << device)) | unsigned(flags != 0) << device, success;
}

int pool_access(int *flags, MemoryPool *pool, int device) {
    const auto lock = lock_runtime();
    if (!flags || !is_pool(pool) || device < 0 || device >= device_count()) return fail(invalid_value);
    return *flags = device == pool->device || pool->readers >> device & 1 ? reads_and_writes : 0, success;
}

int allocate_in_order(void **pointer, size_t bytes, MemoryPool *pool, Stream *stream) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream)) return error;
    if (!pointer || (pool && !is_pool(pool))) return fail(invalid_value);
    if (!bytes) return *pointer = nullptr, success;
    if (!pool) pool = pools().current[resolve(stream).device];
    if (is_capturing(stream)) return allocate_for_graph(pointer, bytes, pool->device, pool->readers, stream);
    if (pool->most_bytes && bytes > pool->most_bytes - pool->used) return fail(out_of_memory);
    return take_block(pointer, bytes, Space::device, pool->device, pools().all[pool]);
}

int release_in_order(void *pointer, Stream *stream) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream); error || !pointer) return error;
    if (is_graph_memory(pointer)) return release_graph_memory(pointer, stream);
    if (is_capturing(stream)) return note_misuse(invalid_value, "a graph can free only memory that a graph allocates");
    if (const int error = retire_block(pointer, false)) return error;
    const auto work = [pointer] {
        if (const auto place = task_observer ? record::place_of(pointer) : std::nullopt)
            task_observer->used(pointer, place->bytes_left, true);
        give_back_block(pointer);
    };
    return enqueue(stream, work, "a free"), success;
}

}  // namespace pk
