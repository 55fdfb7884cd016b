// Whether the threads that meet have come to one place. SYCL also needs all of them there, and of a sub-group too,
// in one iteration of each loop, and some of their arguments to be the same.
#include <algorithm>
#include <utility>

#include "checker.h"

namespace pk::check {
namespace {

constexpr uint16_t nowhere = 0xffff;  // the thread has returned
__thread uint16_t sites[most_threads];
__thread uint64_t iterations[most_threads], next_iteration;  // see engine/loop_iterations.py
__thread uint64_t uniform_arguments[2][most_threads];        // of a sub-group and of a work-group, or 0 for none

void check_arguments(size_t first, size_t last, const char *detail) {
    uint64_t *const given = uniform_arguments[!*detail];
    const size_t other =
        std::find_if(given + first, given + last, [&](uint64_t own) { return own != given[first]; }) - given;
    if (other != last && !diverged) {
        const Stamp elsewhere{now.block, now.time, uint16_t(other), sites[other]};
        pk_thread_index = index_in(now.launch->block, first);
        report({"invalid-argument", sites[first], nullptr, 0, &elsewhere, detail});
    }
    std::fill(given + first, given + last, 0);
}

// Of these threads, the one at `one` is taken to be where it should.
void check(uint16_t *first, uint16_t *last, const uint16_t *one, const char *detail) {
    const bool may_return = dialect() != Dialect::sycl;
    const auto is_with_it = [&](const uint16_t &site) {
        return site == *one && (site == nowhere || iterations[&site - sites] == iterations[one - sites]);
    };
    const uint16_t *other = std::find_if(
        first, last, [&](const uint16_t &site) { return !is_with_it(site) && !(may_return && site == nowhere); });
    if (other == last && !may_return) check_arguments(first - sites, last - sites, detail);
    if (other == last || std::exchange(diverged, true)) return;
    const Stamp elsewhere{now.block, now.time, uint16_t(other - sites), *other};
    pk_thread_index = index_in(now.launch->block, one - sites);
    const int64_t count = std::count_if(first, last, is_with_it);
    report({"barrier-divergence", *one, nullptr, count, *other == nowhere ? nullptr : &elsewhere, detail});
}

unsigned threads() { return now.launch->block.x * now.launch->block.y * now.launch->block.z; }

}  // namespace

__thread bool diverged;

void await_barriers(const Launch &launch) {
    std::fill_n(sites, launch.block.x * launch.block.y * launch.block.z, nowhere);
    for (uint64_t *given : uniform_arguments) std::fill_n(given, threads(), 0);
    diverged = false;
    forget_races_of_block();
}

// The earlier barrier in the text is the one that some threads have gone past.
void check_barrier() {
    const uint16_t *const earliest = std::min_element(sites, sites + threads());
    check(sites, sites + threads(), earliest, "");
    if (*earliest != nowhere)
        report_skipped_barrier(*earliest, [](unsigned thread) { return sites[thread] == nowhere; });
    std::fill_n(sites, threads(), nowhere);
}

void check_meeting(int warp, uint64_t lanes) {
    uint16_t *const first = sites + warp * warp_lanes(), *const last =
                                                             std::min(first + warp_lanes(), sites + threads());
    const uint16_t *one = first + __builtin_ctzll(lanes);
    for (uint64_t rest = lanes; rest; rest &= rest - 1)
        if (const uint16_t *own = first + __builtin_ctzll(rest); *own < *one) one = own;
    check(first, last, one, "sub-group");
    for (; lanes; lanes &= lanes - 1) first[__builtin_ctzll(lanes)] = nowhere;
}

extern "C" void pk_uniform_argument(bool in_work_group, uint64_t value) {
    if (now.launch) uniform_arguments[in_work_group][thread_rank()] = value;
}

// One of several arguments, which are hashed. That is FNV-1a, from 1 so that a 0 counts.
extern "C" void pk_uniform_bytes(bool in_work_group, bool is_first, const unsigned char *bytes, size_t count) {
    if (!now.launch) return;
    uint64_t &hash = uniform_arguments[in_work_group][thread_rank()];
    if (is_first) hash = 1;
    for (size_t index = 0; index < count; ++index) hash = (hash ^ bytes[index]) * 0x100000001b3;
}

extern "C" void pk_in_iteration(uint64_t number) { next_iteration = number; }

extern "C" void pk_at_barrier(uint32_t site) {
    const uint64_t iteration = std::exchange(next_iteration, 0);
    if (now.launch) sites[thread_rank()] = site, iterations[thread_rank()] = iteration;
}

}  // namespace pk::check
