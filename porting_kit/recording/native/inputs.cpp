// What a program gives its kernels. A first run keeps it, and a probe puts other data in its place; see
// experiments/other_data.py.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "replay.h"

namespace pk::record {
namespace {

struct History {
    size_t kept = 0;
    bool has_input = false, is_used = false;
    const char *generator = nullptr;  // the kernel that filled it while reading nothing
    bool looked_for_images = false;
    char *expected = nullptr, *replacement = nullptr;
};

struct Inputs {
    std::mutex lock;
    std::map<size_t, History> histories;
    size_t kept = 0, examined = 0;  // allocations below that number were there at an earlier launch
};
Inputs &inputs() {
    static Inputs &only = *new Inputs;
    return only;
}

char *image(size_t allocation, const char *suffix, size_t bytes) {
    static const char *const folder = std::getenv("PK_RECORD");
    const std::string path =
        std::string(folder ? folder : "") + "/files/porting-kit-input-" + std::to_string(rank()) + "-";
    const int file = open((path + std::to_string(allocation) + suffix).c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return nullptr;
    void *const mapped = size_t(lseek(file, 0, SEEK_END)) == bytes
                             ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0)
                             : MAP_FAILED;
    close(file);
    return mapped == MAP_FAILED ? nullptr : static_cast<char *>(mapped);
}

// Up to an allocation's size, since a loop gives the same again.
void keep(Place to, const char *data, size_t bytes, const char *how) {
    History &history = inputs().histories[to.allocation];
    history.has_input = true;
    if (!is_first_run() || (history.kept += bytes) > to.offset + to.bytes_left) return;
    const bool has_room = (inputs().kept += bytes) <= conditions().record_limit / 16;
    const auto at = has_room ? store(data, bytes) : std::nullopt;
    Entry entry("input");
    entry.number("allocation", to.allocation).number("offset", to.offset).number("bytes", bytes).text("how", how);
    if (at) entry.number("at", *at);
}

// Only the data that the probe was made for is replaced. What a program gives later may follow from its results.
const char *replaced(Place to, const char *data, size_t bytes) {
    History &history = inputs().histories[to.allocation];
    if (!history.looked_for_images) {
        history.looked_for_images = true;
        history.expected = image(to.allocation, ".expected", to.offset + to.bytes_left);
        history.replacement = image(to.allocation, ".replacement", to.offset + to.bytes_left);
    }
    if (!history.expected || !history.replacement) return data;
    char *const expected = history.expected + to.offset, *const replacement = history.replacement + to.offset;
    if (std::memcmp(expected, data, bytes) == 0) return replacement;
    for (size_t i = 0; i < bytes; ++i)
        if (expected[i] != replacement[i] && expected[i] != data[i]) return data;
    for (size_t i = 0; i < bytes; ++i)
        if (expected[i] == replacement[i] && expected[i] != data[i]) expected[i] = replacement[i] = data[i];
    return replacement;
}

void take_in_place(size_t allocation, char *start, size_t bytes, const char *how) {
    const Place whole{allocation, 0, bytes};
    keep(whole, start, bytes, how);
    if (const char *other = replaced(whole, start, bytes); other != start)
        std::memcpy(start, other, bytes), note_all_written();
}

}  // namespace

const void *copied_in(const void *to, const void *from, size_t bytes) {
    const auto place = recording() && !in_library() && !Unrecorded::holds(to) ? place_of(to) : std::nullopt;
    if (!place || place->on_host || on_device(from) || bytes > place->bytes_left) return from;
    const std::lock_guard guard(inputs().lock);
    keep(*place, static_cast<const char *>(from), bytes, "copied");
    return replaced(*place, static_cast<const char *>(from), bytes);
}

bool has_new_managed_memory() {
    const auto allocations = managed_allocations();
    return !allocations.empty() && allocations.back().number >= inputs().examined;
}

void take_managed_inputs() {
    if (!recording()) return;
    const auto allocations = managed_allocations();
    const std::lock_guard guard(inputs().lock);
    const size_t examined = inputs().examined;
    for (const Managed &managed : allocations) {
        inputs().examined = std::max(inputs().examined, managed.number + 1);
        if (managed.number < examined || inputs().histories[managed.number].has_input) continue;
        const auto is_fill = [&](char byte) { return managed.fill && byte == char(*managed.fill); };
        if (!std::all_of(managed.start, managed.start + managed.bytes, is_fill))
            take_in_place(managed.number, managed.start, managed.bytes, "held");
    }
}

void take_generated_inputs(const char *kernel, const std::vector<const void *> &pointers) {
    std::map<size_t, std::pair<char *, size_t>> given;
    for (const void *pointer : pointers)
        if (const auto place = place_of(pointer))
            given[place->allocation] = {(char *)pointer - place->offset, place->offset + place->bytes_left};
    const std::lock_guard guard(inputs().lock);
    const bool reads_nothing = std::all_of(given.begin(), given.end(), [&](const auto &entry) {
        const History &history = inputs().histories[entry.first];
        return !history.has_input && (!history.is_used || history.generator == kernel);
    });
    for (const auto &[allocation, memory] : given) {
        History &history = inputs().histories[allocation];
        if (history.generator && history.generator != kernel && !history.has_input)
            take_in_place(allocation, memory.first, memory.second, "generated");
        if (reads_nothing) history.generator = kernel;
        history.is_used = true;
    }
}

}  // namespace pk::record
