// c10::xpu, which gives a SYCL port PyTorch's queue.
#pragma once

#include "../torch.h"

#ifndef SYCL_LANGUAGE_VERSION
#error "PyTorch's headers for XPU are for SYCL: include <sycl/sycl.hpp> in this file"
#endif

namespace c10::xpu {

struct XPUStream {
    sycl::queue &queue() const { return pk_torch::current_queue(); }
    operator sycl::queue &() const { return queue(); }
    operator sycl::queue *() const { return &queue(); }
    void synchronize() const { queue().wait_and_throw(); }
};
inline XPUStream getCurrentXPUStream(DeviceIndex = -1) { return {}; }

inline DeviceIndex current_device() { return 0; }
inline DeviceIndex device_count() { return 1; }
inline void set_device(DeviceIndex device) { TORCH_CHECK(device <= 0, "there is one device"); }

}  // namespace c10::xpu

namespace at::xpu {
using namespace c10::xpu;
}
