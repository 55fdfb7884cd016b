// As wrapped_call.h, for a call whose results the recorder then works on. The last argument is that work, which may use
// solver_results.h and the names below. `given` has the call's arguments, of which none is a float.

// A SYCL program has the first, and one for a vendor's runtime the second.
extern "C" __attribute__((weak)) void _ZN4sycl3_V15event4waitEv(void *event);
namespace pk {
namespace vendor {
__attribute__((weak)) void wait_for_device();
}

namespace record {

// Narrow arguments leave anything in the rest of their words.
struct Argument {
    long word;
    operator int() const { return int(word); }
    void *pointer() const { return (void *)word; }
    char letter() const { return char(word); }
};

template <class Count> void answer_size(Argument count, size_t element_bytes) {
    *(Count *)count.word = Count(workspace_size(*(Count *)count.word, element_bytes));
}

template <class Figure> void answer_figure(Argument figure) {
    *(Figure *)figure.word = Figure(figure_of_library(*(Figure *)figure.word));
}

// oneMKL returns an event through its first word, and throws if a matrix is singular. The others return a status.
template <class Call, class Work> long call_then(const char *name, bool of_mkl, void *event, Call call, Work work) {
    long result = 0;
    auto keeping_result = [&] { result = call(); };
    const auto invoke = [](void *data) { (*static_cast<decltype(keeping_result) *>(data))(); };
    try {
        around_library(name, invoke, &keeping_result, of_mkl ? event : nullptr);
    } catch (...) {
        work([] {});
        throw;
    }
    const auto wait = [&] {
        if (normalizes()) of_mkl ? _ZN4sycl3_V15event4waitEv(event) : vendor::wait_for_device();
    };
    if (of_mkl || int(result) == 0) work(wait);
    return result;
}

}  // namespace record
}  // namespace pk

#define PK_WRAP_SOLVER(symbol, check, name, of_mkl, ...)                                        \
    extern "C" long __real_##symbol(PK_ANY);                                                    \
    extern "C" long __wrap_##symbol(PK_ANY) {                                                   \
        (check)(a, b, c, d, e, f, g, h, i, j, stack);                                           \
        using namespace pk::record;                                                             \
        Argument given[6 + 32] = {{a}, {b}, {c}, {d}, {e}, {f}};                                \
        for (int word = 0; word < 32; ++word) given[6 + word].word = stack.words[word];         \
        const auto call = [&] { return __real_##symbol(a, b, c, d, e, f, g, h, i, j, stack); }; \
        return call_then(name, of_mkl, (void *)a, call, [&](auto wait) { __VA_ARGS__ });        \
    }
