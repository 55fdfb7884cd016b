// Watches the files that a program uses outside its own folder; backends/outside_files.py is the other end. These
// take the place of the C library's functions, also for the C++ library's streams.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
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

// The files from mkstemp, whose names differ from run to run.
struct Temporaries {
    std::mutex lock;
    std::set<fs::path> made;

    bool has(const fs::path &file) {
        const std::lock_guard guard(lock);
        return made.count(file);
    }
    void add(const fs::path &file) {
        const std::lock_guard guard(lock);
        made.insert(file);
    }
};
Temporaries &temporaries() {
    static Temporaries &only = *new Temporaries;
    return only;
}

bool begins_with(std::string_view path, const char *start) { return start && path.rfind(start, 0) == 0; }

bool is_outside(std::string_view path) {
    static const std::string &cache = *new std::string(std::getenv("PK_CACHE"));
    for (const std::string &own : {cache + "/runs/", cache + "/sycl/", std::string("/proc/"), std::string("/sys/")})
        if (begins_with(path, own.c_str())) return false;
    if (begins_with(path, std::getenv("PK_RECORD"))) return false;  // which may lead through a link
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

[[noreturn]] void ask_for_turn() {
    temporaries().lock.lock();
    for (const fs::path &file : temporaries().made) unlink(file.c_str());
    observe("needs-turn"), std::_Exit(0);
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

enum Use { reads, changes, removes, moves };  // a file that another is moved onto is removed

void protect(const char *path, Use use) {
    const fs::path given = fs::absolute(path);
    const fs::path file =
        use == changes ? fs::weakly_canonical(given) : fs::weakly_canonical(given.parent_path()) / given.filename();
    if (!is_outside(file.native()) || begins_with(file.native(), "/dev/") || temporaries().has(file)) return;
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_symlink(status) || (use == moves && fs::is_directory(status)))
        stop("it moves or replaces " + file.string() + ", a link or a folder, which could not be put back");
    if (fs::exists(status) && !fs::is_regular_file(status)) return;
    const char *const folder = std::getenv("PK_OUTSIDE");
    folder ? save(file, folder) : ask_for_turn();
}

void note(const char *path, Use use, int folder = AT_FDCWD) {
    if (!path || !std::getenv("PK_CACHE") || is_saving) return;
    if (is_outside(path)) observe("outside-file");
    if (use == reads || is_in_mpi_setup()) return;
    const int error = errno;
    const std::string start = folder == AT_FDCWD || *path == '/' ? "" : "/proc/self/fd/" + std::to_string(folder) + "/";
    is_saving = true;
    try {
        protect((start + path).c_str(), use);
    } catch (const fs::filesystem_error &failure) {
        // Otherwise the program's own call fails too.
        if (!faccessat(folder, path, W_OK, 0) || failure.code() == std::errc::no_space_on_device)
            stop("it changes " + std::string(path) + ", of which no copy could be kept: " + failure.code().message());
    }
    is_saving = false, errno = error;
}

Use use_of(const char *mode) { return std::strpbrk(mode, "wa+") ? changes : reads; }
Use use_of(int flags) { return flags & (O_ACCMODE | O_TRUNC) ? changes : reads; }

}  // namespace

// Weak, in case the program has functions of these names.
#define WATCH(Result, name, parameters, noting, ...)           \
    [[gnu::weak]] Result watched_##name parameters asm(#name); \
    Result watched_##name parameters { return noting, real<Result>(#name, __VA_ARGS__); }
#define WATCH_OPEN(name) \
    WATCH(int, name, (const char *path, int flags, unsigned mode), note(path, use_of(flags)), path, flags, mode)
#define WATCH_FOPEN(name) \
    WATCH(void *, name, (const char *path, const char *mode), note(path, use_of(mode)), path, mode)

[[gnu::weak]] int watched_mkstemp(char *name) asm("mkstemp");
int watched_mkstemp(char *name) {
    const int file = real<int>("mkstemp", name);
    if (std::error_code ignored; file >= 0) temporaries().add(fs::canonical(name, ignored));
    return file;
}

// clang-format off
WATCH_OPEN(open) WATCH_OPEN(open64) WATCH_FOPEN(fopen) WATCH_FOPEN(fopen64)
WATCH(void *, freopen, (const char *path, const char *mode, void *stream), note(path, use_of(mode)), path, mode, stream)
WATCH(int, creat, (const char *path, unsigned mode), note(path, changes), path, mode)
WATCH(int, truncate, (const char *path, long bytes), note(path, changes), path, bytes)
WATCH(int, remove, (const char *path), note(path, removes), path)
WATCH(int, unlink, (const char *path), note(path, removes), path)
WATCH(int, rename, (const char *from, const char *to), (note(from, moves), note(to, removes)), from, to)
WATCH(int, openat, (int at, const char *path, int flags, unsigned mode), note(path, use_of(flags), at), at, path, flags, mode)
WATCH(int, unlinkat, (int at, const char *path, int flags), note(path, removes, at), at, path, flags)
