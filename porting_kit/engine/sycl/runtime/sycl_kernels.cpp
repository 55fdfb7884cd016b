// Programs, kernels and launches. Every kernel is linked in already, so there is nothing to build.
#include <algorithm>
#include <string>

#include "accessors.h"
#include "adapter.h"
#include "launch_sites.h"

using namespace pk::adapter;

struct ur_kernel_handle_t_ : Counted {
    const pk::Kernel *kernel;
    ur_program_handle_t program;                       // which is its context's handle
    std::vector<std::string> arguments;                // of a local accessor, its size
    std::vector<std::pair<char *, size_t>> discarded;  // by the next launch's accessors
    std::vector<pk::Permission> permissions;           // of those
};

namespace {

constexpr size_t chosen_group = 256, local_gap = 256;

ur_result_t set_argument(ur_kernel_handle_t kernel, uint32_t index, const void *value, size_t bytes) {
    if (index >= kernel->arguments.size()) return UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    std::memcpy(kernel->arguments[index].data(), value, std::min(bytes, kernel->arguments[index].size()));
    return UR_RESULT_SUCCESS;
}

// For a launch that leaves it to the device.
pk::Extent choose_group(const size_t *global) {
    unsigned sizes[3], room = chosen_group;
    for (int axis = 0; axis < 3; room /= sizes[axis++])
        for (sizes[axis] = room; global[axis] % sizes[axis];) --sizes[axis];
    return {sizes[0], sizes[1], sizes[2]};
}

pk::Permission permission_of(const pk::record::Accessor &accessor, char *buffer) {
    if (!accessor.is_recognised()) return {pk::Permission::read_write, buffer};
    const auto mode = accessor.mode == accessor.read ? pk::Permission::read_only : pk::Permission::read_write;
    if (!accessor.is_ranged()) return {mode, buffer};
    return {mode, buffer, true, accessor.rows_from(buffer), {accessor.range[0], accessor.range[1], accessor.range[2]}};
}

int enqueue_launch(const ur_kernel_handle_t_ &given, const std::vector<pk::Permission> &permissions,
                   const size_t *global, pk::Extent block, pk::Stream *stream) {
    const pk::Kernel &kernel = *given.kernel;
    std::vector<pk::LocalPart> parts(kernel.parameter_count);
    std::vector<void *> values;
    size_t asked = kernel.static_shared, laid_out = 0;
    for (size_t index = 0; index < kernel.parameter_count; ++index) {
        values.push_back(const_cast<char *>(given.arguments[index].data()));
        if (!kernel.parameters[index].local_name) continue;
        size_t bytes;
        std::memcpy(&bytes, values.back(), sizeof bytes);
        // With a gap after each, so that an index past one does not land in the next.
        values.back() = &(parts[index] = {uint32_t(laid_out), uint32_t(bytes)});
        asked += bytes, laid_out += (bytes / local_gap + 2) * local_gap;
    }
    if (asked > most_local_memory)
        return pk::refuse_launch(&kernel, pk::invalid_value,
                                 "it needs " + std::to_string(asked) + " bytes of local memory, and a GPU gives " +
                                     std::to_string(most_local_memory));
    const auto groups = [&](int axis, unsigned size) { return unsigned(std::min<size_t>(global[axis] / size, ~0u)); };
    const pk::Extent grid{groups(0, block.x), groups(1, block.y), groups(2, block.z)};
    return pk::launch_with(permissions, &kernel, grid, block, values.data(), laid_out, stream, false);
}

}  // namespace

