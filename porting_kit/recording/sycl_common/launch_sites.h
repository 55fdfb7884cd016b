// A lambda has no name, so its kernel is named by where it is submitted; see recording/kernel_names.py.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "recorder.h"

namespace pk::record {

inline void note_launch_site(const std::string &kernel) {
    static auto &lock = *new std::mutex;
    static auto &noted = *new std::set<std::string>;
    const std::lock_guard guard(lock);
    if (noted.insert(kernel).second) Entry("launch-site").text("kernel", kernel).text("frames", call_stack());
}

}  // namespace pk::record
