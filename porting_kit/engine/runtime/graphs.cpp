// Building graphs, and asking about them.
#include <algorithm>
#include <set>
#include <unordered_set>

#include "graph.h"

namespace pk {
namespace {

struct Handles {
    std::unordered_set<const Graph *> graphs, embedded;  // those are their nodes' own
    std::unordered_set<const Node *> nodes;
    uint64_t last_id = 0;
};
Handles &handles() {
    static Handles &only = *new Handles;
    return only;
}

bool depends_on(const Node *node, const Node *other) {
    return std::count(node->dependencies.begin(), node->dependencies.end(), other);
}

void drop_dependency(Node *node, Node *other) {
    auto &all = node->dependencies;
    all.erase(std::remove(all.begin(), all.end(), other), all.end());
}

// With no room it only counts. Room that is left over is set to null.
int give_list(const std::vector<Node *> &all, Node **room, size_t *count) {
    if (!count) return fail(invalid_value);
    for (size_t index = 0; room && index < *count; ++index) room[index] = index < all.size() ? all[index] : nullptr;
    *count = room ? std::min(*count, all.size()) : all.size();
    return success;
}

template <class Test> std::vector<Node *> nodes_where(const Graph &graph, Test test) {
    std::vector<Node *> found;
    for (const auto &node : graph.nodes)
        if (test(node.get())) found.push_back(node.get());
    return found;
}

}  // namespace

Graph::Graph() { handles().graphs.insert(this); }

Graph::Graph(const Graph &other) : Graph() {
    for (const auto &node : other.nodes) add(node->operation, node->dependencies)->original = node->id;
    for (const auto &node : nodes) {
        for (Node *&dependency : node->dependencies) dependency = nodes[dependency->position].get();
        if (auto &child = node->operation.child)
            handles().embedded.insert((child = std::make_shared<Graph>(*child)).get());
    }
}

Graph::~Graph() {
    handles().graphs.erase(this), handles().embedded.erase(this);
    for (const auto &node : nodes) handles().nodes.erase(node.get());
}

Node *Graph::add(Operation operation, std::vector<Node *> dependencies) {
    Node *const node = new Node{this, std::move(operation), std::move(dependencies), ++handles().last_id};
    node->position = nodes.size();
    nodes.emplace_back(node), handles().nodes.insert(node);
    return node;
}

bool Graph::holds(Node *const *given, size_t count) const {
    if (count && !given) return false;
    return std::all_of(given, given + count, [&](Node *node) { return is_node(node) && node->graph == this; }) &&
           std::set(given, given + count).size() == count;
}

bool Graph::has_memory_nodes() const {
    return std::any_of(nodes.begin(), nodes.end(), [](const auto &node) { return bool(node->operation.memory); });
}

bool is_graph(Graph *graph) { return handles().graphs.count(graph); }
bool is_node(Node *node) { return handles().nodes.count(node); }

int create_graph(Graph **graph, unsigned flags) {
    const auto lock = lock_runtime();
    return !graph || flags ? fail(invalid_value) : (*graph = new Graph, success);
}

int destroy_graph(Graph *graph) {
    const auto lock = lock_runtime();
    return !is_graph(graph) || handles().embedded.count(graph) ? fail(invalid_value) : (delete graph, success);
}

int clone_graph(Graph **clone, Graph *graph) {
    const auto lock = lock_runtime();
    if (!clone || !is_graph(graph)) return fail(invalid_value);
    if (graph->has_memory_nodes()) return note_misuse(not_supported, "a graph with memory nodes cannot be cloned");
    return *clone = new Graph(*graph), success;
}

int embed_graph(Graph *child, Stream *stream) {
    Graph *clone;
    if (const int error = clone_graph(&clone, child)) return error;
    Operation operation{{NodeType::child}, "a child graph"};
    operation.child.reset(clone), handles().embedded.insert(clone);
    return capture(stream, std::move(operation));
}

int find_in_clone(Node **found, Node *node, Graph *clone) {
    const auto lock = lock_runtime();
    if (!found || !is_node(node) || !is_graph(clone)) return fail(invalid_value);
    const auto copies = nodes_where(*clone, [&](Node *own) { return own->original == node->id; });
    return copies.empty() ? fail(invalid_value) : (*found = copies[0], success);
}

int add_node(Node **node, Graph *graph, Node *const *dependencies, size_t count, NodeWork work) {
    const auto lock = lock_runtime();
    if (!node || !is_graph(graph)) return fail(invalid_value);
    if (!graph->holds(dependencies, count))
        return note_misuse(invalid_value, "a dependency is not a node of this graph, or is given twice");
    Operation operation;
    if (const int error = operation_of(work, &operation)) return error;
    return *node = graph->add(std::move(operation), {dependencies, dependencies + count}), success;
}

int change_node(Node *node, NodeWork work) {
    const auto lock = lock_runtime();
    if (!is_node(node)) return fail(invalid_value);
    Operation operation;
    if (const int error = operation_of(work, &operation)) return error;
    if (operation.parameters.type != node->operation.parameters.type)
        return note_misuse(invalid_value, "a node is given the parameters of another type");
    return node->operation = std::move(operation), success;
}

int destroy_node(Node *node) {
    const auto lock = lock_runtime();
    if (!is_node(node)) return fail(invalid_value);
    if (node->graph->has_memory_nodes())
        return note_misuse(not_supported, "a graph with memory nodes cannot lose a node");
    auto &all = node->graph->nodes;
    for (const auto &other : all) drop_dependency(other.get(), node);
    handles().nodes.erase(node);
    for (auto later = all.erase(all.begin() + node->position); later != all.end(); ++later) --(*later)->position;
    return success;
}

int add_edges(Graph *graph, Node *const *from, Node *const *to, size_t count) {
    const auto lock = lock_runtime();
    if (!is_graph(graph) || (count && (!from || !to))) return fail(invalid_value);
    for (size_t index = 0; index < count; ++index) {
        Node *const ends[] = {from[index], to[index]};
        if (!graph->holds(ends, 2) || depends_on(to[index], from[index]))
            return note_misuse(invalid_value, "a dependency exists already, or is not between two nodes of this graph");
        to[index]->dependencies.push_back(from[index]);
    }
    return success;
}

int remove_edges(Graph *graph, Node *const *from, Node *const *to, size_t count) {
    const auto lock = lock_runtime();
    if (!is_graph(graph) || (count && (!from || !to))) return fail(invalid_value);
    if (graph->has_memory_nodes()) return note_misuse(not_supported, "a graph with memory nodes cannot lose an edge");
    for (size_t index = 0; index < count; ++index) {
        if (!graph->holds(to + index, 1) || !depends_on(to[index], from[index])) return fail(invalid_value);
        drop_dependency(to[index], from[index]);
    }
    return success;
}

int describe_node(NodeParameters *parameters, Node *node) {
    const auto lock = lock_runtime();
    if (!is_node(node)) return fail(invalid_value);
    *parameters = node->operation.parameters;
    return parameters->child = node->operation.child.get(), success;
}

int list_nodes(Graph *graph, bool only_roots, Node **nodes, size_t *count) {
    const auto lock = lock_runtime();
    if (!is_graph(graph)) return fail(invalid_value);
    const auto is_wanted = [&](Node *node) { return !only_roots || node->dependencies.empty(); };
    return give_list(nodes_where(*graph, is_wanted), nodes, count);
}

int list_edges(Graph *graph, Node **from, Node **to, size_t *count) {
    const auto lock = lock_runtime();
    if (!is_graph(graph) || !count || !from != !to) return fail(invalid_value);
    std::vector<Node *> starts, ends;
    for (const auto &node : graph->nodes)
        for (Node *dependency : node->dependencies) starts.push_back(dependency), ends.push_back(node.get());
    size_t room = *count;
    return give_list(starts, from, &room), give_list(ends, to, count);
}

int list_dependencies(Node *node, Node **nodes, size_t *count) {
    const auto lock = lock_runtime();
    return is_node(node) ? give_list(node->dependencies, nodes, count) : fail(invalid_value);
}

int list_dependents(Node *node, Node **nodes, size_t *count) {
    const auto lock = lock_runtime();
    if (!is_node(node)) return fail(invalid_value);
    return give_list(nodes_where(*node->graph, [&](Node *other) { return depends_on(other, node); }), nodes, count);
}

}  // namespace pk
