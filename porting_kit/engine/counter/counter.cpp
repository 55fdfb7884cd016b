// Counts each launch's bytes and operations, for the bound on its time. ../counting.py puts the calls into the code.
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <set>
#include <tuple>

#include "observer.h"
#include "threads.h"

// The program's thread-local variables, which are its shared memory.
extern "C" void pk_list_shared();
extern "C" __thread char pk_dynamic_shared[];

namespace pk::count {
namespace {

// The operations come first, in the order of ../counting.py.
enum Figure { half, single, twice, matrix, read, written, in_shared, distinct, figure_count };
constexpr const char *names[] = {"half", "float", "double", "matrix", "read", "written", "shared", "distinct"};
using Figures = std::array<uint64_t, figure_count>;
using Bits = std::atomic<uint64_t>;

struct Buffer {
    const char *start;
    size_t bytes;
    // A word for each 64 bytes that have been used, and then one for those written. Made at its first use.
    std::atomic<Bits *> marks{nullptr};

    Buffer(const char *start, size_t bytes) : start(start), bytes(bytes) {}
    ~Buffer() { std::free(marks); }
    bool holds(const char *address) const { return size_t(address - start) < bytes; }
};

struct Worker;
using Key = std::tuple<const Kernel *, uint64_t, Figures>;  // with its blocks
struct Totals {
    std::mutex lock;
    std::set<Worker *> workers;
    Figures of_ended{};
    std::map<const char *, Buffer> buffers;
    uint64_t round = 0;  // of `buffers`
    const Kernel *kernel = nullptr;
    uint64_t number = 0;
    std::map<Key, uint64_t> launches;
    std::map<uint64_t, uint64_t *> by_number;
} *totals;

struct Worker {
    Figures figures{};
    uint64_t round = 0;
    std::array<Buffer *, 256> recent{};  // by site
    std::vector<std::pair<const char *, size_t>> shared{{pk_dynamic_shared, most_shared}};

    Worker() {
        const std::lock_guard guard(totals->lock);
        totals->workers.insert(this);
    }
    ~Worker() {
        const std::lock_guard guard(totals->lock);
        hand_in(), totals->workers.erase(this);
    }
    void hand_in() {
        for (int figure = 0; figure < figure_count; ++figure) totals->of_ended[figure] += figures[figure];
        figures = {};
    }
};
__thread Worker *worker;

[[gnu::noinline]] Worker &new_worker() {
    // The first thread's must outlive its destructors, since work that was never waited for runs at exit.
    thread_local std::unique_ptr<Worker> owner;
    worker = new Worker, pk_list_shared();
    if (syscall(SYS_getpid) != syscall(SYS_gettid)) owner.reset(worker);
    return *worker;
}
Worker &this_worker() { return worker ? *worker : new_worker(); }

// Returns how many of them were not marked before.
int mark(Bits &word, uint64_t bits) {
    return bits & ~word.load(std::memory_order_relaxed) ? __builtin_popcountll(bits & ~word.fetch_or(bits)) : 0;
}

// A byte crosses the memory bus at least once if it is read before it is written, and once if it is written.
uint64_t newly_moved(Buffer &buffer, size_t offset, size_t bytes, bool writes) {
    Bits *marks = buffer.marks.load(std::memory_order_acquire);
    if (!marks) {
        const std::lock_guard guard(totals->lock);
        if (!buffer.marks) buffer.marks = static_cast<Bits *>(std::calloc(buffer.bytes / 64 + 1, 2 * sizeof(Bits)));
        marks = buffer.marks;
    }
    uint64_t moved = 0;
    for (const size_t end = std::min(offset + bytes, buffer.bytes); offset < end; offset = (offset | 63) + 1) {
        const uint64_t bits = ~uint64_t(0) >> (64 - std::min<size_t>(64, end - offset)) << offset % 64;
        const int unused = mark(marks[offset / 64 * 2], bits);
        moved += writes ? mark(marks[offset / 64 * 2 + 1], bits) : unused;
    }
    return moved;
}

Buffer *buffer_of(const char *address) {
    const auto after = totals->buffers.upper_bound(address);
    return after != totals->buffers.begin() && std::prev(after)->second.holds(address) ? &std::prev(after)->second
                                                                                       : nullptr;
}

class Counter : public Observer {
    void begin_launch(const Launch &launch) override {
        totals->buffers.clear(), ++totals->round;
        for (const record::Range &range : record::live_memory())
            totals->buffers.try_emplace(range.start, range.start, range.bytes);
        totals->kernel = launch.kernel, totals->number = launch.number;
    }
    void end_launch(uint64_t, uint64_t blocks) override {
        const std::lock_guard guard(totals->lock);
        for (Worker *own : totals->workers) own->hand_in();
        ++*(totals->by_number[totals->number] = &totals->launches[{totals->kernel, blocks, totals->of_ended}]);
        totals->of_ended = {};
    }
    void replayed(const Launch &, uint64_t earlier) override { ++*totals->by_number.at(earlier); }
    void end_run() override {
        for (const auto &[key, count] : totals->launches) {
            const auto &[kernel, blocks, figures] = key;
            record::Entry entry("counts");
            entry.text("kernel", record::demangled(kernel->mangled)).number("launches", count).number("blocks", blocks);
            for (int figure = 0; figure < figure_count; ++figure) entry.number(names[figure], figures[figure]);
        }
    }
};

__attribute__((constructor(102))) void install() {
    // SYCL's runtime needs one for its tasks too.
    totals = new Totals, observer = new Counter, task_observer = new TaskObserver;
}

}  // namespace

extern "C" {

void pk_count_operations(int kind, uint64_t count) { this_worker().figures[kind] += count; }

void pk_count_access(const char *address, size_t bytes, bool reads, bool writes, uint8_t site) {
    Worker &own = this_worker();
    if (own.round != totals->round) own.round = totals->round, own.recent = {};
    Buffer *&buffer = own.recent[site];
    if (!buffer || !buffer->holds(address)) {
        for (const auto &[start, size] : own.shared)
            if (size_t(address - start) < size) return void(own.figures[in_shared] += (reads + writes) * bytes);
        if (!(buffer = buffer_of(address))) return;
    }
    if (reads)
        own.figures[read] += bytes,
            own.figures[distinct] += newly_moved(*buffer, address - buffer->start, bytes, false);
    if (writes)
        own.figures[written] += bytes,
            own.figures[distinct] += newly_moved(*buffer, address - buffer->start, bytes, true);
}

void *pk_texel_access(char *address, const char *, size_t bytes, const void *value, uint32_t site) {
    return pk_count_access(address, bytes, !value, value, site), address;
}

void pk_note_shared(const char *start, size_t bytes) { worker->shared.emplace_back(start, bytes); }

// What SYCL's built-ins ask of the checker.
void pk_enter_work_group_scope() {}
bool pk_fails_spuriously(uint32_t) { return false; }
}

}  // namespace pk::count
