// What the engine tells the checker, in a program that is built with one.
#pragma once

#include "runtime.h"

namespace pk {

class Observer {
public:
    // From the host.
    virtual void allocated(const void *start, size_t bytes, Space space) = 0;
    virtual void adopted(const void *start, size_t bytes) = 0;
    virtual void released(const void *start) = 0;
    virtual void written(const void *start, size_t bytes, const void *from = nullptr) = 0;
    virtual void discarded(const void *start, size_t bytes) = 0;
    virtual void all_written() = 0;  // by a library, which does not say what it writes
    virtual bool is_released(const void *address) = 0;
    virtual void begin_launch(const Launch &launch) = 0;
    // Whether to watch one more block of this launch. Those at the edges are offered first.
    virtual bool wants_block(const Launch &launch, uint64_t watched) = 0;
    virtual void end_launch(uint64_t watched, uint64_t blocks) = 0;
    virtual void end_run() = 0;
    // From the thread that runs a block.
    virtual void begin_block(const Launch &launch, uint64_t block) = 0;
    virtual void end_block() = 0;
    virtual void pass_barrier() = 0;
    virtual void pass_grid_barrier() = 0;
    virtual void meet(int warp, uint64_t lanes) = 0;
    virtual void meet_as_sub_group(int warp, uint64_t lanes) = 0;
    // A split barrier's two halves. Any address will do that only this phase of this barrier has.
    virtual void arrive(const void *phase) = 0;
    virtual void depart(const void *phase) = 0;
    virtual bool begin_copy(const void *to, size_t bytes) = 0;  // false if it is out of bounds
    virtual void end_copy(const void *to, size_t bytes, uint32_t site, bool by_its_thread) = 0;
};
extern Observer *observer;
extern thread_local Observer *block_observer;  // of the block that this thread runs, if that is watched

struct Mark;
struct Step;
struct WatchedTask;

// The same for the tasks of streams and graphs.
class TaskObserver {
public:
    virtual std::shared_ptr<WatchedTask> submitted(const Stream &stream, const std::vector<Mark> &after,
                                                   const char *name) = 0;
    virtual void begin_task(const std::shared_ptr<WatchedTask> &task) = 0;
    virtual void end_task(const WatchedTask &task) = 0;
    // While a graph's nodes are submitted.
    virtual void begin_graph(const std::vector<Step> &steps, const std::vector<size_t> &order) = 0;
    virtual void begin_node(size_t step) = 0;
    virtual void end_graph() = 0;
    virtual bool is_watching() const = 0;                                 // the task that is running
    virtual void used(const void *start, size_t bytes, bool writes) = 0;  // by any task but a kernel
};
extern TaskObserver *task_observer;

}  // namespace pk
