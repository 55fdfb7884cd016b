// What a thread keeps from one piece of inline PTX to the next: its copies under way, and registers such as the carry.
#include <algorithm>
#include <cstring>
#include <utility>

#include "threads.h"

extern "C" __thread unsigned char pk_scratch_fill;

namespace pk {
namespace {

struct ThreadState {
    std::vector<AsyncCopy> copies;
    uint32_t groups = 0;  // committed
    std::vector<uint64_t> registers;
};

struct ThreadStates {
    std::vector<ThreadState> of;
    void clear() {
        of.resize(pk_block_size.x * pk_block_size.y * pk_block_size.z);
        for (ThreadState &state : of) state.copies.clear(), state.registers.clear();
    }
};

ThreadState &own() { return of_this_block<ThreadStates>().of[rank_in_block()]; }

uint64_t &own_register(unsigned slot) {
    std::vector<uint64_t> &registers = own().registers;
    if (slot >= registers.size()) registers.resize(slot + 1, pk_scratch_fill * 0x0101010101010101u);
    return registers[slot];
}

}  // namespace

std::vector<AsyncCopy> take_copies() { return std::exchange(own().copies, {}); }

void land(const AsyncCopy &copy, bool by_its_thread) {
    if (block_observer) block_observer->end_copy(copy.to, copy.bytes, copy.site, by_its_thread);
    std::memcpy(copy.to, copy.data, copy.bytes);
}

extern "C" {

uint64_t pk_thread_register(unsigned slot) { return own_register(slot); }
void pk_set_thread_register(unsigned slot, uint64_t value) { own_register(slot) = value; }

// engine/instrumentation.py fills in `site`.
void pk_copy_async(unsigned site, void *to, uint64_t low, uint64_t high, unsigned bytes) {
    if (bytes != 4 && bytes != 8 && bytes != 16) pk_trap("an asynchronous copy must have 4, 8 or 16 bytes");
    if (block_observer && !block_observer->begin_copy(to, bytes)) return;
    ThreadState &state = own();
    state.copies.push_back({to, {low, high}, bytes, site, state.groups});
}

void pk_commit_copies() { ++own().groups; }

void pk_await_copies(unsigned pending_groups) {
    ThreadState &state = own();
    auto next = state.copies.begin();
    for (; next != state.copies.end() && state.groups - next->group > pending_groups; ++next) land(*next, true);
    state.copies.erase(state.copies.begin(), next);
}
}

}  // namespace pk
