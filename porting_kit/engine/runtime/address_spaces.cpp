// Which of a GPU's memories a pointer would lead into.
#include <link.h>
#include <pthread.h>

#include "threads.h"

extern "C" char __executable_start, end;

namespace pk {
namespace {

enum AddressSpace { global, shared, local, image };  // as in pk/address_spaces.h

struct Range {
    void *start = nullptr;
    size_t bytes = 0;
    bool holds(const void *address) const { return uintptr_t(address) - uintptr_t(start) < bytes; }
};

// Shared variables are the program's thread-local ones.
Range thread_locals() {
    Range found;
    const auto of_program = [](dl_phdr_info *program, size_t, void *range) {
        for (int index = 0; index < program->dlpi_phnum; ++index)
            if (program->dlpi_phdr[index].p_type == PT_TLS)
                *static_cast<Range *>(range) = {program->dlpi_tls_data, program->dlpi_phdr[index].p_memsz};
        return 1;  // it is listed first
    };
    return dl_iterate_phdr(of_program, &found), found;
}

Range own_stack() {
    Range found;
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &found.start, &found.bytes);
    return pthread_attr_destroy(&attributes), found;
}

}  // namespace

extern "C" int pk_address_space(const char *pointer) {
    thread_local const Range variables = thread_locals(), stack = own_stack();
    if (variables.holds(pointer)) return shared;
    if (stack.holds(pointer) || is_on_a_fiber(pointer) || is_in_a_frame(pointer)) return local;
    return pointer >= &__executable_start && pointer < &end ? image : global;
}

}  // namespace pk
