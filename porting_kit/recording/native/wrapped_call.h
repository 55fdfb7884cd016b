// Passes on a call of any signature, by way of every register and stack word that could hold an argument.
// recording/library_calls.py lists the functions after this text.
namespace pk::record {
// `event` is where the call leaves a sycl::event, or null.
void around_library(const char *name, void (*call)(void *), void *data, void *event);
void observe(const char *topic);
// Only the engine has this.
__attribute__((weak)) void require_usm(const char *call, const void *array);
}  // namespace pk::record

struct Stack {
    long words[32];
};
#define PK_ANY long a, long b, long c, long d, long e, long f, double g, double h, double i, double j, Stack stack

// For what recording/mkl_pointers.py writes.
template <class First, class Second> struct Pair {
    First first;
    Second second;
};
template <class... Arrays> void check_arrays(const char *call, Arrays... arrays) {
    if (pk::record::require_usm) (pk::record::require_usm(call, arrays), ...);
}
using Check = void (*)(PK_ANY);
inline void no_check(PK_ANY) {}
inline void note_buffers(PK_ANY) { pk::record::observe("library-buffer"); }

#define PK_WRAP(symbol, check, name, returns_event)                                         \
    extern "C" long __real_##symbol(PK_ANY);                                                \
    extern "C" long __wrap_##symbol(PK_ANY) {                                               \
        (check)(a, b, c, d, e, f, g, h, i, j, stack);                                       \
        long result;                                                                        \
        auto call = [&] { result = __real_##symbol(a, b, c, d, e, f, g, h, i, j, stack); }; \
        const auto invoke = [](void *data) { (*static_cast<decltype(call) *>(data))(); };   \
        pk::record::around_library(name, invoke, &call, returns_event ? (void *)a : 0);     \
        return result;                                                                      \
    }
