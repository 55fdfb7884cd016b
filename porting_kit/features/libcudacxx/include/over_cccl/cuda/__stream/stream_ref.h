// libcu++'s own is written over the driver API, which the engine lacks. CUB passes its streams in one.
#pragma once

#include <cuda/__fwd/get_stream.h>

_CCCL_BEGIN_NAMESPACE_CUDA

class stream_ref {
public:
    using value_type = ::pk::Stream *;
    stream_ref() = default;
    constexpr stream_ref(value_type stream) noexcept : stream_(stream) {}
    constexpr value_type get() const noexcept { return stream_; }
    constexpr stream_ref query(const get_stream_t &) const noexcept { return *this; }

private:
    value_type stream_ = nullptr;
};

_CCCL_END_NAMESPACE_CUDA
