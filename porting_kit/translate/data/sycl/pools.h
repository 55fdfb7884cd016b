// Memory pools, allocation in a stream's order, and the memory of graphs. SYCL 2020 has none of them.

//: memory_location location_kind on_device on_host
// Where memory is, or should be. It converts to a device's number, which is -1 for the host.
enum location_kind { on_device = 1, on_host };
struct memory_location {
    location_kind type;
    int id;
    operator int() const { return type == on_host ? -1 : id; }
};

//: pool_properties
// Where a pool's memory lies.
struct pool_properties {
    int allocType, handleTypes;
    memory_location location;
    void *win32SecurityAttributes;
    size_t maxSize;
};

//: access_request
// Whether a device may use a pool's memory.
struct access_request {
    memory_location location;
    int flags;
};

//: memory_pool all_pools pool_at pools_lock
#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
// A pool keeps no memory, only its settings and figures. Its handle is a number, and a device's default pool has the device's.
struct memory_pool {
    int device;
    size_t most_bytes = 0;
    std::map<int, int> access;
    std::uint64_t attributes[9] = {0, 1, 1, 1};  // by CUDA's numbers: reserved and most reserved from 5, used and most used from 7
    void count(std::int64_t bytes) {
        attributes[5] = attributes[7] += bytes;
        for (int now : {5, 7}) attributes[now + 1] = std::max(attributes[now + 1], attributes[now]);
    }
};
inline std::recursive_mutex pools_lock;
inline std::map<int, memory_pool> all_pools;
inline memory_pool &pool_at(int handle) {
    const std::lock_guard held(pools_lock);
    return all_pools.try_emplace(handle, memory_pool{handle}).first->second;
}

//: create_pool
// Returns its handle, which is no device's number.
inline int create_pool(const pool_properties *properties) {
    const std::lock_guard held(pools_lock);
    return all_pools.try_emplace(1024 + all_pools.size(), memory_pool{properties->location.id, properties->maxSize}).first->first;
}

//: current_pool current_pools
// The pool that a device's streams allocate from.
inline std::map<int, int> current_pools;
inline int &current_pool(int device) {
    const std::lock_guard held(pools_lock);
    return current_pools.try_emplace(device, device).first->second;
}

//: destroy_pool
// Its device goes back to its default pool.
inline void destroy_pool(int pool) {
    if (const int device = pool_at(pool).device; current_pool(device) == pool) current_pool(device) = device;
}

//: get_pool_attribute
#include <cstring>
// The first three are of type int, and the others have 64 bits.
inline void get_pool_attribute(int pool, int attribute, void *value) {
    const std::uint64_t figure = pool_at(pool).attributes[attribute];
    attribute < 4 ? void(*static_cast<int *>(value) = int(figure)) : void(std::memcpy(value, &figure, sizeof figure));
}

//: set_pool_attribute
#include <cstring>
// A high-water mark goes back to the present figure.
inline void set_pool_attribute(int pool, int attribute, const void *value) {
    std::uint64_t *const all = pool_at(pool).attributes;
    if (attribute < 4) all[attribute] = *static_cast<const int *>(value);
    if (attribute == 4) std::memcpy(all + attribute, value, sizeof *all);
    if (attribute > 4) all[attribute] = all[attribute - 1];
}

//: set_pool_access
// SYCL opens all of a device's memory to a peer, or none.
inline void set_pool_access(int pool, const access_request *requests, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        pool_at(pool).access[requests[i].location.id] = requests[i].flags;
        if (requests[i].flags) open_to(requests[i].location.id, pool_at(pool).device);  //? has-devices
    }
}

//: pool_access
// A device may always read and write its own pools.
inline int pool_access(int pool, const memory_location *location) { return location->id == pool_at(pool).device ? 3 : pool_at(pool).access[location->id]; }

