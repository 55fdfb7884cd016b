// Where the host's code is compiled for it, each of its loads and stores is seen. In any build, so is a copy to the
// host that nothing ever waits for.
#include "host_accesses.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <utility>

#include "adapter.h"
#include "host_accessors.h"
#include "observer.h"

namespace pk::adapter {
namespace {

struct Held {
    const char *start;
    size_t bytes;
    bool is_written;
    std::string stack;
    uint64_t number;
};
// Made on first use: a program's own static objects may copy.
std::list<Held> &held() {
    static auto &only = *new std::list<Held>;
    return only;
}
// Around all that is watched, so that nearly every access is let through at once.
std::atomic<uintptr_t> lowest{UINTPTR_MAX}, highest{0};
thread_local bool is_looking;
uint64_t copies_so_far;
thread_local uint64_t copies_before_task = UINT64_MAX;  // of the host task that this thread runs

void report(const char *what, const std::string &stack) {
    record::Entry("host-fault").text("what", "missing-wait").text("detail", what).text("stack", stack);
}

// The copy cannot be made any more: its memory may have been on main's stack.
void end_if_never_waited_for() {
    for (const Held &copy : held())
        if (copy.is_written && is_plain_host_memory(copy.start)) {
            report("never", copy.stack);
            const DeviceAccess access;
            const Unwatched unwatched;
            observer->end_run(), record::end_record();
            std::fflush(nullptr), std::_Exit(0);
        }
}

[[gnu::noinline]] void look_closer(const char *address, size_t bytes, bool writes, const void *place) {
    static auto &reported = *new std::set<const void *>;
    // The linker may give this code the program's copy of a template, whose accesses are watched.
    if (std::exchange(is_looking, true)) return;
    check_against_accessors(address, bytes, writes, place);
    const auto lock = lock_runtime();
    for (const Held &copy : held())
        if ((writes || copy.is_written) && address < copy.start + copy.bytes && copy.start < address + bytes &&
            copy.number < copies_before_task && reported.insert(place).second)
            report(copy.is_written ? "target" : "source", record::call_stack());
    is_looking = false;
}

[[gnu::always_inline]] inline void look(const void *address, size_t bytes, bool writes, const void *place) {
    if (uintptr_t(address) < highest && uintptr_t(address) + bytes > lowest && bytes)
        look_closer(static_cast<const char *>(address), bytes, writes, place);
}

}  // namespace

std::shared_ptr<void> watch_host_accesses(const void *start, size_t bytes) {
    static auto &lock = *new std::mutex;
    static size_t count;
    const std::lock_guard guard(lock);
    lowest = std::min<uintptr_t>(lowest, uintptr_t(start));
    highest = std::max<uintptr_t>(highest, uintptr_t(start) + bytes);
    return ++count, std::shared_ptr<void>(&count, [](void *) {
        const std::lock_guard guard(lock);
        if (--count == 0) lowest = UINTPTR_MAX, highest = 0;
    });
}

std::shared_ptr<void> hold_for_copy(const void *start, size_t bytes, bool is_written) {
    static const int registered = std::atexit(end_if_never_waited_for);
    const std::string stack = is_written ? record::call_stack() : "";
    const auto own =
        held().insert(held().end(), {static_cast<const char *>(start), bytes, is_written, stack, copies_so_far++});
    return std::shared_ptr<void>(&*own,
                                 [own, watched = watch_host_accesses(start, bytes)](void *) { held().erase(own); });
}

std::function<void()> as_submitted_now(std::function<void()> host_task) {
    return [host_task = std::move(host_task), before = copies_so_far] {
        const uint64_t outer = std::exchange(copies_before_task, before);
        host_task(), copies_before_task = outer;
    };
}

// The program's calls of C's functions come here; see ../build.py.
extern "C" void *pk_watched_memmove(void *to, const void *from, size_t bytes) {
    look(from, bytes, false, __builtin_return_address(0)), look(to, bytes, true, __builtin_return_address(0));
    return std::memmove(to, from, bytes);
}
extern "C" void *pk_watched_memset(void *to, int value, size_t bytes) {
    return look(to, bytes, true, __builtin_return_address(0)), std::memset(to, value, bytes);
}

// SanitizerCoverage's callbacks.
#define ACCESS(kind, bytes, writes)                                      \
    extern "C" void __sanitizer_cov_##kind##bytes(const char *address) { \
        look(address, bytes, writes, __builtin_return_address(0));       \
    }
#define ACCESSES(bytes) ACCESS(load, bytes, false) ACCESS(store, bytes, true)
// clang-format off
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
// clang-format on

}  // namespace pk::adapter
