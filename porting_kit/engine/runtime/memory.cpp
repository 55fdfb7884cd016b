// Device, managed and pinned memory, and keeping the first out of the host's reach.
#include <sys/mman.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "graph.h"
#include "observer.h"
#include "pool.h"

extern "C" char __executable_start, etext;

namespace pk {
namespace {

constexpr size_t alignment = 256, huge_page = 2 << 20, arena_bytes = size_t(1) << 39, most_retired = 64 << 20;

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// One range of addresses, inaccessible above what has been handed out, so that a wild index faults.
class Arena {
public:
    explicit Arena(bool guarded) : guarded_(guarded), key_(guarded ? pkey_alloc(0, PKEY_DISABLE_ACCESS) : -1) {
        base_ = static_cast<char *>(
            mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
        if (base_ == MAP_FAILED) std::perror("the CPU engine could not reserve address space"), std::abort();
        madvise(base_, arena_bytes, MADV_HUGEPAGE);
        used_ += -uintptr_t(base_) % huge_page, margin_ = used_;
    }

    bool holds(const void *address) const { return uintptr_t(address) - uintptr_t(base_) < arena_bytes; }

    char *take(size_t bytes) {
        if (const auto reusable = spare_.find(bytes); reusable != spare_.end())
            return spare_.extract(reusable).mapped();
        if (bytes > arena_bytes - used_) return nullptr;
        char *block = base_ + used_;
        used_ += bytes;
        const int protection = PROT_READ | PROT_WRITE;
        const int failed =
            key_ < 0 ? mprotect(first(), length(), protection) : pkey_mprotect(first(), length(), protection, key_);
        return failed ? nullptr : block;
    }

    void give_back(char *block, size_t bytes) {
        const size_t from = round_up(block - base_, page), to = (block - base_ + bytes) / page * page;
        if (to > from) madvise(base_ + from, to - from, MADV_DONTNEED);
        if (!observer) spare_.emplace(bytes, block);  // the checker must know a stale pointer for one
    }

    // Protection keys make this free and per thread. A processor without them pays for a walk of the page table.
    void set_open(bool open) {
        if (key_ >= 0)
            pkey_set(key_, open ? 0 : PKEY_DISABLE_ACCESS);
        else if (guarded_)
            mprotect(first(), length(), open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }

    void open_to_this_thread() {
        if (key_ >= 0) pkey_set(key_, 0);
    }

private:
    // In whole huge pages, as on a GPU. A part of one would be mapped in small pages, which `set_open` walks one by
    // one.
    char *first() const { return base_ + margin_ - page; }
    size_t length() const { return round_up(used_ - margin_, huge_page) + page; }

    bool guarded_;
    int key_;
    char *base_;
    size_t margin_ = size_t(1) << 32, used_ = margin_;  // a negative index lands in the margin
    std::multimap<size_t, char *> spare_;
};

struct Block {
    size_t bytes;
    Space space;
    int device;
    std::shared_ptr<MemoryPool> pool;
    bool is_retired = false;
};

struct Memory {
    Arena device{true}, shared{false};
    std::map<char *, Block> blocks;
    std::map<char *, size_t> registered;
    size_t on_device = 0, pinned = 0, largest = 0, retired = 0;
    size_t &in_use(Space space) { return space == Space::pinned ? pinned : on_device; }
    Arena &arena(Space space) { return space == Space::device ? device : shared; }
};
Memory &memory() {
    static Memory &only = *new Memory;
    return only;
}

thread_local int access_depth = 0, unbounded_accesses = 0;

// Memory that the host can reach gets whole pages, so that it can be watched.
size_t footprint(size_t bytes, Space space) {
    return round_up(bytes + record::slack, space == Space::device ? alignment : page);
}

auto registration_of(const void *address) {
    auto &registered = memory().registered;
    auto found = registered.upper_bound(static_cast<char *>(const_cast<void *>(address)));
    if (found == registered.begin()) return registered.end();
    --found;
    return address < found->first + found->second ? found : registered.end();
}

const Block *block_of(const void *address) {
    const auto after = memory().blocks.upper_bound(static_cast<char *>(const_cast<void *>(address)));
    if (after == memory().blocks.begin()) return nullptr;
    const auto &[start, block] = *std::prev(after);
    return address < start + block.bytes ? &block : nullptr;
}

// Peer access does not cover a pool's memory.
bool is_beyond(const Block &block, int device) {
    if (block.space != Space::device || block.device == device) return false;
    return block.pool ? !(block.pool->readers >> device & 1) : !has_peer_access(device, block.device);
}

}  // namespace

DeviceAccess::DeviceAccess() : DeviceAccess(nullptr, 0) { may_write_anything_ = true, ++unbounded_accesses; }

DeviceAccess::DeviceAccess(const void *written, size_t bytes) : may_write_anything_(false) {
    if (access_depth++ == 0) memory().device.set_open(true);
    if (bytes) record::note_written(written, bytes);
}

DeviceAccess::~DeviceAccess() {
    if (may_write_anything_) --unbounded_accesses, record::note_all_written();
    if (--access_depth == 0) memory().device.set_open(false);
}

bool is_device_memory_open_to_any_write() { return unbounded_accesses; }

bool has_registered_memory() { return !memory().registered.empty(); }

void open_device_memory_to_worker() { memory().device.open_to_this_thread(); }

bool has_huge_allocation() { return memory().largest >> 31; }

bool is_device_address(const void *address) { return memory().device.holds(address); }

bool is_shared_address(const void *address) { return memory().shared.holds(address); }

bool is_plain_host_memory(const void *address) {
    const bool code = address >= &__executable_start && address < &etext;
    return address && !code && !is_device_address(address) && !is_shared_address(address) &&
           !record::place_of(address) && registration_of(address) == memory().registered.end();
}

int memory_type(const void *address) {
    enum { unregistered, host, device, managed };
    const auto lock = lock_runtime();
    if (const Block *block = block_of(address))
        return block->space == Space::device ? device : block->space == Space::managed ? managed : host;
    if (registration_of(address) != memory().registered.end()) return host;
    return record::place_of(address) ? device : unregistered;  // a symbol
}

int device_of(const void *address) {
    const auto lock = lock_runtime();
    return block_of(address) ? block_of(address)->device : current_device();
}

bool is_out_of_reach(const void *address) {
    return device_count() > 1 && block_of(address) && is_beyond(*block_of(address), current_device());
}

std::vector<const char *> out_of_reach() {
    std::vector<const char *> starts;
    for (const auto &[start, block] : memory().blocks)
        if (is_beyond(block, current_device())) starts.push_back(start);
    return starts;
}

int allocate(void **pointer, size_t bytes, Space space) {
    if (!pointer) return fail(invalid_value);
    const auto lock = lock_runtime();
    *pointer = nullptr;
    if (const int error = record::in_library() ? success : refuse_if_unsafe("allocates memory")) return error;
    return bytes ? take_block(pointer, bytes, space, current_device()) : success;
}

int take_block(void **pointer, size_t bytes, Space space, int device, std::shared_ptr<MemoryPool> pool) {
    // Frees are put off like any work, but must not use up the memory.
    const bool is_short = bytes > record::conditions().device_memory - memory().in_use(space);
    if (memory().retired > (is_short ? 0 : most_retired) && !record::in_library()) wait_for_device();
    if (bytes > record::conditions().device_memory - memory().in_use(space)) {
        record::refused_allocation(bytes);
        return fail(out_of_memory);
    }
    const DeviceAccess access;
    const Unwatched unwatched;  // growing an arena opens all of it
    char *block = memory().arena(space).take(footprint(bytes, space));
    if (!block) return fail(out_of_memory);
    memory().blocks[block] = {bytes, space, device, pool};
    if (pool) pool->take(bytes);
    memory().in_use(space) += bytes;
    memory().largest = std::max(memory().largest, bytes);
    record::allocated(block, bytes, space == Space::device ? "device" : space == Space::managed ? "managed" : "pinned");
    if (observer) observer->allocated(block, bytes, space);
    *pointer = block;
    return success;
}

int retire_block(void *pointer, bool pinned) {
    const auto found = memory().blocks.find(static_cast<char *>(pointer));
    const bool is_known = found != memory().blocks.end();
    if (is_known ? found->second.is_retired : observer && observer->is_released(pointer))
        return refuse(invalid_value, "use-after-free", "memory is freed twice");
    if (!is_known || (found->second.space == Space::pinned) != pinned) return fail(invalid_value);
    Block &block = found->second;
    if (block.pool) block.pool->give_back(block.bytes);
    return block.is_retired = true, memory().retired += block.bytes, success;
}

void give_back_block(void *pointer) {
    const auto taken = memory().blocks.extract(static_cast<char *>(pointer));
    const Block &block = taken.mapped();
    const DeviceAccess access;
    record::released(pointer);
    if (observer) observer->released(pointer);
    memory().arena(block.space).give_back(taken.key(), footprint(block.bytes, block.space));
    memory().in_use(block.space) -= block.bytes, memory().retired -= block.is_retired * block.bytes;
}

int release(void *pointer, bool pinned) {
    if (!pointer) return success;
    const auto lock = lock_runtime();
    if (const int error = record::in_library() ? success : refuse_if_unsafe("frees memory")) return error;
    if (is_graph_memory(pointer)) return wait_for_device(), release_graph_memory(pointer, nullptr) ?: wait_for_device();
    if (const int error = retire_block(pointer, pinned)) return error;
    return wait_for_device(), give_back_block(pointer), success;
}

void release_everything() {
    const auto lock = lock_runtime();
    for (const auto &[start, block] : decltype(Memory::blocks)(memory().blocks))
        if (block.device == current_device() && !is_graph_memory(start)) release(start, block.space == Space::pinned);
}

int memory_info(size_t *free, size_t *total) {
    if (!free || !total) return fail(invalid_value);
    const auto lock = lock_runtime();
    *total = describe_device().totalGlobalMem;
    *free = *total - memory().on_device;
    return success;
}

int register_host(void *pointer, size_t bytes) {
    const auto lock = lock_runtime();
    if (!pointer || bytes == 0) return fail(invalid_value);
    if (registration_of(pointer) != memory().registered.end()) return fail(already_registered);
    memory().registered[static_cast<char *>(pointer)] = bytes;
    return success;
}

int unregister_host(void *pointer) {
    const auto lock = lock_runtime();
    wait_for_device();
    if (memory().registered.erase(static_cast<char *>(pointer)) == 0) return fail(not_registered);
    record::released(pointer);
    return success;
}

int map_host(void **device, void *host) {
    const auto lock = lock_runtime();
    if (!device || is_plain_host_memory(host) || is_device_address(host)) return fail(invalid_value);
    // From here on kernels can write it, so it is among the results.
    if (const auto found = registration_of(host); found != memory().registered.end() && !record::place_of(host)) {
        record::adopted(found->first, found->second, "pinned", nullptr);
        if (observer) observer->adopted(found->first, found->second);
    }
    *device = host;
    return success;
}

}  // namespace pk
