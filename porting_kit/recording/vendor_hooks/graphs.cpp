// Graphs on a GPU. The program's own graph runs, with a host node after each copy to the host, which records that copy.
#include <deque>
#include <map>
#include <mutex>

#include "vendor.h"

using namespace pk::record;
using namespace pk::vendor;
using Executable = GPU(GraphExec_t);

#if !defined(PK_AMD) && CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

namespace {

auto locked() {
    static auto &mutex = *new std::recursive_mutex;
    return std::unique_lock(mutex);
}

// A graph's launches run in their order, so the host node takes what each was to copy from the front.
struct Recorder {
    std::deque<std::vector<std::pair<Rows, Place>>> launches;
    std::mutex lock;

    static void run(void *given) {
        Recorder &own = *static_cast<Recorder *>(given);
        const std::lock_guard guard(own.lock);
        if (own.launches.empty()) return;
        for (const auto &[rows, source] : own.launches.front()) record_host_copy(rows, source);
        own.launches.pop_front();
    }
};

// A kernel node, or a copy to the host.
struct Work {
    Node node;
    const void *kernel = nullptr;
    LaunchShape shape{};
    std::vector<Rows> slices;
    Recorder *recorder = nullptr;  // which the driver may call for as long as the program runs
    bool is_enabled = true;
};

auto &executables() {
    static auto &only = *new std::map<Executable, std::vector<Work>>;
    return only;
}

template <class List> std::vector<Node> listed(List list) {
    size_t count = 0;
    list(nullptr, &count);
    std::vector<Node> nodes(count);
    if (count) list(nodes.data(), &count);
    return nodes;
}

void describe_kernel(Work &work, const GPU(KernelNodeParams) &p) {
    work.kernel = p.func;
    work.shape = {
        {p.gridDim.x, p.gridDim.y, p.gridDim.z}, {p.blockDim.x, p.blockDim.y, p.blockDim.z}, p.sharedMemBytes};
    if (p.kernelParams) note_arguments(p.func, work.shape, p.kernelParams);
}

bool goes_to_host(const std::vector<Rows> &slices) {
    return !slices.empty() && host_copy_source(slices[0].to, slices[0].from);
}

// Lists the work of a graph and of its children, and adds the host nodes.
void instrument(Graph graph, std::vector<Work> &found, std::vector<Node> &added) {
    for (const Node node : listed([&](Node *to, size_t *count) { return GPU(GraphGetNodes)(graph, to, count); })) {
        GPU(GraphNodeType) type;
        GPU(GraphNodeGetType)(node, &type);
        if (Graph child; type == GPU(GraphNodeTypeGraph) &&GPU(GraphChildGraphNodeGetGraph)(node, &child) == success)
            instrument(child, found, added);
        if (GPU(KernelNodeParams) given; type == GPU(GraphNodeTypeKernel)) {
            Work &work = found.emplace_back(Work{node});
            // The runtime cannot describe a kernel that a library has launched through the driver.
            GPU(GraphKernelNodeGetParams)(node, &given) == success ? describe_kernel(work, given)
                                                                   : void(GPU(GetLastError)());
        }
        const std::vector<Rows> slices = recording() ? slices_of(node, type) : std::vector<Rows>();
        if (!goes_to_host(slices)) continue;
        const auto later = listed(
            [&](Node *to, size_t *count) { return GPU(GraphNodeGetDependentNodes)(node, to, NO_EDGE_DATA count); });
        const GPU(HostNodeParams) call{Recorder::run,
                                       found.emplace_back(Work{node, nullptr, {}, slices, new Recorder}).recorder};
        checked("recording a graph", GPU(GraphAddHostNode)(&added.emplace_back(), graph, &node, 1, &call));
        for (const Node &dependent : later)
            checked("recording a graph", GPU(GraphAddDependencies)(graph, &added.back(), &dependent, NO_EDGE_DATA 1));
    }
}

// The host nodes are there only for the call that reads the graph, so the program never sees them.
Status with_recorders(Graph graph, std::vector<Work> &found, const std::function<Status()> &real) {
    if (!graph) return real();
    begin(), adopt_variables();
    std::vector<Node> added;
    instrument(graph, found, added);
    const Status status = real();
    for (const Node node : added)
        if (GPU(GraphDestroyNode)(node) != success) GPU(GetLastError)();  // beside a library's memory nodes, it stays
    return status;
}

Status instantiate(Executable *executable, Graph graph, const std::function<Status()> &real) {
    const auto lock = locked();
    std::vector<Work> found;
    const Status status = with_recorders(graph, found, real);
    if (status == success) executables()[*executable] = found;
    return status;
}

// The program goes on naming the executable's nodes by those that it was made from.
Status update(Executable executable, Graph graph, const std::function<Status()> &real) {
    const auto lock = locked();
    std::vector<Work> found, &old = executables()[executable];
    const Status status = with_recorders(graph, found, real);
    for (size_t index = 0; index < found.size() && index < old.size(); ++index)
        found[index].node = old[index].node, found[index].is_enabled = old[index].is_enabled;
    if (status == success) old = found;
    return status;
}

template <class Change> Status changing(Executable executable, Node node, Status status, Change change) {
    const auto lock = locked();
    for (Work &work : executables()[executable])
        if (status == success && work.node == node) change(work);
    return status;
}

}  // namespace

