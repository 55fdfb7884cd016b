// Errors, and the device's properties and settings.
#include <cstdio>
#include <cstring>

#include "calls.h"
#include "pk/images.h"

namespace {

hipDeviceProp_t properties() {
    const pk::DeviceProperties ours = pk::describe_device();
    hipDeviceProp_t theirs{};
#define SAME(field) theirs.field = ours.field
#define EACH(field) std::memcpy(theirs.field, ours.field, sizeof theirs.field)
    EACH(name), EACH(maxThreadsDim), EACH(maxGridSize), EACH(maxTexture2D), EACH(maxTexture3D);
    EACH(maxTexture1DLayered), EACH(maxTexture2DLayered), SAME(maxTexture1D), SAME(surfaceAlignment);
    SAME(totalGlobalMem), SAME(sharedMemPerBlock), SAME(sharedMemPerBlockOptin), SAME(sharedMemPerMultiprocessor);
    SAME(totalConstMem), SAME(memPitch), SAME(textureAlignment), SAME(major), SAME(minor), SAME(multiProcessorCount);
    SAME(warpSize), SAME(regsPerBlock), SAME(regsPerMultiprocessor), SAME(maxThreadsPerBlock);
    SAME(maxThreadsPerMultiProcessor), SAME(maxBlocksPerMultiProcessor), SAME(clockRate), SAME(memoryClockRate);
    SAME(memoryBusWidth), SAME(l2CacheSize), SAME(pciBusID), SAME(pciDeviceID), SAME(pciDomainID), SAME(ECCEnabled);
    SAME(asyncEngineCount), SAME(deviceOverlap), SAME(concurrentKernels), SAME(canMapHostMemory),
        SAME(unifiedAddressing);
    SAME(managedMemory), SAME(concurrentManagedAccess), SAME(cooperativeLaunch), SAME(memoryPoolsSupported);
    SAME(persistingL2CacheMaxSize), SAME(accessPolicyMaxWindowSize), SAME(hostNativeAtomicSupported);
    theirs.texturePitchAlignment = ours.textureAlignment;
    theirs.maxSharedMemoryPerMultiProcessor = ours.sharedMemPerMultiprocessor;
    std::snprintf(theirs.gcnArchName, sizeof theirs.gcnArchName, "%s", pk::target()->name);
    return theirs;
}

int attribute_of(int *value, hipDeviceAttribute_t attribute) {
    const pk::DeviceProperties device = pk::describe_device();
    switch (attribute) {
#define PK_ATTRIBUTE_ROW(cuda, number, name, field) \
    case hipDeviceAttribute##name: return pk::hip::give(value, device.field);
#include "pk/attributes.inc"
        case hipDeviceAttributeImageSupport: return pk::hip::give(value, pk::has_texture_units());
        default: return pk::invalid_value;
    }
}

bool is_amds(hipLimit_t limit) { return limit == hipLimitStackSize || limit == hipLimitMallocHeapSize; }

}  // namespace

extern "C" const char *hipGetErrorName(hipError_t error) { return pk::error_name(error); }
extern "C" const char *hipGetErrorString(hipError_t error) { return pk::error_text(error); }
extern "C" hipError_t hipGetLastError() { return hipError_t(pk::last_error(true)); }
extern "C" hipError_t hipPeekAtLastError() { return hipError_t(pk::last_error(false)); }

CALL(hipInit, (unsigned flags), return flags ? invalid_value : success;)
CALL(hipGetDeviceCount, (int *count), return give(count, device_count());)
CALL(hipGetDevice, (int *device), return give(device, current_device());)
CALL(hipSetDevice, (int device), return set_device(device);)
CALL(hipDeviceGet, (hipDevice_t *handle, int device), return check_device(device) ?: give(handle, device);)
CALL(hipChooseDevice, (int *device, const hipDeviceProp_t *), return give(device, 0);)
CALL(hipDeviceCanAccessPeer, (int *can, int device, int peer), return can_access_peer(can, device, peer);)
CALL(hipDeviceEnablePeerAccess, (int peer, unsigned flags), return enable_peer_access(peer, flags);)
CALL(hipDeviceDisablePeerAccess, (int peer), return disable_peer_access(peer);)
CALL(hipDeviceGetP2PAttribute, (int *value, hipDeviceP2PAttr attribute, int device, int peer),
     return peer_attribute(value, PeerAttribute(attribute), device, peer);)
CALL(hipSetDeviceFlags, (unsigned flags),
     const unsigned known = hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax;
     return flags & ~known || __builtin_popcount(flags & hipDeviceScheduleMask) > 1 ? invalid_value : success;)
CALL(hipGetDeviceProperties, (hipDeviceProp_t *found, int device), return check_device(device) ?: give(found, properties());)
CALL(hipDeviceGetAttribute, (int *value, hipDeviceAttribute_t attribute, int device),
     return check_device(device) ?: attribute_of(value, attribute);)
CALL(hipDeviceGetName, (char *name, int room, hipDevice_t device),
     return check_device(device) ?: (std::snprintf(name, room, "%s", describe_device().name), success);)
CALL(hipDeviceTotalMem, (size_t *bytes, hipDevice_t device), return check_device(device) ?: give(bytes, describe_device().totalGlobalMem);)
CALL(hipDeviceSynchronize, (), return wait_for_current_device();)
CALL(hipDeviceReset, (), return reset_device();)
CALL(hipDeviceSetLimit, (hipLimit_t limit, size_t value), return is_amds(limit) ? set_limit(limit, value) : hipErrorUnsupportedLimit;)
CALL(hipDeviceGetLimit, (size_t *value, hipLimit_t limit), return is_amds(limit) ? get_limit(value, limit) : hipErrorUnsupportedLimit;)
CALL(hipDeviceSetCacheConfig, (hipFuncCache_t), return success;)
CALL(hipDeviceGetCacheConfig, (hipFuncCache_t *config), return give(config, hipFuncCachePreferNone);)
CALL(hipDeviceSetSharedMemConfig, (hipSharedMemConfig), return success;)
CALL(hipDeviceGetSharedMemConfig, (hipSharedMemConfig *config), return give(config, hipSharedMemBankSizeFourByte);)
CALL(hipDriverGetVersion, (int *version), return give(version, HIP_VERSION + runtime_version() % 10000);)
CALL(hipRuntimeGetVersion, (int *version), return hipDriverGetVersion(version);)
CALL(hipProfilerStart, (), return hipErrorNotSupported;)
CALL(hipProfilerStop, (), return hipErrorNotSupported;)
