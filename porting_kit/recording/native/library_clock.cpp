// The time of day, as a shared library of the machine's sees it. The linker's --wrap does not reach there, and a
// library such as HDF5 stamps the files that it writes.
#include <sys/time.h>

#include <atomic>
#include <cstdlib>
#include <ctime>

#include "recorder.h"

extern "C" char __executable_start, etext;
extern "C" int __real_clock_gettime(clockid_t, timespec *);

namespace pk::record {
namespace {

// As MPI starts and ends, its transports measure the processor's clock against this one, and set deadlines by it.
std::atomic<bool> is_real;
template <class Call> int with_real_clock(Call call) {
    is_real = true;
    const int status = call();
    return is_real = false, status;
}

// It stands still for long, so that every run writes the same; but a wait on it must end.
timespec time_of_day(const void *caller) {
    constexpr time_t some_day = 1'700'000'000;
    constexpr int64_t most_readings = 100'000;
    static const bool is_held = std::getenv("PK_HOLDS_LIBRARY_CLOCK");
    static std::atomic<int64_t> readings;
    timespec now{some_day, 0};
    if (!is_held || is_real || (caller >= &__executable_start && caller < &etext) || readings++ >= most_readings)
        __real_clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

}  // namespace

bool is_in_mpi_setup() { return is_real; }

extern "C" {

[[gnu::weak]] int __real_MPI_Init(int *, char ***), __real_MPI_Init_thread(int *, char ***, int, int *),
    __real_MPI_Finalize();
int __wrap_MPI_Init(int *count, char ***words) {
    return with_real_clock([=] { return __real_MPI_Init(count, words); });
}
int __wrap_MPI_Init_thread(int *count, char ***words, int wanted, int *given) {
    return with_real_clock([=] { return __real_MPI_Init_thread(count, words, wanted, given); });
}
int __wrap_MPI_Finalize() { return with_real_clock(__real_MPI_Finalize); }

// Weak, since a program may have functions of these names itself.
[[gnu::weak]] time_t library_time(time_t *result) asm("time");
[[gnu::weak]] int library_gettimeofday(timeval *result, void *) asm("gettimeofday");

time_t library_time(time_t *result) {
    const time_t now = time_of_day(__builtin_return_address(0)).tv_sec;
    return result ? *result = now : now;
}

int library_gettimeofday(timeval *result, void *) {
    const timespec now = time_of_day(__builtin_return_address(0));
    if (result) *result = {now.tv_sec, now.tv_nsec / 1000};
    return 0;
}
}

}  // namespace pk::record
