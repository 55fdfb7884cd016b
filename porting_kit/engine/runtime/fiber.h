// The one part of the engine that depends on the processor: switching between stacks.
#pragma once

#if !defined(__x86_64__)
#error "the CPU engine's fibers are written for x86-64"
#endif

namespace pk {

struct Context {
    void *stack, *resume, *frame;
};

inline Context context_at(char *stack_top, void (*entry)()) {
    // The slot of a return address keeps the stack aligned as after a call.
    return {stack_top - sizeof(void *), reinterpret_cast<void *>(entry), nullptr};
}

// Every other register is declared clobbered, so the compiler saves only those that are live.
// The runtime is built with -mno-red-zone, since nothing below the stack pointer survives.
__attribute__((always_inline)) inline void switch_context(Context *from, Context *to) {
    asm volatile(
        "leaq 1f(%%rip), %%rax\n"
        "movq %%rsp, 0(%0)\n"
        "movq %%rax, 8(%0)\n"
        "movq %%rbp, 16(%0)\n"
        "movq 0(%1), %%rsp\n"
        "movq 16(%1), %%rbp\n"
        "jmpq *8(%1)\n"
        "1:\n"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
          "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
          "memory", "cc");
}

}  // namespace pk
