// Launches, what can be asked of a kernel, and the hooks that clang's host code calls.
#include <algorithm>
#include <string>

#include "calls.h"

namespace {

pk::Extent extent(dim3 size) { return {size.x, size.y, size.z}; }

}  // namespace

extern "C" {

const pk::FatBinary *__hipRegisterFatBinary(const pk::FatBinary *binary) { return binary; }
void __hipUnregisterFatBinary(const pk::FatBinary *) {}
int __hipRegisterFunction(const pk::FatBinary *binary, const void *stub, const char *mangled) {
    return pk::register_kernel(*binary, stub, mangled), 0;
}
void __hipRegisterVar(const pk::FatBinary *binary, const void *shadow, const char *mangled) {
    pk::register_variable(*binary, shadow, mangled);
}
void __hipRegisterTexture(const pk::FatBinary *binary, const void *reference, const char *mangled) {
    pk::register_variable(*binary, reference, mangled);
}
// The host's code reaches a managed variable through `pointer`.
void __hipRegisterManagedVar(const pk::FatBinary *binary, void **pointer, const void *shadow, const char *mangled) {
    const std::string storage = std::string(mangled) + ".managed";
    const pk::DeviceVariable *variable = pk::register_variable(*binary, shadow, storage.c_str());
    *pointer = variable ? variable->address : const_cast<void *>(shadow);
    pk::register_variable(*binary, *pointer, storage.c_str());
}
}

CALL(__hipPushCallConfiguration, (dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream),
     return push_configuration({extent(grid), extent(block), shared_bytes, reinterpret_cast<Stream *>(stream)}), success;)
CALL(__hipPopCallConfiguration, (dim3 *grid, dim3 *block, size_t *shared_bytes, hipStream_t *stream),
     const Configuration c = pop_configuration();
     *grid = {c.grid.x, c.grid.y, c.grid.z}, *block = {c.block.x, c.block.y, c.block.z};
     *shared_bytes = c.shared_bytes, *stream = reinterpret_cast<hipStream_t>(c.stream);
     return success;)
CALL(hipLaunchKernel, (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, hipStream_t stream),
     return launch(kernel, extent(grid), extent(block), arguments, shared_bytes, stream_of(stream));)
CALL(hipLaunchCooperativeKernel, (const void *kernel, dim3 grid, dim3 block, void **arguments, unsigned shared_bytes, hipStream_t stream),
     return launch(kernel, extent(grid), extent(block), arguments, shared_bytes, stream_of(stream), true);)

CALL(hipFuncGetAttributes, (hipFuncAttributes *attributes, const void *kernel),
     FunctionAttributes ours;
     if (const int error = function_attributes(&ours, kernel)) return error;
     const hipFuncAttributes theirs{ours.binaryVersion, 0, ours.constSizeBytes, ours.localSizeBytes, ours.maxDynamicSharedSizeBytes,
                                    ours.maxThreadsPerBlock, ours.numRegs, 0, ours.ptxVersion, ours.sharedSizeBytes};
     return give(attributes, theirs);)
CALL(hipFuncSetAttribute, (const void *kernel, hipFuncAttribute attribute, int value),
     if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) return allow_dynamic_shared(kernel, value);
     return attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100 ? success : invalid_value;)
CALL(hipFuncSetCacheConfig, (const void *, hipFuncCache_t), return success;)
CALL(hipFuncSetSharedMemConfig, (const void *, hipSharedMemConfig), return success;)

CALL(hipOccupancyMaxActiveBlocksPerMultiprocessor, (int *blocks, const void *kernel, int block_size, size_t shared_bytes),
     return resident_blocks(blocks, kernel, block_size, shared_bytes);)
CALL(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (int *blocks, const void *kernel, int block_size, size_t shared_bytes, unsigned),
     return resident_blocks(blocks, kernel, block_size, shared_bytes);)
CALL(hipOccupancyMaxPotentialBlockSize, (int *grid_size, int *block_size, const void *kernel, size_t shared_bytes, int limit),
     FunctionAttributes attributes;
     if (const int error = function_attributes(&attributes, kernel)) return error;
     *block_size = limit > 0 ? std::min(limit, attributes.maxThreadsPerBlock) : attributes.maxThreadsPerBlock;
     const int error = resident_blocks(grid_size, kernel, *block_size, shared_bytes);
     *grid_size *= describe_device().multiProcessorCount;
     return error;)
