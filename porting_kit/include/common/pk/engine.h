// The engine's entry points for host code. Each returns an error code, numbered as CUDA and HIP both number them.
#pragma once

#include <stddef.h>

namespace pk {

// What lanes bring to a meeting that is a barrier. A shuffle or a vote orders no memory.
constexpr unsigned long long as_barrier = 0xba771e75ba771e75;

struct Stream;
struct Event;
struct MemoryPool;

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
    int persistingL2CacheMaxSize, accessPolicyMaxWindowSize, hostNativeAtomicSupported;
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

enum class PeerAttribute { rank, access, atomics, arrays };
int device_count();
int current_device();  // of this thread
int check_device(int device);
int set_device(int device);
int can_access_peer(int *can, int device, int peer);
int peer_attribute(int *value, PeerAttribute attribute, int device, int peer);
int enable_peer_access(int peer, unsigned flags);
int disable_peer_access(int peer);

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
int device_of(const void *address);
int symbol_range(const void *symbol, size_t offset, size_t bytes, void **address, size_t *size);
int copy(void *to, const void *from, Rectangle shape, int kind, Stream *stream, bool async);
int copy_between(void *to, int to_device, const void *from, int from_device, size_t bytes, Stream *stream, bool async);
int fill(void *to, int value, Rectangle shape, Stream *stream, unsigned element_bytes = 1);

int default_pool(MemoryPool **pool, int device);
int current_pool(MemoryPool **pool, int device);
int set_current_pool(int device, MemoryPool *pool);
int create_pool(MemoryPool **pool, int device, size_t most_bytes);
int destroy_pool(MemoryPool *pool);
int pool_attribute(MemoryPool *pool, int attribute, void *value);
int set_pool_attribute(MemoryPool *pool, int attribute, const void *value);
int trim_pool(MemoryPool *pool, size_t kept);
int set_pool_access(MemoryPool *pool, int device, int flags);
int pool_access(int *flags, MemoryPool *pool, int device);
// With no `pool`, from the current one of the stream's device.
int allocate_in_order(void **pointer, size_t bytes, MemoryPool *pool, Stream *stream);
int release_in_order(void *pointer, Stream *stream);

int bind_texture(const void *reference, unsigned long long handle, size_t offset = 0);  // of the handle in it

int create_stream(Stream **stream, unsigned flags);
Stream *thread_stream();
int stream_flags(Stream *stream, unsigned *flags);
int destroy_stream(Stream *stream);
int wait_for_stream(Stream *stream, bool poll);
int wait_for_device();  // for every one, as the engine itself needs to
int wait_for_current_device();
int stream_device(Stream *stream);
int call_host(Stream *stream, void (*function)(void *), void *data);
int call_host_once(Stream *stream, void (*function)(void *), void *data);  // and so never in a graph
int create_event(Event **event, unsigned flags);
int destroy_event(Event *event);
// In a capture these two make edges, and with `as_node` a node that uses the event itself.
int record_event(Event *event, Stream *stream, bool as_node = false);
int stream_after_event(Stream *stream, Event *event, bool as_node = false);
int wait_for_event(Event *event, bool poll);
int elapsed_time(float *milliseconds, Event *start, Event *end);

int launch(const void *kernel, Extent grid, Extent block, void **arguments, size_t shared_bytes, Stream *stream,
           bool cooperative = false);
int function_attributes(FunctionAttributes *attributes, const void *kernel);
int allow_dynamic_shared(const void *kernel, int bytes);
int resident_blocks(int *blocks, const void *kernel, int block_size, size_t shared_bytes);

}  // namespace pk
