// at::cuda and c10::cuda. ROCm's PyTorch keeps these names, and has HIP's types behind them.
#pragma once

#ifdef SYCL_LANGUAGE_VERSION
#error "PyTorch for XPU has none of its headers for CUDA"
#endif

#include "../torch.h"

#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#define PK_TORCH_API(name) hip##name
#define PK_TORCH_PROPERTIES hipDeviceProp_t
#else
#include <cuda_runtime_api.h>
#define PK_TORCH_API(name) cuda##name
#define PK_TORCH_PROPERTIES cudaDeviceProp
#endif

#define C10_CUDA_CHECK(call)                                                                      \
    do {                                                                                          \
        const PK_TORCH_API(Error_t) pk_status = call;                                             \
        TORCH_CHECK(pk_status == PK_TORCH_API(Success), PK_TORCH_API(GetErrorString)(pk_status)); \
    } while (false)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(PK_TORCH_API(GetLastError)())

namespace pk_torch {
void *current_stream();
}

namespace c10::cuda {

class CUDAStream {
public:
    explicit CUDAStream(void *stream) : stream_(static_cast<PK_TORCH_API(Stream_t)>(stream)) {}
    PK_TORCH_API(Stream_t) stream() const { return stream_; }
    operator PK_TORCH_API(Stream_t)() const { return stream_; }
    void synchronize() const { C10_CUDA_CHECK(PK_TORCH_API(StreamSynchronize)(stream_)); }

private:
    PK_TORCH_API(Stream_t) stream_;
};
inline CUDAStream getCurrentCUDAStream(DeviceIndex = -1) { return CUDAStream(pk_torch::current_stream()); }
inline CUDAStream getDefaultCUDAStream(DeviceIndex = -1) { return CUDAStream(nullptr); }

inline DeviceIndex current_device() { return 0; }
inline DeviceIndex device_count() { return 1; }
inline void set_device(DeviceIndex device) { TORCH_CHECK(device <= 0, "there is one device"); }
inline void device_synchronize() { C10_CUDA_CHECK(PK_TORCH_API(DeviceSynchronize)()); }

struct CUDAGuard {
    explicit CUDAGuard(DeviceIndex device) { set_device(device); }
    explicit CUDAGuard(Device device) { TORCH_CHECK(device.is_cuda()); }
};
struct OptionalCUDAGuard {
    OptionalCUDAGuard() = default;
    explicit OptionalCUDAGuard(std::optional<DeviceIndex> device) { set_device(device.value_or(0)); }
    explicit OptionalCUDAGuard(std::optional<Device> device) { TORCH_CHECK(!device || device->is_cuda()); }
};

}  // namespace c10::cuda

#ifdef __HIPCC__
namespace c10::hip {
inline cuda::CUDAStream getCurrentHIPStream(DeviceIndex = -1) { return cuda::getCurrentCUDAStream(); }
inline cuda::CUDAStream getCurrentHIPStreamMasqueradingAsCUDA(DeviceIndex = -1) { return getCurrentHIPStream(); }
}  // namespace c10::hip
#endif

namespace at::cuda {
using namespace c10::cuda;

inline PK_TORCH_PROPERTIES *getDeviceProperties(DeviceIndex device) {
    static PK_TORCH_PROPERTIES properties;
    C10_CUDA_CHECK(PK_TORCH_API(GetDeviceProperties)(&properties, device));
    return &properties;
}
inline PK_TORCH_PROPERTIES *getCurrentDeviceProperties() { return getDeviceProperties(0); }
template <class Integer> C10_HOST_DEVICE Integer ATenCeilDiv(Integer one, Integer other) {
    return ceil_div(one, other);
}
}  // namespace at::cuda

namespace torch::cuda {
using namespace at::cuda;
}
