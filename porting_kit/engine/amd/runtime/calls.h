// HIP's runtime, behind AMD's own declarations. It refuses what AMD's source refuses.
#pragma once

#include <hip/hip_runtime_api.h>

#include "runtime.h"

namespace pk::hip {

// Until ROCm 7, the last error is that of the last call, even if that succeeded.
inline hipError_t finish(int error) { return hipError_t(error || HIP_VERSION_MAJOR < 7 ? fail(error) : error); }

inline Stream *stream_of(hipStream_t stream) {
    return stream == hipStreamPerThread ? thread_stream()
           : stream == hipStreamLegacy  ? nullptr
                                        : reinterpret_cast<Stream *>(stream);
}
inline Rectangle row(size_t bytes) { return {bytes, 1, bytes, bytes}; }

template <class T, class U> int give(T *to, const U &value) { return to ? *to = T(value), success : invalid_value; }

}  // namespace pk::hip

#define CALL(name, parameters, ...)                    \
    extern "C" hipError_t name parameters {            \
        using namespace pk;                            \
        using namespace pk::hip;                       \
        refuse_in_callback(#name);                     \
        return finish([&]() -> int { __VA_ARGS__ }()); \
    }
