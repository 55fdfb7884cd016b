// What tensors need of a dialect's runtime. All of it is in the order of PyTorch's current stream.
#pragma once

#include "torch_options.h"

namespace pk_torch {

struct Runtime {
    at::DeviceType type;
    void *(*allocate)(size_t bytes, bool pinned);
    void (*release)(void *memory, bool pinned);
    void (*copy)(void *to, const void *from, size_t bytes);
    void (*fill)(void *to, int byte, size_t bytes);
    void (*wait)();
    void (*wait_for_device)();
};
const Runtime &runtime();

// Whether the call is made as under `with torch.cuda.stream(...)`, so that a port which leaves that stream shows.
bool is_on_side_stream();

}  // namespace pk_torch

namespace at {
inline bool hasXPU() { return pk_torch::runtime().type == kXPU; }
}  // namespace at

// These come with PyTorch's main header, in every build of it.
namespace torch::cuda {
bool is_available();
void synchronize(int64_t device = -1);
}  // namespace torch::cuda
