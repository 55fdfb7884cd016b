// Lists the CPU several times, where the original has as many devices on the engine. So a port takes the same paths,
// but any of its kernels may use any memory. The check on the engine holds each to its own device's.
#include <algorithm>
#include <vector>

#include "hooks.h"

using namespace pk::record;

extern "C" {

ur_result_t urDeviceGet(ur_platform_handle_t platform, ur_device_type_t type, uint32_t room,
                        ur_device_handle_t *devices, uint32_t *count) {
    uint32_t found = 0;
    const ur_result_t result =
        charge(Cost::start_up, [&] { return REAL(urDeviceGet)(platform, type, room, devices, &found); });
    const uint32_t shown = found == 1 ? conditions().devices : found;
    for (uint32_t index = found; devices && index < std::min(room, shown); ++index) devices[index] = devices[0];
    return count ? *count = shown : 0, result;
}

// Intel's runtime builds no program for a context that has a device twice.
ur_result_t urContextCreate(uint32_t count, const ur_device_handle_t *devices,
                            const ur_context_properties_t *properties, ur_context_handle_t *context) {
    std::vector<ur_device_handle_t> distinct(devices, devices + count);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    return charge(Cost::start_up,
                  [&] { return REAL(urContextCreate)(distinct.size(), distinct.data(), properties, context); });
}

ur_result_t urUSMGetMemAllocInfo(ur_context_handle_t context, const void *memory, ur_usm_alloc_info_t property,
                                 size_t room, void *to, size_t *size) {
    if (property == UR_USM_ALLOC_INFO_DEVICE && conditions().devices > 1)
        Entry("unrecorded").text("what", "it asks which device has some memory, and here all are the one CPU");
    return REAL(urUSMGetMemAllocInfo)(context, memory, property, room, to, size);
}
}
