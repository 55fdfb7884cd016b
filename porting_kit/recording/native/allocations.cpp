// The live allocations: their fill, their last contents, and what was copied from them.
#include <execinfo.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "replay.h"

extern "C" char __executable_start, etext;

namespace pk::record {
namespace {

struct Allocation {
    size_t number, bytes;
    std::optional<unsigned char> fill;
    bool on_host, is_managed;
    size_t copy_calls = 0;
};

// Never destroyed: a program's own static objects may free memory after ours have gone.
struct Book {
    std::recursive_mutex lock;
    std::map<char *, Allocation> live;
    std::map<size_t, Managed> managed;
    size_t count = 0;
    Access access{[](void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); },
                  [](void *to, int value, size_t bytes) { std::memset(to, value, bytes); }};
    bool in_place = true;
};
Book &book() {
    static Book &only = *new Book;
    return only;
}

// As floats, the first fill is huge and positive and the second tiny and negative, so that neither a sum nor a
// minimum nor a maximum over unwritten memory comes out alike under both.
unsigned char fill_number(size_t number) { return (conditions().fill ? 0xA0 : 0x50) + number; }

void enter(void *address, size_t bytes, const char *space, const char *name, std::optional<unsigned char> fill) {
    const size_t number = book().count++;
    const bool is_managed = std::string_view(space) == "managed";
    book().live[static_cast<char *>(address)] = {number, bytes, fill, std::string_view(space) == "pinned", is_managed};
    if (is_managed) book().managed[number] = {number, static_cast<char *>(address), bytes, fill};
    if (!recording()) return;
    Entry entry("allocate");
    entry.number("address", uintptr_t(address)).number("bytes", bytes).text("space", space);
    if (fill) entry.number("fill", *fill);
    // Linux numbers threads in the order that they are made, from the process's own number, and wraps around.
    entry.number("thread", uint32_t(syscall(SYS_gettid) - getpid()));
    name ? entry.text("name", name) : entry.text("stack", call_stack());
}

thread_local const std::string *given_stack;
std::atomic<const void *> unrecorded;

}  // namespace

CalledFrom::CalledFrom(std::string stack) : stack_(std::move(stack)) { given_stack = &stack_; }
CalledFrom::~CalledFrom() { given_stack = nullptr; }

Unrecorded::Unrecorded(const void *memory) { unrecorded = memory; }
Unrecorded::~Unrecorded() { unrecorded = nullptr; }
bool Unrecorded::holds(const void *memory) { return memory && memory == unrecorded; }

std::string call_stack() {
    if (given_stack) return *given_stack;
    void *frames[48];
    std::string offsets;
    const int depth = backtrace(frames, std::size(frames));
    for (int i = 0; i < depth; ++i) {
        const char *address = static_cast<char *>(frames[i]);
        if (address > &__executable_start && address < &etext)
            offsets += std::to_string(address - &__executable_start - 1) + ' ';
    }
    return offsets;
}

unsigned char fill_of(size_t allocation) { return fill_number(allocation % 15); }
unsigned char scratch_fill() { return fill_number(15); }

void reach_memory_by(Access access) { book().access = access, book().in_place = false; }

void copy_in_place_by(void (*copy)(void *, const void *, size_t)) { book().access.copy = copy; }

void copy_memory(void *to, const void *from, size_t bytes) { book().access.copy(to, from, bytes); }

void allocated(void *address, size_t bytes, const char *space) {
    const std::lock_guard guard(book().lock);
    // A lone byte is mostly a bool. Compilers read one that is neither 0 nor 1 each in its own way.
    const unsigned char fill = bytes == 1 ? conditions().fill : fill_of(book().count);
    // A plain run leaves fresh memory as the system gives it, as a GPU would.
    const bool filled = conditions().mode != Mode::plain;
    if (filled) book().access.fill(address, fill, bytes + slack);
    enter(address, bytes, space, nullptr, filled ? std::optional(fill) : std::nullopt);
}

void adopted(void *address, size_t bytes, const char *space, const char *name) {
    const std::lock_guard guard(book().lock);
    enter(address, bytes, space, name, std::nullopt);
}

void released(void *address) {
    const std::lock_guard guard(book().lock);
    const auto found = book().live.find(static_cast<char *>(address));
    if (found == book().live.end()) return;
    const auto [start, allocation] = *found;
    book().live.erase(found), book().managed.erase(allocation.number);
    if (!recording()) return;
    const size_t extent = allocation.bytes + (allocation.fill ? slack : 0);
    const std::unique_ptr<char[]> copy(book().in_place ? nullptr : new char[extent]);
    if (copy) book().access.copy(copy.get(), start, extent);
    const char *contents = copy ? copy.get() : start, *end = contents + allocation.bytes;
    const bool overrun = allocation.fill && size_t(std::count(end, end + slack, char(*allocation.fill))) != slack;
    if (const auto at = store(contents, allocation.bytes))
        Entry("contents").number("allocation", allocation.number).number("at", *at).number("overrun", overrun);
}

