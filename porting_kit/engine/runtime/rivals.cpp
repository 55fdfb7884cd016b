// Runs a few blocks in turns that end at their atomics, as they may meet on a GPU. One after another, they would never
// find a lock taken or lose a compare-and-swap.
#include <condition_variable>
#include <thread>

#include "observer.h"

namespace pk {
namespace {

// A turn also ends after so many accesses, in case the block waits for one of the others.
constexpr unsigned longest_turn = 1024, most_contests = 4096;

struct Turns {
    std::mutex lock;
    std::condition_variable changed;
    std::vector<bool> has_ended;
    size_t current = 0;
    unsigned accesses = 0, contests = 0;

    void pass() {
        accesses = 0;
        for (size_t tried = 0; tried < has_ended.size(); ++tried)
            if (!has_ended[current = (current + 1) % has_ended.size()]) break;
        changed.notify_all();
    }
    void await(std::unique_lock<std::mutex> &held, size_t own) {
        changed.wait(held, [&] { return current == own; });
    }
};
Turns *turns;

}  // namespace

void give_way_to_rivals(bool is_contested) {
    if (++turns->accesses < longest_turn && !(is_contested && ++turns->contests < most_contests)) return;
    std::unique_lock held(turns->lock);
    const size_t own = turns->current;
    turns->pass(), turns->await(held, own);
}

void run_as_rivals(Launch launch, const std::vector<uint64_t> &blocks) {
    record::observe("rivals");
    Turns own;
    launch.has_rivals = true, own.has_ended.resize(blocks.size()), turns = &own;
    std::vector<std::thread> threads;
    for (size_t place = 0; place < blocks.size(); ++place)
        threads.emplace_back([&, place] {
            std::unique_lock held(own.lock);
            own.await(held, place), held.unlock();
            run_on_own_thread(launch, blocks[place]);
            held.lock(), own.has_ended[place] = true, own.pass();
        });
    for (std::thread &thread : threads) thread.join();
}

}  // namespace pk
