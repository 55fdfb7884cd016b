// Clocks and seeds, as the program sees them. The linker's --wrap sends the program's calls here, and leaves those of
// shared libraries alone. Every run reads the same first time from each clock, so seeds agree.
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include <atomic>
#include <mutex>
#include <random>

#include "replay.h"

extern "C" {
time_t __real_time(time_t *);
clock_t __real_clock();
int __real_gettimeofday(timeval *, void *);
int __real_clock_gettime(clockid_t, timespec *);
int __real_getrusage(int, rusage *);
pid_t __real_getpid();
unsigned real_entropy(void *) asm("__real__ZNSt13random_device9_M_getvalEv");
}

namespace pk::record {
namespace {

constexpr int64_t second = 1'000'000'000, epoch = 1'700'000'000 * second + 123'456'789;

bool scripted() { return conditions().mode != Mode::plain; }

class Clock {
public:
    // Steps are about a millisecond, or some seconds on the other clock, and uneven so that ratios of times change too.
    int64_t read() {
        observe("clock");
        const std::lock_guard guard(lock_);
        const int64_t now = elapsed_, unit = conditions().other_clock ? 2 * second : 400'000;
        steps_ =
            steps_ * 6364136223846793005u + (conditions().other_clock ? 0x9E3779B97F4A7C15u : 1442695040888963407u);
        elapsed_ += unit + int64_t(steps_ >> 8) % (4 * unit);
        return epoch + now;
    }

private:
    std::mutex lock_;
    int64_t elapsed_ = 0;
    uint64_t steps_ = 1;
};

Clock wall, process, monotonic, device;

int64_t nanoseconds(clockid_t source, Clock &script) {
    if (scripted()) return script.read();
    timespec now;
    __real_clock_gettime(source, &now);
    return now.tv_sec * second + now.tv_nsec;
}

// glibc's generator, in a state of the program's own: a SYCL runtime draws from the shared one.
// Programs call rand() for each element of their input, and this takes half a mutex's time.
struct SpinLock {
    std::atomic_flag is_held = ATOMIC_FLAG_INIT;
    void lock() {
        while (is_held.test_and_set(std::memory_order_acquire)) sched_yield();
    }
    void unlock() { is_held.clear(std::memory_order_release); }
};

struct Generator {
    SpinLock lock;
    random_data data{};
    char state[128];
    Generator() { initstate_r(1, state, sizeof state, &data); }
};
Generator &generator() {
    static Generator only;
    return only;
}

}  // namespace

int64_t program_clock() { return nanoseconds(CLOCK_MONOTONIC, device); }

// See compare/times.py.
int64_t kernel_clock() {
    static const bool is_real = (observe("kernel-clock"), observe("clock"), !scripted());
    if (is_real) return program_clock();
    note_side_effect();
    static std::atomic<int64_t> readings;
    return conditions().tick * ++readings + 1;
}

extern "C" {

time_t __wrap_time(time_t *result) {
    if (!scripted()) return __real_time(result);
    observe("clock");
    // It stands still for long, since programs seed from it again and again; but a wait on it must end.
    static std::atomic<int64_t> readings;
    const time_t now = epoch / second + readings++ / 100'000;
    return result ? *result = now : now;
}

clock_t __wrap_clock() { return scripted() ? (process.read() - epoch) / 1000 + 1000 : __real_clock(); }

int __wrap_gettimeofday(timeval *result, void *zone) {
    if (!scripted() || !result) return __real_gettimeofday(result, zone);
    const int64_t now = wall.read();
    *result = {now / second, now % second / 1000};
    return 0;
}

int __wrap_clock_gettime(clockid_t source, timespec *result) {
    if (!scripted()) return __real_clock_gettime(source, result);
    const int64_t now = monotonic.read();
    *result = {now / second, now % second};
    return 0;
}

// How much memory the process has used depends on its runtime, and is no result.
int __wrap_getrusage(int who, rusage *result) {
    const int status = __real_getrusage(who, result);
    if (!scripted() || status) return status;
    const int64_t used = process.read() - epoch;
    *result = {};
    result->ru_utime = {used / second, used % second / 1000}, result->ru_maxrss = 64 << 10;
    return 0;
}

int64_t system_clock_now() asm("__wrap__ZNSt6chrono3_V212system_clock3nowEv");
int64_t system_clock_now() { return nanoseconds(CLOCK_REALTIME, wall); }

int64_t steady_clock_now() asm("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");
int64_t steady_clock_now() { return nanoseconds(CLOCK_MONOTONIC, monotonic); }

unsigned entropy(void *source) asm("__wrap__ZNSt13random_device9_M_getvalEv");
unsigned entropy(void *source) {
    static std::atomic<unsigned> draws;
    return scripted() ? std::mt19937(++draws)() : real_entropy(source);
}

double __wrap_MPI_Wtime() { return 1e-9 * nanoseconds(CLOCK_MONOTONIC, monotonic); }

pid_t __wrap_getpid() { return scripted() ? 4'194'303 : __real_getpid(); }

long __wrap_random() {
    const std::lock_guard guard(generator().lock);
    int32_t value;
    random_r(&generator().data, &value);
    return value;
}

void __wrap_srandom(unsigned seed) {
    const std::lock_guard guard(generator().lock);
    srandom_r(seed, &generator().data);
}

int __wrap_rand() { return int(__wrap_random()); }
void __wrap_srand(unsigned seed) { __wrap_srandom(seed); }
}

}  // namespace pk::record
