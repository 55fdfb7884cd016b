// Finds two threads that change one value, each by a plain read and write, with nothing to order them.
// engine/updates.py adds the calls.
#include <string>

#include "runtime.h"

extern "C" {
thread_local unsigned char pk_checks_updates;
extern thread_local pk::Extent pk_thread_index;
extern char etext, end;
}

namespace pk {
namespace {

struct Update {
    const void *address;
    Moment moment;
    Extent thread;
};

// The latest updates on this core. One that is pushed out is only a race missed.
constexpr size_t remembered = 4093;
thread_local Update latest[remembered];

bool is_on_this_stack(const void *address) {
    constexpr uintptr_t reach = 512 << 10;
    return uintptr_t(address) - uintptr_t(__builtin_frame_address(0)) < reach;
}

bool races(const Update &earlier, const Update &now) {
    const Moment &a = earlier.moment, &b = now.moment;
    if (earlier.address != now.address || a.launch != b.launch) return false;
    // Each block has shared memory of its own, at the same address.
    if (a.block != b.block)
        return is_device_address(now.address) || is_shared_address(now.address) ||
               (now.address >= &etext && now.address < &end);
    const bool same_thread =
        earlier.thread.x == now.thread.x && earlier.thread.y == now.thread.y && earlier.thread.z == now.thread.z;
    return !same_thread && a.barriers == b.barriers && (a.warp != b.warp || a.meetings == b.meetings);
}

}  // namespace

extern "C" void pk_updated(const void *address) {
    const Update now{address, this_moment(), pk_thread_index};
    Update &earlier = latest[uintptr_t(address) % remembered];
    if (races(earlier, now) && !is_on_this_stack(address))
        report_fault(*now.moment.kernel,
                     "has a race: two threads update one value with no atomic or barrier between them");
    earlier = now;
}

}  // namespace pk
