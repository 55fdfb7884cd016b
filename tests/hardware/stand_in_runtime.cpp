// Stands in for a vendor's driver and runtime, where there is no GPU. Programs are built by the real compiler, and call
// this by the real ABI. Device memory faults if the host touches it, and the kernels of health/contract.cu are known.
#include <sys/mman.h>
#include <time.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#ifdef AMD
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define HIDDEN(name) __hip##name
#define EDGE_DATA(pointer)
#define NAME "Stand-in MI200"
using Properties = hipDeviceProp_t;
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define HIDDEN(name) __cuda##name
#define EDGE_DATA(pointer) cudaGraphEdgeData pointer,
#define NAME "Stand-in H100"
using Properties = cudaDeviceProp;
#endif
using Status = GPU(Error_t);
using Stream = GPU(Stream_t);
using Event = GPU(Event_t);
using Kind = GPU(MemcpyKind);
using Graph = GPU(Graph_t);
using Node = GPU(GraphNode_t);
using Executable = GPU(GraphExec_t);
constexpr Status ok = GPU(Success);

namespace {
constexpr size_t arena_bytes = 1 << 24;
char *const arena = (char *)mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
size_t used;
auto &names = *new std::map<const void *, std::string>;
auto &symbols = *new std::map<std::string, void *>;
struct { dim3 grid, block; size_t shared; Stream stream; } pushed;

struct OnDevice {
    OnDevice() { mprotect(arena, arena_bytes, PROT_READ | PROT_WRITE); }
    ~OnDevice() { mprotect(arena, arena_bytes, PROT_NONE); }
};
Status copy(void *to, const void *from, size_t bytes) { return OnDevice(), memcpy(to, from, bytes), ok; }
Status on_host(void **memory, size_t bytes) { return *memory = calloc(1, bytes), ok; }
Status on_device(void **memory, size_t bytes) { return *memory = arena + used, used += bytes / 256 * 256 + 256, ok; }
char *symbol(const void *shadow, size_t offset) { return (char *)symbols[names[shadow]] + offset; }

// One stream at a time is captured, and then a wait for the device or an allocation ends the program.
struct Work {
    GPU(GraphNodeType) type;
    std::function<void()> run;
    std::vector<Work *> after;
    GPU(KernelNodeParams) kernel;
    GPU(Memcpy3DParms) box;
};
using Works = std::vector<Work *>;
struct { Stream stream; Works *graph, last; int mode; } captured;

Status capture(Work work) {
    work.after = captured.last;
    return captured.last = {captured.graph->emplace_back(new Work(work))}, ok;
}
Work copying(void *to, const void *from, size_t bytes) {
    Work work{GPU(GraphNodeTypeMemcpy), [=] { copy(to, from, bytes); }};
#ifndef AMD  // whose runtime does not describe such a node
    work.box.dstPtr = {to, bytes}, work.box.srcPtr = {(void *)from, bytes}, work.box.extent = {bytes, 1, 1};
#endif
    return work;
}
Status give_nodes(const Works &all, Node *room, size_t *count) {
    return room && std::copy(all.begin(), all.end(), (Work **)room), *count = all.size(), ok;
}
void add_in_order(Work *work, std::set<Work *> &seen, std::vector<std::pair<Work *, Work>> &order) {
    if (!seen.insert(work).second) return;
    for (Work *earlier : work->after) add_in_order(earlier, seen, order);
    order.emplace_back(work, *work);
}
Status instantiate(Executable *made, Graph graph) {
    auto *order = new std::vector<std::pair<Work *, Work>>;
    std::set<Work *> seen;
    // What the last captured node needs goes first, so that an added host node is late unless an edge holds it.
    Works all = *(Works *)graph;
    std::stable_partition(all.begin(), all.end(), [&](Work *work) { return work == captured.last[0]; });
    for (Work *work : all) add_in_order(work, seen, *order);
    return *made = (Executable)order, ok;
}
auto &order_of(Executable executable) { return *(std::vector<std::pair<Work *, Work>> *)executable; }

Status launch(const void *kernel, dim3 grid, dim3 block, void **arguments, Stream stream = nullptr) {
    if (stream && stream == captured.stream) {
        void **kept = new void *[]{new void *(*(void **)arguments[0]), new int(*(int *)arguments[1])};
        Work work{GPU(GraphNodeTypeKernel), [=] { launch(kernel, grid, block, kept); }};
        work.kernel.func = (void *)kernel, work.kernel.gridDim = grid, work.kernel.blockDim = block, work.kernel.kernelParams = kept;
        return capture(work);
    }
    if (block.x > 1024) return GPU(ErrorInvalidConfiguration);
    const OnDevice open;
    int *x = *(int **)arguments[0];
    if (names[kernel] == "_Z5scalePii")
        for (int i = 0; i < *(int *)arguments[1]; ++i) x[i] = *(int *)symbols["factor"] * (i + 1);
    else if (names[kernel] == "_Z6add_upPKiPf")
        for (int i = 0; i < 64; ++i) *(int *)symbols["total"] += x[i], (*(float **)arguments[1])[i] = x[63 - i] / 2.0f;
    else
        abort();
    return ok;
}
}  // namespace

