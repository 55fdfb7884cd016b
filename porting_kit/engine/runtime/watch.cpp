// Notices when the host uses pinned or managed memory that work it has not waited for is still to change. Such a
// program leaves the right bytes behind in the end, so no buffer would show that it read stale ones.
#include <signal.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <set>
#include <string>

#include "runtime.h"

namespace pk {
namespace {

constexpr size_t most_touched_pages = 64;

struct Watches {
    std::map<std::pair<char *, char *>, int> ranges;  // whole pages, and how many tasks will write them
    std::set<char *> touched;
    int lifted = 0;
    struct sigaction earlier_handler{};
};
Watches &watches() {
    static Watches &only = *new Watches;
    return only;
}

char *page_of(const void *address) { return reinterpret_cast<char *>(uintptr_t(address) / page * page); }

void protect(std::pair<char *, char *> range, int access) { mprotect(range.first, range.second - range.first, access); }

const std::pair<char *, char *> *range_of(const char *address) {
    for (const auto &[range, tasks] : watches().ranges)
        if (address >= range.first && address < range.second) return &range;
    return nullptr;
}

void on_fault(int, siginfo_t *fault, void *) {
    trap_illegal_address();
    // A kernel's fault is never ours, and its thread must not wait for the lock.
    const auto lock = watches().lifted ? std::unique_lock<std::recursive_mutex>() : lock_runtime();
    char *const touched = page_of(fault->si_addr);
    const auto *range = lock ? range_of(touched) : nullptr;
    if (!range) return void(sigaction(SIGSEGV, &watches().earlier_handler, nullptr));  // it will fault again
    const bool enough = watches().touched.size() >= most_touched_pages;
    if (!enough) watches().touched.insert(touched);
    protect(enough ? *range : std::pair(touched, touched + page), PROT_READ | PROT_WRITE);
}

__attribute__((constructor(104))) void install_handler() {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &watches().earlier_handler);
}

}  // namespace

std::shared_ptr<void> watch(const void *address, size_t bytes) {
    const auto place = record::place_of(address);
    if (record::conditions().mode != record::Mode::record || !place || !is_shared_address(address)) return nullptr;
    // An allocation has its pages to itself. A part of one does not, and its neighbours may be the host's to use.
    const char *const start = static_cast<const char *>(address);
    const std::pair range(page_of(start + page - 1),
                          page_of(start + bytes + (bytes == place->bytes_left ? page - 1 : 0)));
    if (range.first >= range.second) return nullptr;
    if (watches().ranges[range]++ == 0 && !watches().lifted) protect(range, PROT_NONE);
    return std::shared_ptr<void>(range.first, [range](void *) {
        if (--watches().ranges[range] == 0) watches().ranges.erase(range);
    });
}

std::vector<std::shared_ptr<void>> watch_pointers(const void *argument, size_t bytes) {
    std::vector<std::shared_ptr<void>> made;
    for (size_t at = 0; record::recording() && at + sizeof(char *) <= bytes; at += sizeof(char *)) {
        const char *word;
        std::memcpy(&word, static_cast<const char *>(argument) + at, sizeof word);
        if (const auto place = is_shared_address(word) ? record::place_of(word) : std::nullopt)
            made.push_back(watch(word - place->offset, place->offset + place->bytes_left));
    }
    return made;
}

Unwatched::Unwatched() {
    if (watches().lifted++ == 0)
        for (const auto &[range, tasks] : watches().ranges) protect(range, PROT_READ | PROT_WRITE);
}

Unwatched::~Unwatched() {
    if (--watches().lifted > 0) return;
    note_host_code();
    for (const auto &[range, tasks] : watches().ranges) protect(range, PROT_NONE);
    auto &touched = watches().touched;
    for (auto at = touched.begin(); at != touched.end();) at = range_of(*at) ? std::next(at) : touched.erase(at);
}

void Unwatched::run(const std::function<void()> &work) const {
    std::map<char *, std::string> before;
    for (char *touched : watches().touched) before[touched].assign(touched, page);
    work();
    for (const auto &[touched, contents] : before)
        if (const auto place = record::place_of(touched); place && std::memcmp(touched, contents.data(), page) != 0) {
            record::Entry("stale").number("allocation", place->allocation);
            watches().touched.erase(touched);
        }
}

}  // namespace pk