void release_all() {
    const std::lock_guard guard(book().lock);
    while (!book().live.empty()) released(book().live.begin()->first);
}

void end_record() {
    release_all(), report_repeats();
    Entry("end").number("launches", launch_count());
}

std::optional<Place> place_of(const void *address) {
    const std::lock_guard guard(book().lock);
    char *const byte = static_cast<char *>(const_cast<void *>(address));
    auto found = book().live.upper_bound(byte);
    if (found == book().live.begin()) return std::nullopt;
    --found;
    const size_t offset = byte - found->first;
    const Allocation &allocation = found->second;
    if (offset >= allocation.bytes) return std::nullopt;
    return Place{allocation.number, offset, allocation.bytes - offset, allocation.on_host};
}

bool on_device(const void *address) {
    const auto place = place_of(address);
    return place && !place->on_host;
}

std::optional<Place> host_copy_source(const void *to, const void *from) {
    auto source = place_of(from);
    const auto target = place_of(to);
    if (!recording() || !source || source->on_host || (target && !target->on_host)) return std::nullopt;
    if (Unrecorded::holds(from)) return std::nullopt;
    return source->landing = to, source;
}

void note_copy_call(const void *to, const void *from) {
    constexpr size_t most_calls = 16;  // of each allocation
    const std::lock_guard guard(book().lock);
    const auto source = is_first_run() ? host_copy_source(to, from) : std::nullopt;
    if (source && book().live.at((char *)from - source->offset).copy_calls++ < most_calls)
        Entry("copy-call")
            .number("allocation", source->allocation)
            .number("offset", source->offset)
            .text("frames", call_stack());
}

std::vector<Managed> managed_allocations() {
    const std::lock_guard guard(book().lock);
    std::vector<Managed> found;
    for (const auto &[number, managed] : book().managed) found.push_back(managed);
    return found;
}

void may_be_fetch(Place from, size_t bytes) {
    Entry("fetch").number("allocation", from.allocation).number("offset", from.offset).number("bytes", bytes);
}

void copied_to_host(Place from, const void *data, size_t bytes) {
    const std::lock_guard guard(book().lock);
    const auto at = store(data, bytes);
    if (!at) return;
    Entry("host-copy")
        .number("allocation", from.allocation)
        .number("offset", from.offset)
        .number("bytes", bytes)
        .number("landing", uintptr_t(from.landing))
        .number("at", *at);
}

void for_each_allocation(const std::function<void(size_t, const char *, size_t)> &visit) {
    const std::lock_guard guard(book().lock);
    for (const auto &[address, allocation] : book().live) {
        const std::unique_ptr<char[]> copy(book().in_place ? nullptr : new char[allocation.bytes]);
        if (copy) book().access.copy(copy.get(), address, allocation.bytes);
        visit(allocation.number, copy ? copy.get() : address, allocation.bytes);
    }
}

std::vector<Range> live_memory() {
    const std::lock_guard guard(book().lock);
    std::vector<Range> memory;
    for (const auto &[start, own] : book().live) {
        const bool is_hosts = own.on_host || own.is_managed, is_fresh = own.fill.has_value();
        memory.push_back({start, own.bytes + is_fresh * slack, is_hosts, is_fresh && !is_hosts});
    }
    return memory;
}

Snapshot::Snapshot() {
    const std::lock_guard guard(book().lock);
    for (const auto &[address, allocation] : book().live) {
        std::string &contents = saved_.emplace_back(address, std::string(allocation.bytes, '\0')).second;
        book().access.copy(contents.data(), address, contents.size());
    }
}

void Snapshot::restore() const {
    for (const auto &[address, contents] : saved_) book().access.copy(address, contents.data(), contents.size());
}

// Fresh host memory is filled too. Otherwise its garbage, copied to the device, would differ from port to port.
extern "C" {
void *__real_malloc(size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__real_memalign(size_t alignment, size_t bytes);
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
void *__real__Znam(size_t bytes);

static void *filled(void *memory, size_t bytes) {
    return memory && conditions().mode != Mode::plain ? std::memset(memory, fill_number(16), bytes) : memory;
}
void *__wrap_malloc(size_t bytes) { return filled(__real_malloc(bytes), bytes); }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return filled(__real_aligned_alloc(alignment, bytes), bytes);
}
void *__wrap_memalign(size_t alignment, size_t bytes) { return filled(__real_memalign(alignment, bytes), bytes); }
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
    const int error = __real_posix_memalign(memory, alignment, bytes);
    return error ? error : (filled(*memory, bytes), 0);
}
void *__wrap__Znam(size_t bytes) { return filled(__real__Znam(bytes), bytes); }  // new[]
}

}  // namespace pk::record
