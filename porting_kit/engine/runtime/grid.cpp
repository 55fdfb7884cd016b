// Spreads a launch's blocks over the cores.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <numeric>
#include <thread>

#include "child_launches.h"
#include "observer.h"

namespace pk {
namespace {

int helpers;

// The calling thread works too, so there is one helper fewer than there are cores.
class Pool {
public:
    Pool() {
        for (; helpers + 1 < worker_count(); ++helpers) std::thread([this] { serve(); }).detach();
    }

    void run(const std::function<void()> &job) {
        std::unique_lock lock(mutex_);
        job_ = &job;
        ++round_;
        lock.unlock();
        wake_.notify_all();
        job();
        lock.lock();
        job_ = nullptr;  // a helper that wakes late has nothing to join
        idle_.wait(lock, [&] { return busy_ == 0; });
    }

private:
    void serve() {
        open_device_memory_to_worker();
        std::unique_lock lock(mutex_);
        for (uint64_t served = 0;;) {
            wake_.wait(lock, [&] { return job_ && round_ != served; });
            served = round_;
            const auto *job = job_;
            ++busy_;
            lock.unlock();
            (*job)();
            lock.lock();
            if (--busy_ == 0) idle_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_, idle_;
    const std::function<void()> *job_ = nullptr;
    uint64_t round_ = 0;
    int busy_ = 0;
};

// A block that has ended no longer holds it up.
class GridBarrier {
public:
    void open(uint64_t blocks) { running_ = blocks; }
    void arrive(bool leaving) {
        std::unique_lock lock(mutex_);
        const uint64_t round = round_;
        leaving ? --running_ : ++waiting_;
        if (waiting_ == running_) waiting_ = 0, ++round_, passed_.notify_all();
        if (!leaving) passed_.wait(lock, [&] { return round_ != round; });
    }

private:
    std::mutex mutex_;
    std::condition_variable passed_;
    uint64_t running_ = 0, waiting_ = 0, round_ = 0;
};
GridBarrier &grid_barrier() {
    static auto &only = *new GridBarrier;
    return only;
}

void run_together(const Launch &launch, uint64_t blocks) {
    grid_barrier().open(blocks);
    std::vector<std::thread> threads;
    for (uint64_t block = 0; block < blocks; ++block)
        threads.emplace_back([&, block] { run_on_own_thread(launch, block), grid_barrier().arrive(true); });
    for (std::thread &thread : threads) thread.join();
}

uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return x ^ x >> 31;
}

}  // namespace

Order::Order(uint64_t count, uint64_t seed) : count_(count), reverse_(record::conditions().order == 1) {
    if (record::conditions().order < 2) return;
    const uint64_t random = mix(mix(seed + 1) + record::conditions().order);
    reverse_ = random >> 63;
    if (count < 3) return;
    start_ = mix(random) % count;
    for (stride_ = 2 + random % (count - 2); std::gcd(stride_, count) != 1;) ++stride_;
}

void report_fault(const Kernel &kernel, const char *what) {
    static std::atomic<bool> reported;
    if (!reported.exchange(true)) record::Entry("kernel-fault").text("kernel", kernel.name).text("what", what);
}

void pass_grid_barrier() {
    grid_barrier().arrive(false);
    if (block_observer) block_observer->pass_grid_barrier();
}

void run_on_own_thread(const Launch &launch, uint64_t block) {
    open_device_memory_to_worker();
    block_observer = observer;
    run_until_trap(*launch.kernel, [&] { run_block(launch, index_in(launch.grid, block), block); });
    release_fibers();
}

// Returns how many. A sample is taken from both ends in turn, and a whole check goes in the run's order.
static uint64_t run_watched_blocks(const Launch &launch, uint64_t blocks) {
    const Order order(blocks, 0);
    const auto block_at = [&](uint64_t position) {
        const uint64_t from_ends = position % 2 ? blocks - 1 - position / 2 : position / 2;
        return launch.kernel->of_library ? position : record::conditions().samples ? from_ends : order[position];
    };
    std::vector<uint64_t> rivals;
    const uint64_t most_rivals = blocks > 1 ? std::min(blocks, observer->rivals_wanted(launch)) : 0;
    uint64_t watched = 0;
    bool is_wanted = observer->wants_block(launch, 0);
    for (; is_wanted && watched < most_rivals; is_wanted = ++watched < blocks && observer->wants_block(launch, watched))
        rivals.push_back(block_at(watched));
    if (watched) run_as_rivals(launch, rivals);
    block_observer = observer;
    run_until_trap(*launch.kernel, [&] {
        for (; is_wanted; is_wanted = ++watched < blocks && observer->wants_block(launch, watched))
            run_block(launch, index_in(launch.grid, block_at(watched)), block_at(watched));
    });
    block_observer = nullptr;
    return watched;
}

static void run_blocks(const Launch &launch, uint64_t first_block, uint64_t blocks) {
    const bool in_order = launch.kernel->of_library;
    const bool goes_forward = in_order || !record::conditions().order;
    const uint64_t most = in_order ? 1 : std::clamp<uint64_t>(blocks / (worker_count() * 16), 1, 256);
    const Order order(blocks, 0);
    std::atomic<uint64_t> next{0};
    record::Progress &progress = record::progress();
    progress = {progress.launches, 0, int64_t(blocks), record::real_clock()};
    const std::thread::id caller = std::this_thread::get_id();
    const std::function<void()> take_blocks = [&] {
        // One worker counts for all, so that they share no cache line.
        const int step = std::this_thread::get_id() == caller ? worker_count() : 0;
        // Batches begin small, so that slow blocks show their progress soon.
        for (uint64_t first, batch = 1; (first = next.fetch_add(batch, std::memory_order_relaxed)) < blocks;
             batch = std::min(2 * batch, most)) {
            const uint64_t end = std::min(first + batch, blocks);
            if (goes_forward)
                run_blocks_in_order(launch, first_block + first, first_block + end);
            else
                for (uint64_t position = first; position < end; ++position) {
                    const uint64_t block = first_block + order[position];
                    run_block(launch, index_in(launch.grid, block), block);
                }
            if (step) progress.blocks_done += step * (end - first);
        }
    };
    const std::function<void()> job = [&] { run_until_trap(*launch.kernel, take_blocks); };
    if (blocks == 1) return job();
    static Pool &pool = *new Pool;
    pool.run(job);
}

Observer *observer;
thread_local Observer *block_observer;

static std::atomic<uint64_t> launches;
static bool is_wholly_watched;  // the last of them

static uint64_t run_once(Launch launch) {
    launch.number = ++launches;
    const uint64_t blocks = uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z;
    launch.blocks_on_fibers = blocks_on_fibers(launch, blocks);
    if (observer) observer->begin_launch(launch);
    uint64_t done = record::progress().blocks = 0;
    if (launch.cooperative)
        run_together(launch, done = blocks);
    else if (observer)
        done = run_watched_blocks(launch, blocks);
    const uint64_t first_unwatched = launch.kernel->of_library ? done : (done + 1) / 2;
    if (done < blocks && !sticky_error()) run_blocks(launch, first_unwatched, blocks - done);
    if (observer) observer->end_launch(done, blocks);
    is_wholly_watched = observer && done == blocks;
    return launch.number;
}

uint64_t run_one_grid(Launch launch) {
    if (!record::timing()) return run_once(launch);
    uint64_t number = 0;
    const auto timed = [&] { return forget_children(number), record::wall_time([&] { number = run_once(launch); }); };
    // Nothing could put the heap back as it was, so such a launch is not repeated.
    if (launch.kernel->uses_heap) {
        const int64_t nanoseconds = timed();
        record::Entry("time")
            .text("kernel", launch.kernel->name)
            .text("role", "call")
            .number("nanoseconds", nanoseconds);
    } else {
        record::time_launch(launch.kernel->name, launch.threads(), timed);
    }
    return number;
}

uint64_t run_grid_within_block(Launch launch) {
    launch.number = ++launches;
    const uint64_t blocks = launch.blocks_on_fibers = uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z;
    const Order order(blocks, 0);
    run_until_trap(*launch.kernel, [&] {
        for (uint64_t position = 0; position < blocks; ++position)
            run_block(launch, index_in(launch.grid, order[position]), order[position]);
    });
    static auto &turn = *new std::mutex;
    const std::lock_guard guard(turn);
    if (observer) observer->end_launch(0, blocks);
    return launch.number;
}

// A launch that the checker watches wholly is cheap, and a replay would cost the check its knowledge of what is set.
bool run_grid(Launch launch) {
    const uint64_t number = run_one_grid(launch);
    run_descendants(number);
    return launches == number && !is_wholly_watched && !sticky_error();
}

uint64_t next_launch_number() { return launches + 1; }

void count_replayed(Launch launch, uint64_t earlier) {
    launch.number = ++launches;
    if (observer) observer->replayed(launch, earlier);
}

int helper_count() { return helpers; }

}  // namespace pk
