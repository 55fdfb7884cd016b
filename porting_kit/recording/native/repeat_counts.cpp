// Counts how often each launch is made. A timed run replays nothing, so it ends where only repeats are left.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "replay.h"

namespace pk::record {
namespace {

constexpr size_t most_keys = 1 << 16, enough_samples = 10;
constexpr int64_t time_to_gauge = 100'000'000, worth_ending = 1'000'000'000;

struct Counts {
    std::mutex lock;
    std::unordered_map<size_t, size_t> by_key;
    size_t made = 0, last_new = 0;
};
Counts &counts() {
    static Counts &only = *new Counts;
    return only;
}

// PK_REPEATS has the two numbers of `report_repeats`, from a recorded run.
void end_if_enough_is_timed(size_t made) {
    static const auto recorded = [] {
        std::pair<size_t, size_t> numbers;
        if (const char *text = std::getenv("PK_REPEATS")) std::sscanf(text, "%zu %zu", &numbers.first, &numbers.second);
        return numbers;
    }();
    const auto [last_new, all] = recorded;
    if (made <= last_new || made > all) return;
    static const int64_t start = real_clock();
    const double elapsed = real_clock() - start;
    if (elapsed < time_to_gauge || elapsed * (all - made) / (made - last_new) < worth_ending) return;
    Entry("enough").number("timed", made - 1).number("launches", all);
    _exit(0);
}

}  // namespace

size_t count_repeat(const std::string &key) {
    Counts &all = counts();
    const std::lock_guard guard(all.lock);
    if (all.by_key.size() == most_keys) all.by_key.clear();
    const size_t earlier = all.by_key[std::hash<std::string>()(key)]++;
    if (++all.made, earlier < enough_samples) all.last_new = all.made;
    if (timing()) end_if_enough_is_timed(all.made);
    return earlier;
}

void count_library_call() {
    const std::lock_guard guard(counts().lock);
    counts().last_new = counts().made + 1;
}

void report_repeats() {
    const std::lock_guard guard(counts().lock);
    if (counts().last_new < counts().made)
        Entry("repeats").number("last_new", counts().last_new).number("launches", counts().made);
}

}  // namespace pk::record
