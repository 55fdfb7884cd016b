// CUDA's asynchronous copies to shared memory. Nothing may read their destination until they have been waited for.
#include <unordered_map>

#include "checker.h"

namespace pk::check {
namespace {

thread_local std::unordered_map<uintptr_t, unsigned> copies;  // how many, by the number of the word

}  // namespace

void count_copies_in_flight(const void *to, size_t bytes, int change) {
    if (!now.has_copies_in_flight) copies.clear();  // a block may end with some that it never needed
    for (uintptr_t word = uintptr_t(to) / 4; word < (uintptr_t(to) + bytes) / 4; ++word)
        if (!(copies[word] += change)) copies.erase(word);
    now.has_copies_in_flight = !copies.empty();
}

bool reads_copy_in_flight(const Region &region, const char *address, size_t size, uint16_t site) {
    if (region.kind != Region::shared || !(pk_sites[site].traits & Site::reads)) return false;
    for (uintptr_t word = uintptr_t(address) / 4; word * 4 < uintptr_t(address) + size; ++word)
        if (copies.count(word))
            return report({"missing-wait", site, &region, address - region.start, nullptr, "cp.async"}), true;
    return false;
}

}  // namespace pk::check
