// What the stand-ins for CUDA's and ROCm's libraries ask of the engine; see engine/runtime/library.cpp.
#pragma once

#include "pk/engine.h"

namespace pk {

// While one lives, the host works on device memory as a library's kernels would. With a name it is timed, and is a
// step in the search for a divergence. `in_headers` is for what a SYCL port has no single call for.
class LibraryCall {
public:
    LibraryCall(const char *name, Stream *stream, bool in_headers = false);
    explicit LibraryCall(const char *name);  // after all work, in any stream
    LibraryCall(const LibraryCall &) = delete;
    ~LibraryCall();

private:
    struct State *state_;
};

// Says what a buffer holds, which no kernel's parameter may show: a type's name, or "workspace".
void note_type(const void *address, const char *type);
// Says how large a transform's results were, since the rounding error of each goes by the largest.
void note_peak(const void *address, double magnitude);
// Says what the running call gives the host, so that experiments/library_substitution.py can hand it on.
void note_result(const void *value, size_t bytes, const char *type);
// Says that a call did nothing, for an invalid argument. Many programs never look at the status.
void note_refusal(const char *call);
// Ends the program, as a GPU would, unless a kernel could use that many bytes there.
void require_on_device(const char *call, const void *address, size_t bytes);
void require_on_host(const char *call, const void *address);

template <class T> inline constexpr const char *type_name = sizeof(T) == 4 ? "float" : "double";

}  // namespace pk
