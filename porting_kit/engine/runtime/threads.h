// What the runtime keeps for the threads of the running block, beyond their fibers.
#pragma once

#include "observer.h"

extern "C" __thread pk::Extent pk_thread_index, pk_block_size;

namespace pk {

inline unsigned rank_in_block() {
    return (pk_thread_index.z * pk_block_size.y + pk_thread_index.y) * pk_block_size.x + pk_thread_index.x;
}

// block.cpp and groups.cpp
uint64_t block_serial();  // another for each block that this core begins
bool is_on_a_fiber(const void *address);
bool is_in_a_frame(const void *address);
const SplitForm &form_for(const Launch &launch);

// State that every block begins afresh. Blocks that never ask for it pay nothing.
template <class State> State &of_this_block() {
    thread_local State state;
    thread_local uint64_t owner;
    if (owner != block_serial()) owner = block_serial(), state.clear();
    return state;
}

// thread_state.cpp
struct AsyncCopy {
    void *to;
    uint64_t data[2];
    uint32_t bytes, site, group;
};
std::vector<AsyncCopy> take_copies();  // all that the running thread has under way
void land(const AsyncCopy &copy, bool by_its_thread);

}  // namespace pk
