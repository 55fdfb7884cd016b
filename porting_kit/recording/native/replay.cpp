// Memory is known by the hashes of its chunks, and only those that may have changed are hashed again. Hashing is
// rationed, so that a program which never repeats itself pays little for the attempt.
#include "replay.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>

namespace pk::record {
namespace {

constexpr size_t chunk_bytes = 64 << 10, most_effects = 1 << 12;
constexpr size_t bytes_per_nanosecond = 10;  // that are hashed, roughly
constexpr int64_t least_kernel_time = 2'000'000, first_ration = 250'000'000;

struct Known {
    Range range;
    std::vector<std::optional<size_t>> hashes;

    char *start_of(size_t chunk) const { return range.start + chunk * chunk_bytes; }
    size_t size_of(size_t chunk) const { return std::min(chunk_bytes, range.bytes - chunk * chunk_bytes); }
    void forget() { std::fill(hashes.begin(), hashes.end(), std::nullopt); }
};

struct Change {
    char *range;
    size_t chunk, hash;
    std::string contents;
};
struct Effect {
    std::vector<Change> changes;
    size_t bytes = 0;
    int64_t nanoseconds = 0;
    uint64_t number = 0;
    bool was_replayed = false;
};

struct Replays {
    std::map<char *, Known> known;
    std::atomic<bool> is_all_written{false};
    std::map<std::pair<std::string, size_t>, Effect> effects;  // by key, and by the memory before
    size_t stored = 0;
    int64_t in_kernels = 0, saved = 0, overhead = 0;

