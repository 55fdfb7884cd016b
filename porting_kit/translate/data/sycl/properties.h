// What a program can ask about the device.

//: warp_lanes
constexpr int warp_lanes = 32;

//: device_properties describe
#include <algorithm>
#include <cstdio>
// What SYCL can tell of a device. The other figures are typical ones.
struct device_properties {
    char name[256];
    int multiProcessorCount, maxThreadsPerBlock;
    size_t totalGlobalMem;  //? totalGlobalMem
    size_t sharedMemPerBlock;  //? sharedMemPerBlock
    size_t sharedMemPerBlockOptin;  //? sharedMemPerBlockOptin
    size_t sharedMemPerMultiprocessor;  //? sharedMemPerMultiprocessor
    int clockRate;  //? clockRate
    int l2CacheSize;  //? l2CacheSize
    int managedMemory;  //? managedMemory
    int concurrentManagedAccess;  //? concurrentManagedAccess
    int canMapHostMemory;  //? canMapHostMemory
    int ECCEnabled;  //? ECCEnabled
    int major = 8;  //? major
    int minor = 0;  //? minor
    int warpSize = warp_lanes;  //? warpSize
    int maxThreadsDim[3] = {1024, 1024, 64};  //? maxThreadsDim
    int maxGridSize[3] = {2147483647, 65535, 65535};  //? maxGridSize
    int maxThreadsPerMultiProcessor = 2048;  //? maxThreadsPerMultiProcessor
    int maxBlocksPerMultiProcessor = 32;  //? maxBlocksPerMultiProcessor
    int regsPerBlock = 65536;  //? regsPerBlock
    int regsPerMultiprocessor = 65536;  //? regsPerMultiprocessor
    size_t totalConstMem = 65536;  //? totalConstMem
    size_t memPitch = 2147483647;  //? memPitch
    size_t textureAlignment = 512;  //? textureAlignment
    int memoryClockRate = 1000000;  //? memoryClockRate
    int memoryBusWidth = 64;  //? memoryBusWidth
    int pciBusID = 0;  //? pciBusID
    int pciDeviceID = 0;  //? pciDeviceID
    int pciDomainID = 0;  //? pciDomainID
    int asyncEngineCount = 1;  //? asyncEngineCount
    int deviceOverlap = 1;  //? deviceOverlap
    int concurrentKernels = 1;  //? concurrentKernels
    int unifiedAddressing = 1;  //? unifiedAddressing
    int integrated = 0;  //? integrated
    int computeMode = 0;  //? computeMode
    int kernelExecTimeoutEnabled = 0;  //? kernelExecTimeoutEnabled
    int cooperativeLaunch = 1;  //? cooperativeLaunch
    int maxTexture1D = 131072;  //? maxTexture1D
    int maxTexture2D[2] = {131072, 65536};  //? maxTexture2D
    int maxTexture3D[3] = {16384, 16384, 16384};  //? maxTexture3D
    int maxTexture1DLayered[2] = {32768, 2048};  //? maxTexture1DLayered
    int maxTexture2DLayered[3] = {32768, 32768, 2048};  //? maxTexture2DLayered
    int isMultiGpuBoard = 0;  //? isMultiGpuBoard
    int tccDriver = 0;  //? tccDriver
    int pageableMemoryAccess = 0;  //? pageableMemoryAccess
    int pageableMemoryAccessUsesHostPageTables = 0;  //? pageableMemoryAccessUsesHostPageTables
    int streamPrioritiesSupported = 0;  //? streamPrioritiesSupported
    int computePreemptionSupported = 0;  //? computePreemptionSupported
    int cooperativeMultiDeviceLaunch = 0;  //? cooperativeMultiDeviceLaunch
    int memoryPoolsSupported = 1;  //? memoryPoolsSupported
    int persistingL2CacheMaxSize = 3 << 20;  //? persistingL2CacheMaxSize
    int accessPolicyMaxWindowSize = 128 << 20;  //? accessPolicyMaxWindowSize
    int hostNativeAtomicSupported = 0;  //? hostNativeAtomicSupported
    int surfaceAlignment = 512;  //? surfaceAlignment
};
inline device_properties describe(const sycl::device &device) {
    namespace info = sycl::info::device;
    device_properties p{};
    std::snprintf(p.name, sizeof p.name, "%s", device.get_info<info::name>().c_str());
    p.multiProcessorCount = device.get_info<info::max_compute_units>();
    p.maxThreadsPerBlock = std::min<size_t>(device.get_info<info::max_work_group_size>(), 1024);
    p.totalGlobalMem = device.get_info<info::global_mem_size>();  //? totalGlobalMem
    p.sharedMemPerBlock = sycl::min(size_t(device.get_info<info::local_mem_size>()), size_t(48) << 10);  //? sharedMemPerBlock
    p.sharedMemPerBlockOptin = device.get_info<info::local_mem_size>();  //? sharedMemPerBlockOptin
    p.sharedMemPerMultiprocessor = device.get_info<info::local_mem_size>();  //? sharedMemPerMultiprocessor
    p.clockRate = device.get_info<info::max_clock_frequency>() * 1000;  //? clockRate
    p.l2CacheSize = device.get_info<info::global_mem_cache_size>();  //? l2CacheSize
    p.managedMemory = device.has(sycl::aspect::usm_shared_allocations);  //? managedMemory
    p.concurrentManagedAccess = device.has(sycl::aspect::usm_atomic_shared_allocations);  //? concurrentManagedAccess
    p.canMapHostMemory = device.has(sycl::aspect::usm_host_allocations);  //? canMapHostMemory
    p.ECCEnabled = device.get_info<info::error_correction_support>();  //? ECCEnabled
    return p;
}

//: kernel_attributes
// Typical figures: SYCL can ask only about a kernel that has a name.
struct kernel_attributes {
    size_t sharedSizeBytes = 0, constSizeBytes = 0, localSizeBytes = 0;
    int maxThreadsPerBlock = describe(q.get_device()).maxThreadsPerBlock, maxDynamicSharedSizeBytes = 49152;
    int numRegs = 32, ptxVersion = 80, binaryVersion = 80;
};

//: typical_limit
// The stack, printf's buffer and the heap. No cache is set aside.
inline size_t typical_limit(int limit) { return limit == 0 ? 1024 : limit == 1 ? 1 << 20 : limit == 2 ? 8 << 20 : 0; }

//: resident_groups
#include <algorithm>
// How many work-groups a compute unit may hold at once.
inline int resident_groups(int group_size) { return std::min(32, 2048 / group_size); }  //? !syncs-grid
inline int resident_groups(int) { return 1; }  //? syncs-grid

//: suggest_launch
inline void suggest_launch(int *groups, int *group_size, int limit = 0) {
    const device_properties device = describe(q.get_device());
    *group_size = limit > 0 ? std::min(limit, device.maxThreadsPerBlock) : device.maxThreadsPerBlock;
    *groups = device.multiProcessorCount * resident_groups(*group_size);
}
