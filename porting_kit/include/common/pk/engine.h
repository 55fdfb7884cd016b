// The engine's entry points for host code. Each returns an error code, numbered as CUDA and HIP both number them.
#pragma once

#include <stddef.h>

namespace pk {

// What lanes bring to a meeting that is a barrier. A shuffle or a vote orders no memory.
constexpr unsigned long long as_barrier = 0xba771e75ba771e75;

struct Stream;
struct Event;

enum class Dialect { cuda, hip, sycl };
enum class Space { device, managed, pinned };

struct Extent {
    unsigned x, y, z;
};

struct Rectangle {
    size_t width, height, to_pitch, from_pitch;
};

struct DeviceProperties {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, totalConstMem;
    size_t memPitch, textureAlignment;
    int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor;
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
    int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, pciBusID, pciDeviceID, pciDomainID;
    int asyncEngineCount, deviceOverlap, concurrentKernels, canMapHostMemory, unifiedAddressing, managedMemory;
    int concurrentManagedAccess, integrated, computeMode, kernelExecTimeoutEnabled, ECCEnabled, cooperativeLaunch;
    int isMultiGpuBoard, tccDriver, pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables,
        streamPrioritiesSupported;
    int computePreemptionSupported, cooperativeMultiDeviceLaunch, memoryPoolsSupported;
    int maxTexture1D = 131072, maxTexture2D[2] = {131072, 65536}, maxTexture3D[3] = {16384, 16384, 16384};
    int maxTexture1DLayered[2] = {32768, 2048}, maxTexture2DLayered[3] = {32768, 32768, 2048}, surfaceAlignment = 512;
};

struct FunctionAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

int fail(int error);
int last_error(bool clear);
int sticky_error();  // of a kernel that has faulted
const char *error_name(int error);
const char *error_text(int error);

DeviceProperties describe_device();
int runtime_version();
int memory_info(size_t *free, size_t *total);
int set_limit(int limit, size_t value);
int get_limit(size_t *value, int limit);
int reset_device();

int allocate(void **pointer, size_t bytes, Space space);
int release(void *pointer, bool pinned);
int register_host(void *pointer, size_t bytes);
int unregister_host(void *pointer);
int map_host(void **device, void *host);
int memory_type(const void *address);  // as CUDA and HIP number them
int symbol_range(const void *symbol, size_t offset, size_t bytes, void **address, size_t *size);
int copy(void *to, const void *from, Rectangle shape, int kind, Stream *stream, bool async);
int fill(void *to, int value, Rectangle shape, Stream *stream);

int bind_texture(const void *reference, unsigned long long handle, size_t offset = 0);  // of the handle in it

int create_stream(Stream **stream, unsigned flags);
Stream *thread_stream();
int stream_flags(Stream *stream, unsigned *flags);
int destroy_stream(Stream *stream);
int wait_for_stream(Stream *stream, bool poll);
int wait_for_device();
int call_host(Stream *stream, void (*function)(void *), void *data);
int create_event(Event **event, unsigned flags);
int destroy_event(Event *event);
int record_event(Event *event, Stream *stream);
int wait_for_event(Event *event, bool poll);
int stream_after_event(Stream *stream, Event *event);
int elapsed_time(float *milliseconds, Event *start, Event *end);

int launch(const void *kernel, Extent grid, Extent block, void **arguments, size_t shared_bytes, Stream *stream,
           bool cooperative = false);
int function_attributes(FunctionAttributes *attributes, const void *kernel);
int allow_dynamic_shared(const void *kernel, int bytes);
int resident_blocks(int *blocks, const void *kernel, int block_size, size_t shared_bytes);

}  // namespace pk
