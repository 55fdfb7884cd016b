// What the hooks on the Unified Runtime share.
#pragma once

#include <dlfcn.h>
#include <ur_api.h>

#include "recorder.h"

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

}  // namespace pk::record
