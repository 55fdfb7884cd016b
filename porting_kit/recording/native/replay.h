// A launch that has been made before, on the same memory, is not run again: what it wrote then is written now.
#pragma once

#include "recorder.h"

namespace pk::record {

// Memory that a kernel can reach.
struct Range {
    char *start;
    size_t bytes;
    bool is_hosts;    // too: pinned, managed or registered
    bool is_guarded;  // so that whoever writes it calls `note_written`
};
std::vector<Range> live_memory();  // in allocations.cpp

// repeat_counts.cpp. `key` holds all that a launch depends on but memory: its kernel, shape and arguments.
size_t count_repeat(const std::string &key);  // returns how often it has come before
void count_library_call();
void report_repeats();

// replay.cpp, whose callers take turns.
bool may_replay();

struct Replayable {
    const std::string &key;
    std::function<std::vector<Range>()> memory;  // nothing, if not all of it is known
    // Makes the launch and waits for it. False if it did more than to write that memory.
    std::function<bool()> run;
    // Whether a change in this range during the launch can only be the launch's own.
    std::function<bool(const Range &)> is_sole_writer;
    uint64_t number = 0;
};
// Returns the number of the launch that was replayed, and nothing if this one ran.
std::optional<uint64_t> run_or_replay(const Replayable &launch);
void count_kernel_time(int64_t nanoseconds);  // of launches that ran without `run_or_replay`

void note_written(const void *start, size_t bytes);
void note_all_written();

// From any thread: a kernel has printed or read a clock, which a replay would not.
void note_side_effect();
uint64_t side_effects();

}  // namespace pk::record
