// Graphs, as the engine's runtime and the checker see them.
#pragma once

#include <string>

#include "pk/graph_engine.h"
#include "runtime.h"

namespace pk {

struct GraphMemory;

// A node's work. At each launch, `submit` gives it to the launch's stream.
struct Operation {
    NodeParameters parameters;
    std::string name;  // for a message
    std::function<int(Stream *)> submit;
    bool is_opaque = false;  // the checker cannot see what memory it uses
    std::shared_ptr<Graph> child;
    std::shared_ptr<GraphMemory> memory;
    // Of the call that gave the work.
    std::string stack;
    int device = 0;
};

struct Node {
    Graph *graph;
    Operation operation;
    std::vector<Node *> dependencies;
    uint64_t id, original = 0;  // that is the id of the node which it is a copy of
    bool is_enabled = true;
    size_t position = 0;  // in its graph
};

struct Graph {
    Graph();
    Graph(const Graph &other);
    ~Graph();
    std::vector<std::unique_ptr<Node>> nodes;
    Node *add(Operation operation, std::vector<Node *> dependencies);
    bool holds(Node *const *given, size_t count) const;  // and each only once
    bool has_memory_nodes() const;
};

// graphs.cpp
bool is_graph(Graph *graph);
bool is_node(Node *node);

// capture.cpp
// The error, if any, for giving work to this stream now.
int admit(Stream *stream);
bool is_capturing(Stream *stream);
int capture(Stream *stream, Operation operation);  // in place of doing it
// Captures what `work` gives to a stream, as one operation.
int operation_of(NodeWork work, Operation *operation);
// These end in an error any capture that forbids the call. `what` says what the call does.
int refuse_in_capture(Stream *stream, const char *what);
int refuse_in_any_capture(const char *what);  // on this device
int refuse_if_unsafe(const char *what);       // by the capture's mode, and the thread's
// Tells the checker of a call that fails, which many programs never notice.
int note_misuse(int error, const std::string &what);

// executables.cpp
// Then the work of any device's nodes goes into one stream.
bool is_launching_graph();

// graph_memory.cpp
bool is_graph_memory(const void *pointer);
int release_graph_memory(void *pointer, Stream *stream);
bool is_allocated(const GraphMemory &memory);

// graph_order.cpp
// A node as it is launched, with child graphs written out. `after` are positions among the steps.
struct Step {
    const Operation *operation;  // none for one that only joins others
    std::vector<size_t> after;
};
std::vector<Step> steps_of(const Graph &graph);
// Each step comes after its dependencies, and otherwise as the run's conditions ask. Too short if there is a cycle.
std::vector<size_t> order_of(const std::vector<Step> &steps);

}  // namespace pk
