// What SYCL forbids or leaves open in an atomic, and a device lets pass.
#include <bitset>
#include <unordered_map>

#include "checker.h"

namespace pk::check {
namespace {

thread_local std::unordered_map<uint32_t, std::bitset<most_threads>> have_failed;  // by site

}  // namespace

void reset_spurious_failures() { have_failed.clear(); }

extern "C" {

void pk_atomic_order(uint32_t site, bool is_valid) {
    if (!is_valid && now.launch) report({"invalid-argument", uint16_t(site), nullptr, 0, nullptr, "order"});
}

// A compare_exchange_weak fails at each work-item's first try, which a loop around it survives.
bool pk_fails_spuriously(uint32_t site) {
    if (!now.launch) return false;
    auto has_failed = have_failed[site][thread_rank()];
    return !has_failed && (has_failed = true);
}
}

}  // namespace pk::check
