// Streams and events, as streams.cpp shares them with stream capture and the launch of graphs.
#pragma once

#include <deque>

#include "runtime.h"

namespace pk {

struct Capture;
struct Node;
struct WatchedTask;

// The point in a stream at which its first `count` tasks are done.
struct Mark {
    std::shared_ptr<Stream> stream;
    uint64_t count;
};

struct Task {
    uint64_t serial;
    int device;
    std::vector<Mark> after;
    std::function<void()> work;
    std::shared_ptr<WatchedTask> watched;
};

// A point in a capture: the nodes that the next one will depend on.
struct CapturePoint {
    std::shared_ptr<Capture> capture;
    std::vector<Node *> nodes;
};

struct Stream : std::enable_shared_from_this<Stream> {
    int device = 0;
    bool blocking = true, destroyed = false, polled = false;
    uint64_t done = 0;
    std::deque<Task> tasks;
    CapturePoint captured;
    Mark end() { return {shared_from_this(), done + tasks.size()}; }
};

struct Event {
    bool timed;
    int device;
    bool polled = false;
    Mark mark{};
    std::shared_ptr<int64_t> time;
    CapturePoint captured;  // if it was last recorded in a capture
};

Stream &resolve(Stream *stream);
void wait_in_stream(Stream *stream, const Mark &mark);

// capture.cpp
int wait_for_captured(Stream *stream, const Event &event);
int refuse_captured(const Event &event);  // to wait for it, or to ask after it

}  // namespace pk
