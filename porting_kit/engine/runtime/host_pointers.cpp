// Keeps plain host memory, and that of other devices, out of a kernel's reach, as it is on a GPU.
#include <algorithm>

#include "observer.h"

extern "C" char __executable_start, end;

namespace pk {
namespace {

constexpr size_t most_elements = 256;  // a table's pointers are nearly always all of one kind

// Not an unset pointer, nor one of the small numbers that stand for none.
bool leads_to_host(uintptr_t word) {
    return word >> 16 && !(word >> 47) && is_plain_host_memory(reinterpret_cast<void *>(word)) &&
           !is_in_heap(reinterpret_cast<void *>(word));
}

template <class Visit> void for_each_word(void *start, uint64_t mask, Visit visit) {
    for (; mask; mask &= mask - 1) visit(static_cast<uintptr_t *>(start)[__builtin_ctzll(mask)]);
}

// A kernel may have stored the address of a string or of a table of virtual functions.
bool is_static(uintptr_t word) { return word >= uintptr_t(&__executable_start) && word < uintptr_t(&end); }

}  // namespace

void mark_host_pointers(const Parameter &parameter, void *value) {
    for_each_word(value, parameter.pointers, [](uintptr_t &word) {
        if (leads_to_host(word)) record::observe("host-pointer"), word |= host_mark;
        // The checker holds a kernel to its device by itself, and can then name the buffer.
        if (!observer && is_out_of_reach(reinterpret_cast<void *>(word)))
            record::observe("peer-pointer"), word |= host_mark;
    });
}

MarkedTables::MarkedTables(const Kernel &kernel, void *const *arguments) {
    for (size_t index = 0; index < kernel.parameter_count; ++index) {
        const Parameter &parameter = kernel.parameters[index];
        if (!parameter.pointers_in_element) continue;
        char *const table = *static_cast<char **>(arguments[index]);
        const auto place = record::place_of(table);
        const size_t count = place ? std::min(most_elements, place->bytes_left / parameter.element_bytes) : 0;
        for (size_t element = 0; element < count; ++element)
            for_each_word(table + element * parameter.element_bytes, parameter.pointers_in_element,
                          [&](uintptr_t &word) {
                              if (!leads_to_host(word) || is_static(word)) return;
                              record::observe("host-pointer");
                              marked_.emplace_back(&word, word), word |= host_mark;
                          });
    }
}

MarkedTables::~MarkedTables() {
    for (const auto &[place, word] : marked_)
        if (*place == (word | host_mark)) *place = word;
}

}  // namespace pk
