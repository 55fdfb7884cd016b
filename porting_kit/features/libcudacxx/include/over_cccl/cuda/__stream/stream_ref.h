// libcu++'s own is written over the driver API, which the engine lacks. CUB passes its streams in one.
#pragma once

#include <cuda/__fwd/get_stream.h>

_CCCL_BEGIN_NAMESPACE_CUDA

class stream_ref {
public:
    using value_type = cudaStream_t;
    stream_ref() = default;
    constexpr stream_ref(cudaStream_t stream) noexcept : stream_(stream) {}
    constexpr cudaStream_t get() const noexcept { return stream_; }
    constexpr stream_ref query(const get_stream_t &) const noexcept { return *this; }

private:
    cudaStream_t stream_ = nullptr;
};

_CCCL_END_NAMESPACE_CUDA