extern "C" {

ur_result_t urProgramCreateWithIL(ur_context_handle_t context, const void *, size_t, const ur_program_properties_t *,
                                  ur_program_handle_t *program) {
    return *program = reinterpret_cast<ur_program_handle_t>(context), UR_RESULT_SUCCESS;
}

ur_result_t urProgramBuildExp(ur_program_handle_t, uint32_t, ur_device_handle_t *, const char *) {
    return UR_RESULT_SUCCESS;
}
ur_result_t urProgramRetain(ur_program_handle_t) { return UR_RESULT_SUCCESS; }
ur_result_t urProgramRelease(ur_program_handle_t) { return UR_RESULT_SUCCESS; }

ur_result_t urProgramGetInfo(ur_program_handle_t program, ur_program_info_t property, size_t room, void *to,
                             size_t *size) {
    const auto context = reinterpret_cast<ur_context_handle_t>(program);
    const Answer answer{room, to, size};
    switch (property) {
        case UR_PROGRAM_INFO_NUM_DEVICES: return answer(uint32_t(devices_of(context).size()));
        case UR_PROGRAM_INFO_DEVICES: return answer.list(devices_of(context));
        case UR_PROGRAM_INFO_CONTEXT: return answer(context);
        default: return answer.zero();
    }
}

ur_result_t urKernelCreate(ur_program_handle_t program, const char *name, ur_kernel_handle_t *made) {
    const auto lock = pk::lock_runtime();
    const pk::Kernel *const first = pk::pk_module.kernels, *const last = first + pk::pk_module.kernel_count;
    const pk::Kernel *kernel = std::find_if(first, last, [&](auto &own) { return !std::strcmp(own.mangled, name); });
    if (kernel == last) {
        pk::record::Entry("unrecorded").text("what", "a library launches a kernel of its own, which the engine lacks");
        std::_Exit(0);
    }
    pk::register_kernel({0, 0, ""}, kernel, name);
    *made = new ur_kernel_handle_t_{{}, kernel, program};
    for (size_t index = 0; index < kernel->parameter_count; ++index)
        (*made)->arguments.emplace_back(kernel->parameters[index].bytes, '\0');
    return UR_RESULT_SUCCESS;
}

ur_result_t urKernelRetain(ur_kernel_handle_t kernel) { return retain(kernel); }
ur_result_t urKernelRelease(ur_kernel_handle_t kernel) { return let_go(kernel); }

ur_result_t urKernelGetInfo(ur_kernel_handle_t kernel, ur_kernel_info_t property, size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    switch (property) {
        case UR_KERNEL_INFO_FUNCTION_NAME: return answer.text(kernel->kernel->mangled);
        case UR_KERNEL_INFO_NUM_ARGS: return answer(uint32_t(kernel->arguments.size()));
        case UR_KERNEL_INFO_CONTEXT:
        case UR_KERNEL_INFO_PROGRAM: return answer(kernel->program);
        default: return answer.zero();
    }
}

ur_result_t urKernelGetGroupInfo(ur_kernel_handle_t kernel, ur_device_handle_t, ur_kernel_group_info_t property,
                                 size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    switch (property) {
        case UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE: return answer(pk::most_threads);
        case UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE: return answer(kernel->kernel->static_shared);
        case UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer(size_t(pk::warp_lanes()));
        default: return answer.zero();
    }
}

ur_result_t urKernelGetSubGroupInfo(ur_kernel_handle_t kernel, ur_device_handle_t, ur_kernel_sub_group_info_t property,
                                    size_t room, void *to, size_t *size) {
    const Answer answer{room, to, size};
    const uint32_t required = kernel->kernel->lanes, lanes = required ? required : pk::warp_lanes();
    switch (property) {
        case UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE: return answer(lanes);
        case UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS: return answer(uint32_t(pk::most_threads / lanes));
        case UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL: return answer(required);
        default: return answer.zero();
    }
}

ur_result_t urKernelSetExecInfo(ur_kernel_handle_t, ur_kernel_exec_info_t, size_t,
                                const ur_kernel_exec_info_properties_t *, const void *) {
    return UR_RESULT_SUCCESS;
}

ur_result_t urKernelSetArgValue(ur_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                const ur_kernel_arg_value_properties_t *, const void *value) {
    if (char *const buffer = std::exchange(pk::record::buffer_just_passed, nullptr)) {
        const auto &accessor = pk::record::Accessor::with_range_at(value);
        for (const auto &row : accessor.discarded(buffer)) kernel->discarded.push_back(row);
        kernel->permissions.push_back(permission_of(accessor, buffer));
    }
    return set_argument(kernel, index, value, bytes);
}

ur_result_t urKernelSetArgPointer(ur_kernel_handle_t kernel, uint32_t index, const ur_kernel_arg_pointer_properties_t *,
                                  const void *pointer) {
    return set_argument(kernel, index, &pointer, sizeof pointer);
}

ur_result_t urKernelSetArgLocal(ur_kernel_handle_t kernel, uint32_t index, size_t bytes,
                                const ur_kernel_arg_local_properties_t *) {
    return set_argument(kernel, index, &bytes, sizeof bytes);
}

ur_result_t urEnqueueKernelLaunch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
                                  const size_t *offset, const size_t *global, const size_t *local, uint32_t properties,
                                  const ur_kernel_launch_property_t *property_list, uint32_t waits,
                                  const ur_event_handle_t *wait_list, ur_event_handle_t *event) {
    const auto discarded = std::exchange(kernel->discarded, {});
    auto permissions = std::exchange(kernel->permissions, {});
    size_t items[3] = {1, 1, 1}, sizes[3] = {1, 1, 1};
    std::copy_n(global, dimensions, items);
    if (local) std::copy_n(local, dimensions, sizes);
    if ((offset && std::any_of(offset, offset + dimensions, [](size_t own) { return own; })) || properties) {
        pk::record::Entry("unrecorded").text("what", "a launch has an offset or a property that the engine lacks");
        return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    pk::record::note_launch_site(kernel->kernel->name);
    return submit(queue, {waits, wait_list}, event, false, [&](pk::Stream *stream) -> int {
        for (const auto &[start, bytes] : discarded) enqueue_discard(start, bytes, stream);
        if (!items[0] || !items[1] || !items[2]) return pk::success;
        for (int axis = 0; axis < 3; ++axis)
            if (!sizes[axis] || items[axis] % sizes[axis])
                return pk::refuse_launch(kernel->kernel, pk::invalid_configuration,
                                         "its range is not a multiple of its work-group's");
        const pk::Extent asked{unsigned(sizes[0]), unsigned(sizes[1]), unsigned(sizes[2])};
        for (const pk::Permission &barred : barred_from(context_of(queue))) permissions.push_back(barred);
        return enqueue_launch(*kernel, permissions, items, local ? asked : choose_group(items), stream);
    });
}
}