extern "C" {
void **HIDDEN(RegisterFatBinary)(void *binary) { return (void **)binary; }
void HIDDEN(RegisterFatBinaryEnd)(void **) {}
void HIDDEN(UnregisterFatBinary)(void **) {}
char HIDDEN(InitModule)(void **) { return 1; }
void HIDDEN(RegisterManagedVar)() { abort(); }
void HIDDEN(RegisterFunction)(void **, const void *stub, char *, const char *name) { names[stub] = name; }
void HIDDEN(RegisterVar)(void **, void *shadow, char *, const char *name, int, size_t bytes) {
    on_device(&symbols[names[shadow] = name], bytes);
}
Status HIDDEN(PushCallConfiguration)(dim3 grid, dim3 block, size_t shared, Stream stream) {
    return pushed = {grid, block, shared, stream}, ok;
}
Status HIDDEN(PopCallConfiguration)(dim3 *grid, dim3 *block, size_t *shared, Stream *stream) {
    return *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream, ok;
}
Status GPU(LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t, Stream stream) {
    return launch(kernel, grid, block, arguments, stream);
}

Status GPU(GetDeviceProperties)(Properties *properties, int) {
    *properties = {};
    strcpy(properties->name, NAME);
#ifdef AMD
    strcpy(properties->gcnArchName, "gfx90a:sramecc+:xnack-");
#endif
    return ok;
}
const char *GPU(GetErrorString)(Status) { return "invalid configuration argument"; }
Status GPU(DeviceSynchronize)() { return captured.stream ? abort(), ok : ok; }
Status GPU(Malloc)(void **memory, size_t bytes) { return captured.stream && !captured.mode ? abort(), ok : on_device(memory, bytes); }
Status GPU(MallocManaged)(void **memory, size_t bytes, unsigned) { return on_host(memory, bytes); }
Status GPU(Free)(void *) { return ok; }
Status GPU(GetSymbolAddress)(void **address, const void *shadow) { return *address = symbol(shadow, 0), ok; }
Status GPU(Memcpy)(void *to, const void *from, size_t bytes, Kind) { return copy(to, from, bytes); }
Status GPU(MemcpyAsync)(void *to, const void *from, size_t bytes, Kind, Stream stream) {
    return stream && stream == captured.stream ? capture(copying(to, from, bytes)) : copy(to, from, bytes);
}
Status GPU(MemsetAsync)(void *to, int value, size_t bytes, Stream stream) {
    const auto run = [=] { OnDevice(), memset(to, value, bytes); };
    return stream && stream == captured.stream ? capture({GPU(GraphNodeTypeMemset), run}) : (run(), ok);
}
Status GPU(MemcpyToSymbol)(const void *to, const void *from, size_t bytes, size_t at, Kind) { return copy(symbol(to, at), from, bytes); }
Status GPU(MemcpyFromSymbol)(void *to, const void *from, size_t bytes, size_t at, Kind) { return copy(to, symbol(from, at), bytes); }
Status GPU(StreamCreate)(Stream *stream) { return on_host((void **)stream, 1); }
Status GPU(StreamCreateWithFlags)(Stream *stream, unsigned) { return on_host((void **)stream, 1); }
Status GPU(StreamSynchronize)(Stream) { return ok; }
Status GPU(StreamAddCallback)(Stream stream, GPU(StreamCallback_t) call, void *data, unsigned) { return call(stream, ok, data), ok; }
Status GPU(EventCreate)(Event *event) { return on_host((void **)event, 1); }
Status GPU(EventRecord)(Event, Stream) { return ok; }
Status GPU(EventSynchronize)(Event) { return ok; }
Status GPU(EventDestroy)(Event) { return ok; }
Status GPU(EventElapsedTime)(float *milliseconds, Event, Event) { return *milliseconds = 0.25f, ok; }

Status GPU(StreamBeginCapture)(Stream stream, GPU(StreamCaptureMode)) { return captured = {stream, new Works}, ok; }
Status GPU(StreamEndCapture)(Stream, Graph *graph) { return captured.stream = nullptr, *graph = (Graph)captured.graph, ok; }
Status GPU(StreamIsCapturing)(Stream stream, GPU(StreamCaptureStatus) *status) { return *status = GPU(StreamCaptureStatus)(stream == captured.stream), ok; }
Status GPU(ThreadExchangeStreamCaptureMode)(GPU(StreamCaptureMode) *mode) { return std::swap(*(int *)mode, captured.mode), ok; }
Status GPU(GraphGetNodes)(Graph graph, Node *room, size_t *count) { return give_nodes(*(Works *)graph, room, count); }
Status GPU(GraphNodeGetType)(Node node, GPU(GraphNodeType) *type) { return *type = ((Work *)node)->type, ok; }
Status GPU(GraphKernelNodeGetParams)(Node node, GPU(KernelNodeParams) *given) { return *given = ((Work *)node)->kernel, ok; }
Status GPU(GraphMemcpyNodeGetParams)(Node node, GPU(Memcpy3DParms) *box) { return *box = ((Work *)node)->box, ok; }
Status GPU(GraphNodeGetDependentNodes)(Node node, Node *room, EDGE_DATA(*) size_t *count) {
    Works later;
    for (Work *work : *captured.graph) later.insert(later.end(), std::count(work->after.begin(), work->after.end(), (Work *)node), work);
    return give_nodes(later, room, count);
}
Status GPU(GraphAddDependencies)(Graph, const Node *from, const Node *to, EDGE_DATA(const *) size_t) { return ((Work *)*to)->after.push_back((Work *)*from), ok; }
Status GPU(GraphAddHostNode)(Node *node, Graph graph, const Node *after, size_t, const GPU(HostNodeParams) *call) {
    return *node = (Node)((Works *)graph)->emplace_back(new Work{GPU(GraphNodeTypeHost), [own = *call] { own.fn(own.userData); }, {(Work *)*after}}), ok;
}
Status GPU(GraphDestroyNode)(Node node) {
    const auto drop = [&](Works &all) { all.erase(std::remove(all.begin(), all.end(), (Work *)node), all.end()); };
    for (Work *work : *captured.graph) drop(work->after);
    return drop(*captured.graph), ok;
}
Status GPU(GraphInstantiateWithFlags)(Executable *made, Graph graph, unsigned long long) { return instantiate(made, graph); }
Status GPU(GraphExecMemcpyNodeSetParams1D)(Executable executable, Node node, void *to, const void *from, size_t bytes, Kind) {
    for (auto &[original, work] : order_of(executable))
        if (original == (Work *)node) work = copying(to, from, bytes);
    return ok;
}
Status GPU(GraphLaunch)(Executable executable, Stream) {
    for (auto &[original, work] : order_of(executable)) work.run();
    return ok;
}

#ifdef AMD
Status hipStreamGetCaptureInfo_v2(Stream, hipStreamCaptureStatus *, unsigned long long *, Graph *, const Node **last, size_t *count) {
    return *last = (Node *)captured.last.data(), *count = captured.last.size(), ok;
}
Status hipHostMalloc(void **memory, size_t bytes, unsigned) { return on_host(memory, bytes); }
Status hipGetDeviceCount(int *count) { return *count = 1, ok; }
Status hipDeviceGetName(char *name, int, hipDevice_t) { return strcpy(name, NAME), ok; }
#else
Status cudaHostAlloc(void **memory, size_t bytes, unsigned) { return on_host(memory, bytes); }
Status __cudaGetKernel(const void **handle, const char *stub) { return names[*handle = stub + 1] = names[stub], ok; }
Status __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t, Stream stream) {
    return launch(kernel, grid, block, arguments, stream);
}

// The driver. STAND_IN says how it is broken, or which CUDA it supports.
int cuInit(unsigned) {
    const std::string how = getenv("STAND_IN") ? getenv("STAND_IN") : "";
    for (timespec long_time{100}; how == "hangs";) nanosleep(&long_time, nullptr);
    return how == "crashes" ? abort(), 1 : how == "mismatch" ? 803 : 0;
}
int cuGetErrorString(int, const char **text) { return *text = "unsupported display driver", 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name, int, int device) { return strcpy(name, device ? "Stand-in GTX 1080" : NAME), 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return *value = attribute == 75 ? 9 - 3 * device : device, 0; }
int cuDriverGetVersion(int *version) { return *version = getenv("STAND_IN") ? atoi(getenv("STAND_IN")) : 13000, 0; }
#endif
}
