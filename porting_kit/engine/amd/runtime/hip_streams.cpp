// Streams and events.
#include "calls.h"

namespace {

pk::Event *event_of(hipEvent_t event) { return reinterpret_cast<pk::Event *>(event); }

struct Callback {
    hipStream_t stream;
    hipStreamCallback_t function;
    void *data;

    static void run(void *pending) {
        const std::unique_ptr<Callback> call(static_cast<Callback *>(pending));
        call->function(call->stream, hipSuccess, call->data);
    }
};

}  // namespace

CALL(hipStreamCreateWithFlags, (hipStream_t *stream, unsigned flags), return create_stream(reinterpret_cast<Stream **>(stream), flags);)
CALL(hipStreamCreate, (hipStream_t *stream), return hipStreamCreateWithFlags(stream, 0);)
CALL(hipStreamCreateWithPriority, (hipStream_t *stream, unsigned flags, int), return hipStreamCreateWithFlags(stream, flags);)
CALL(hipDeviceGetStreamPriorityRange, (int *least, int *greatest), return give(least, 0), give(greatest, 0), success;)
CALL(hipStreamGetFlags, (hipStream_t stream, unsigned *flags), return stream_flags(stream_of(stream), flags);)
CALL(hipStreamGetPriority, (hipStream_t, int *priority), return give(priority, 0);)
CALL(hipStreamDestroy, (hipStream_t stream), return destroy_stream(stream_of(stream));)
CALL(hipStreamSynchronize, (hipStream_t stream), return wait_for_stream(stream_of(stream), false);)
CALL(hipStreamQuery, (hipStream_t stream), return wait_for_stream(stream_of(stream), true);)
CALL(hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags), return stream_after_event(stream_of(stream), event_of(event), flags);)
CALL(hipLaunchHostFunc, (hipStream_t stream, hipHostFn_t function, void *data), return call_host(stream_of(stream), function, data);)
CALL(hipStreamAddCallback, (hipStream_t stream, hipStreamCallback_t function, void *data, unsigned flags),
     return !function || flags ? invalid_value : call_host_once(stream_of(stream), Callback::run, new Callback{stream, function, data});)

CALL(hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags), return create_event(reinterpret_cast<Event **>(event), flags);)
CALL(hipEventCreate, (hipEvent_t *event), return hipEventCreateWithFlags(event, 0);)
CALL(hipEventDestroy, (hipEvent_t event), return destroy_event(event_of(event));)
CALL(hipEventRecord, (hipEvent_t event, hipStream_t stream), return record_event(event_of(event), stream_of(stream));)
CALL(hipEventSynchronize, (hipEvent_t event), return wait_for_event(event_of(event), false);)
CALL(hipEventQuery, (hipEvent_t event), return wait_for_event(event_of(event), true);)
CALL(hipEventElapsedTime, (float *milliseconds, hipEvent_t start, hipEvent_t end), return elapsed_time(milliseconds, event_of(start), event_of(end));)
extern "C" int hipGetStreamDeviceId(hipStream_t stream) { return pk::stream_device(pk::hip::stream_of(stream)); }
