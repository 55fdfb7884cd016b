// The order in which a graph's nodes run. It differs from run to run, so that a missing dependency changes the result.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "graph.h"

namespace pk {
namespace {

void add_steps(const Graph &graph, const std::vector<size_t> &ahead, std::vector<Step> &steps) {
    const size_t first = steps.size();
    steps.resize(first + graph.nodes.size());
    for (const auto &node : graph.nodes) {
        std::vector<size_t> after = node->dependencies.empty() ? ahead : std::vector<size_t>();
        for (const Node *dependency : node->dependencies) after.push_back(first + dependency->position);
        if (const auto &child = node->operation.child) {
            const size_t inner = steps.size();
            add_steps(*child, after, steps);
            for (size_t index = 0; index < child->nodes.size(); ++index) after.push_back(inner + index);
        }
        const bool has_work = node->is_enabled && node->operation.submit;
        steps[first + node->position] = {has_work ? &node->operation : nullptr, std::move(after)};
    }
}

// Takes the steps as `wanted` lists them, each with all that it still waits for ahead of it.
std::vector<size_t> sorted(const std::vector<Step> &steps, const std::vector<size_t> &wanted) {
    enum State : char { fresh, open, done };
    std::vector<size_t> rank(steps.size()), order;
    for (size_t position = 0; position < wanted.size(); ++position) rank[wanted[position]] = position;
    std::vector<State> states(steps.size());
    // A stack of its own, since a chain can be thousands long.
    for (std::vector<size_t> stack(wanted.rbegin(), wanted.rend()); !stack.empty();) {
        const size_t step = stack.back();
        if (states[step] != fresh) {
            if (std::exchange(states[step], done) == open) order.push_back(step);
            stack.pop_back();
            continue;
        }
        states[step] = open;
        std::vector<size_t> after = steps[step].after;
        std::sort(after.begin(), after.end(), [&](size_t a, size_t b) { return rank[a] > rank[b]; });
        for (const size_t dependency : after) {
            if (states[dependency] == open) return {};
            if (states[dependency] == fresh) stack.push_back(dependency);
        }
    }
    return order;
}

// PK_EARLY_NODES and PK_LATE_NODES name a call by its stack. Its nodes run as early, or as late, as they may.
std::vector<size_t> with_moved_nodes(const std::vector<Step> &steps, std::vector<size_t> order) {
    static const char *const early = std::getenv("PK_EARLY_NODES"), *const late = std::getenv("PK_LATE_NODES");
    if (!early && !late) return order;
    std::vector<bool> is_moved(steps.size());
    for (const size_t step : order) {
        is_moved[step] = steps[step].operation && steps[step].operation->stack == (early ? early : late);
        for (const size_t dependency : steps[step].after)
            is_moved[step] = is_moved[step] || (late && is_moved[dependency]);
    }
    std::stable_partition(order.begin(), order.end(), [&](size_t step) { return is_moved[step] == bool(early); });
    return sorted(steps, order);
}

}  // namespace

std::vector<Step> steps_of(const Graph &graph) {
    std::vector<Step> steps;
    return add_steps(graph, {}, steps), steps;
}

std::vector<size_t> order_of(const std::vector<Step> &steps) {
    const Order order(steps.size(), 0);
    std::vector<size_t> wanted;
    for (size_t position = 0; position < steps.size(); ++position) wanted.push_back(order[position]);
    return with_moved_nodes(steps, sorted(steps, wanted));
}

}  // namespace pk