//: pool_allocations allocate_from count_in_pool
// Allocates on the pool's device, and counts the bytes as the pool's.
inline std::map<const void *, std::pair<int, size_t>> pool_allocations;
inline void *count_in_pool(int pool, size_t bytes, void *memory) {
    const std::lock_guard held(pools_lock);
    if (memory) pool_allocations[memory] = {pool, bytes}, pool_at(pool).count(bytes);
    return unless_refused(memory, bytes);
}
inline void *allocate_from(int pool, size_t bytes) {
    const memory_pool &own = pool_at(pool);
    if (own.most_bytes && own.attributes[7] + bytes > own.most_bytes) return last_error = sycl_out_of_memory, nullptr;
    sycl::queue &queue = q;  //? !has-devices
    sycl::queue &queue = default_queues.at(own.device);  //? has-devices
    return count_in_pool(pool, bytes, sycl::malloc_device(bytes, queue));  //? !host-reads
    return count_in_pool(pool, bytes, sycl::malloc_shared(bytes, queue));  //? host-reads
}

//: release_to_pool
// Frees memory once all work is done, and takes it off its pool's count.
inline void release_to_pool(const void *memory) {
    wait_and_free(memory);
    const std::lock_guard held(pools_lock);
    if (const auto found = pool_allocations.extract(memory)) pool_at(found.mapped().first).count(-std::int64_t(found.mapped().second));
}

//: graph_pool graph_memory all_graph_memory graph_memory_at
#include <memory>
// A graph's memory is allocated once, with its node. It stays while a node names it, and from a launch until it is freed.
inline int graph_pool(int device) { return pool_at(-1 - device).device = device, -1 - device; }
struct graph_memory {
    std::weak_ptr<void> of_nodes;
    std::shared_ptr<void> until_freed;
};
inline std::map<const void *, graph_memory> &all_graph_memory = *new std::map<const void *, graph_memory>;
inline graph_memory *graph_memory_at(const void *start) {
    const std::lock_guard held(pools_lock);
    return all_graph_memory.count(start) ? &all_graph_memory[start] : nullptr;
}

//: allocation_parameters
// An allocation node's request, and the address that it gets.
struct allocation_parameters {
    pool_properties poolProps;
    const access_request *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};

//: allocation_work
// Allocates now. A launch only marks the memory as in use.
inline node_work allocation_work(void *memory) {
    const std::shared_ptr<void> owner(memory, [](void *start) {
        const std::lock_guard held(pools_lock);
        all_graph_memory.erase(start), release_to_pool(start);
    });
    const std::lock_guard held(pools_lock);
    all_graph_memory[memory].of_nodes = owner;
    return {allocation_node, [owner](stream_t) { graph_memory_at(owner.get())->until_freed = owner; }};
}
inline node_work allocation_work(allocation_parameters *given) {
    const int pool = graph_pool(given->poolProps.location.id);
    set_pool_access(pool, given->accessDescs, given->accessDescCount);
    return allocation_work(given->dptr = allocate_from(pool, given->bytesize));
}

//: free_work
// A launch marks the memory as no longer in use.
inline node_work free_work(const void *memory) {
    if (!graph_memory_at(memory)) throw sycl::exception(sycl::errc::invalid, "a graph can free only memory that a graph allocates");
    return {free_node, [owner = graph_memory_at(memory)->of_nodes.lock()](stream_t) { graph_memory_at(owner.get())->until_freed = nullptr; }};
}

//: allocate_in_stream
// From the stream's device's current pool, unless it is given one.
inline void *allocate_in_stream(stream_t stream, size_t bytes, int pool) {
    const auto as_node = [stream](void *memory) { return in_stream(stream, allocation_work(memory)), memory; };  //? has-capture
    if (is_captured(stream)) return as_node(allocate_from(graph_pool(pool_at(pool).device), bytes));  //? has-capture
    return allocate_from(pool, bytes);
}
inline void *allocate_in_stream(stream_t stream, size_t bytes) {
    return allocate_in_stream(stream, bytes, current_pool(0));  //? !has-devices
    return allocate_in_stream(stream, bytes, current_pool(stream ? stream->device : current_device));  //? has-devices
}

//: free_in_stream
// Outside a capture this waits for all work, since SYCL 2020 cannot free in a queue's order.
inline void free_in_stream(stream_t stream, const void *memory) {
    if (memory && is_captured(stream)) return in_stream(stream, free_work(memory));  //? has-capture
    if (graph_memory_at(memory)) return wait_for_all_queues(), free_work(memory).submit(stream);  //? has-graph-memory
    release_to_pool(memory);
}

//: graph_attribute
// The number of a pool's attribute that says the same.
inline int graph_attribute(int attribute) { return attribute < 2 ? 7 + attribute : 3 + attribute; }
