// The clock that kernels read.

//: clock_readings device_clock
#include <ctime>
// The device's cycles. Where SYCL cannot read them, each reading counts as about a microsecond, so that a wait ends.
inline sycl::ext::oneapi::experimental::device_global<long long> clock_readings;
inline long long device_clock() {
#if !defined(__SYCL_DEVICE_ONLY__)
    return std::clock();
#elif defined(__NVPTX__)
    return __nvvm_read_ptx_sreg_clock64();
#elif defined(__AMDGCN__)
    return __builtin_readcyclecounter();
#else
    sycl::atomic_ref<long long, sycl::memory_order::relaxed, sycl::memory_scope::device> readings(clock_readings.get());
    return 1009 * ++readings + 1;
#endif
}
