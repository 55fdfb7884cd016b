// What the hooks on the Unified Runtime share.
#pragma once

#include <dlfcn.h>
#include <ur_api.h>

#include "replay.h"

// The runtime's own function, whose place a hook has taken.
#define REAL(name)                                                         \
    ([] {                                                                  \
        static const auto real = decltype(&name)(dlsym(RTLD_NEXT, #name)); \
        return real;                                                       \
    }())

namespace pk::record {

// Makes a call, and in a timed run adds its time to a total. With `counted`, a call that succeeds counts as one more.
template <class Call> ur_result_t charge(Cost cost, const Call &call, bool counted = false, size_t bytes = 0) {
    if (!timing()) return call();
    ur_result_t result;
    time_cost(cost, bytes, [&] { return (result = call()) == UR_RESULT_SUCCESS && counted; });
    return result;
}

// sycl_repeats.cpp
// Ahead of any work on the device's memory. Once a second thread or a library has given some, nothing is replayed.
void note_caller();
void note_unseen_work();
void count_busy_time(int64_t nanoseconds);
// `shape` is the bytes of its sizes. `launch` says whether it was made, and this whether `launch` was called.
bool launch_unless_repeated(ur_kernel_handle_t kernel, std::string shape, const std::function<void()> &drain,
                            const std::function<bool()> &launch);

}  // namespace pk::record
