// Dynamic parallelism. What a grid launches is put off until that grid has ended, as CUDA allows. Then each child runs
// with all its descendants before the next, and the tail launches last.
#include "child_launches.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <thread>
#include <utility>

#include "pk/child_streams.h"
#include "threads.h"

extern "C" int pk_address_space(const char *pointer);

namespace pk {
namespace {

struct alignas(64) Chunk {
    char bytes[64];
};

// A launch, or else a copy or a fill.
struct Child {
    const Kernel *kernel;
    Configuration configuration;
    std::vector<std::vector<Chunk>> arguments;
    std::function<void()> transfer;
    uint64_t block;  // that made it

    uintptr_t stream() const { return uintptr_t(configuration.stream); }
};

// What one grid has launched, in the order that it did.
struct Brood {
    std::vector<Child> children;
    bool has_events = false;
};

struct Nursery {
    std::mutex lock;
    std::map<uint64_t, Brood> broods;  // by the number of the parent's launch
};
Nursery &nursery() {
    static Nursery &only = *new Nursery;
    return only;
}

struct ThreadState {
    int last_error;
    const char *file;  // of the launch that it is making
    int line;
    Configuration configuration;
};

ThreadState &this_thread() { return of_this_block<std::map<unsigned, ThreadState>>()[rank_in_block()]; }

// The memory that the address is in, if a child cannot reach it.
const char *parents_own(const void *address) {
    constexpr const char *names[] = {nullptr, "shared", "local", nullptr};  // as in pk/address_spaces.h
    return names[pk_address_space(static_cast<const char *>(address))];
}

const char *parents_own(const Parameter &parameter, const void *value) {
    for (uint64_t words = parameter.pointers; words; words &= words - 1) {
        const void *address;
        std::memcpy(&address, static_cast<const char *>(value) + sizeof address * __builtin_ctzll(words),
                    sizeof address);
        if (const char *space = parents_own(address)) return space;
    }
    return nullptr;
}

// Once for each line, since every thread may do the same.
void report(const char *kind, const ThreadState &thread, const std::function<void(record::Entry &)> &describe) {
    static auto &reported = *new std::map<std::pair<std::string, int>, bool>;
    const std::lock_guard guard(nursery().lock);
    if (std::exchange(reported[{thread.file, thread.line}], true)) return;
    record::Entry entry(kind);
    entry.text("stack", "").text("file", thread.file).number("line", thread.line);
    describe(entry);
}

void refuse_pointer(const Kernel &kernel, const char *space, const ThreadState &thread) {
    const std::string what =
        std::string("a kernel hands ") + kernel.name + " a pointer to its " + space + " memory, which no child can use";
    if (!observer) pk_trap((std::string(thread.file) + ":" + std::to_string(thread.line) + ": " + what).c_str());
    report("fault", thread,
           [&](record::Entry &entry) { entry.text("finding", "invalid-argument").text("what", what); });
}

void add(Child child) {
    const Moment now = this_moment();
    child.block = now.block;
    const std::lock_guard guard(nursery().lock);
    nursery().broods[now.launch].children.push_back(std::move(child));
}

int add_transfer(Stream *stream, const void *to, const void *from, std::function<void()> transfer) {
    if (parents_own(to) || parents_own(from)) return this_thread().last_error = invalid_value;
    return add({nullptr, {{}, {}, 0, stream}, {}, std::move(transfer)}), success;
}

// A block's default stream and each named one keep their order. Among themselves they take the run's.
std::vector<Child> in_running_order(Brood brood) {
    std::vector<Child> ordered, tails;
    std::vector<std::vector<Child>> streams;
    std::map<std::pair<uintptr_t, uint64_t>, size_t> places;
    for (Child &child : brood.children) {
        if (child.stream() == tail_stream) {
            tails.push_back(std::move(child));
            continue;
        }
        // An event only ever orders a launch after an earlier one.
        const auto key = brood.has_events ? std::pair<uintptr_t, uint64_t>()
                         : child.stream() == fire_and_forget_stream
                             ? std::pair(child.stream(), streams.size())
                             : std::pair(child.stream(), child.stream() ? 0 : child.block);
        const auto [place, is_new] = places.try_emplace(key, streams.size());
        (is_new ? streams.emplace_back() : streams[place->second]).push_back(std::move(child));
    }
    std::stable_sort(streams.begin(), streams.end(),
                     [](const auto &a, const auto &b) { return a[0].block < b[0].block; });
    const Order order(streams.size(), 0);
    for (size_t position = 0; position < streams.size(); ++position)
        for (Child &child : streams[order[position]]) ordered.push_back(std::move(child));
    std::move(tails.begin(), tails.end(), std::back_inserter(ordered));
    return ordered;
}

std::vector<Child> take_children(uint64_t launch) {
    const std::lock_guard guard(nursery().lock);
    auto brood = nursery().broods.extract(launch);
    return brood ? in_running_order(std::move(brood.mapped())) : std::vector<Child>();
}

// It is recorded as a launch of the host's is, since that is what a port makes of it. Returns the launch's number.
uint64_t run_child(Child &child, uint64_t (*run)(Launch)) {
    static const auto &no_permissions = *new std::vector<Permission>;
    const Kernel &kernel = *child.kernel;
    const auto [grid, block, shared_bytes, stream] = child.configuration;
    const record::LaunchShape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
    record::note_launch(kernel.mangled, shape);
    std::vector<void *> values;
    for (size_t index = 0; index < kernel.parameter_count; ++index) {
        void *const value = values.emplace_back(child.arguments[index].data());
        record::note_argument(kernel.mangled, shape, index, value, kernel.parameters[index].bytes);
        record::change_argument(kernel.mangled, index, value, kernel.parameters[index].bytes);
    }
    return run({&kernel, grid, block, shared_bytes, values.data(), false, &no_permissions});
}

// With a stack of its own, since a chain of tail launches may be of any length.
void run_with_descendants(std::vector<Child> children, uint64_t (*run)(Launch)) {
    std::vector<Child> pending;
    while (!sticky_error()) {
        std::move(children.rbegin(), children.rend(), std::back_inserter(pending));
        if (pending.empty()) return;
        Child next = std::move(pending.back());
        pending.pop_back(), children.clear();
        if (next.kernel)
            children = take_children(run_child(next, run));
        else
            next.transfer();
    }
}

uint64_t run_after_parent(Launch launch) { return record::set_running(launch.kernel->name), run_one_grid(launch); }

// A block that waits for its children may make a transfer while others run, so the checker is told of it in turn.
void note_written(const void *to, size_t bytes, const void *from) {
    const std::lock_guard guard(nursery().lock);
    if (observer) observer->written(to, bytes, from);
}

}  // namespace

void run_descendants(uint64_t launch) { run_with_descendants(take_children(launch), run_after_parent); }

void forget_children(uint64_t launch) { take_children(launch); }

extern "C" {

void pk_begin_child_launch(const char *file, int line) {
    this_thread().file = std::strncmp(file, "./", 2) ? file : file + 2, this_thread().line = line;
}

void pk_configure_child(const Extent *grid, const Extent *block, size_t shared_bytes, Stream *stream) {
    this_thread().configuration = {*grid, *block, shared_bytes, stream};
}

void pk_launch_child(size_t number, void *const *values) {
    const Kernel &kernel = pk_module.kernels[number];
    ThreadState &thread = this_thread();
    Child child{&kernel, thread.configuration};
    if (const auto objection = objection_to_sizes(&kernel, child.configuration); objection.first) {
        // Many a kernel works out a grid of no blocks where it has nothing to do.
        if (const Extent grid = child.configuration.grid; grid.x && grid.y && grid.z && child.configuration.block.x)
            report("launch-failed", thread,
                   [&](record::Entry &entry) { entry.text("kernel", kernel.name).text("why", objection.second); });
        thread.last_error = objection.first;
        return;
    }
    for (size_t index = 0; index < kernel.parameter_count; ++index) {
        const Parameter &parameter = kernel.parameters[index];
        if (const char *space = parents_own(parameter, values[index])) return refuse_pointer(kernel, space, thread);
        void *const slot = child.arguments.emplace_back(parameter.bytes / sizeof(Chunk) + 1).data();
        std::memcpy(slot, values[index], parameter.bytes);
    }
    add(std::move(child));
}

int pk_copy_after(Stream *stream, void *to, const void *from, size_t bytes) {
    return add_transfer(stream, to, from, [=] { std::memmove(to, from, bytes), note_written(to, bytes, from); });
}

int pk_fill_after(Stream *stream, void *to, int value, size_t bytes) {
    return add_transfer(stream, to, nullptr, [=] { std::memset(to, value, bytes), note_written(to, bytes, nullptr); });
}

void *pk_new_child_handle() {
    static std::atomic<uintptr_t> last{fire_and_forget_stream};
    return reinterpret_cast<void *>(++last);
}

void pk_join_child_streams() {
    const std::lock_guard guard(nursery().lock);
    nursery().broods[this_moment().launch].has_events = true;
}

// The waiting block keeps its fibers and its shared memory, so its children need another thread.
int pk_wait_for_children() {
    const Moment now = this_moment();
    Brood own;
    {
        const std::lock_guard guard(nursery().lock);
        Brood &all = nursery().broods[now.launch];
        const auto first = std::stable_partition(all.children.begin(), all.children.end(), [&](const Child &child) {
            return child.block != now.block || child.stream() == tail_stream;
        });
        own = {{std::make_move_iterator(first), std::make_move_iterator(all.children.end())}, all.has_events};
        all.children.erase(first, all.children.end());
    }
    if (own.children.empty()) return success;
    std::thread([&] {
        open_device_memory_to_worker();
        run_with_descendants(in_running_order(std::move(own)), run_grid_within_block);
        release_fibers();
    }).join();
    leave_kernel_if_trapped();
    return success;
}

int pk_fail_in_kernel(int error) { return this_thread().last_error = error; }

int pk_last_error_in_kernel(bool clear) {
    int &error = this_thread().last_error;
    return clear ? std::exchange(error, success) : error;
}
}

}  // namespace pk
