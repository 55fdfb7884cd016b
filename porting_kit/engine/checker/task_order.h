// Happens-before among launches, copies and library calls, in streams and in graphs.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "streams.h"

namespace pk {

struct WatchedTask {
    // For each other stream, when the last of its tasks that precedes this one was submitted.
    using Clock = std::map<const Stream *, uint64_t>;
    // [node][other]: whether the node depends on the other, at any remove.
    using Ancestors = std::vector<std::vector<bool>>;

    const Stream *stream;
    uint64_t submitted, started = UINT64_MAX;
    std::shared_ptr<const Clock> clock;
    std::string name, stack;                 // it uses no memory if it has no name
    std::shared_ptr<const Ancestors> graph;  // if it is a node of one with branches
    size_t node = 0;
    bool has_rival = false;  // another task that nothing orders it with

    bool is_in_graph_with(const WatchedTask &other) const { return graph && graph == other.graph; }
    bool precedes(const WatchedTask &other) const;
};

namespace check {

// task_order.cpp
// No task that is running or still to run can race with it.
bool is_history(const WatchedTask &task);

// task_races.cpp
void begin_noting_uses(std::shared_ptr<const WatchedTask> task);
void end_noting_uses();
void note_use(const void *start, size_t bytes, bool writes);
void forget_all_uses();

}  // namespace check
}  // namespace pk
