// Finds a graph's missing dependencies: two nodes that nothing orders use the same bytes, and one of them writes.
#include <algorithm>
#include <bitset>
#include <list>
#include <set>
#include <unordered_map>

#include "checker.h"
#include "graph.h"

namespace pk::check {
namespace {

constexpr int no_site = -1;
constexpr size_t most_steps = 1 << 14;  // the square of this many bits is kept

// The bytes of one page that a node has used, at one place in its kernel.
struct Use {
    size_t step;
    int site;
    uint32_t traits;
    std::bitset<page> bytes;
};

struct GraphRun {
    std::vector<std::vector<bool>> ancestors;
    std::vector<std::pair<std::string, std::string>> labels;  // each step's name and stack
    std::unordered_map<uintptr_t, std::list<Use>> pages;

    bool are_ordered(size_t a, size_t b) const { return a == b || ancestors[a][b] || ancestors[b][a]; }
};

// The node that is running, and where it last used memory.
auto &run = *new std::shared_ptr<GraphRun>;
size_t step;
struct Recent {
    uintptr_t page;
    Use *own;
    std::vector<const Use *> rivals;
};
auto &recent = *new std::unordered_map<uint64_t, Recent>;  // by site and traits

bool conflict(uint32_t a, uint32_t b) {
    constexpr uint32_t flag = Site::atomic | Site::lenient | Site::is_volatile;
    return (a | b) & Site::writes && !(a & flag && b & flag);
}

void report_pair(const Use &own, const Use &other, const void *address) {
    static auto &reported = *new std::set<std::tuple<std::string, int, std::string, int>>;
    const auto &[name, stack] = run->labels[own.step];
    const auto &[other_name, other_stack] = run->labels[other.step];
    if (!reported.emplace(stack, own.site, other_stack, other.site).second) return;
    record::Entry entry("unordered");
    entry.text("name", name).text("frames", stack).number("writes", bool(own.traits & Site::writes));
    entry.text("other_name", other_name).text("other_frames", other_stack);
    entry.number("other_writes", bool(other.traits & Site::writes));
    if (own.site != no_site) entry.number("site", own.site);
    if (other.site != no_site) entry.number("other_site", other.site);
    if (const auto place = record::place_of(address)) entry.number("allocation", place->allocation);
}

Recent &uses_of(uintptr_t number, int site, uint32_t traits) {
    Recent &last = recent[uint64_t(site) << 32 | traits];
    if (last.own && last.page == number) return last;
    last = {number};
    std::list<Use> &uses = run->pages[number];
    for (Use &use : uses)
        if (use.step == step && use.site == site && use.traits == traits)
            last.own = &use;
        else if (conflict(traits, use.traits) && !run->are_ordered(step, use.step))
            last.rivals.push_back(&use);
    if (!last.own) last.own = &uses.emplace_back(Use{step, site, traits});
    return last;
}

void note_use(const void *start, size_t bytes, int site, uint32_t traits) {
    for (uintptr_t at = uintptr_t(start), end = at + bytes, count; at < end; at += count) {
        Recent &uses = uses_of(at / page, site, traits);
        count = std::min(end - at, page - at % page);
        if (count == page && uses.rivals.empty()) {
            uses.own->bytes.set();
            continue;
        }
        for (size_t byte = at % page; byte < at % page + count; ++byte) {
            uses.own->bytes.set(byte);
            const auto overlaps = [&](const Use *rival) { return rival->bytes[byte]; };
            if (const auto found = std::find_if(uses.rivals.begin(), uses.rivals.end(), overlaps);
                found != uses.rivals.end())
                report_pair(*uses.own, **found, reinterpret_cast<void *>(at)), uses.rivals.erase(found);
        }
    }
}

// Python moves such a node ahead of those others and behind them, and compares the results.
void note_opaque(const Operation &operation) {
    static auto &noted = *new std::set<std::string>;
    if (noted.insert(operation.stack).second)
        record::Entry("opaque-node").text("name", operation.name).text("frames", operation.stack);
}

std::vector<std::vector<bool>> ancestors_of(const std::vector<Step> &steps, const std::vector<size_t> &order) {
    std::vector ancestors(steps.size(), std::vector<bool>(steps.size()));
    for (const size_t own : order)
        for (const size_t dependency : steps[own].after) {
            if (dependency == steps[own].after.front())
                ancestors[own] = ancestors[dependency];
            else
                for (size_t other = 0; other < steps.size(); ++other)
                    if (ancestors[dependency][other]) ancestors[own][other] = true;
            ancestors[own][dependency] = true;
        }
    return ancestors;
}

bool is_chain(const std::vector<Step> &steps, const std::vector<size_t> &order) {
    const auto is_gap = [&](size_t a, size_t b) {
        return !std::count(steps[b].after.begin(), steps[b].after.end(), a);
    };
    return std::adjacent_find(order.begin(), order.end(), is_gap) == order.end();
}

class Dependencies : public GraphObserver {
    std::vector<std::function<void()>> begin_graph(const std::vector<Step> &steps,
                                                   const std::vector<size_t> &order) override {
        std::vector<std::function<void()>> openings(steps.size());
        if (is_chain(steps, order)) return openings;
        if (steps.size() > most_steps) {
            record::Entry("unrecorded").text("what", "a graph with branches has too many nodes for the checker");
            return openings;
        }
        const auto begun = std::make_shared<GraphRun>(GraphRun{ancestors_of(steps, order)});
        begun->labels.resize(steps.size());
        for (size_t own = 0; own < steps.size(); ++own) {
            const Operation *const operation = steps[own].operation;
            const auto is_rival = [&](size_t other) {
                return steps[other].operation && !begun->are_ordered(own, other);
            };
            if (!operation || operation->parameters.event || std::none_of(order.begin(), order.end(), is_rival))
                continue;
            if (operation->is_opaque) note_opaque(*operation);
            begun->labels[own] = {operation->name, operation->stack};
            openings[own] = [begun, own] { run = begun, step = own, is_in_branch = true; };
        }
        return openings;
    }
    void end_node() override { run.reset(), recent.clear(), is_in_branch = false; }
    bool is_watching() const override { return is_in_branch; }
    void used(const void *start, size_t bytes, bool writes) override {
        if (is_in_branch) note_use(start, bytes, no_site, writes ? Site::writes : Site::reads);
    }
};

__attribute__((constructor(102))) void install() { graph_observer = new Dependencies; }

}  // namespace

bool is_in_branch;

void check_against_other_nodes(const char *address, size_t size, uint16_t site, bool keeps_value) {
    // As within a launch, stores of one value need no order.
    // Another node is another block, to which an atomic of a block's scope is a plain access.
    const uint32_t traits = pk_sites[site].traits & ~(is_atomic_within_a_block(site) ? Site::atomic : 0);
    if (!keeps_value || traits & Site::reads) note_use(address, size, site, traits);
}

}  // namespace pk::check
