// Streams and events. Work is put off until something waits for it, so that a missing wait changes the result.
#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include "graph.h"
#include "observer.h"
#include "streams.h"

namespace pk {
namespace {

constexpr size_t most_deferred = 4096;
constexpr unsigned disable_timing = 2;

struct Queues {
    std::vector<std::shared_ptr<Stream>> all;  // first each device's default stream
    std::map<Event *, std::unique_ptr<Event>> events;
    std::vector<Mark> callbacks;
    uint64_t serial = 0;

    Queues() {
        for (int device = 0; device < device_count(); ++device) all.emplace_back(new Stream)->device = device;
    }
};
Queues &queues() {
    static Queues &only = *new Queues;
    return only;
}

void run_until(Mark mark) {
    const Unwatched unwatched;
    // A stack of its own, since chains of waits between streams can be thousands long.
    for (std::vector<Mark> goals{mark}; !goals.empty();) {
        Stream &stream = *goals.back().stream;
        if (stream.done >= goals.back().count) {
            goals.pop_back();
        } else if (auto &after = stream.tasks.front().after; !after.empty()) {
            goals.push_back(after.back());
            after.pop_back();
        } else {
            const auto work = std::move(stream.tasks.front().work);
            const auto watched = std::move(stream.tasks.front().watched);
            const OnDevice device(stream.tasks.front().device);
            load_variables_of(current_device());
            stream.tasks.pop_front();
            ++stream.done;
            if (watched) task_observer->begin_task(watched);
            if (!sticky_error()) unwatched.run(work);
            if (watched) task_observer->end_task(*watched);
        }
    }
}

void note_if_idle() {
    const auto &all = queues().all;
    if (std::all_of(all.begin(), all.end(), [](const auto &stream) { return stream->tasks.empty(); }))
        record::note_idle_device();
}

// A device's default stream and its blocking streams wait for each other.
std::vector<Mark> implicit_waits(Stream &stream) {
    std::vector<Mark> marks;
    Stream *const standard = queues().all[stream.device].get();
    for (const auto &other : queues().all)
        if (other.get() != &stream && !other->tasks.empty() && other->blocking && stream.blocking &&
            other->device == stream.device && (&stream == standard || other.get() == standard))
            marks.push_back(other->end());
    // The last mark is run first.
    if (record::conditions().order == 0) std::reverse(marks.begin(), marks.end());
    return marks;
}

void push(Stream &stream, std::vector<Mark> after, std::function<void()> work, const char *name = nullptr) {
    for (const Mark &mark : implicit_waits(stream)) after.push_back(mark);
    auto watched = task_observer ? task_observer->submitted(stream, after, name) : nullptr;
    stream.tasks.push_back(
        {queues().serial++, current_device(), std::move(after), std::move(work), std::move(watched)});
    if (stream.tasks.size() > most_deferred) run_until(stream.end());
}

// A poll finds the work done, except for the first one on the other clock: a count of polls is a kind of time.
bool pretends_busy(bool &polled) {
    record::observe("clock");
    return record::conditions().other_clock && !std::exchange(polled, true);
}

// The host may be waiting for a callback on a lock or a flag of its own, of which the engine hears nothing. So a
// callback that is still put off when the host has given no work for a while is run, with what comes before it.
void run_neglected_callbacks() {
    for (uint64_t seen = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(500))) {
        const auto lock = lock_runtime();
        if (std::exchange(seen, queues().serial) != queues().serial) continue;
        for (const Mark &callback : std::exchange(queues().callbacks, {})) run_until(callback);
    }
}

thread_local bool in_callback;

bool is_event(Event *event) { return queues().events.count(event) != 0; }

// Streams that nothing orders run as submitted, or with the latest first. With no `device`, those of all.
void run_streams(std::optional<int> device) {
    const Unwatched unwatched;
    const bool as_submitted = record::conditions().order == 0;
    while (true) {
        Stream *next = nullptr;
        for (const auto &stream : queues().all)
            if (!stream->tasks.empty() && stream->device == device.value_or(stream->device) &&
                (!next || (stream->tasks.front().serial < next->tasks.front().serial) == as_submitted))
                next = stream.get();
        if (!next) return note_if_idle();
        run_until({next->shared_from_this(), next->done + 1});
    }
}

int capture_event(NodeType type, Event *event, Stream *stream) {
    Operation operation{{type}, "an event", [=](Stream *own) {
                            return type == NodeType::event_wait ? stream_after_event(own, event)
                                                                : record_event(event, own);
                        }};
    return operation.parameters.event = event, capture(stream, std::move(operation));
}

}  // namespace

