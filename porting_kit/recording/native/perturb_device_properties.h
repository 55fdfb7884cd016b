// Another description of the device, to find which of a program's outputs describe it.
#pragma once

#include <type_traits>

namespace pk::record {

template <class Properties, class Change> void change_if_present(Properties &properties, Change change) {
    if constexpr (std::is_invocable_v<Change, Properties &>) change(properties);
}

// Changes each figure that differs between real devices. Those that size a launch stay usable.
template <class Properties> void perturb_device_properties(Properties &properties) {
// Vendors add and remove fields from one release to the next.
#define CHANGE(field, how) \
    change_if_present(properties, [](auto &p) -> decltype(void(p.field)) { p.field = p.field how; })
#define HALVE(field) CHANGE(field, / 2)
    CHANGE(totalGlobalMem, *3 + (5 << 20));
    HALVE(sharedMemPerBlock), HALVE(sharedMemPerBlockOptin), HALVE(sharedMemPerMultiprocessor), HALVE(totalConstMem);
    HALVE(memPitch), HALVE(textureAlignment), HALVE(l2CacheSize), HALVE(memoryBusWidth);
    HALVE(persistingL2CacheMaxSize), HALVE(accessPolicyMaxWindowSize), CHANGE(hostNativeAtomicSupported, == 0);
    HALVE(maxThreadsPerBlock), HALVE(maxThreadsPerMultiProcessor), HALVE(maxBlocksPerMultiProcessor);
    HALVE(maxThreadsDim[0]), HALVE(maxThreadsDim[1]), HALVE(maxThreadsDim[2]);
    HALVE(maxGridSize[0]), HALVE(maxGridSize[1]), HALVE(maxGridSize[2]);
    HALVE(regsPerBlock), HALVE(regsPerMultiprocessor), HALVE(clockRate), HALVE(memoryClockRate);
    CHANGE(major, +2), CHANGE(minor, +3), CHANGE(asyncEngineCount, +2), CHANGE(ECCEnabled, == 0);
    CHANGE(pciBusID, +2), CHANGE(pciDeviceID, +2), CHANGE(pciDomainID, +2);
    CHANGE(multiProcessorCount, *2 + 1), CHANGE(warpSize, ^96);
#undef HALVE
#undef CHANGE
}

}  // namespace pk::record
