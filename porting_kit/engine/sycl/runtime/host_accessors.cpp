#include "host_accessors.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <set>
#include <utility>

#include "accessors.h"
#include "adapter.h"
#include "host_accesses.h"

#define WAIT "_ZN4sycl3_V16detail22addHostAccessorAndWaitEPNS1_16AccessorImplHostE"
#define GET_DATA "_ZN4sycl3_V16detail16AccessorBaseHost10getAccDataEv"

namespace pk::adapter {
namespace {

using record::Accessor;

constexpr size_t widest_load = 16;

struct InUse {
    char *start;  // of the host's copy of its buffer
    size_t bytes;
    Accessor::Rows rows;
    bool writes;
    std::vector<bool> is_unset;  // by the buffer's byte, or empty
    std::shared_ptr<void> watched;

    bool has(const char *byte) const { return size_t(byte - start) < bytes; }
    bool allows(const char *byte, bool to_write) const { return (writes || !to_write) && Accessor::holds(rows, byte); }
    // A function of C's library writes unseen, so what is unset must also hold the fill still.
    bool is_fresh(const char *address, size_t size) const {
        const size_t offset = address - start, end = std::min(bytes, std::max(offset / 4 * 4 + 4, offset + size));
        for (size_t at = offset / 4 * 4; at < end; ++at)
            if (is_unset.empty() || !is_unset[at] || start[at] != char(record::scratch_fill())) return false;
        return true;
    }
};

// Host tasks have threads of their own.
struct State {
    std::recursive_mutex lock;
    std::list<InUse> in_use;
    std::set<const void *> reported;
};
State &state() {
    static State &only = *new State;
    return only;
}

thread_local const void *just_awaited;

std::shared_ptr<void> use(const Accessor &accessor, bool discards) {
    char *const start = accessor.on_host;
    if (!accessor.is_recognised() || !start) return nullptr;
    InUse own{start, accessor.buffer_bytes(), accessor.rows_from(start), accessor.mode != accessor.read};
    for (const auto &[row, bytes] : discards ? accessor.discarded(start) : Accessor::Rows()) {
        record::observe("no-init");
        own.is_unset.resize(own.bytes);
        std::fill_n(own.is_unset.begin() + (row - start), bytes, true);
        std::memset(row, record::scratch_fill(), bytes);
    }
    if (accessor.is_ranged() || !own.is_unset.empty()) record::observe("partial-host-accessor");
    if (!own.writes) record::observe("read-only-host-accessor");
    own.watched = watch_host_accesses(start, own.bytes);
    const std::lock_guard guard(state().lock);
    const auto listed = state().in_use.insert(state().in_use.end(), std::move(own));
    return std::shared_ptr<void>(&*listed, [listed](void *) {
        const std::lock_guard guard(state().lock);
        state().in_use.erase(listed);
    });
}

// The kind of the finding, if there is one.
const char *fault_of(const char *address, size_t bytes, bool writes) {
    auto &all = state().in_use;
    const auto any = [&](auto test) { return std::any_of(all.begin(), all.end(), test); };
    const auto is_allowed = [&](bool to_write) {
        const auto allow = [&](const char *byte) { return any([&](auto &own) { return own.allows(byte, to_write); }); };
        // The compiler may widen a load, but never a store or a call of memcpy.
        return writes || bytes > widest_load ? allow(address) && allow(address + bytes - 1)
                                             : allow(address) || allow(address + bytes - 1);
    };
    if (!any([&](const InUse &own) { return own.has(address); })) return nullptr;
    if (!is_allowed(false)) return "out-of-bounds";
    if (!writes)
        return any([&](const InUse &own) { return own.has(address) && own.is_fresh(address, bytes); }) ? "uninitialized"
                                                                                                       : nullptr;
    for (InUse &own : all)
        for (const char *byte = address; !own.is_unset.empty() && byte < address + bytes && own.has(byte); ++byte)
            own.is_unset[byte - own.start] = false;
    return is_allowed(true) ? nullptr : "read-only";
}

}  // namespace

std::shared_ptr<void> use_in_host_task(const AccessorHandle &accessor) {
    return use(*static_cast<const Accessor *>(accessor.get()), true);
}

void check_against_accessors(const char *address, size_t bytes, bool writes, const void *place) {
    std::unique_lock guard(state().lock);
    const char *const kind = fault_of(address, bytes, writes);
    if (!kind || !state().reported.insert(place).second) return;
    guard.unlock();
    record::Entry("host-fault").text("what", kind).text("detail", "accessor").text("stack", record::call_stack());
}

// These take the place of DPC++'s. A host accessor's constructor calls the one and then the other.
void await_accessor(void *accessor) __asm__(WAIT);
void *data_of(AccessorHandle *accessor) __asm__(GET_DATA);

void await_accessor(void *accessor) {
    static const auto next = NEXT(await_accessor, WAIT);
    next(accessor), just_awaited = accessor;
}

// The handle is made to keep the use too, which so ends with the accessor's last copy.
void *data_of(AccessorHandle *accessor) {
    static const auto next = NEXT(data_of, GET_DATA);
    if (void *const own = accessor->get(); own && own == std::exchange(just_awaited, nullptr)) {
        // The recorder wipes what a host accessor discards, in any build.
        const auto both = std::make_shared<std::pair<AccessorHandle, std::shared_ptr<void>>>(
            *accessor, use(*static_cast<const Accessor *>(own), false));
        *accessor = AccessorHandle(both, own);
    }
    return next(accessor);
}

}  // namespace pk::adapter