TaskObserver *task_observer;

Stream &resolve(Stream *stream) { return stream ? *stream : *queues().all[current_device()]; }

void wait_in_stream(Stream *stream, const Mark &mark) {
    push(resolve(stream), {mark}, [] {});
}

bool is_stream(Stream *stream) {
    const auto &all = queues().all;
    return !stream || std::any_of(all.begin(), all.end(),
                                  [&](const auto &known) { return known.get() == stream && !known->destroyed; });
}

void enqueue(Stream *stream, std::function<void()> work, const char *name) {
    if (!is_capturing(stream)) return push(resolve(stream), {}, std::move(work), name);
    capture(stream, {{NodeType::kernel}, "a call", [work](Stream *own) { return enqueue(own, work), success; }, true});
}

void enqueue_host_work(Stream *stream, std::function<void()> work) {
    enqueue(stream, [work = std::move(work)] { work(), note_host_code(); });
    queues().callbacks.push_back(resolve(stream).end());
    if (static bool watched = false; !std::exchange(watched, true)) std::thread(run_neglected_callbacks).detach();
}

// CUDA forbids it too, but often lets it pass. On AMD's GPUs the call may wait for the callback itself.
void refuse_in_callback(const char *call) {
    if (std::exchange(in_callback, false))
        refuse(invalid_value, "launch-config", (std::string(call) + " is called from a stream's callback").c_str());
}

int create_stream(Stream **stream, unsigned flags) {
    if (!stream || flags > non_blocking) return fail(invalid_value);
    const auto lock = lock_runtime();
    auto &all = queues().all;
    all.erase(
        std::remove_if(all.begin(), all.end(), [](const auto &old) { return old->destroyed && old->tasks.empty(); }),
        all.end());
    *stream = all.emplace_back(std::make_shared<Stream>()).get();
    (*stream)->blocking = flags != non_blocking, (*stream)->device = current_device();
    return success;
}

Stream *thread_stream() {
    thread_local Stream *by_device[most_devices];
    Stream *&own = by_device[current_device()];
    if (!own) create_stream(&own, 0);
    return own;
}

int stream_flags(Stream *stream, unsigned *flags) {
    const auto lock = lock_runtime();
    if (!is_stream(stream)) return fail(invalid_handle);
    if (!flags) return fail(invalid_value);
    *flags = resolve(stream).blocking ? 0 : non_blocking;
    return success;
}

int stream_device(Stream *stream) {
    const auto lock = lock_runtime();
    return is_stream(stream) ? resolve(stream).device : current_device();
}

int destroy_stream(Stream *stream) {
    const auto lock = lock_runtime();
    if (!stream || !is_stream(stream)) return fail(invalid_handle);
    stream->destroyed = true;
    return success;
}

int wait_for_stream(Stream *stream, bool poll) {
    const auto lock = lock_runtime();
    if (const int error = refuse_in_capture(stream, "waits for")) return error;
    Stream &target = resolve(stream);
    if (poll && !target.tasks.empty() && pretends_busy(target.polled)) return not_ready;
    if (!stream) push(target, {}, [] {});
    run_until(target.end());
    return note_if_idle(), success;
}

int wait_for_device() {
    const auto lock = lock_runtime();
    return run_streams({}), success;
}

