// Queues and events, over the engine's streams. So a command runs only once something waits for it.
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <fstream>

#include "adapter.h"

using namespace pk::adapter;

namespace {

// DPC++ asks after events by itself, which must not pass for a wait. A program that keeps asking does wait.
constexpr int polls_before_done = 64;
constexpr size_t most_unordered = 256;
constexpr unsigned untimed = 2;

struct Progress {
    bool done = false;
    int64_t start = 0, end = 0;
};

}  // namespace

struct ur_event_handle_t_ : Counted {
    pk::Event *event;
    ur_queue_handle_t queue;
    std::shared_ptr<Progress> progress = std::make_shared<Progress>();
    int polls = 0;

    explicit ur_event_handle_t_(ur_queue_handle_t queue) : queue(queue) { pk::create_event(&event, untimed); }
    ~ur_event_handle_t_() { pk::destroy_event(event); }
};

// Out of order, each command has a stream of its own.
struct ur_queue_handle_t_ {
    ur_context_handle_t context;
    int device;
    ur_queue_flags_t flags;
    pk::Stream *stream = nullptr;
    std::deque<ur_event_handle_t> unfinished;  // in order, only the last
    ur_event_handle_t barrier = nullptr;
};

namespace {

// In the run with another order, what other queues have been given since goes first.
void wait_for(ur_event_handle_t event) {
    if (pk::record::conditions().order) pk::wait_for_device();
    pk::wait_for_event(event->event, false);
}

bool poll(ur_event_handle_t event) {
    if (!event->progress->done && ++event->polls > polls_before_done) wait_for(event);
    return event->progress->done;
}

void remember(ur_queue_handle_t queue, ur_event_handle_t event) {
    auto &unfinished = queue->unfinished;
    if (unfinished.size() >= most_unordered) wait_for(unfinished.front());
    while (!unfinished.empty() && (queue->stream || unfinished.front()->progress->done))
        let_go(unfinished.front()), unfinished.pop_front();
    retain(event), unfinished.push_back(event);
}

// With no events of its own, it waits for all that the queue has.
ur_result_t wait_in_queue(ur_queue_handle_t queue, Waits waits, ur_event_handle_t *event, bool holds_up_the_rest) {
    const auto lock = pk::lock_runtime();
    const std::vector all(queue->unfinished.begin(), queue->unfinished.end());
    const ur_result_t result = submit(queue, waits.count ? waits : Waits{uint32_t(all.size()), all.data()}, event,
                                      false, [](pk::Stream *) { return pk::success; });
    if (holds_up_the_rest && queue->barrier) let_go(queue->barrier);
    if (holds_up_the_rest) retain(queue->barrier = queue->unfinished.back());
    return result;
}

}  // namespace

// A host_task with accessors has a thread, which would run its commands at once, ahead of what is submitted next.
// So it lets the main thread go on until that sleeps. One that never does costs the run a second in all.
void pk::adapter::let_main_thread_go_first() {
    static std::atomic<int> naps_left = 5000;
    const auto is_running = [] {
        std::string status;
        std::getline(std::ifstream("/proc/self/stat"), status);
        return status.find(") R ") != std::string::npos;
    };
    const bool is_main = syscall(SYS_gettid) == syscall(SYS_getpid);  // the recorder scripts getpid()
    while (!is_main && naps_left > 0 && is_running()) --naps_left, usleep(200);
}

ur_context_handle_t pk::adapter::context_of(ur_queue_handle_t queue) { return queue->context; }

ur_result_t pk::adapter::submit(ur_queue_handle_t queue, Waits waits, ur_event_handle_t *event, bool blocking,
                                const std::function<int(Stream *)> &work) {
    const auto lock = lock_runtime();
    const OnDevice device(queue->device);
    end_command_group();
    if (static const auto first = queue; queue != first || !queue->stream) record::observe("unordered-queues");
    Stream *stream = queue->stream;
    if (!stream) create_stream(&stream, non_blocking);
    for (uint32_t index = 0; index < waits.count; ++index) stream_after_event(stream, waits.events[index]->event);
    if (queue->barrier && !queue->stream) stream_after_event(stream, queue->barrier->event);
    const auto own = new ur_event_handle_t_(queue);
    const bool timed = queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
    if (timed) enqueue(stream, [progress = own->progress] { progress->start = record::program_clock(); });
    const int error = work(stream);
    enqueue(stream, [progress = own->progress, timed] {
        progress->done = true, progress->end = timed ? record::program_clock() : 0;
    });
    record_event(own->event, stream);
    if (!queue->stream) destroy_stream(stream);
    remember(queue, own);
    if (blocking || record::conditions().waits) wait_for(own);
    event && !error ? void(*event = own) : void(let_go(own));
    return error ? UR_RESULT_ERROR_INVALID_OPERATION : UR_RESULT_SUCCESS;
}

