// Barriers at which a thread may arrive and go on: PTX's named barriers, and its mbarriers. The waiting is the
// caller's.
#include <unordered_map>

#include "threads.h"

namespace pk {
namespace {

constexpr unsigned named_count = 16, most_arrivals = (1 << 20) - 1;

struct NamedBarriers {
    struct Barrier {
        unsigned phase, arrived;
        char phases[64];  // whose addresses tell the checker one phase from the next
    } at[named_count];
    void clear() { *this = {}; }
};

// The word in shared memory, which an arrival also returns as it found it.
struct Mbarrier {
    uint64_t parity : 1, pending : 20, expected : 20, mark : 23;
    static constexpr unsigned valid = 0x2b1d47;
};

// By barrier and parity, the copies that land once a wait has seen that phase end.
using Tracked = std::unordered_map<const char *, std::vector<AsyncCopy>>;

Mbarrier opened(uint64_t state) {
    const auto barrier = __builtin_bit_cast(Mbarrier, state);
    if (barrier.mark != Mbarrier::valid) pk_trap("an mbarrier is used that was never initialized");
    return barrier;
}

const char *phase_of(const uint64_t *barrier, unsigned parity) {
    return reinterpret_cast<const char *>(barrier) + 1 + parity;
}

}  // namespace

extern "C" {

// For one warp. Returns the phase that it has arrived in.
unsigned pk_named_arrive(unsigned name, unsigned threads) {
    if (name >= named_count || !threads || threads % 32)
        pk_trap("a named barrier needs a number below 16, and a multiple of 32 threads");
    auto &barrier = of_this_block<NamedBarriers>().at[name];
    const unsigned phase = barrier.phase;
    if (block_observer) block_observer->arrive(&barrier.phases[phase % sizeof barrier.phases]);
    if ((barrier.arrived += 32) >= threads) barrier.arrived = 0, ++barrier.phase;
    return phase;
}

int pk_named_test(unsigned name, unsigned phase) {
    const auto &barrier = of_this_block<NamedBarriers>().at[name];
    if (barrier.phase != phase && block_observer)
        block_observer->depart(&barrier.phases[phase % sizeof barrier.phases]);
    return barrier.phase != phase;
}

uint64_t pk_new_mbarrier(unsigned count) {
    if (!count || count > most_arrivals) pk_trap("an mbarrier's count must be from 1 to 2^20 - 1");
    return __builtin_bit_cast(uint64_t, Mbarrier{0, count, count, Mbarrier::valid});
}

uint64_t pk_mbarrier_arrive(uint64_t *word, uint64_t state, unsigned count, int drops) {
    Mbarrier barrier = opened(state);
    if (count > barrier.pending) pk_trap("more threads arrive at an mbarrier than it expects");
    if (block_observer) block_observer->arrive(phase_of(word, barrier.parity));
    barrier.expected -= drops ? count : 0;
    if (!(barrier.pending -= count)) barrier.pending = barrier.expected, barrier.parity ^= 1;
    return *word = __builtin_bit_cast(uint64_t, barrier), state;
}

void pk_mbarrier_track_copies(uint64_t *word, uint64_t state, int arrives) {
    const char *phase = phase_of(word, opened(state).parity);
    for (const AsyncCopy &copy : take_copies()) of_this_block<Tracked>()[phase].push_back(copy);
    if (arrives)
        pk_mbarrier_arrive(word, state, 1, false);
    else if (block_observer)
        block_observer->arrive(phase);
}

int pk_mbarrier_test(uint64_t *word, uint64_t state, unsigned parity) {
    if (opened(state).parity == parity) return false;
    std::vector<AsyncCopy> &copies = of_this_block<Tracked>()[phase_of(word, parity)];
    for (const AsyncCopy &copy : copies) land(copy, false);
    copies.clear();
    if (block_observer) block_observer->depart(phase_of(word, parity));
    return true;
}

unsigned pk_mbarrier_pending(uint64_t state) { return opened(state).pending; }
}

}  // namespace pk
