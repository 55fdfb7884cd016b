// Runs one block, with a fiber for each thread. A warp runs as far as it can before the next one starts, and each of
// its lanes likewise, so that a missing barrier changes the result.
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "fiber.h"
#include "threads.h"

extern "C" {
__thread pk::Extent pk_thread_index, pk_block_index, pk_block_size, pk_grid_size;
__thread int pk_warp_size;
thread_local unsigned char pk_scratch_fill;
extern thread_local unsigned char pk_checks_updates;
// As on a GPU, where code that swizzles its addresses counts on it.
alignas(1024) thread_local char pk_dynamic_shared[pk::most_shared];
}

namespace pk {
namespace {

using Lanes = uint64_t;

// Room for CUDA's 512 KB of locals. Odd numbers of pages and of lines spread the stacks over the TLB and the caches.
constexpr size_t stack_bytes = 145 * 4096 + 3 * 64;
constexpr int deepest_path = 24;
// A lane that spins gets this many turns before its warp goes on without it, and a warp this many before the next warp.
constexpr int spin_patience = 64, warp_turns = 1024;
// Lanes that wait to reconverge are let go after this many rounds, in case the others are waiting for them.
constexpr int reconvergence_patience = 4096;

enum class State : unsigned char { ready, spinning, at_barrier, at_mask, at_active, done };

struct Thread {
    Context context;
    Extent index;
    State state;
    int lane, depth;
    struct Warp *warp;
    Lanes key, met;
    uint64_t value;
    const void *took, *wants;     // by its last exchange, if that changed the word or did not
    unsigned failures;            // of exchanges, since it last gave way
    unsigned path[deepest_path];  // the calls that led here, in program order; see engine/convergence.py
};

struct Warp {
    Thread *threads;
    int size, stalled_rounds;
    unsigned meetings;
    bool waits;  // for a word to change, in this round
    Lanes votes;
    uint64_t values[64];