extern "C" {

ur_result_t urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
                          const ur_queue_properties_t *properties, ur_queue_handle_t *queue) {
    const pk::OnDevice own(number_of(device));
    *queue = new ur_queue_handle_t_{context, number_of(device), properties ? properties->flags : 0};
    if (!((*queue)->flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        pk::create_stream(&(*queue)->stream, pk::non_blocking);
    return UR_RESULT_SUCCESS;
}

// Its work goes on, and its events still name it.
ur_result_t urQueueRelease(ur_queue_handle_t queue) {
    if (queue->stream) pk::destroy_stream(queue->stream);
    return UR_RESULT_SUCCESS;
}

ur_result_t urQueueFlush(ur_queue_handle_t) { return UR_RESULT_SUCCESS; }

// The latest first, so that a missing dependency shows.
ur_result_t urQueueFinish(ur_queue_handle_t queue) {
    const auto lock = pk::lock_runtime();
    std::for_each(queue->unfinished.rbegin(), queue->unfinished.rend(), wait_for);
    return UR_RESULT_SUCCESS;
}

ur_result_t urQueueGetInfo(ur_queue_handle_t queue, ur_queue_info_t property, size_t room, void *to, size_t *size) {
    const auto lock = pk::lock_runtime();
    const Answer answer{room, to, size};
    switch (property) {
        case UR_QUEUE_INFO_CONTEXT: return answer(queue->context);
        case UR_QUEUE_INFO_DEVICE: return answer(handle_of(queue->device));
        case UR_QUEUE_INFO_FLAGS: return answer(queue->flags);
        case UR_QUEUE_INFO_EMPTY:
            return answer(ur_bool_t(std::all_of(queue->unfinished.begin(), queue->unfinished.end(), poll)));
        default: return answer.zero();
    }
}

ur_result_t urEventRetain(ur_event_handle_t event) { return retain(event); }
ur_result_t urEventRelease(ur_event_handle_t event) { return let_go(event); }

ur_result_t urEventWait(uint32_t count, const ur_event_handle_t *events) {
    let_main_thread_go_first();
    std::for_each(std::reverse_iterator(events + count), std::reverse_iterator(events), wait_for);
    return UR_RESULT_SUCCESS;
}

ur_result_t urEventGetInfo(ur_event_handle_t event, ur_event_info_t property, size_t room, void *to, size_t *size) {
    const auto lock = pk::lock_runtime();
    const Answer answer{room, to, size};
    switch (property) {
        case UR_EVENT_INFO_COMMAND_QUEUE: return answer(event->queue);
        case UR_EVENT_INFO_CONTEXT: return answer(event->queue->context);
        case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
            return answer(poll(event) ? UR_EVENT_STATUS_COMPLETE : UR_EVENT_STATUS_RUNNING);
        default: return answer.zero();
    }
}

ur_result_t urEventGetProfilingInfo(ur_event_handle_t event, ur_profiling_info_t property, size_t room, void *to,
                                    size_t *size) {
    wait_for(event);
    const bool of_end = property == UR_PROFILING_INFO_COMMAND_END || property == UR_PROFILING_INFO_COMMAND_COMPLETE;
    return Answer{room, to, size}(of_end ? event->progress->end : event->progress->start);
}

ur_result_t urEnqueueEventsWait(ur_queue_handle_t queue, uint32_t count, const ur_event_handle_t *events,
                                ur_event_handle_t *event) {
    return wait_in_queue(queue, {count, events}, event, false);
}

ur_result_t urEnqueueEventsWaitWithBarrier(ur_queue_handle_t queue, uint32_t count, const ur_event_handle_t *events,
                                           ur_event_handle_t *event) {
    return wait_in_queue(queue, {count, events}, event, true);
}

ur_result_t urEnqueueEventsWaitWithBarrierExt(ur_queue_handle_t queue, const ur_exp_enqueue_ext_properties_t *,
                                              uint32_t count, const ur_event_handle_t *events,
                                              ur_event_handle_t *event) {
    return wait_in_queue(queue, {count, events}, event, true);
}
}
