// Graphs and stream capture. DPC++'s extension for them lacks many devices, the CPU among them, so a port replays its own.

//: node_type kernel_node copy_node fill_node host_node child_node empty_node wait_node record_node allocation_node free_node
// What a node of a graph does.
enum node_type { kernel_node, copy_node, fill_node, host_node, child_node, empty_node, wait_node, record_node, allocation_node = 10, free_node };

//: graph_state graph_node graph_t node_t node_work
#include <any>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <vector>
// A graph keeps each node's work as a function that submits it to a stream.
using graph_t = struct graph_state *;
using node_t = struct graph_node *;
struct node_work {
    node_type type = empty_node;
    std::function<void(stream_t)> submit;
    std::any parameters;
    std::shared_ptr<graph_state> child;
};
struct graph_node {
    graph_t graph;
    node_work work;
    std::vector<node_t> dependencies;
    const graph_node *original = nullptr;  // of a copy
    bool enabled = true;
};
struct graph_state {
    std::list<graph_node> nodes;
    graph_state() = default;
    graph_state(const graph_state &other) {
        std::map<const graph_node *, node_t> copies;
        for (const graph_node &node : other.nodes) copies[&node] = &nodes.emplace_back(graph_node{this, node.work, node.dependencies, &node});
        for (graph_node &node : nodes) {
            for (node_t &dependency : node.dependencies) dependency = copies[dependency];
            if (node.work.child) node.work.child = std::make_shared<graph_state>(*node.work.child);
        }
    }
};

//: add_node
// Adds work to a graph, after `count` other nodes.
inline node_t add_node(graph_t graph, const node_t *after, size_t count, node_work work = {}) {
    return &graph->nodes.emplace_back(graph_node{graph, std::move(work), {after, after + count}});
}

//: add_edges
// Makes each node of `to` wait for the one beside it in `from`.
inline void add_edges(const node_t *from, const node_t *to, size_t count) {
    for (size_t i = 0; i < count; ++i) to[i]->dependencies.push_back(from[i]);
}

//: remove_edges
#include <algorithm>
// Frees each node of `to` from the one beside it in `from`.
inline void remove_edges(const node_t *from, const node_t *to, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        std::vector<node_t> &all = to[i]->dependencies;
        all.erase(std::remove(all.begin(), all.end(), from[i]), all.end());
    }
}

//: destroy_node
// Takes a node out of its graph, with its edges.
inline void destroy_node(node_t node) {
    for (graph_node &other : node->graph->nodes) {
        const node_t dependent = &other;
        remove_edges(&node, &dependent, 1);
    }
    node->graph->nodes.remove_if([node](const graph_node &other) { return &other == node; });
}

//: copy_of
// The copy that a clone or an executable graph has of a node.
inline node_t copy_of(node_t original, graph_t graph) {
    for (graph_node &node : graph->nodes) {
        if (node.original == original) return &node;
        if (const node_t inner = node.work.child ? copy_of(original, node.work.child.get()) : nullptr) return inner;
    }
    return nullptr;
}

//: list_nodes
// Copies as many as there is room for. With no room, it counts them.
inline void list_nodes(const std::vector<node_t> &all, node_t *room, size_t *count) {
    for (size_t i = 0; room && i < *count; ++i) room[i] = i < all.size() ? all[i] : nullptr;
    if (!room || *count > all.size()) *count = all.size();
}

//: nodes_of
// In the order that they were added.
inline std::vector<node_t> nodes_of(graph_t graph, bool only_roots = false) {
    std::vector<node_t> found;
    for (graph_node &node : graph->nodes)
        if (!only_roots || node.dependencies.empty()) found.push_back(&node);
    return found;
}

//: dependents_of
// The nodes that wait for this one.
inline std::vector<node_t> dependents_of(node_t node) {
    std::vector<node_t> found;
    for (graph_node &other : node->graph->nodes)
        for (const node_t dependency : other.dependencies)
            if (dependency == node) found.push_back(&other);
    return found;
}

//: list_edges
// Copies both ends of as many edges as there is room for. With no room, it counts them.
inline void list_edges(graph_t graph, node_t *from, node_t *to, size_t *count) {
    std::vector<node_t> starts, ends;
    for (graph_node &node : graph->nodes)
        for (const node_t dependency : node.dependencies) starts.push_back(dependency), ends.push_back(&node);
    list_nodes(starts, from, count), list_nodes(ends, to, count);
}

