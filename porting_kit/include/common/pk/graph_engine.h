// The engine's entry points for graphs and stream capture. Enumerators are numbered as in both CUDA and HIP.
#pragma once

#include "pk/engine.h"

namespace pk {

struct Graph;
struct Node;
struct Executable;

enum class NodeType { kernel, copy, fill, host, child, empty, event_wait, event_record, allocate = 10, free };
enum class UpdateResult { success, error, topology_changed, node_type_changed, parameters_changed = 5 };

// What a node was given. Only the fields of its type are set.
struct NodeParameters {
    NodeType type = NodeType::empty;
    const void *kernel = nullptr;
    Extent grid{}, block{};
    size_t shared_bytes = 0;
    void **arguments = nullptr;
    void *to = nullptr;  // or the allocation
    const void *from = nullptr;
    Rectangle shape{};
    size_t slices = 1, to_rows = 1, from_rows = 1;  // of a box
    int kind = 0;
    unsigned value = 0, element_bytes = 0;
    void (*function)(void *) = nullptr;
    void *data = nullptr;
    Graph *child = nullptr;
    Event *event = nullptr;
};

// A node is described by the call that would give its work to a stream, and is checked as that call is.
struct NodeWork {
    const void *call;
    int (*give)(const void *call, Stream *stream);
    template <class Call>
    NodeWork(const Call &call)
        : call(&call),
          give([](const void *own, Stream *stream) -> int { return (*static_cast<const Call *>(own))(stream); }) {}
};
// These two make sense only as a node's work. `readers` has a bit for each other device that may use the memory.
int embed_graph(Graph *child, Stream *stream);
int allocate_for_graph(void **pointer, size_t bytes, int device, unsigned readers, Stream *stream);

int create_graph(Graph **graph, unsigned flags);
int destroy_graph(Graph *graph);
int clone_graph(Graph **clone, Graph *graph);
int find_in_clone(Node **found, Node *node, Graph *clone);
int add_node(Node **node, Graph *graph, Node *const *dependencies, size_t count, NodeWork work);
int change_node(Node *node, NodeWork work);
int destroy_node(Node *node);
int add_edges(Graph *graph, Node *const *from, Node *const *to, size_t count);
int remove_edges(Graph *graph, Node *const *from, Node *const *to, size_t count);
int describe_node(NodeParameters *parameters, Node *node);
int list_nodes(Graph *graph, bool only_roots, Node **nodes, size_t *count);
int list_edges(Graph *graph, Node **from, Node **to, size_t *count);
int list_dependencies(Node *node, Node **nodes, size_t *count);
int list_dependents(Node *node, Node **nodes, size_t *count);

int instantiate(Executable **executable, Graph *graph, unsigned long long flags);
int destroy_executable(Executable *executable);
int executable_flags(Executable *executable, unsigned long long *flags);
int update_node(Executable *executable, Node *node, NodeWork work);
int update_executable(Executable *executable, Graph *graph, Node **culprit, UpdateResult *result);
int enable_node(Executable *executable, Node *node, unsigned is_enabled);
int is_node_enabled(Executable *executable, Node *node, unsigned *is_enabled);
int upload_graph(Executable *executable, Stream *stream);
int launch_graph(Executable *executable, Stream *stream);

int graph_memory_attribute(int device, int attribute, void *value);
int reset_graph_memory_attribute(int device, int attribute, const void *value);

struct CaptureInfo {
    int status;
    unsigned long long id;
    Graph *graph;
    Node *const *dependencies;
    size_t count;
};
// With no `graph` it makes one.
int begin_capture(Stream *stream, int mode, Graph *graph = nullptr, Node *const *dependencies = nullptr,
                  size_t count = 0);
int end_capture(Stream *stream, Graph **graph);
int describe_capture(CaptureInfo *info, Stream *stream);
int change_capture_dependencies(Stream *stream, Node *const *dependencies, size_t count, unsigned replaces);
int exchange_capture_mode(int *mode);

}  // namespace pk
