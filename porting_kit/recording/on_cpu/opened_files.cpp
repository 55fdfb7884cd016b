// Watches the files that a program uses outside its own folder; backends/outside_files.py is the other end. These
// take the place of the C library's functions, also for the C++ library's streams.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string_view>

#include "recorder.h"

namespace {

namespace fs = std::filesystem;
using namespace pk::record;

constexpr size_t levels_above = 4, most_file_bytes = 256 << 20;  // as in backends/base.py

thread_local bool is_saving;

// Those from mkstemp, whose names differ from run to run.
bool is_temporary(const fs::path &file, bool adds = false) {
    static std::mutex lock;
    static auto &made = *new std::set<fs::path>;
    const std::lock_guard guard(lock);
    return adds ? made.insert(file), true : made.count(file);
}

bool begins_with(std::string_view path, const char *start) { return start && path.rfind(start, 0) == 0; }

bool is_outside(std::string_view path) {
    if (begins_with(path, std::getenv("PK_CACHE")) || begins_with(path, "/proc/") || begins_with(path, "/sys/"))
        return false;
    size_t levels = 0;
    for (size_t at = 0; (at = path.find("..", at)) != path.npos; at += 2) ++levels;
    return begins_with(path, "/") || levels > levels_above;
}

template <class Result, class... Arguments> Result real(const char *function, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, function))(arguments...);
}

[[noreturn]] void stop(const std::string &why) {
    Entry("unrecorded").text("what", why);
    std::_Exit(0);
}

void save(const fs::path &file, const fs::path &folder) {
    // Ranks of MPI may write one file.
    const int lock = real<int>("open", folder.c_str(), O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    const fs::path copy = folder / "saved" / file.relative_path(), mark = folder / "absent" / file.relative_path();
    if (const bool is_there = fs::exists(file); !fs::exists(copy) && !fs::exists(mark)) {
        if (is_there && fs::file_size(file) > most_file_bytes)
            stop("it changes " + file.string() + ", which is too large to put back afterwards");
        // Under another name first, so that half a copy is never put back.
        const fs::path partial = folder / "partial", &place = is_there ? copy : mark;
        fs::create_directories(place.parent_path());
        if (is_there) fs::copy_file(file, partial), fs::last_write_time(partial, fs::last_write_time(file));
        if (!is_there) close(real<int>("open", partial.c_str(), O_WRONLY | O_CREAT, 0600));
        fs::rename(partial, place);
    }
    close(lock);
}

// Ahead of a change to it. With `is_going`, it is to be removed or renamed.
void protect(const char *path, bool is_going) {
    if (conditions().mode == Mode::plain || is_saving || is_in_mpi_setup()) return;
    const int error = errno;
    is_saving = true;
    try {
        const fs::path file = fs::weakly_canonical(fs::absolute(path));
        const bool is_plain = fs::exists(file) ? fs::is_regular_file(file) : !is_going;
        if (is_plain && is_outside(file.native()) && !begins_with(file.native(), "/dev/") && !is_temporary(file)) {
            const char *const folder = std::getenv("PK_OUTSIDE");
            if (!folder) observe("needs-turn"), std::_Exit(0);
            save(file, folder);
        }
    } catch (const fs::filesystem_error &failure) {
        if (failure.code() != std::errc::permission_denied || !access(path, W_OK))
            stop("it changes " + std::string(path) + ", of which no copy could be kept: " + failure.code().message());
    }
    is_saving = false, errno = error;
}

void note(const char *path, bool changes, bool is_going = false) {
    if (!path || !std::getenv("PK_CACHE") || is_saving) return;
    if (is_outside(path)) observe("outside-file");
    if (changes) protect(path, is_going);
}

bool writes(const char *mode) { return std::string_view(mode).find_first_of("wa+") != std::string_view::npos; }

}  // namespace

// Weak, in case the program has functions of these names.
#define WATCH(Result, name, parameters, noting, ...)           \
    [[gnu::weak]] Result watched_##name parameters asm(#name); \
    Result watched_##name parameters { return noting, real<Result>(#name, __VA_ARGS__); }
#define WATCH_OPEN(name) \
    WATCH(int, name, (const char *path, int flags, unsigned mode), note(path, flags &O_ACCMODE), path, flags, mode)
#define WATCH_FOPEN(name) \
    WATCH(void *, name, (const char *path, const char *mode), note(path, writes(mode)), path, mode)

[[gnu::weak]] int watched_mkstemp(char *name) asm("mkstemp");
int watched_mkstemp(char *name) {
    const int file = real<int>("mkstemp", name);
    if (std::error_code ignored; file >= 0) is_temporary(fs::canonical(name, ignored), true);
    return file;
}

// clang-format off
WATCH_OPEN(open) WATCH_OPEN(open64) WATCH_FOPEN(fopen) WATCH_FOPEN(fopen64)
WATCH(void *, freopen, (const char *path, const char *mode, void *stream), note(path, writes(mode)), path, mode, stream)
WATCH(int, creat, (const char *path, unsigned mode), note(path, true), path, mode)
WATCH(int, truncate, (const char *path, long bytes), note(path, true), path, bytes)
WATCH(int, remove, (const char *path), note(path, true, true), path)
WATCH(int, unlink, (const char *path), note(path, true, true), path)
WATCH(int, rename, (const char *from, const char *to), (note(from, true, true), note(to, !fs::is_directory(from))), from, to)
    // clang-format on