//: parameters_of
// What a node was given.
template <class Parameters> Parameters parameters_of(node_t node) {
    if (const Parameters *given = std::any_cast<Parameters>(&node->work.parameters)) return *given;
    throw sycl::exception(sycl::errc::invalid, "this node has no such parameters");
}

//: replay
#include <set>
// Submits each node after those that it depends on. The queue is in order, so branches do not overlap.
inline void replay(graph_node &node, stream_t stream, std::set<node_t> &submitted) {
    if (!submitted.insert(&node).second) return;
    for (const node_t dependency : node.dependencies) replay(*dependency, stream, submitted);
    if (node.work.child)
        for (graph_node &inner : node.work.child->nodes) replay(inner, stream, submitted);
    if (node.enabled && node.work.submit) node.work.submit(stream);
}

//: executable_graph executable_t
#include <optional>
// A copy of a graph, for launching.
struct executable_graph : graph_state {
    unsigned long long flags;
    std::optional<sycl::queue> last_queue;
    explicit executable_graph(const graph_state &graph, unsigned long long flags = 0) : graph_state(graph), flags(flags) {}
};
using executable_t = executable_graph *;

//: instantiate
// A capture that fails leaves no graph.
inline executable_t instantiate(graph_t graph, unsigned long long flags = 0) {
    return graph ? new executable_graph(*graph, flags) : (last_error = sycl_invalid_value, nullptr);
}

//: launch_graph
// As in CUDA, a launch comes after the graph's last one, whichever stream that was in.
inline void launch_graph(executable_t graph, stream_t stream) {
    if (!graph) return void(last_error = sycl_invalid_value);
    if (const sycl::queue &queue = queue_of(stream); graph->last_queue != queue) {
        if (graph->last_queue) graph->last_queue->wait_and_throw();
        graph->last_queue = queue;
    }
    std::set<node_t> submitted;
    for (graph_node &node : graph->nodes) replay(node, stream, submitted);
}

//: update_result update_done update_failed topology_changed type_changed update_info
// Why an executable graph could not take another graph's work.
enum update_result : int { update_done, update_failed, topology_changed, type_changed };
struct update_info {
    update_result result;
    node_t errorNode, errorFromNode;
};

//: compare_graphs
// Nodes pair up in the order that they were added.
inline update_info compare_graphs(graph_state &old, graph_state &fresh) {
    if (old.nodes.size() != fresh.nodes.size()) return {topology_changed};
    std::map<node_t, node_t> partners;
    auto was = old.nodes.begin();
    for (graph_node &node : fresh.nodes) partners[&node] = &*was++;
    for (graph_node &node : fresh.nodes) {
        std::vector<node_t> dependencies;
        for (const node_t dependency : node.dependencies) dependencies.push_back(partners[dependency]);
        const graph_node &partner = *partners[&node];
        if (dependencies != partner.dependencies) return {topology_changed, &node};
        if (node.work.type != partner.work.type) return {type_changed, &node};
        if (const update_info inner = node.work.child ? compare_graphs(*partner.work.child, *node.work.child) : update_info{}; inner.result) return inner;
    }
    return {update_done};
}

//: take_work
// Gives each node the work of its partner in a graph of the same shape.
inline void take_work(graph_state &old, const graph_state &fresh) {
    auto was = old.nodes.begin();
    for (const graph_node &node : fresh.nodes) {
        node.work.child ? take_work(*was->work.child, *node.work.child) : void(was->work = node.work);
        ++was;
    }
}

//: update_graph
// Takes the work of another graph, if that has the same shape.
inline update_info update_graph(graph_t old, graph_t fresh) {
    const update_info info = compare_graphs(*old, *fresh);
    info.result ? void(last_error = sycl_status(910)) : take_work(*old, *fresh);
    return info;
}
inline void update_graph(graph_t old, graph_t fresh, node_t *culprit, update_result *result) {
    const update_info info = update_graph(old, fresh);
    if (*result = info.result; culprit) *culprit = info.errorNode;
}
