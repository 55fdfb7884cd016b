// Which memory a pointer leads into, and PTX's addresses for each. Only shared memory has addresses of its own.
#pragma once

namespace pk {
enum class AddressSpace { global, shared, local, image };  // the last holds __device__ and __constant__ variables alike

// Every block has its shared variables at the same distance from here.
__device__ inline size_t shared_window() {
    extern __shared__ char start_of_dynamic[];
    return size_t(start_of_dynamic) - (1 << 26);
}
}  // namespace pk

extern "C" __device__ pk::AddressSpace pk_address_space(const void *pointer);  // see engine/runtime/address_spaces.cpp

__device__ inline size_t __cvta_generic_to_shared(const void *pointer) { return size_t(pointer) - pk::shared_window(); }
__device__ inline void *__cvta_shared_to_generic(size_t address) { return (void *)(address + pk::shared_window()); }
__device__ inline size_t __cvta_generic_to_global(const void *pointer) { return size_t(pointer); }
__device__ inline size_t __cvta_generic_to_constant(const void *pointer) { return size_t(pointer); }
__device__ inline size_t __cvta_generic_to_local(const void *pointer) { return size_t(pointer); }
__device__ inline void *__cvta_global_to_generic(size_t address) { return (void *)address; }
__device__ inline void *__cvta_constant_to_generic(size_t address) { return (void *)address; }
__device__ inline void *__cvta_local_to_generic(size_t address) { return (void *)address; }

__device__ inline unsigned __isShared(const void *pointer) {
    return pk_address_space(pointer) == pk::AddressSpace::shared;
}
__device__ inline unsigned __isLocal(const void *pointer) {
    return pk_address_space(pointer) == pk::AddressSpace::local;
}
__device__ inline unsigned __isGlobal(const void *pointer) { return !__isShared(pointer) && !__isLocal(pointer); }
__device__ inline unsigned __isConstant(const void *pointer) {
    if (pk_address_space(pointer) == pk::AddressSpace::image)
        pk_trap("the CPU engine cannot tell a __constant__ variable's address from a __device__ variable's");
    return false;
}
