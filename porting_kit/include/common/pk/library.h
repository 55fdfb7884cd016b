// What the stand-ins for CUDA's and ROCm's libraries ask of the engine; see engine/runtime/library.cpp.
#pragma once

#include "pk/engine.h"

namespace pk {

// A call that blocks the host. While one lives, the host works on device memory as a library's kernels would. With a
// name it is timed, and is a step in the search for a divergence. `in_headers`: a SYCL port has no single call for it.
class LibraryCall {
public:
    LibraryCall(const char *name, Stream *stream, bool in_headers = false);
    LibraryCall(const LibraryCall &) = delete;
    ~LibraryCall();

private:
    struct State *state_;
};

// In place of std::function, whose header would declare names that the real libraries' headers leave to the program.
struct Closure {
    void *captures;
    size_t bytes;
    void (*run)(void *), (*destroy)(void *);
};
void enqueue_closure(const char *name, Stream *stream, bool in_headers, Closure closure);

template <class Work> void run_closure(void *work) { (*static_cast<Work *>(work))(); }
template <class Work> void destroy_closure(void *work) { delete static_cast<Work *>(work); }

// A call that returns at once, as a launch does. `work` runs later, under a LibraryCall, so it must own its arguments.
// The managed and pinned memory that they point to is watched until then.
template <class Work> void enqueue_call(const char *name, Stream *stream, bool in_headers, const Work &work) {
    enqueue_closure(name, stream, in_headers, {new Work(work), sizeof work, run_closure<Work>, destroy_closure<Work>});
}

// Moves one call's data by a few ulp, as another library's rounding might. PK_ROUNDING is the seed; 0 turns it off.
// Make it at the call: calls are numbered in the program's order, whichever order their streams run in.
class RandomRounding {
public:
    RandomRounding();
    explicit operator bool() const { return seed_; }
    // The next number between -1 and 1.
    double uniform();
    // The `value` of the `bytes` at `element`, times 1 + 4 epsilon u. It keeps NaN and the fill of fresh memory.
    double perturbed(double value, double epsilon, const void *element, size_t bytes);

private:
    unsigned long long seed_, call_, index_ = 0;
};

// Thrust's copy to the host. It is not recorded as a result, since another library may read the memory in place.
int fetch(void *to, const void *from, size_t bytes, Stream *stream);
// Makes memory unset again, in its turn in the stream.
void discard(void *memory, size_t bytes, Stream *stream);

// Says what a buffer holds, which no kernel's parameter may show: a type's name, or "workspace".
void note_type(const void *address, const char *type);
// Says that a call did nothing, for an invalid argument. Many programs never look at the status.
void note_refusal(const char *call);
// For the checker, which compares what unordered tasks use.
bool are_uses_noted();
void note_use(const void *address, size_t bytes, bool writes);

// Ends the program, as a GPU would, unless a kernel could use that many bytes there.
void require_on_device(const char *call, const void *address, size_t bytes);
void require_on_host(const char *call, const void *address);

template <class T> inline constexpr const char *type_name = sizeof(T) == 4 ? "float" : "double";

}  // namespace pk
