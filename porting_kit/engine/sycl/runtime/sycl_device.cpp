// The one platform and its devices, with the limits of a real GPU.
#include <algorithm>
#include <set>

#include "adapter.h"

using namespace pk::adapter;

namespace {

constexpr ur_backend_t backend = UR_BACKEND_LEVEL_ZERO;  // under OpenCL's name, DPC++ would call OpenCL itself too

// The run's own, and the narrower ones that only Intel's GPUs have, if a kernel asks for them.
ur_result_t sub_group_sizes(Answer answer) {
    std::set<uint32_t> sizes{uint32_t(pk::record::conditions().lanes)};
    for (size_t index = 0; index < pk::pk_module.kernel_count; ++index)
        if (const size_t lanes = pk::pk_module.kernels[index].lanes; lanes && lanes < 32) sizes.insert(lanes);
    return answer.list(std::vector(sizes.begin(), sizes.end()));
}

ur_result_t figure(ur_device_info_t property, Answer answer) {
    const pk::DeviceProperties device = pk::describe_device();
    switch (property) {
        case UR_DEVICE_INFO_NAME: return answer.text(device.name);
        case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
        case UR_DEVICE_INFO_NUM_COMPUTE_UNITS: return answer(uint32_t(device.multiProcessorCount));
        case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY: return answer(uint32_t(device.clockRate / 1000));
        case UR_DEVICE_INFO_MEMORY_CLOCK_RATE: return answer(uint32_t(device.memoryClockRate / 1000));
        case UR_DEVICE_INFO_MEMORY_BUS_WIDTH: return answer(uint32_t(device.memoryBusWidth));
        case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE: return answer(uint64_t(device.l2CacheSize));
        case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE: return answer(uint64_t(device.totalConstMem));
        case UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
        case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
        case UR_DEVICE_INFO_GLOBAL_MEM_SIZE: return answer(uint64_t(device.totalGlobalMem));
        default: return answer.zero();
    }
}

// A context's handle leads to its devices.
using Devices = std::vector<ur_device_handle_t>;

}  // namespace

Devices pk::adapter::devices_of(ur_context_handle_t context) { return *reinterpret_cast<Devices *>(context); }

