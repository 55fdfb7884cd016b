// Ends a kernel that has faulted. Under CUDA the program goes on, and every later call returns the same error. AMD's
// runtime aborts the program instead, and the checker's state would not outlive the kernel.
#include <setjmp.h>
#include <signal.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include "observer.h"

extern "C" thread_local pk::Extent pk_thread_index, pk_block_index;

namespace pk {
namespace {

std::atomic<int> first_error{success}, threads_in_kernel{0};

struct Exit {
    const Kernel *kernel;
    sigjmp_buf place;
};
thread_local Exit *kernels_exit;

bool can_leave_kernel() { return kernels_exit && dialect() == Dialect::cuda && !observer; }

// Another block may wait for the one that failed, in a loop that never gives way.
void abort_if_stuck() {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    if (threads_in_kernel) std::abort();
}

[[noreturn]] void leave_kernel(Error error, const std::string &what) {
    if (int none = success; first_error.compare_exchange_strong(none, error)) {
        record::Entry("trap").text("kernel", kernels_exit->kernel->name).text("what", what).number("error", error);
        std::thread(abort_if_stuck).detach();
    }
    siglongjmp(kernels_exit->place, 1);
}

[[noreturn]] void trap(Error error, const std::string &reason) {
    flush_device_output();
    const Extent thread = pk_thread_index, block = pk_block_index;
    if (!sticky_error())
        std::fprintf(stderr, "block (%u,%u,%u), thread (%u,%u,%u): %s\n", block.x, block.y, block.z, thread.x, thread.y,
                     thread.z, reason.c_str());
    if (can_leave_kernel()) leave_kernel(error, "stopped: " + reason);
    std::abort();
}

}  // namespace

int sticky_error() { return first_error.load(std::memory_order_relaxed); }

void run_until_trap(const Kernel &kernel, const std::function<void()> &blocks) {
    Exit exit{&kernel, {}};
    ++threads_in_kernel;
    if (!sigsetjmp(exit.place, 0)) kernels_exit = &exit, blocks();
    kernels_exit = nullptr;
    --threads_in_kernel;
}

void leave_kernel_if_trapped() {
    if (sticky_error()) siglongjmp(kernels_exit->place, 1);
}

void trap_illegal_address() {
    if (!can_leave_kernel()) return;
    // The handler never returns, so this undoes what its entry did.
    sigset_t blocked;
    sigemptyset(&blocked), sigaddset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
    open_device_memory_to_worker();
    leave_kernel(illegal_address, "made a bad memory access");
}

extern "C" {

void pk_trap(const char *reason) { trap(launch_failure, reason); }

void pk_trap_at(int error, const char *file, unsigned line, const char *reason) {
    trap(Error(error), std::string(file) + ":" + std::to_string(line) + ": " + reason);
}

void pk_trap_host_function() { trap(illegal_address, "it calls a host function, through a pointer or a virtual call"); }

void pk_assert_fail(const char *condition, const char *file, unsigned line, const char *) {
    trap(failed_assertion, std::string(file) + ":" + std::to_string(line) + ": assertion `" + condition + "` failed");
}
}

}  // namespace pk
