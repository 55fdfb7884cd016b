// Finds store buffering, as in Dekker's lock: two threads each store to one place and then load the other's. Unless
// seq_cst keeps each store ahead of its load, both may miss the other's store on a GPU. The engine never does.
#include <algorithm>
#include <map>

#include "checker.h"

namespace pk::check {
namespace {

constexpr size_t most_pairs = 1 << 16;

enum Reach : uint8_t { nobody, own_block, whole_device };

// An atomic or volatile store, and to whom seq_cst has since made it visible.
struct Store {
    const void *address;
    Stamp stamp;
    Reach reach;
};
thread_local Store latest[most_threads][4];  // of each thread, the last first

// By the addresses of a store and of a load that followed it.
auto &pairs() {
    static auto &only = *new std::map<std::pair<const void *, const void *>, Store>;
    return only;
}

bool is_current(const Store &store) {
    return store.address && store.stamp.block == now.block && store.stamp.time >= now.barrier_time;
}

void check_load_after(const Store &own, const Region &region, const char *address, uint16_t site) {
    if (pairs().size() < most_pairs) pairs().try_emplace({own.address, address}, own);
    const auto found = pairs().find({address, own.address});
    if (found == pairs().end() || precedes(found->second.stamp, thread_rank(), region.kind == Region::shared)) return;
    const Store &other = found->second;
    const Reach needed = other.stamp.block == now.block ? own_block : whole_device;
    report({std::min(own.reach, other.reach) >= needed ? "sequenced" : "unsequenced", site, &region,
            address - region.start, &other.stamp});
}

}  // namespace

void forget_store_buffering() { pairs().clear(); }

void check_store_buffering(const Region &region, const char *address, uint16_t site) {
    auto &stores = latest[thread_rank()];
    if (pk_sites[site].traits & Site::writes) {
        std::copy_backward(std::begin(stores), std::end(stores) - 1, std::end(stores));
        stores[0] = {address, {now.block, now.time, uint16_t(thread_rank()), site}, nobody};
        return;
    }
    for (const Store &store : stores)
        if (is_current(store) && store.address != address) check_load_after(store, region, address, site);
}

// A seq_cst fence, or the start of a seq_cst load.
extern "C" void pk_order_stores(bool for_whole_device) {
    if (!now.launch) return;
    for (Store &store : latest[thread_rank()])
        store.reach = std::max(store.reach, for_whole_device ? whole_device : own_block);
}

}  // namespace pk::check