extern "C" {

#define SUCCEEDS(name, ...) \
    ur_result_t name(__VA_ARGS__) { return UR_RESULT_SUCCESS; }
SUCCEEDS(urLoaderInit, ur_device_init_flags_t, ur_loader_config_handle_t)
SUCCEEDS(urLoaderTearDown)
SUCCEEDS(urAdapterRelease, ur_adapter_handle_t)
SUCCEEDS(urAdapterSetLoggerCallback, ur_adapter_handle_t, ur_logger_callback_t, void *, ur_logger_level_t)
SUCCEEDS(urDeviceRetain, ur_device_handle_t)
SUCCEEDS(urDeviceRelease, ur_device_handle_t)
SUCCEEDS(urContextRetain, ur_context_handle_t)
SUCCEEDS(urContextRelease, ur_context_handle_t)

ur_result_t urAdapterGet(uint32_t room, ur_adapter_handle_t *adapters, uint32_t *count) {
    return list_only(room, adapters, count);
}

ur_result_t urAdapterGetInfo(ur_adapter_handle_t, ur_adapter_info_t property, size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    return property == UR_ADAPTER_INFO_BACKEND ? answer(backend) : answer(uint32_t(1));
}

ur_result_t urPlatformGet(ur_adapter_handle_t, uint32_t room, ur_platform_handle_t *platforms, uint32_t *count) {
    return list_only(room, platforms, count);
}

ur_result_t urPlatformGetInfo(ur_platform_handle_t, ur_platform_info_t property, size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    switch (property) {
        case UR_PLATFORM_INFO_BACKEND: return answer(backend);
        case UR_PLATFORM_INFO_ADAPTER: return answer(only<ur_adapter_handle_t>());
        case UR_PLATFORM_INFO_NAME:
        case UR_PLATFORM_INFO_VENDOR_NAME: return answer.text("porting-kit");
        default: return answer.text("");
    }
}

ur_result_t urPlatformGetBackendOption(ur_platform_handle_t, const char *, const char **option) {
    return *option = "", UR_RESULT_SUCCESS;
}

ur_result_t urDeviceGet(ur_platform_handle_t, ur_device_type_t type, uint32_t room, ur_device_handle_t *devices,
                        uint32_t *count) {
    const uint32_t found = type == UR_DEVICE_TYPE_ALL || type == UR_DEVICE_TYPE_GPU ? pk::device_count() : 0;
    for (uint32_t device = 0; devices && device < std::min(room, found); ++device) devices[device] = handle_of(device);
    return count ? *count = found : 0, UR_RESULT_SUCCESS;
}

ur_result_t urUsmP2PEnablePeerAccessExp(ur_device_handle_t device, ur_device_handle_t peer) {
    const pk::OnDevice own(number_of(device));
    return pk::enable_peer_access(number_of(peer), 0) ? UR_RESULT_ERROR_INVALID_OPERATION : UR_RESULT_SUCCESS;
}

ur_result_t urUsmP2PDisablePeerAccessExp(ur_device_handle_t device, ur_device_handle_t peer) {
    const pk::OnDevice own(number_of(device));
    return pk::disable_peer_access(number_of(peer)) ? UR_RESULT_ERROR_INVALID_OPERATION : UR_RESULT_SUCCESS;
}

ur_result_t urUsmP2PPeerAccessGetInfoExp(ur_device_handle_t, ur_device_handle_t, ur_exp_peer_info_t property,
                                         size_t room, void *to, size_t *size) {
    return Answer{room, to, size}(int(property == UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT));
}

ur_result_t urDeviceGetInfo(ur_device_handle_t, ur_device_info_t property, size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    constexpr size_t most = pk::most_threads;
    switch (property) {
        case UR_DEVICE_INFO_TYPE: return answer(UR_DEVICE_TYPE_GPU);
        case UR_DEVICE_INFO_PLATFORM: return answer(only<ur_platform_handle_t>());
        case UR_DEVICE_INFO_PARENT_DEVICE:
        case UR_DEVICE_INFO_COMPOSITE_DEVICE: return answer(ur_device_handle_t());
        case UR_DEVICE_INFO_VENDOR: return answer.text("porting-kit");
        case UR_DEVICE_INFO_EXTENSIONS: return answer.text("cl_khr_fp64 cl_khr_fp16 cl_khr_il_program");
        case UR_DEVICE_INFO_VERSION:
        case UR_DEVICE_INFO_DRIVER_VERSION:
        case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION: return answer.text("1.0");
        case UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS: return answer(uint32_t(3));
        case UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE: return answer(most);
        case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES: return answer((size_t[]){most, most, most});
        case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D: return answer((size_t[]){INT32_MAX, 65535, 65535});
        case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS: return answer(uint32_t(most / pk::record::conditions().lanes));
        case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL: return sub_group_sizes(answer);
        case UR_DEVICE_INFO_LOCAL_MEM_TYPE: return answer(UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);
        case UR_DEVICE_INFO_LOCAL_MEM_SIZE: return answer(uint64_t(most_local_memory));
        case UR_DEVICE_INFO_MAX_PARAMETER_SIZE: return answer(size_t(4096));
        case UR_DEVICE_INFO_ADDRESS_BITS: return answer(uint32_t(64));
        case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE: return answer(uint32_t(128));
        case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN: return answer(uint32_t(32));  // in bits
        case UR_DEVICE_INFO_AVAILABLE:
        case UR_DEVICE_INFO_COMPILER_AVAILABLE:
        case UR_DEVICE_INFO_LINKER_AVAILABLE:
        case UR_DEVICE_INFO_ENDIAN_LITTLE:
        case UR_DEVICE_INFO_ATOMIC_64:
        case UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP:
        case UR_DEVICE_INFO_USE_NATIVE_ASSERT: return answer(ur_bool_t(true));
        // Every flag of each.
        case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
        case UR_DEVICE_INFO_HALF_FP_CONFIG:
        case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
        case UR_DEVICE_INFO_QUEUE_PROPERTIES:
        case UR_DEVICE_INFO_USM_HOST_SUPPORT:
        case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
        case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
        case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
        case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
        case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES: return answer(~uint32_t(0));
        default: return figure(property, answer);
    }
}

ur_result_t urDeviceSelectBinary(ur_device_handle_t, const ur_device_binary_t *, uint32_t, uint32_t *selected) {
    return *selected = 0, UR_RESULT_SUCCESS;
}

ur_result_t urDeviceGetGlobalTimestamps(ur_device_handle_t, uint64_t *on_device, uint64_t *on_host) {
    for (uint64_t *time : {on_device, on_host})
        if (time) *time = pk::record::program_clock();
    return UR_RESULT_SUCCESS;
}

ur_result_t urContextCreate(uint32_t count, const ur_device_handle_t *devices, const ur_context_properties_t *,
                            ur_context_handle_t *context) {
    return *context = reinterpret_cast<ur_context_handle_t>(new Devices(devices, devices + count)), UR_RESULT_SUCCESS;
}

ur_result_t urContextGetInfo(ur_context_handle_t context, ur_context_info_t property, size_t room, void *to,
                             size_t *size) {
    const Answer answer{room, to, size};
    switch (property) {
        case UR_CONTEXT_INFO_NUM_DEVICES: return answer(uint32_t(devices_of(context).size()));
        case UR_CONTEXT_INFO_DEVICES: return answer.list(devices_of(context));
        case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
        case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT: return answer(ur_bool_t(true));
        default: return answer.zero();
    }
}
}