    template <class Test> Lanes where(Test test) const {
        Lanes lanes = 0;
        for (int lane = 0; lane < size; ++lane) lanes |= Lanes(test(threads[lane])) << lane;
        return lanes;
    }
    Lanes in(State state) const {
        return where([&](const Thread &thread) { return thread.state == state; });
    }
};

struct Worker {
    Thread threads[most_threads];
    Warp warps[most_warps];
    Context scheduler;
    const Launch *launch;
    unsigned barrier_votes, barrier_result;
    char *stacks = static_cast<char *>(mmap(nullptr, stack_bytes *most_threads, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0));
};

thread_local Worker *worker;
thread_local Thread *current;
thread_local Moment moment;
thread_local uint64_t blocks_begun;
thread_local size_t dynamic_shared_bytes;
thread_local uint64_t group_words[most_threads];  // through which SYCL's work-group algorithms go

int first_lane(Lanes lanes) { return __builtin_ctzll(lanes); }

void pause(State state) {
    current->state = state;
    current->failures = 0;
    switch_context(&current->context, &worker->scheduler);
}

void thread_main() {
    worker->launch->kernel->run_thread(worker->launch->arguments);
    pause(State::done);
}

void release(Warp &warp, Lanes lanes) {
    ++warp.meetings;
    const Thread &first = warp.threads[first_lane(lanes)];
    if (block_observer && dialect() == Dialect::sycl && first.state == State::at_mask)
        block_observer->meet_as_sub_group(&warp - worker->warps, lanes);
    if (block_observer && first.value == as_barrier) block_observer->meet(&warp - worker->warps, lanes);
    for (Lanes rest = lanes; rest; rest &= rest - 1) {
        const int lane = first_lane(rest);
        Thread &thread = warp.threads[lane];
        warp.values[lane] = thread.value;
        warp.votes = (warp.votes & ~(Lanes(1) << lane)) | Lanes(thread.value != 0) << lane;
        thread.met = lanes;
        thread.state = State::ready;
    }
}

// Lets go each group whose mask names no lane that is still to come. With `force`, whoever has come.
bool release_masks(Warp &warp, bool force) {
    bool released = false;
    for (Lanes waiting = warp.in(State::at_mask); waiting;) {
        const Lanes mask = warp.threads[first_lane(waiting)].key;
        const Lanes group = waiting & warp.where([&](const Thread &thread) { return thread.key == mask; });
        const Lanes missing =
            mask & ~group & warp.where([](const Thread &thread) { return thread.state != State::done; });
        if (force || !missing) release(warp, group), released = true;
        waiting &= ~group;
    }
    return released;
}

int compare_paths(const Thread &a, const Thread &b) {
    for (int level = 0; level < std::min({a.depth, b.depth, deepest_path}); ++level)
        if (a.path[level] != b.path[level]) return a.path[level] < b.path[level] ? -1 : 1;
    return a.depth - b.depth;
}

// A lock that a lane has given up may be held by another block since, for as long as that block is off its core.
std::atomic<const Thread *> &last_taker(const void *word) {
    static std::atomic<const Thread *> takers[4099];
    return takers[uintptr_t(word) % std::size(takers)];
}

// Whether a lane has taken a lock that others want, and waits for them to get past it too.
bool is_deadlocked(const Warp &warp, Lanes active, Lanes waiting) {
    for (Lanes rest = waiting & ~active; rest; rest &= rest - 1)
        if (const Thread &holder = warp.threads[first_lane(rest)]; holder.took && last_taker(holder.took) == &holder)
            if (const void *lock = holder.took;
                active & warp.where([&](const Thread &thread) { return thread.wants == lock; }))
                return true;
    return false;
}

// The active lanes are those that are least far along in the program; the others wait for them to catch up.
bool release_active(Warp &warp) {
    const Lanes waiting = warp.in(State::at_active);
    if (!waiting) return false;
    // A wavefront has one program counter, so its lanes wait for as long as it takes.
    const bool impatient = warp.stalled_rounds > reconvergence_patience, starved = impatient && !target();
    const Thread *chosen = &warp.threads[first_lane(waiting)];
    for (Lanes rest = waiting; rest; rest &= rest - 1) {
        const Thread &thread = warp.threads[first_lane(rest)];
        if (starved ? compare_paths(thread, *chosen) > 0 : compare_paths(thread, *chosen) < 0) chosen = &thread;
    }
    const Lanes group = warp.where([&](const Thread &thread) {
        return thread.state == State::at_active && thread.key == chosen->key && compare_paths(thread, *chosen) == 0;
    });
    if (impatient && target() && is_deadlocked(warp, group, waiting))
        pk_trap(
            "a lane holds a lock that others of its wavefront spin on. AMD's GPUs run them in lockstep, so it hangs");
    warp.stalled_rounds = group == waiting || impatient ? 0 : warp.stalled_rounds + 1;
    release(warp, group);
    return true;
}

// Runs a warp until each lane has ended or reached the barrier. False if it gave way before that.
bool run_warp(Warp &warp, uint64_t seed) {
    const Order order(warp.size, seed);
    for (int turn = 0; turn < warp_turns; ++turn) {
        bool spinning = false, meeting = false;
        for (int position = 0; position < warp.size; ++position) {
            Thread &thread = warp.threads[order[position]];
            if (thread.state == State::ready || thread.state == State::spinning) {
                current = &thread;
                pk_thread_index = thread.index;
                switch_context(&worker->scheduler, &thread.context);
            }
            spinning |= thread.state == State::spinning;
            meeting |= thread.state == State::at_mask || thread.state == State::at_active;
        }
        if (!spinning && !meeting) return true;
        if (std::exchange(warp.waits, false) && turn >= spin_patience) return false;
        if (release_masks(warp, false) || (spinning && turn < spin_patience) || release_active(warp)) continue;
        if (spinning) return false;
        record::observe("mask-names-absent-lanes");
        release_masks(warp, true);
    }
    return false;
}

void run_fibers(const Launch &launch, int count, uint64_t seed) {
    if (!worker) worker = new Worker;
    if (worker->stacks == MAP_FAILED) pk_trap("no memory is left for the threads' stacks");
    worker->launch = &launch;
    worker->barrier_votes = 0;
    const int lanes = pk_warp_size, warps = (count + lanes - 1) / lanes;
    for (int w = 0; w < warps; ++w) {
        Warp &warp = worker->warps[w];
        warp.threads = &worker->threads[w * lanes];
        warp.size = std::min(lanes, count - w * lanes);
        warp.stalled_rounds = 0;
        for (int lane = 0; lane < warp.size; ++lane) {
            Thread &thread = warp.threads[lane];
            const int rank = w * lanes + lane;
            thread.context = context_at(worker->stacks + (rank + 1) * stack_bytes, thread_main);
            thread.index = index_in(launch.block, rank);
            thread.state = State::ready;
            thread.lane = lane;
            thread.depth = 0;
            thread.took = thread.wants = nullptr;
            thread.warp = &warp;
        }
    }
    const Order order(warps, seed);
    while (true) {
        bool settled = true;
        for (int position = 0; position < warps; ++position) settled &= run_warp(worker->warps[order[position]], seed);
        if (!settled) {
            leave_kernel_if_trapped();
            sched_yield();  // what it waits for may be on another core
            continue;
        }
        // Threads that have returned do not hold up a barrier.
        bool any = false;
        for (int rank = 0; rank < count; ++rank)
            if (State &state = worker->threads[rank].state; state == State::at_barrier)
                state = State::ready, any = true;
        if (!any) break;
        ++moment.barriers;
        if (block_observer) block_observer->pass_barrier();
        worker->barrier_result = worker->barrier_votes;
        worker->barrier_votes = 0;
    }
    current = nullptr;
}

void run_in_turn(const Launch &launch, int count, uint64_t seed) {
    const Order order(count, seed);
    const bool flat = launch.block.y * launch.block.z == 1;
    for (int position = 0; position < count; ++position) {
        const unsigned rank = order[position];
        pk_thread_index = flat ? Extent{rank, 0, 0} : index_in(launch.block, rank);
        launch.kernel->run_thread(launch.arguments);
    }
}

Lanes meet(State state, Lanes key, uint64_t value) {
    current->key = key;
    current->value = value;
    pause(state);
    return current->met;
}

void enter_launch(const Launch &launch) {
    pk_block_size = launch.block;
    pk_grid_size = launch.grid;
    pk_warp_size = warp_lanes();
    pk_scratch_fill = record::scratch_fill();
    pk_checks_updates = record::conditions().order == 1;  // one run of several is enough
    dynamic_shared_bytes = launch.dynamic_shared;
}

void enter_block(const Launch &launch, Extent index, uint64_t seed) {
    pk_block_index = index;
    moment = {launch.kernel, launch.number, seed};
    ++blocks_begun;
}

void run_in_launch(const Launch &launch, Extent index, uint64_t seed) {
    leave_kernel_if_trapped();
    enter_block(launch, index, seed);
    const int count = launch.block.x * launch.block.y * launch.block.z;
    const bool filled = record::conditions().mode != record::Mode::time;
    const size_t margin = std::min<size_t>(256, most_shared - launch.dynamic_shared);
    if (filled) {
        launch.kernel->fill_shared(pk_scratch_fill);
        std::memset(pk_dynamic_shared, pk_scratch_fill, launch.dynamic_shared + margin);
    }
    if (block_observer) block_observer->begin_block(launch, seed);
    const uint64_t blocks = uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z,
                   on_fibers = launch.blocks_on_fibers;
    if (block_observer || seed < on_fibers / 2 || blocks - seed <= on_fibers - on_fibers / 2)
        (launch.kernel->needs_fibers || block_observer ? run_fibers : run_in_turn)(launch, count, seed);
    else
        run_groups(launch, seed);
    if (block_observer) block_observer->end_block();
    const char *const past = pk_dynamic_shared + launch.dynamic_shared;
    if (filled && margin && (*past != char(pk_scratch_fill) || std::memcmp(past, past + 1, margin - 1)))
        report_fault(*launch.kernel, "writes past the dynamic shared memory that its launch asks for");
}

// Row by row across these blocks, which walks along an image's rows and not down its columns.
void run_side_by_side(const Launch &launch, Extent first, uint64_t seed, unsigned count) {
    leave_kernel_if_trapped();
    const SplitForm &form = form_for(launch);
    const Extent block = launch.block;
    for (unsigned z = 0; z < block.z; ++z)
        for (unsigned y = 0; y < block.y; ++y)
            for (unsigned next = 0; next < count; ++next) {
                enter_block(launch, {first.x + next, first.y, first.z}, seed + next);
                for (unsigned x = 0; x < block.x; x += form.width)
                    form.run_group(launch.arguments, x, y, z, std::min<unsigned>(form.width, block.x - x));
            }
}

}  // namespace

void run_block(const Launch &launch, Extent index, uint64_t seed) {
    enter_launch(launch);
    run_in_launch(launch, index, seed);
}

void run_blocks_in_order(const Launch &launch, uint64_t first, uint64_t end) {
    const Kernel &kernel = *launch.kernel;
    const bool are_apart = kernel.shares_nothing && !launch.blocks_on_fibers && !launch.dynamic_shared;
    enter_launch(launch);
    while (first < end) {
        const Extent index = index_in(launch.grid, first);
        const unsigned count = std::min<uint64_t>(end - first, launch.grid.x - index.x);
        if (are_apart)
            run_side_by_side(launch, index, first, count);
        else
            for (unsigned next = 0; next < count; ++next)
                run_in_launch(launch, {index.x + next, index.y, index.z}, first + next);
        first += count;
    }
}

bool is_on_threads_stack(const void *address, bool or_leaders) {
    const size_t owner = size_t(static_cast<const char *>(address) - worker->stacks) / stack_bytes;
    return owner == size_t(current - worker->threads) || (or_leaders && owner == 0);
}

bool is_on_a_fiber(const void *address) {
    return worker && size_t(static_cast<const char *>(address) - worker->stacks) < stack_bytes * most_threads;
}

uint64_t block_serial() { return blocks_begun; }

void release_fibers() {
    if (worker) munmap(worker->stacks, stack_bytes * most_threads);
    delete std::exchange(worker, nullptr);
}

Moment this_moment() {
    Moment now = moment;
    if (current) now.warp = current->warp - worker->warps, now.meetings = current->warp->meetings;
    return now;
}

extern "C" {

unsigned pk_barrier(int vote) {
    worker->barrier_votes += 0x10000 + vote;
    pause(State::at_barrier);
    return worker->barrier_result;
}

void pk_grid_barrier() {
    if (!worker->launch->cooperative) pk_trap("a grid's sync() needs a cooperative launch");
    pass_grid_barrier();
}

// To see what CUDA does with 64 lanes, a mask of 32 bits is taken for both halves.
Lanes pk_meet_mask(Lanes mask, uint64_t value) {
    if (dialect() == Dialect::cuda && pk_warp_size == 32 && !(mask >> (current - current->warp->threads) & 1))
        record::observe("mask-names-absent-lanes");
    return meet(State::at_mask, dialect() == Dialect::cuda && pk_warp_size == 64 ? mask | mask << 32 : mask, value);
}
Lanes pk_meet_active(Lanes key, uint64_t value) { return meet(State::at_active, key, value); }
Lanes pk_lane_votes() { return current->warp->votes; }
void pk_spin() { pause(State::spinning); }
void pk_poll() { pk_spin(); }  // a name of its own, which split loops ignore
void pk_exit_thread() { pause(State::done); }
unsigned pk_dynamic_shared_bytes() { return dynamic_shared_bytes; }
unsigned pk_multiprocessors() { return describe_device().multiProcessorCount; }

// Follows each exchange on AMD's GPUs. The lane gives way at the end of its loop, or here if that has none.
void pk_spin_on(const void *word, bool changed) {
    if (changed) last_taker(word).store(current, std::memory_order_relaxed);
    // A second change of the same word gives the lock back.
    current->took = changed && current->took != word ? word : nullptr, current->wants = changed ? nullptr : word;
    if (!changed && (current->warp->waits = true, ++current->failures > spin_patience)) pk_spin();
}

int pk_lane() {
    const Extent thread = pk_thread_index, block = pk_block_size;
    return ((thread.z * block.y + thread.y) * block.x + thread.x) & (pk_warp_size - 1);
}

// The value of a lane that did not take part is undefined; the fill makes a result that uses it show.
uint64_t pk_lane_value(int lane) {
    return unsigned(lane) < 64 && current->met >> lane & 1 ? current->warp->values[lane]
                                                           : pk_scratch_fill * 0x0101010101010101u;
}

uint64_t pk_group_word(unsigned rank) { return group_words[rank % most_threads]; }
void pk_set_group_word(unsigned rank, uint64_t word) { group_words[rank] = word; }

void pk_enter(unsigned site) {
    if (current->depth < deepest_path) current->path[current->depth] = site;
    ++current->depth;
}
void pk_leave() { --current->depth; }

void pk_converge(unsigned site) {
    pk_enter(site);
    pk_meet_active(0, 0);
    pk_leave();
}
}

}  // namespace pk