    int64_t ration() const { return std::min(in_kernels / 4, first_ration + in_kernels / 32) + saved - overhead; }
};
Replays &replays() {
    static Replays &only = *new Replays;
    return only;
}

std::atomic<uint64_t> side_effect_count;

// Returns how many bytes must be hashed.
size_t take_stock(const std::vector<Range> &memory) {
    Replays &all = replays();
    const bool is_all_written = all.is_all_written.exchange(false);
    std::map<char *, Known> now;
    size_t stale = 0;
    for (const Range &range : memory) {
        const auto [entry, is_first] = now.try_emplace(range.start);
        if (!is_first) continue;
        Known &own = entry->second;
        const auto old = all.known.find(range.start);
        if (old != all.known.end() && old->second.range.bytes == range.bytes) own = std::move(old->second);
        own.range = range, own.hashes.resize((range.bytes + chunk_bytes - 1) / chunk_bytes);
        if (is_all_written || !range.is_guarded) own.forget();
        for (size_t chunk = 0; chunk < own.hashes.size(); ++chunk) stale += own.hashes[chunk] ? 0 : own.size_of(chunk);
    }
    all.known = std::move(now);
    return stale;
}

size_t digest_of_memory() {
    std::vector<size_t> words;
    for (auto &[start, own] : replays().known) {
        words.insert(words.end(), {uintptr_t(start), own.range.bytes});
        for (size_t chunk = 0; chunk < own.hashes.size(); ++chunk) {
            if (!own.hashes[chunk]) own.hashes[chunk] = hash_of(own.start_of(chunk), own.size_of(chunk));
            words.push_back(*own.hashes[chunk]);
        }
    }
    return hash_of(words.data(), words.size() * sizeof(size_t));
}

void replay(Effect &effect) {
    for (const Change &change : effect.changes) {
        Known &own = replays().known.at(change.range);
        std::memcpy(own.start_of(change.chunk), change.contents.data(), change.contents.size());
        own.hashes[change.chunk] = change.hash;
    }
    replays().saved += effect.nanoseconds, effect.was_replayed = true;
}

// The copies must not take a program past its limit on memory.
bool make_room(size_t bytes) {
    Replays &all = replays();
    size_t in_use = 0;
    for (const auto &[start, own] : all.known) in_use += own.range.bytes;
    const size_t limit = conditions().device_memory, room = std::min(limit / 8, limit - std::min(limit, in_use));
    const auto fits = [&] { return all.stored + bytes <= room && all.effects.size() < most_effects; };
    for (auto at = all.effects.begin(); bytes <= room && !fits() && at != all.effects.end();)
        at = at->second.was_replayed ? std::next(at) : (all.stored -= at->second.bytes, all.effects.erase(at));
    return fits();
}

// What the launch that has just run has changed, if that can be kept.
std::optional<Effect> effect_of(const Replayable &launch) {
    Effect effect;
    bool is_its_own = true;
    for (auto &[start, own] : replays().known) {
        const size_t earlier = effect.changes.size();
        for (size_t chunk = 0; chunk < own.hashes.size(); ++chunk)
            if (const size_t hash = hash_of(own.start_of(chunk), own.size_of(chunk)); hash != own.hashes[chunk]) {
                effect.changes.push_back({start, chunk, hash}), effect.bytes += own.size_of(chunk);
                own.hashes[chunk] = hash;
            }
        is_its_own &= effect.changes.size() == earlier || launch.is_sole_writer(own.range);
    }
    if (!is_its_own || !make_room(effect.bytes)) return std::nullopt;
    for (Change &change : effect.changes) {
        const Known &own = replays().known.at(change.range);
        change.contents.assign(own.start_of(change.chunk), own.size_of(change.chunk));
    }
    return effect;
}

}  // namespace

bool may_replay() {
    static const bool is_wanted = !std::getenv("PK_RUNS_EVERY_LAUNCH");
    return is_wanted && recording() && !stepping();
}

void count_kernel_time(int64_t nanoseconds) { replays().in_kernels += nanoseconds, note_all_written(); }

std::optional<uint64_t> run_or_replay(const Replayable &launch) {
    Replays &all = replays();
    const auto run_plainly = [&] { return count_kernel_time(wall_time([&] { launch.run(); })), std::nullopt; };
    if (all.in_kernels < least_kernel_time || all.ration() <= 0) return run_plainly();
    std::optional<size_t> before;
    auto found = all.effects.end();
    all.overhead += wall_time([&] {
        const std::vector<Range> memory = launch.memory();
        if (memory.empty() || int64_t(take_stock(memory) / bytes_per_nanosecond) > all.ration()) return;
        before = digest_of_memory(), found = all.effects.find({launch.key, *before});
        if (found != all.effects.end()) replay(found->second);
    });
    if (found != all.effects.end()) return observe("replayed"), found->second.number;
    if (!before) return run_plainly();

    bool only_wrote = false;
    const uint64_t effects_before = side_effects();
    const int64_t nanoseconds = wall_time([&] { only_wrote = launch.run(); });
    if (!only_wrote || side_effects() != effects_before) return count_kernel_time(nanoseconds), std::nullopt;
    all.in_kernels += nanoseconds;
    all.overhead += wall_time([&] {
        if (auto effect = effect_of(launch)) {
            effect->nanoseconds = nanoseconds, effect->number = launch.number, all.stored += effect->bytes;
            all.effects.emplace(std::pair(launch.key, *before), std::move(*effect));
        }
    });
    return std::nullopt;
}

void note_written(const void *start, size_t bytes) {
    char *const first = static_cast<char *>(const_cast<void *>(start)), *const end = first + bytes;
    auto &known = replays().known;
    auto at = known.upper_bound(first);
    if (at != known.begin()) --at;
    for (; at != known.end() && at->first < end; ++at) {
        Known &own = at->second;
        for (size_t chunk = first > at->first ? (first - at->first) / chunk_bytes : 0;
             chunk < own.hashes.size() && own.start_of(chunk) < end; ++chunk)
            own.hashes[chunk].reset();
    }
}

void note_all_written() { replays().is_all_written = true; }

void note_side_effect() { side_effect_count.fetch_add(1, std::memory_order_relaxed); }
uint64_t side_effects() { return side_effect_count; }

}  // namespace pk::record
