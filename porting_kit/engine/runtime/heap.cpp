// What kernels allocate. It comes from the host's heap, and is listed so that the host may pass it to a kernel.
#include <cstdlib>

#include "runtime.h"

namespace pk {
namespace {

struct Heap {
    std::mutex lock;
    std::map<const char *, size_t> blocks;
    size_t bytes = 0;
    bool is_used = false;
};
Heap &heap() {
    static Heap &only = *new Heap;
    return only;
}

}  // namespace

void *listed_in_heap(void *memory, size_t bytes) {
    const std::lock_guard guard(heap().lock);
    record::note_side_effect();
    // ROCm's heap grows.
    if (!memory || (dialect() == Dialect::cuda && heap().bytes + bytes > heap_limit()))
        return std::free(memory), nullptr;
    heap().blocks[static_cast<char *>(memory)] = bytes, heap().bytes += bytes, heap().is_used = true;
    return memory;
}

bool unlist_from_heap(const char *memory) {
    const std::lock_guard guard(heap().lock);
    const auto block = heap().blocks.extract(memory);
    return block && (heap().bytes -= block.mapped(), true);
}

bool has_used_heap() { return heap().is_used; }

bool is_in_heap(const void *address) {
    const std::lock_guard guard(heap().lock);
    const auto after = heap().blocks.upper_bound(static_cast<const char *>(address));
    return after != heap().blocks.begin() && address <= std::prev(after)->first + std::prev(after)->second;
}

// The checker has its own of these.
extern "C" {
__attribute__((weak)) void *pk_device_malloc(size_t bytes) { return listed_in_heap(std::malloc(bytes), bytes); }

__attribute__((weak)) void pk_device_free(const char *memory) {
    if (unlist_from_heap(memory)) std::free(const_cast<char *>(memory));
}
}

}  // namespace pk
