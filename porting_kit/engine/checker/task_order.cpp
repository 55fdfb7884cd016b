// The engine runs a task only once the host waits for it. So one precedes another if it had started when that was
// submitted, or if streams, events or a graph's edges lead from it to the other.
#include "task_order.h"

#include <algorithm>
#include <set>

#include "checker.h"
#include "graph.h"

namespace pk {

bool WatchedTask::precedes(const WatchedTask &other) const {
    if (is_in_graph_with(other)) return node == other.node || (*other.graph)[other.node][node];
    if (started < other.submitted) return true;
    if (stream == other.stream) return submitted <= other.submitted;
    const auto known = other.clock->find(stream);
    return known != other.clock->end() && submitted <= known->second;
}

namespace check {
namespace {

using Watched = std::shared_ptr<WatchedTask>;

constexpr size_t most_nodes = 1 << 14;  // the square of this many bits is kept

// A stream's named tasks that have yet to start.
struct Pending {
    std::deque<Watched> all, without_rival;
};

struct State {
    uint64_t ticks = 0;
    std::map<const Stream *, Pending> pending;
    std::vector<Watched> running;  // more than one if a library's call waits for work of its own
    // Of the graph that is being submitted.
    std::shared_ptr<const WatchedTask::Ancestors> graph;
    std::vector<bool> node_has_rival;
    size_t node = 0;
};
State &state() {
    static State &only = *new State;
    return only;
}

const WatchedTask *task_at(const Mark &mark) {
    const Stream &stream = *mark.stream;
    return mark.count > stream.done ? stream.tasks[mark.count - stream.done - 1].watched.get() : nullptr;
}

// It leaves out what has started, so that it stays short where each command has a stream of its own.
std::shared_ptr<const WatchedTask::Clock> clock_after(const Stream &stream, const std::vector<Mark> &after) {
    const WatchedTask *const previous = stream.tasks.empty() ? nullptr : stream.tasks.back().watched.get();
    if (previous && after.empty()) return previous->clock;
    const auto clock = std::make_shared<WatchedTask::Clock>();
    const auto learn = [&](const Stream *of, uint64_t submitted) {
        const auto found = state().pending.find(of);
        if (found != state().pending.end() && found->second.all.front()->submitted <= submitted)
            (*clock)[of] = std::max((*clock)[of], submitted);
    };
    const auto follow = [&](const WatchedTask *task) {
        if (!task) return;
        learn(task->stream, task->submitted);
        for (const auto &[of, submitted] : *task->clock) learn(of, submitted);
    };
    follow(previous);
    for (const Mark &mark : after) follow(task_at(mark));
    return clock;
}

void find_rivals(const Watched &task) {
    for (auto &[stream, pending] : state().pending) {
        if (stream == task->stream || pending.all.back()->precedes(*task)) continue;
        task->has_rival = true;
        for (auto &rest = pending.without_rival; !rest.empty() && !rest.back()->precedes(*task); rest.pop_back())
            rest.back()->has_rival = true;
    }
    Pending &own = state().pending[task->stream];
    own.all.push_back(task);
    if (!task->has_rival) own.without_rival.push_back(task);
}

WatchedTask::Ancestors ancestors_of(const std::vector<Step> &steps, const std::vector<size_t> &order) {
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

// Python moves such a node ahead of its rivals and behind them, and compares the results.
void note_opaque(const Operation &operation) {
    static auto &noted = *new std::set<std::string>;
    if (noted.insert(operation.stack).second)
        record::Entry("opaque-node").text("name", operation.name).text("frames", operation.stack);
}

class Tasks : public TaskObserver {
    Watched submitted(const Stream &stream, const std::vector<Mark> &after, const char *name) override {
        const auto task = std::make_shared<WatchedTask>(WatchedTask{&stream, ++state().ticks});
        task->clock = clock_after(stream, after);
        if (!name) return task;
        task->name = name, task->stack = record::call_stack();
        if ((task->graph = state().graph))
            task->node = state().node, task->has_rival = state().node_has_rival[task->node];
        return find_rivals(task), task;
    }

    void begin_task(const Watched &task) override {
        task->started = state().ticks;
        if (task->name.empty()) return;
        Pending &own = state().pending[task->stream];
        own.all.pop_front();
        if (!own.without_rival.empty() && own.without_rival.front() == task) own.without_rival.pop_front();
        if (own.all.empty()) state().pending.erase(task->stream);
        state().running.push_back(task);
        if (state().running.size() == 1 && task->has_rival) begin_noting_uses(task);
    }

    void end_task(const WatchedTask &task) override {
        if (task.name.empty()) return;
        state().running.pop_back();
        if (!state().running.empty()) return;
        if (are_uses_noted) end_noting_uses();
        if (state().pending.empty() && !state().graph) forget_all_uses();
    }

    void begin_graph(const std::vector<Step> &steps, const std::vector<size_t> &order) override {
        if (is_chain(steps, order)) return;
        if (steps.size() > most_nodes)
            return void(
                record::Entry("unrecorded").text("what", "a graph with branches has too many nodes for the checker"));
        const auto &ancestors = *(state().graph = std::make_shared<WatchedTask::Ancestors>(ancestors_of(steps, order)));
        state().node_has_rival.assign(steps.size(), false);
        for (size_t own = 0; own < steps.size(); ++own) {
            const Operation *const operation = steps[own].operation;
            const auto is_rival = [&](size_t other) {
                return other != own && steps[other].operation && !ancestors[own][other] && !ancestors[other][own];
            };
            if (!operation || operation->parameters.event || std::none_of(order.begin(), order.end(), is_rival))
                continue;
            state().node_has_rival[own] = true;
            if (operation->is_opaque) note_opaque(*operation);
        }
    }
    void begin_node(size_t step) override { state().node = step; }
    void end_graph() override { state().graph.reset(); }

    bool is_watching() const override { return are_uses_noted; }
    void used(const void *start, size_t bytes, bool writes) override {
        if (are_uses_noted) note_use(start, bytes, writes);
    }
};

__attribute__((constructor(102))) void install() { task_observer = new Tasks; }

}  // namespace

bool is_history(const WatchedTask &task) {
    const WatchedTask &running = *state().running.front();
    const auto may_race = [&](const auto &stream) { return stream.second.all.front()->submitted <= task.started; };
    return task.started < running.submitted && !task.is_in_graph_with(running) &&
           std::none_of(state().pending.begin(), state().pending.end(), may_race);
}

}  // namespace check
}  // namespace pk
