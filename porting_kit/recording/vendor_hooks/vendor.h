// What the hooks on CUDA's and HIP's runtime share. The linker's --wrap sends the program's calls to them.
#pragma once

#ifdef PK_AMD
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define BY_VENDOR(cuda, hip) hip
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define BY_VENDOR(cuda, hip) cuda
#endif

#include "recorder.h"

// In two steps, since a vendor's header may make a function's name a macro for a versioned one.
#define JOINED(left, right) left##right
#define JOIN(left, right) JOINED(left, right)
#define REAL(function) JOIN(__real_, function)
#define HOOK_GIVING(Result, function, parameters) \
    extern "C" Result REAL(function) parameters;  \
    extern "C" Result JOIN(__wrap_, function) parameters
#define HOOK(function, parameters) HOOK_GIVING(Status, function, parameters)

namespace pk::vendor {

using Status = GPU(Error_t);
using Stream = GPU(Stream_t);
using Event = GPU(Event_t);
using Graph = GPU(Graph_t);
using Node = GPU(GraphNode_t);
using Kind = GPU(MemcpyKind);
constexpr Status success = GPU(Success);

// device.cpp
// Starts the record, on the first call that needs the device.
void begin();
// Notes a failure of `what`, which the program itself may never look at.
Status checked(const char *what, Status status);
// Makes a call that waits for the device, and so passes on what kernels have printed.
Status waiting(const char *what, const std::function<Status()> &call);
Status wait_for_device();

// launches.cpp
// The device variables can be looked up only once the program's code is registered and loaded.
void adopt_variables();
bool kernels_print();
void note_arguments(const void *kernel, const record::LaunchShape &shape, void **arguments);
void note_kernel(const void *kernel, const record::LaunchShape &shape);  // as launched

// memory.cpp
struct Rows {
    char *to;
    const char *from;
    size_t width, height, to_pitch, from_pitch;
};
inline Rows row(void *to, const void *from, size_t bytes) {
    return {static_cast<char *>(to), static_cast<const char *>(from), bytes, 1, bytes, bytes};
}
char *address_of(const void *symbol, size_t offset);
void record_host_copy(const Rows &rows, record::Place source);  // from where they have landed
inline Status cannot_record(const char *what, Status status) {
    return record::Entry("unrecorded").text("what", what), status;
}

// capture.cpp
// While any stream is being captured, a wait for the device would end that capture.
bool is_any_capturing();
bool is_capturing(Stream stream);
bool is_graph_memory(const void *memory);

// copy_nodes.cpp
std::vector<Rows> slices_of(const GPU(Memcpy3DParms) &box);
std::vector<Rows> slices_of(Node node, GPU(GraphNodeType) type);
void note_captured_copy(Stream stream, const Rows &rows);

}  // namespace pk::vendor
