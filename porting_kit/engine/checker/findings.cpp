// Writes down the first of each fault, and counts the rest.
#include <map>
#include <tuple>
#include <vector>

#include "checker.h"

namespace pk::check {
namespace {

struct Count {
    size_t number, seen, reported;
};
// How far apart two threads are. A near race must not hide a far one at the same two places: no GPU forgives one
// between warps, and no barrier cures one between blocks.
enum class Reach { warp, block, grid };
// Kernels share the places in a function that is not inlined, as a virtual one is not.
auto &counts = *new std::map<std::tuple<std::string_view, uint16_t, uint16_t, Reach, const Kernel *>, Count>;

struct Race {
    size_t number;
    unsigned threads[2];
};
auto &races_in_block = *new std::vector<Race>;

Reach reach(const Stamp *other) {
    if (other && in_one_warp(*other, thread_rank())) return Reach::warp;
    return other && other->block != now.block ? Reach::grid : Reach::block;
}

}  // namespace

bool count_again(uint16_t site, const Stamp &other) {
    const auto found = counts.find({"race", site, other.site, reach(&other), now.launch->kernel});
    return found != counts.end() && ++found->second.seen;
}

void report(const Finding &finding) {
    const auto [found, fresh] = counts.try_emplace(
        {finding.kind, finding.site, finding.other ? finding.other->site : 0, reach(finding.other), now.launch->kernel},
        Count{counts.size(), 0, 1});
    ++found->second.seen;
    if (!fresh) return;
    if (finding.kind == std::string_view("race") && finding.other && finding.other->block == now.block)
        races_in_block.push_back({found->second.number, {thread_rank(), finding.other->thread}});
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
            .number("same_warp", reach(other) == Reach::warp);
}

void forget_races_of_block() { races_in_block.clear(); }

void report_skipped_barrier(uint16_t site, bool (*has_returned)(unsigned thread)) {
    for (auto race = races_in_block.begin(); race != races_in_block.end();)
        if (has_returned(race->threads[0]) != has_returned(race->threads[1])) {
            record::Entry("finding-barrier").number("finding", race->number).number("site", site);
            race = races_in_block.erase(race);
        } else {
            ++race;
        }
}

void report_counts() {
    for (auto &[key, count] : counts)
        if (count.seen != count.reported)
            record::Entry("finding-count").number("finding", count.number).number("count", count.reported = count.seen);
}

}  // namespace pk::check
