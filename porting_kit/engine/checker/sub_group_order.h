// What the lanes of one SYCL sub-group hand to each other by fences and atomics. A fence whose scope is the sub-group
// orders only this.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>

namespace pk::check {

struct SubGroupOrder {
    using Times = std::array<uint32_t, 64>;  // by lane: its accesses before then are handed on

    Times fenced{}, observed{}, acquired{};
    Times relayed{};                                   // what it had observed by its last release of a wider scope
    std::unordered_map<const void *, Times> released;  // by the address of the atomic

    void write(const void *address, unsigned lane) {
        if (fenced[lane]) released[address][lane] = fenced[lane];
    }
    void read(const void *address) {
        if (const auto found = released.find(address); found != released.end())
            for (size_t lane = 0; lane < observed.size(); ++lane)
                observed[lane] = std::max(observed[lane], found->second[lane]);
    }
};

}  // namespace pk::check