int wait_for_current_device() {
    const auto lock = lock_runtime();
    if (const int error = refuse_in_any_capture("waits for the device")) return error;
    return run_streams(current_device()), success;
}

int call_host_once(Stream *stream, void (*function)(void *), void *data) {
    const auto lock = lock_runtime();
    if (const int error = refuse_in_capture(stream, "adds a callback to")) return error;
    return call_host(stream, function, data);
}

int call_host(Stream *stream, void (*function)(void *), void *data) {
    const auto lock = lock_runtime();
    if (const int error = admit(stream)) return error;
    if (!function) return fail(invalid_value);
    if (is_capturing(stream)) {
        Operation operation{
            {NodeType::host}, "a host function", [=](Stream *own) { return call_host(own, function, data); }, true};
        operation.parameters.function = function, operation.parameters.data = data;
        return capture(stream, std::move(operation));
    }
    return enqueue_host_work(stream, [=] { in_callback = true, function(data), in_callback = false; }), success;
}

int create_event(Event **event, unsigned flags) {
    if (!event) return fail(invalid_value);
    const auto lock = lock_runtime();
    *event = new Event{(flags & disable_timing) == 0, current_device()};
    queues().events[*event].reset(*event);
    return success;
}

int destroy_event(Event *event) {
    const auto lock = lock_runtime();
    return queues().events.erase(event) ? success : fail(invalid_handle);
}

int record_event(Event *event, Stream *stream, bool as_node) {
    const auto lock = lock_runtime();
    if (!is_event(event)) return fail(invalid_handle);
    if (const int error = admit(stream)) return error;
    if (is_capturing(stream) && as_node) return capture_event(NodeType::event_record, event, stream);
    if (event->device != resolve(stream).device && !is_launching_graph())
        return note_misuse(invalid_handle, "an event is recorded in a stream of another device");
    event->captured = resolve(stream).captured;
    if (is_capturing(stream)) return success;
    const auto time = event->time = std::make_shared<int64_t>();
    enqueue(stream, [time, timed = event->timed] { *time = timed ? record::program_clock() : 0; });
    event->mark = resolve(stream).end();
    // On an idle device the event happens now, and host work that follows counts toward the interval.
    if (const auto &tasks = resolve(stream).tasks; tasks.size() == 1 && tasks.front().after.empty())
        run_until(event->mark);
    return success;
}

int wait_for_event(Event *event, bool poll) {
    const auto lock = lock_runtime();
    if (!is_event(event)) return fail(invalid_handle);
    if (event->captured.capture) return refuse_captured(*event);
    if (!event->mark.stream) return success;
    if (poll && event->mark.stream->done < event->mark.count && pretends_busy(event->polled)) return not_ready;
    run_until(event->mark);
    return note_if_idle(), success;
}

int stream_after_event(Stream *stream, Event *event, bool as_node) {
    const auto lock = lock_runtime();
    if (!is_event(event)) return fail(invalid_handle);
    if (const int error = admit(stream)) return error;
    if (is_capturing(stream) && as_node) return capture_event(NodeType::event_wait, event, stream);
    if (is_capturing(stream) || event->captured.capture) return wait_for_captured(stream, *event);
    if (event->mark.stream) wait_in_stream(stream, event->mark);
    return success;
}

int elapsed_time(float *milliseconds, Event *start, Event *end) {
    const auto lock = lock_runtime();
    if (!milliseconds) return fail(invalid_value);
    for (Event *event : {start, end}) {
        if (is_event(event) && event->captured.capture) return refuse_captured(*event);
        if (!is_event(event) || !event->timed || !event->time) return fail(invalid_handle);
    }
    if (start->device != end->device) return note_misuse(invalid_handle, "these two events are of different devices");
    // Programs often ask after waiting on something else; on a GPU the event has passed by then.
    for (Event *event : {start, end}) run_until(event->mark);
    *milliseconds = float(*end->time - *start->time) / 1e6f;
    return success;
}

}  // namespace pk
