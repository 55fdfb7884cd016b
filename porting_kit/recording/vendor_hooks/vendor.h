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

}  // namespace pk::vendor
