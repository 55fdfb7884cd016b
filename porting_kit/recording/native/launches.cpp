// What is noted of launches: their shapes, the allocations that they are given, and their times.
#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <tuple>

#include "recorder.h"

namespace pk::record {
namespace {

constexpr size_t most_shapes = 8;  // a factorisation has another grid at every step
constexpr size_t most_values = 8;  // of one parameter

std::atomic<size_t> launches;

// Kernels are told apart by the addresses of their names, which last as long as the program.
struct Seen {
    std::mutex lock;
    std::map<const char *, std::pair<size_t, size_t>> largest;
    std::set<std::tuple<const char *, size_t, size_t, size_t>> bindings;
    std::map<size_t, std::set<std::array<unsigned, 4>>> flat_launches;  // by allocation
    std::map<std::pair<const char *, size_t>, std::set<uint64_t>> values;
    std::map<std::string, uint64_t> most_threads;
};
Seen &seen() {
    static Seen &only = *new Seen;
    return only;
}

// A two-dimensional launch suggests the rows and columns of the allocations that it is given.
void note_flat_launch(size_t allocation, Extent grid, Extent block) {
    if (grid.z > 1 || block.z > 1 || (grid.y == 1 && block.y == 1)) return;
    auto &noted = seen().flat_launches[allocation];
    if (noted.size() < most_shapes && noted.insert({grid.x, grid.y, block.x, block.y}).second)
        Entry("flat-launch")
            .number("allocation", allocation)
            .number("grid_x", grid.x)
            .number("grid_y", grid.y)
            .number("block_x", block.x)
            .number("block_y", block.y);
}

void note_scalar(const char *mangled, size_t parameter, const void *value, size_t bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, value, bytes);
    const std::lock_guard guard(seen().lock);
    if (auto &values = seen().values[{mangled, parameter}]; values.size() < most_values && values.insert(bits).second)
        Entry("scalar").text("kernel", mangled).number("parameter", parameter).number("bits", bits);
}

// Whether the 95% interval of the median, as compare/timings.py works it out, lies within 2% of it.
bool is_tight(std::vector<int64_t> times) {
    const size_t count = times.size();
    if (count < 6) return false;
    std::sort(times.begin(), times.end());
    const size_t outside = std::max(0.0, count / 2.0 - 0.98 * std::sqrt(count) - 0.5);
    return times[count - 1 - outside] - times[outside] <= 0.04 * times[count / 2];
}

// A first launch is often a tiny one that only warms the device up.
bool is_far_the_largest(const std::string &kernel, uint64_t threads) {
    const std::lock_guard guard(seen().lock);
    uint64_t &most = seen().most_threads[kernel];
    return (!most || threads / 8 > most) && (most = std::max<uint64_t>(threads, 1));
}

}  // namespace

std::string demangled(const char *name) {
    const std::unique_ptr<char, decltype(&std::free)> readable(
        std::strncmp(name, "_Z", 2) ? nullptr : abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
    return readable ? readable.get() : name;
}

void count_launch() { ++launches; }
size_t launch_count() { return launches; }

void note_launch(const char *mangled, const LaunchShape &shape) {
    count_launch();
    const std::lock_guard guard(seen().lock);
    const std::pair<size_t, size_t> size{size_t(shape.block.x) * shape.block.y * shape.block.z, shape.dynamic_shared};
    auto &largest = seen().largest[mangled];
    if (size <= largest) return;
    largest = size;
    Entry("launch").text("kernel", demangled(mangled)).number("threads", size.first).number("shared", size.second);
}

void note_argument(const char *mangled, const LaunchShape &shape, size_t parameter, const void *value, size_t bytes) {
    if (!recording()) return;
    if (is_first_run() && (bytes == 4 || bytes == 8)) note_scalar(mangled, parameter, value, bytes);
    for (size_t offset = 0; offset + sizeof(void *) <= bytes; offset += sizeof(void *)) {
        void *word;
        std::memcpy(&word, static_cast<const char *>(value) + offset, sizeof word);
        const auto place = place_of(word);
        if (!place) continue;
        const std::lock_guard guard(seen().lock);
        if (seen().bindings.emplace(mangled, parameter, offset, place->allocation).second)
            Entry("bind")
                .text("kernel", mangled)
                .number("parameter", parameter)
                .number("offset", offset)
                .number("allocation", place->allocation)
                .number("within", place->offset);
        note_flat_launch(place->allocation, shape.grid, shape.block);
    }
}

void change_argument(const char *mangled, size_t parameter, void *value, size_t bytes) {
    static const auto &sizes = *[] {
        auto *listed = new std::map<std::tuple<std::string, size_t, uint64_t>, uint64_t>;
        std::istringstream words(std::getenv("PK_ARGUMENTS") ? std::getenv("PK_ARGUMENTS") : "");
        std::string kernel;
        for (uint64_t index, old, size; words >> kernel >> index >> old >> size;)
            (*listed)[{kernel, index, old}] = size;
        return listed;
    }();
    uint64_t bits = 0;
    if (sizes.empty() || bytes > sizeof bits) return;
    std::memcpy(&bits, value, bytes);
    if (const auto found = sizes.find({mangled, parameter, bits}); found != sizes.end())
        std::memcpy(value, &found->second, bytes);
}

int64_t wall_time(const std::function<void()> &work) {
    const int64_t start = real_clock();
    work();
    return real_clock() - start;
}

void time_launch(const std::string &kernel, uint64_t threads, const std::function<int64_t()> &run) {
    const auto timed = [&](const char *role) {
        const int64_t nanoseconds = run();
        Entry("time").text("kernel", kernel).text("role", role).number("nanoseconds", nanoseconds);
        return nanoseconds;
    };
    if (!is_far_the_largest(kernel, threads)) return void(timed("launch"));
    // Most kernels are launched once. Repeat the first launch on the same inputs, to have a warm time and a spread.
    constexpr size_t most_repeats = 100;
    constexpr int64_t budget = 500'000'000;
    const Snapshot inputs;
    timed("warm-up");
    const int64_t start = real_clock();
    std::vector<int64_t> times;
    do {
        inputs.restore();
        times.push_back(timed("repeat"));
    } while (times.size() < most_repeats && real_clock() - start < budget && !is_tight(times));
}

}  // namespace pk::record