#if defined(PK_AMD) || CUDART_VERSION < 12000
HOOK(GPU(GraphInstantiate), (Executable * made, Graph graph, Node *culprit, char *log, size_t room)) {
    return instantiate(made, graph, [&] { return REAL(GPU(GraphInstantiate))(made, graph, culprit, log, room); });
}

HOOK(GPU(GraphExecUpdate), (Executable executable, Graph graph, Node *culprit, GPU(GraphExecUpdateResult) *result)) {
    return update(executable, graph, [&] { return REAL(GPU(GraphExecUpdate))(executable, graph, culprit, result); });
}
#else
HOOK(cudaGraphInstantiate, (Executable * made, Graph graph, unsigned long long flags)) {
    return instantiate(made, graph, [&] { return REAL(cudaGraphInstantiate)(made, graph, flags); });
}

HOOK(cudaGraphExecUpdate, (Executable executable, Graph graph, cudaGraphExecUpdateResultInfo *info)) {
    return update(executable, graph, [&] { return REAL(cudaGraphExecUpdate)(executable, graph, info); });
}
#endif

HOOK(GPU(GraphInstantiateWithFlags), (Executable * made, Graph graph, unsigned long long flags)) {
    return instantiate(made, graph, [&] { return REAL(GPU(GraphInstantiateWithFlags))(made, graph, flags); });
}

HOOK(GPU(GraphExecDestroy), (Executable executable)) {
    const auto lock = locked();
    return executables().erase(executable), REAL(GPU(GraphExecDestroy))(executable);
}

HOOK(GPU(GraphExecKernelNodeSetParams), (Executable executable, Node node, const GPU(KernelNodeParams) *given)) {
    return changing(executable, node, REAL(GPU(GraphExecKernelNodeSetParams))(executable, node, given),
                    [&](Work &work) { describe_kernel(work, *given); });
}

HOOK(GPU(GraphExecMemcpyNodeSetParams), (Executable executable, Node node, GPU(Memcpy3DParms) *box)) {
    return changing(executable, node, REAL(GPU(GraphExecMemcpyNodeSetParams))(executable, node, box),
                    [&](Work &work) { work.slices = slices_of(*box); });
}

HOOK(GPU(GraphExecMemcpyNodeSetParams1D),
     (Executable executable, Node node, void *to, const void *from, size_t bytes, Kind kind)) {
    return changing(executable, node,
                    REAL(GPU(GraphExecMemcpyNodeSetParams1D))(executable, node, to, from, bytes, kind),
                    [&](Work &work) { work.slices = {row(to, from, bytes)}; });
}

HOOK(GPU(GraphExecMemcpyNodeSetParamsFromSymbol),
     (Executable executable, Node node, void *to, const void *symbol, size_t bytes, size_t offset, Kind kind)) {
    const Status status =
        REAL(GPU(GraphExecMemcpyNodeSetParamsFromSymbol))(executable, node, to, symbol, bytes, offset, kind);
    return changing(executable, node, status,
                    [&](Work &work) { work.slices = {row(to, address_of(symbol, offset), bytes)}; });
}

HOOK(GPU(GraphExecChildGraphNodeSetParams), (Executable executable, Node node, Graph child)) {
    std::vector<Work> found;
    const Status status = with_recorders(
        child, found, [&] { return REAL(GPU(GraphExecChildGraphNodeSetParams))(executable, node, child); });
    for (const Work &work : found)
        if (work.recorder) return cannot_record("it updates a child graph that copies to the host", status);
    return status;
}

#if BY_VENDOR(CUDART_VERSION >= 11060, HIP_VERSION >= 50500000)
HOOK(GPU(GraphNodeSetEnabled), (Executable executable, Node node, unsigned is_enabled)) {
    return changing(executable, node, REAL(GPU(GraphNodeSetEnabled))(executable, node, is_enabled),
                    [&](Work &work) { work.is_enabled = is_enabled; });
}
#endif

// Its kernels cannot be timed one by one, so it counts as a library's call does.
HOOK(GPU(GraphLaunch), (Executable executable, Stream stream)) {
    const auto lock = locked();
    const auto found = executables().find(executable);
    if (found == executables().end() || is_capturing(stream)) {
        const Status status = REAL(GPU(GraphLaunch))(executable, stream);
        return status == success ? cannot_record("it launches a graph in a way that the recorder does not know", status)
                                 : status;
    }
    for (const Work &work : found->second) {
        if (work.kernel && work.is_enabled) note_kernel(work.kernel, work.shape);
        if (!work.recorder) continue;
        std::vector<std::pair<Rows, Place>> copies;
        for (const Rows &rows : work.slices)
            if (const auto source = host_copy_source(rows.to, rows.from); source && work.is_enabled)
                copies.emplace_back(rows, *source);
        const std::lock_guard guard(work.recorder->lock);
        work.recorder->launches.push_back(copies);
    }
    Status status;
    std::function<void()> launch = [&] { status = REAL(GPU(GraphLaunch))(executable, stream); };
    const auto call = [](void *own) { (*static_cast<decltype(launch) *>(own))(); };
    timing() ? around_library("a graph", call, &launch, nullptr) : launch();
    return checked("the launch of a graph", status);
}
