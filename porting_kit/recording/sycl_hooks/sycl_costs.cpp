// Times the Unified Runtime's start and its compiler. DPC++ calls both lazily, in the midst of the program's own code.
#include "hooks.h"

using pk::record::charge, pk::record::Cost;

extern "C" {

ur_result_t urLoaderInit(ur_device_init_flags_t flags, ur_loader_config_handle_t configuration) {
    return charge(Cost::start_up, [&] { return REAL(urLoaderInit)(flags, configuration); });
}

ur_result_t urAdapterGet(uint32_t room, ur_adapter_handle_t *adapters, uint32_t *count) {
    return charge(Cost::start_up, [&] { return REAL(urAdapterGet)(room, adapters, count); });
}

ur_result_t urPlatformGet(ur_adapter_handle_t adapter, uint32_t room, ur_platform_handle_t *platforms,
                          uint32_t *count) {
    return charge(Cost::start_up, [&] { return REAL(urPlatformGet)(adapter, room, platforms, count); });
}

ur_result_t urProgramCreateWithIL(ur_context_handle_t context, const void *code, size_t bytes,
                                  const ur_program_properties_t *properties, ur_program_handle_t *program) {
    return charge(Cost::jit, [&] { return REAL(urProgramCreateWithIL)(context, code, bytes, properties, program); });
}

ur_result_t urProgramCompile(ur_context_handle_t context, ur_program_handle_t program, const char *options) {
    return charge(Cost::jit, [&] { return REAL(urProgramCompile)(context, program, options); });
}

ur_result_t urProgramCompileExp(ur_program_handle_t program, uint32_t device_count, ur_device_handle_t *devices,
                                const char *options) {
    return charge(Cost::jit, [&] { return REAL(urProgramCompileExp)(program, device_count, devices, options); });
}

ur_result_t urKernelCreate(ur_program_handle_t program, const char *name, ur_kernel_handle_t *kernel) {
    return charge(Cost::jit, [&] { return REAL(urKernelCreate)(program, name, kernel); });
}

// Each of the rest ends in a program that can run, and so counts as one compilation.
ur_result_t urProgramBuild(ur_context_handle_t context, ur_program_handle_t program, const char *options) {
    return charge(Cost::jit, [&] { return REAL(urProgramBuild)(context, program, options); }, true);
}

ur_result_t urProgramBuildExp(ur_program_handle_t program, uint32_t device_count, ur_device_handle_t *devices,
                              const char *options) {
    return charge(Cost::jit, [&] { return REAL(urProgramBuildExp)(program, device_count, devices, options); }, true);
}

ur_result_t urProgramLink(ur_context_handle_t context, uint32_t count, const ur_program_handle_t *parts,
                          const char *options, ur_program_handle_t *program) {
    return charge(Cost::jit, [&] { return REAL(urProgramLink)(context, count, parts, options, program); }, true);
}

ur_result_t urProgramLinkExp(ur_context_handle_t context, uint32_t device_count, ur_device_handle_t *devices,
                             uint32_t count, const ur_program_handle_t *parts, const char *options,
                             ur_program_handle_t *program) {
    const auto call = [&] {
        return REAL(urProgramLinkExp)(context, device_count, devices, count, parts, options, program);
    };
    return charge(Cost::jit, call, true);
}
}
