// The memory of allocation nodes. Each has one address, and is one buffer in the record, however often it is launched.
#include <cstring>

#include "graph.h"
#include "observer.h"
#include "pool.h"

namespace pk {
namespace {

struct Allocations {
    std::map<const void *, std::weak_ptr<GraphMemory>> all;
    // Those that a launch has allocated and nothing has freed. They outlive their graphs.
    std::map<const void *, std::shared_ptr<GraphMemory>> live;
    MemoryPool totals[most_devices];
};
Allocations &allocations() {
    static Allocations &only = *new Allocations;
    return only;
}

}  // namespace

struct GraphMemory {
    char *start;
    size_t bytes;
    int device;

    ~GraphMemory() {
        allocations().all.erase(start), allocations().totals[device].give_back(bytes);
        give_back_block(start);
    }
};

namespace {

// It holds the fill again, so that a program cannot count on what the last launch left.
int enqueue_allocation(const std::shared_ptr<GraphMemory> &memory, Stream *stream) {
    allocations().live[memory->start] = memory;
    enqueue(
        stream,
        [memory] {
            const DeviceAccess access;
            if (record::recording())
                std::memset(memory->start, memory->start[memory->bytes + record::slack - 1], memory->bytes);
            if (observer) observer->allocated(memory->start, memory->bytes, Space::device);
            if (task_observer) task_observer->used(memory->start, memory->bytes, true);
        },
        "an allocation");
    return success;
}

int enqueue_release(const std::shared_ptr<GraphMemory> &memory, Stream *stream) {
    if (!allocations().live.erase(memory->start))
        return note_misuse(invalid_value, "this frees a graph's memory, which is not allocated at the time");
    enqueue(
        stream,
        [memory] {
            if (task_observer) task_observer->used(memory->start, memory->bytes, true);
            if (observer) observer->released(memory->start);
        },
        "a free");
    return success;
}

int capture_memory_node(NodeType type, const std::shared_ptr<GraphMemory> &memory, Stream *stream) {
    const bool allocates = type == NodeType::allocate;
    Operation operation{{type}, allocates ? "an allocation" : "a free", [=](Stream *own) {
                            return allocates ? enqueue_allocation(memory, own) : enqueue_release(memory, own);
                        }};
    operation.memory = memory;
    return capture(stream, std::move(operation));
}

}  // namespace

bool is_graph_memory(const void *pointer) { return allocations().all.count(pointer); }

bool is_allocated(const GraphMemory &memory) { return allocations().live.count(memory.start); }

int allocate_for_graph(void **pointer, size_t bytes, int device, unsigned readers, Stream *stream) {
    if (!pointer || !bytes || device < 0 || device >= device_count()) return fail(invalid_value);
    const auto access = std::make_shared<MemoryPool>(MemoryPool{device, readers});
    if (const int error = take_block(pointer, bytes, Space::device, device, access)) return error;
    const std::shared_ptr<GraphMemory> memory(new GraphMemory{static_cast<char *>(*pointer), bytes, device});
    allocations().all[*pointer] = memory, allocations().totals[device].take(bytes);
    return capture_memory_node(NodeType::allocate, memory, stream);
}

int release_graph_memory(void *pointer, Stream *stream) {
    const auto memory = allocations().all.at(pointer).lock();
    return is_capturing(stream) ? capture_memory_node(NodeType::free, memory, stream) : enqueue_release(memory, stream);
}

// The figures of a pool, but those of use come first.
static int as_of_pool(int attribute) { return attribute < 2 ? used_now + attribute : reserved_now + attribute - 2; }

int graph_memory_attribute(int device, int attribute, void *value) {
    const auto lock = lock_runtime();
    if (const int error = check_device(device)) return error;
    return unsigned(attribute) < 4 ? allocations().totals[device].get(as_of_pool(attribute), value)
                                   : fail(invalid_value);
}

int reset_graph_memory_attribute(int device, int attribute, const void *value) {
    const auto lock = lock_runtime();
    if (const int error = check_device(device)) return error;
    return unsigned(attribute) < 4 ? allocations().totals[device].set(as_of_pool(attribute), value)
                                   : fail(invalid_value);
}

}  // namespace pk
