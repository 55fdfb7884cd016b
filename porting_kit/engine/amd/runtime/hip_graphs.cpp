// Graphs, stream capture and memory pools: the calls that CUDA has too, with AMD's types and under its symbols.
#include "calls.h"
#include "pk/exports.h"

namespace pk {
using hip::give;

// Each is passed as the pointer that AMD's header declares.
struct Symbol {
    const void *address;
};
struct Result {
    void **slot;
};
}  // namespace pk

#define GPU(name) hip##name
#define PK_OWN_STREAM(stream) pk::hip::stream_of(stream)
#define PK_CALL(name, parameters, result)                                                                            \
    static hipError_t own_##name parameters { return pk::refuse_in_callback("hip" #name), pk::hip::finish(result); } \
    PK_EXPORT_AS(hip##name, own_##name)
#include "pk/graphs.h"

PK_CALL(StreamGetCaptureInfo, (hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id),
        pk::capture_info(PK_OWN_STREAM(stream), status, id, nullptr, nullptr, nullptr))
