// What the engine tells the checker or the counter, in a program that is built with one.
#pragma once

#include "runtime.h"

namespace pk {

class Observer {
public:
    // From the host.
    virtual void allocated(const void *start, size_t bytes, Space space) {}
    virtual void adopted(const void *start, size_t bytes) {}
    virtual void released(const void *start) {}
    virtual void written(const void *start, size_t bytes, const void *from = nullptr) {}
    virtual void discarded(const void *start, size_t bytes) {}
    virtual void all_written() {}  // by a library, which does not say what it writes
    virtual bool is_released(const void *address) { return false; }
    virtual void begin_launch(const Launch &launch) {}
    // Whether to watch one more block of this launch. Those at the edges are offered first.
    virtual bool wants_block(const Launch &launch, uint64_t watched) { return false; }
    virtual uint64_t rivals_wanted(const Launch &launch) { return 0; }  // of those blocks, to run in turns
    virtual void end_launch(uint64_t watched, uint64_t blocks) {}
    virtual void replayed(const Launch &launch, uint64_t earlier) {}  // in place of those, with the number of its like
    virtual void end_run() {}
    // From the thread that runs a block.
    virtual void begin_block(const Launch &launch, uint64_t block) {}
    virtual void end_block() {}
    virtual void pass_barrier() {}
    virtual void pass_grid_barrier() {}
    virtual void meet(int warp, uint64_t lanes) {}
    virtual void meet_as_sub_group(int warp, uint64_t lanes) {}
    // A split barrier's two halves. Any address will do that only this phase of this barrier has.
    virtual void arrive(const void *phase) {}
    virtual void depart(const void *phase) {}
    virtual bool begin_copy(const void *to, size_t bytes) { return true; }  // false if it is out of bounds
    virtual void end_copy(const void *to, size_t bytes, uint32_t site, bool by_its_thread) {}
};
extern Observer *observer;
extern thread_local Observer *block_observer;  // of the block that this thread runs, if that is watched

// Shared memory is thread-local, so blocks that run together need a thread each.
void run_on_own_thread(const Launch &launch, uint64_t block);
// rivals.cpp
void run_as_rivals(Launch launch, const std::vector<uint64_t> &blocks);
void give_way_to_rivals(bool is_contested);  // ahead of each access of such a block

struct Mark;
struct Step;
struct WatchedTask;

// The same for the tasks of streams and graphs.
class TaskObserver {
public:
    virtual std::shared_ptr<WatchedTask> submitted(const Stream &stream, const std::vector<Mark> &after,
                                                   const char *name) {
        return nullptr;
    }
    virtual void begin_task(const std::shared_ptr<WatchedTask> &task) {}
    virtual void end_task(const WatchedTask &task) {}
    // While a graph's nodes are submitted.
    virtual void begin_graph(const std::vector<Step> &steps, const std::vector<size_t> &order) {}
    virtual void begin_node(size_t step) {}
    virtual void end_graph() {}
    virtual bool is_watching() const { return false; }                  // the task that is running
    virtual void used(const void *start, size_t bytes, bool writes) {}  // by any task but a kernel
};
extern TaskObserver *task_observer;

}  // namespace pk
