// Notes that the program opens a file outside its own folder. Such a run is not kept, and what it writes is compared.
// These take the place of the C library's functions, also for the C++ library's streams.
#include <dlfcn.h>
#include <fcntl.h>

#include <cerrno>
#include <climits>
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

template <class Result, class... Rest> Result noted(const char *function, const char *path, int flags, Rest... rest) {
    const auto result = reinterpret_cast<Result (*)(const char *, ...)>(dlsym(RTLD_NEXT, function))(path, rest...);
    const int error = errno;
    if (path && is_outside(path)) pk::record::observe("outside-file");
    if (char whole[PATH_MAX];
        path && flags & O_ACCMODE && is_outside(path) && realpath(path, whole) && is_outside(whole))
        pk::record::Entry("opened-to-write").text("path", whole).number("appends", bool(flags & O_APPEND));
    return errno = error, result;
}

int flags_of(std::string_view mode) {
    return mode.find('a') != mode.npos             ? O_WRONLY | O_APPEND
           : mode.find_first_of("w+") != mode.npos ? O_RDWR
                                                   : O_RDONLY;
}

}  // namespace

// Weak, in case the program has functions of these names.
[[gnu::weak]] void *noted_fopen(const char *path, const char *mode) asm("fopen");
[[gnu::weak]] void *noted_fopen64(const char *path, const char *mode) asm("fopen64");
[[gnu::weak]] void *noted_freopen(const char *path, const char *mode, void *stream) asm("freopen");
[[gnu::weak]] int noted_open(const char *path, int flags, unsigned mode) asm("open");
[[gnu::weak]] int noted_open64(const char *path, int flags, unsigned mode) asm("open64");

void *noted_fopen(const char *path, const char *mode) { return noted<void *>("fopen", path, flags_of(mode), mode); }
void *noted_fopen64(const char *path, const char *mode) { return noted<void *>("fopen64", path, flags_of(mode), mode); }
void *noted_freopen(const char *path, const char *mode, void *stream) {
    return noted<void *>("freopen", path, flags_of(mode), mode, stream);
}
int noted_open(const char *path, int flags, unsigned mode) { return noted<int>("open", path, flags, flags, mode); }
int noted_open64(const char *path, int flags, unsigned mode) { return noted<int>("open64", path, flags, flags, mode); }
