// Counts how a warp's requests would be served, for warps of 32 and of 64 lanes. docs/diagnosing.md has the model.
#include <algorithm>
#include <map>

#include "checker.h"

namespace pk::check {
namespace {

constexpr size_t most_counted = 1 << 16;  // of each kernel
constexpr size_t most_turns = 1024;       // of one site between two barriers
constexpr uint64_t absent = ~uint64_t(0);

enum Kind { in_global, in_shared, branch };

// The n-th time that each lane comes to a site makes one request.
struct Visits {
    size_t size = 0;
    std::vector<uint16_t> turns;   // by thread
    std::vector<uint64_t> values;  // by turn and thread: an offset, or a branch's way
};

// `spent` is transactions, passes or divided warps, and `least` what would do at best.
struct Total {
    uint64_t requests = 0, spent = 0, least = 0;
};

auto &threads_so_far = *new std::map<const Kernel *, size_t>;
auto &totals = *new std::map<std::tuple<uint16_t, Kind, unsigned>, Total>;
thread_local std::map<std::pair<uint16_t, Kind>, Visits> visits;

void visit(uint16_t site, Kind kind, uint64_t value, size_t size) {
    const unsigned threads = now.counted_threads;
    Visits &own = visits[{site, kind}];
    own.size = size, own.turns.resize(threads);
    const unsigned thread = thread_rank();
    const size_t turn = own.turns[thread];
    if (turn == most_turns) return;
    ++own.turns[thread];
    if (own.values.size() <= turn * threads) own.values.resize((turn + 1) * threads, absent);
    own.values[turn * threads + thread] = value;
}

// The distinct aligned units that the lanes touch.
void units_of(const uint64_t *first, const uint64_t *last, size_t size, size_t unit, std::vector<uint64_t> &found) {
    found.clear();
    for (; first != last; ++first)
        for (uint64_t sector = *first / unit; *first != absent && sector <= (*first + size - 1) / unit; ++sector)
            if (found.empty() || found.back() != sector) found.push_back(sector);
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
}

void count(Total &total, Kind kind, unsigned width, const uint64_t *first, const uint64_t *last, size_t size) {
    if (std::all_of(first, last, [](uint64_t value) { return value == absent; })) return;
    ++total.requests;
    thread_local std::vector<uint64_t> units;
    if (kind == branch) {
        total.spent += std::count(first, last, 0) && std::count(first, last, 1);
    } else if (kind == in_global) {
        const size_t transaction = width, element = std::min(size & -size, transaction);
        units_of(first, last, size, transaction, units), total.spent += units.size();
        units_of(first, last, size, element, units),
            total.least += (units.size() * element + transaction - 1) / transaction;
    } else {
        // The banks give 128 bytes in a pass, so wide accesses are served a few lanes at a time.
        const size_t group = 128 / std::clamp<size_t>(size, 4, 16);
        for (const uint64_t *from = first; from < last; from += group) {
            unsigned depths[32] = {};
            units_of(from, std::min(from + group, last), size, 4, units);
            for (const uint64_t word : units) ++depths[word % 32];
            total.spent += *std::max_element(depths, depths + 32), total.least += (units.size() + 31) / 32;
        }
    }
}

}  // namespace

void count_block(const Launch &launch) {
    size_t &so_far = threads_so_far[launch.kernel];
    now.counted_threads =
        so_far < most_counted && !record::conditions().samples ? launch.block.x * launch.block.y * launch.block.z : 0;
    so_far += now.counted_threads;
}

void count_access(uint16_t site, const void *address, size_t size, const Region *region) {
    // Every array is taken to start at a boundary.
    const uint64_t offset = static_cast<const char *>(address) - region->start;
    if (region->kind == Region::shared)
        visit(site, in_shared, offset, size);
    else
        visit(site, in_global, uint64_t(region->number) << 40 | offset, size);
}

void count_branch(uint16_t site, bool taken) {
    if (now.counted_threads) visit(site, branch, taken, 0);
}

void count_requests() {
    const unsigned threads = now.counted_threads;
    for (const auto &[key, own] : visits)
        for (const unsigned width : {32u, 64u}) {
            Total &total = totals[{key.first, key.second, width}];
            for (const uint64_t *turn = own.values.data(); turn != own.values.data() + own.values.size();
                 turn += threads)
                for (unsigned first = 0; first < threads; first += width)
                    count(total, key.second, width, turn + first, turn + std::min(first + width, threads), own.size);
        }
    visits.clear();
}

void report_traffic() {
    constexpr const char *kinds[] = {"global", "shared", "branch"};
    for (const auto &[key, total] : totals) {
        const auto [site, kind, width] = key;
        record::Entry entry("traffic");
        entry.number("site", site).text("what", kinds[kind]).number("lanes", width);
        entry.number("requests", total.requests).number("spent", total.spent).number("least", total.least);
    }
    totals.clear();
}

}  // namespace pk::check
