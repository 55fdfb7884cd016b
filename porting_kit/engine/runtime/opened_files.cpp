// Notes that the program opens a file outside its own folder, so that backends/kept_runs.py does not keep the run.
// These take the place of the C library's functions, also for the C++ library's streams.
#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

#include "recorder.h"

namespace {

constexpr size_t levels_above = 4;  // as in backends/base.py

bool is_outside(std::string_view path) {
    const char *const record = std::getenv("PK_RECORD");
    for (const char *own : {record ? record : "/", "/proc/", "/sys/"})
        if (path.rfind(own, 0) == 0) return false;
    size_t levels = 0;
    for (size_t at = 0; (at = path.find("..", at)) != path.npos; at += 2) ++levels;
    return path.substr(0, 1) == "/" || levels > levels_above;
}

template <class Result, class... Rest> Result noted(const char *function, const char *path, Rest... rest) {
    if (path && is_outside(path)) pk::record::observe("outside-file");
    return reinterpret_cast<Result (*)(const char *, ...)>(dlsym(RTLD_NEXT, function))(path, rest...);
}

}  // namespace

// Weak, in case the program has functions of these names.
[[gnu::weak]] void *noted_fopen(const char *path, const char *mode) asm("fopen");
[[gnu::weak]] void *noted_fopen64(const char *path, const char *mode) asm("fopen64");
[[gnu::weak]] int noted_open(const char *path, int flags, unsigned mode) asm("open");
[[gnu::weak]] int noted_open64(const char *path, int flags, unsigned mode) asm("open64");

void *noted_fopen(const char *path, const char *mode) { return noted<void *>("fopen", path, mode); }
void *noted_fopen64(const char *path, const char *mode) { return noted<void *>("fopen64", path, mode); }
int noted_open(const char *path, int flags, unsigned mode) { return noted<int>("open", path, flags, mode); }
int noted_open64(const char *path, int flags, unsigned mode) { return noted<int>("open64", path, flags, mode); }
