// Executable graphs: making, updating and launching them.
#include <algorithm>
#include <set>

#include "graph.h"
#include "observer.h"
#include "streams.h"

namespace pk {

struct Executable {
    Graph graph;
    unsigned long long flags;
    Mark last_launch{};
};

namespace {

constexpr unsigned long long frees_on_launch = 1, uses_priorities = 8;

bool is_launching;

auto &executables() {
    static auto &only = *new std::set<Executable *>;
    return only;
}

// A program names an executable's node by the one that it was made from.
Node *copy_in(const Graph &graph, const Node &original) {
    for (const auto &node : graph.nodes) {
        if (node->original == original.id) return node.get();
        if (Node *inner = node->operation.child ? copy_in(*node->operation.child, original) : nullptr) return inner;
    }
    return nullptr;
}

Node *copy_in(Executable *executable, Node *original) {
    Node *const found =
        executables().count(executable) && is_node(original) ? copy_in(executable->graph, *original) : nullptr;
    if (!found) note_misuse(invalid_value, "this node is not in the graph that the executable was made from");
    return found;
}

bool changes_direction(const NodeParameters &old, const NodeParameters &fresh) {
    return old.type == NodeType::copy && (is_device_address(old.to) != is_device_address(fresh.to) ||
                                          is_device_address(old.from) != is_device_address(fresh.from));
}

// Nodes pair up in the order that they were added, and so do the dependencies of each.
UpdateResult compare(const Graph &old, const Graph &fresh, Node **culprit) {
    if (old.nodes.size() != fresh.nodes.size()) return UpdateResult::topology_changed;
    const auto are_paired = [](const Node *a, const Node *b) { return a->position == b->position; };
    for (const auto &node : fresh.nodes) {
        const Node &was = *old.nodes[node->position];
        *culprit = node.get();
        if (!std::equal(was.dependencies.begin(), was.dependencies.end(), node->dependencies.begin(),
                        node->dependencies.end(), are_paired))
            return UpdateResult::topology_changed;
        if (was.operation.parameters.type != node->operation.parameters.type) return UpdateResult::node_type_changed;
        if (changes_direction(was.operation.parameters, node->operation.parameters))
            return UpdateResult::parameters_changed;
        if (const auto &child = node->operation.child)
            if (const auto result = compare(*was.operation.child, *child, culprit); result != UpdateResult::success)
                return result;
    }
    return *culprit = nullptr, UpdateResult::success;
}

void take_work(Node &node, const Operation &operation) {
    if (!operation.child) return void(node.operation = operation);
    for (const auto &inner : operation.child->nodes)
        take_work(*node.operation.child->nodes[inner->position], inner->operation);
}

bool leaves_memory_allocated(const Step &step) {
    return step.operation && step.operation->parameters.type == NodeType::allocate &&
           is_allocated(*step.operation->memory);
}

}  // namespace

bool is_launching_graph() { return is_launching; }

int instantiate(Executable **executable, Graph *graph, unsigned long long flags) {
    const auto lock = lock_runtime();
    if (!executable || !is_graph(graph) || flags & ~(frees_on_launch | uses_priorities)) return fail(invalid_value);
    if (const auto steps = steps_of(*graph); order_of(steps).size() < steps.size())
        return note_misuse(invalid_value, "this graph's dependencies form a cycle");
    return executables().insert(*executable = new Executable{*graph, flags}), success;
}

int destroy_executable(Executable *executable) {
    const auto lock = lock_runtime();
    return executables().erase(executable) ? (delete executable, success) : fail(invalid_value);
}

int executable_flags(Executable *executable, unsigned long long *flags) {
    const auto lock = lock_runtime();
    return flags && executables().count(executable) ? (*flags = executable->flags, success) : fail(invalid_value);
}

int update_node(Executable *executable, Node *original, NodeWork work) {
    const auto lock = lock_runtime();
    Node *const node = copy_in(executable, original), *culprit;
    if (!node) return invalid_value;
    Operation operation;
    if (const int error = operation_of(work, &operation)) return error;
    if (operation.parameters.type != node->operation.parameters.type ||
        (operation.child && compare(*node->operation.child, *operation.child, &culprit) != UpdateResult::success))
        return note_misuse(invalid_value, "an update would change a node's type, or a child graph's topology");
    if (changes_direction(node->operation.parameters, operation.parameters))
        return note_misuse(invalid_value, "an update would change the direction of a copy");
    return take_work(*node, operation), success;
}

int update_executable(Executable *executable, Graph *graph, Node **culprit, UpdateResult *result) {
    const auto lock = lock_runtime();
    if (!result) return fail(invalid_value);
    *result = UpdateResult::error;
    if (!executables().count(executable) || !is_graph(graph)) return fail(invalid_value);
    Node *found = nullptr;
    *result = compare(executable->graph, *graph, &found);
    if (culprit) *culprit = found;
    if (*result != UpdateResult::success) return fail(update_failure);
    for (const auto &node : graph->nodes) take_work(*executable->graph.nodes[node->position], node->operation);
    return success;
}

int enable_node(Executable *executable, Node *original, unsigned is_enabled) {
    const auto lock = lock_runtime();
    Node *const node = copy_in(executable, original);
    if (!node || node->operation.parameters.type > NodeType::fill) return fail(invalid_value);
    return node->is_enabled = is_enabled, success;
}

int is_node_enabled(Executable *executable, Node *original, unsigned *is_enabled) {
    const auto lock = lock_runtime();
    Node *const node = copy_in(executable, original);
    if (!node || !is_enabled || node->operation.parameters.type > NodeType::fill) return fail(invalid_value);
    return *is_enabled = node->is_enabled, success;
}

int upload_graph(Executable *executable, Stream *stream) {
    const auto lock = lock_runtime();
    return executables().count(executable) ? refuse_in_capture(stream, "uploads a graph in") : fail(invalid_value);
}

// The nodes go into the launch's own stream, one after another, as the calls that they stand for would.
int launch_graph(Executable *executable, Stream *stream) {
    const auto lock = lock_runtime();
    if (!executables().count(executable)) return note_misuse(invalid_value, "the executable graph is invalid");
    if (const int error = refuse_in_capture(stream, "launches a graph in")) return error;
    const std::vector<Step> steps = steps_of(executable->graph);
    if (!(executable->flags & frees_on_launch) && std::any_of(steps.begin(), steps.end(), leaves_memory_allocated))
        return note_misuse(invalid_value, "memory that this graph allocated at its last launch has not been freed");
    const std::vector<size_t> order = order_of(steps);
    Stream *const own = &resolve(stream);  // null would be another stream for a node of another device
    if (executable->last_launch.stream) wait_in_stream(own, executable->last_launch);
    int error = success;
    is_launching = true;
    if (task_observer) task_observer->begin_graph(steps, order);
    for (const size_t step : order) {
        const Operation *const operation = steps[step].operation;
        if (!operation || error) continue;
        const OnDevice device(operation->device);
        const record::CalledFrom caller(operation->stack);
        if (task_observer) task_observer->begin_node(step);
        error = operation->submit(own);
    }
    if (task_observer) task_observer->end_graph();
    is_launching = false;
    return executable->last_launch = own->end(), error;
}

}  // namespace pk
