// Writes down the first of each fault, and counts the rest.
#include <map>
#include <tuple>

#include "checker.h"

namespace pk::check {
namespace {

struct Count {
    size_t number, seen, reported;
};
// Kernels share the places in a function that is not inlined, as a virtual one is not.
auto &counts = *new std::map<std::tuple<std::string_view, uint16_t, uint16_t, bool, const Kernel *>, Count>;

// A race within a warp must not hide one between warps at the same two places, which no GPU forgives.
bool is_within_warp(const Stamp *other) { return other && in_one_warp(*other, thread_rank()); }

}  // namespace

bool count_again(uint16_t site, const Stamp &other) {
    const auto found = counts.find({"race", site, other.site, is_within_warp(&other), now.launch->kernel});
    return found != counts.end() && ++found->second.seen;
}

void report(const Finding &finding) {
    const auto [found, fresh] = counts.try_emplace({finding.kind, finding.site, finding.other ? finding.other->site : 0,
                                                    is_within_warp(finding.other), now.launch->kernel},
                                                   Count{counts.size(), 0, 1});
    ++found->second.seen;
    if (!fresh) return;
    const Launch &launch = *now.launch;
    const auto text = [](Extent e) {
        return std::to_string(e.x) + ' ' + std::to_string(e.y) + ' ' + std::to_string(e.z);
    };
    record::Entry entry("finding");
    entry.text("what", finding.kind).number("site", finding.site).text("detail", finding.detail);
    entry.text("kernel", launch.kernel->name).number("launch", launch.number);
    entry.text("frames", launch.stack).number("sampled", record::conditions().samples);
    entry.text("block", text(pk_block_index)).text("thread", text(pk_thread_index));
    entry.text("offset", std::to_string(finding.offset));
    if (const Region *region = finding.region; region && region->kind != Region::heap)
        entry.number(region->kind == Region::shared ? "shared" : "allocation", region->number)
            .number("bytes", region->bytes)
            .text("name", region->name ? region->name : "");
    if (const Stamp *other = finding.other)
        entry.number("other_site", other->site)
            .text("other_block", text(index_in(launch.grid, block_of(*other))))
            .text("other_thread", text(index_in(launch.block, other->thread)))
            .number("same_warp", is_within_warp(other));
}

void report_counts() {
    for (auto &[key, count] : counts)
        if (count.seen != count.reported)
            record::Entry("finding-count").number("finding", count.number).number("count", count.reported = count.seen);
}

}  // namespace pk::check
