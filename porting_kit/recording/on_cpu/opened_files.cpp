// Watches the files that a program uses outside its own folder; backends/outside_files.py is the other end. These
// take the place of the C library's functions, also for the C++ library's streams.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>
#include <string_view>

#include "recorder.h"

extern "C" char __executable_start, etext;

namespace {

namespace fs = std::filesystem;
using namespace pk::record;

constexpr size_t levels_above = 4, most_file_bytes = 256 << 20;  // as in backends/base.py

thread_local bool is_saving;

struct Paths {
    std::mutex lock;
    std::set<fs::path> all;

    bool has(const fs::path &path) {
        const std::lock_guard guard(lock);
        return all.count(path);
    }
    void add(const fs::path &path) {
        const std::lock_guard guard(lock);
        all.insert(path);
    }
    void drop(const fs::path &path) {
        const std::lock_guard guard(lock);
        all.erase(path);
    }
};
// From a library's mkstemp, whose names differ from run to run.
Paths &temporaries() {
    static Paths &only = *new Paths;
    return only;
}
Paths &saved_files() {
    static Paths &only = *new Paths;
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

[[noreturn]] void refuse(const fs::path &path, const std::string &why) {
    Entry("unrecorded")
        .text("what",
              "it was stopped before it changed " + path.native() + ", which " + why + " and could not be put back");
    std::_Exit(0);
}

[[noreturn]] void ask_for_turn() {
    temporaries().lock.lock();
    for (const fs::path &file : temporaries().all) unlink(file.c_str());
    observe("needs-turn"), std::_Exit(0);
}

// Appends to the log that is undone in reverse: the path's kind, mode and name, and for a file a copy.
void save(const fs::path &path, const fs::path &folder) {
    const fs::path log = folder / "log";
    const int file = real<int>("open", log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    const std::unique_ptr<const int, void (*)(const int *)> closing(&file, [](const int *own) { close(*own); });
    flock(file, LOCK_EX);  // ranks of MPI share it
    struct stat status{};
    const char *const kind = lstat(path.c_str(), &status) ? "absent" : S_ISDIR(status.st_mode) ? "folder" : "file";
    if (S_ISREG(status.st_mode)) {
        if (size_t(status.st_size) > most_file_bytes) refuse(path, "is too large");
        const fs::path copy = folder / std::to_string(fs::file_size(log));
        fs::copy_file(path, copy), fs::last_write_time(copy, fs::last_write_time(path));
    }
    std::string entry = kind;
    for (const unsigned number : {status.st_mode & 07777, status.st_uid, status.st_gid})
        entry += " " + std::to_string(number);
    entry += " " + path.native() + '\0';
    if (write(file, entry.data(), entry.size()) != ssize_t(entry.size())) refuse(path, "found no room for a copy");
}

enum Use { reads, changes, removes, moves, makes_folder };  // a file that another is moved onto is removed

fs::path resolved(const char *path, Use use) {
    fs::path given = fs::absolute(path);
    if (!given.has_filename()) given = given.parent_path();
    for (int links = 0; use == changes && fs::is_symlink(given) && links < 40; ++links)
        given = given.parent_path() / fs::read_symlink(given);
    return fs::weakly_canonical(given.parent_path()) / given.filename();
}

void protect(const char *given, Use use) {
    const fs::path path = resolved(given, use);
    if (!is_outside(path.native()) || begins_with(path.native(), "/dev/") || temporaries().has(path)) return;
    const fs::file_status status = fs::symlink_status(path);
    const bool is_folder = fs::is_directory(status), takes_away = use == removes || use == moves;
    if (use == makes_folder && fs::exists(status)) return;
    const bool is_linked = fs::is_symlink(status) || (fs::is_regular_file(status) && fs::hard_link_count(path) > 1);
    // What it has made or changed already is covered, unless a folder has had that name since.
    if (saved_files().has(path) && !is_folder && use != makes_folder) return;
    if (takes_away && is_linked) refuse(path, "is a link");
    if (use == moves && is_folder) refuse(path, "is a folder");
    if (fs::exists(status) && !is_folder && !fs::is_regular_file(status)) return;
    const char *const folder = std::getenv("PK_OUTSIDE");
    folder ? save(path, folder) : ask_for_turn();
    is_folder || use == makes_folder ? saved_files().drop(path) : saved_files().add(path);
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
            refuse(path, "cannot be copied (" + failure.code().message() + ")");
    }
    is_saving = false, errno = error;
}

Use use_of(const char *mode) { return std::strpbrk(mode, "wa+") ? changes : reads; }
Use use_of(int flags) { return flags & (O_ACCMODE | O_TRUNC) ? changes : reads; }

// Gives the program the same names in every run, so that its temporary files are compared and put back like others.
bool is_named_here(char *name, int suffix, const void *caller) {
    static std::atomic<unsigned> count;
    const bool is_programs = caller > &__executable_start && caller < &etext;
    char *const end = name + std::strlen(name) - suffix;
    if (!is_programs || !std::getenv("PK_CACHE") || end - name < 6 || std::strncmp(end - 6, "XXXXXX", 6)) return false;
    for (struct stat status{};;) {
        char digits[16];
        std::snprintf(digits, sizeof digits, "%02x%04x", rank() & 0xff, count++ & 0xffff);
        if (std::memcpy(end - 6, digits, 6), lstat(name, &status)) return true;
    }
}

int make_temporary(char *name, int suffix, int flags, const void *caller) {
    if (is_named_here(name, suffix, caller)) return open(name, flags | O_RDWR | O_CREAT | O_EXCL, 0600);
    const int file = real<int>("mkostemps", name, suffix, flags);
    if (std::error_code ignored; file >= 0) temporaries().add(fs::canonical(name, ignored));
    return file;
}

}  // namespace

// Weak, in case the program has functions of these names.
#define WATCH(Result, name, parameters, noting, ...)           \
    [[gnu::weak]] Result watched_##name parameters asm(#name); \
    Result watched_##name parameters { return noting, real<Result>(#name, __VA_ARGS__); }
#define WATCH_OPEN(name) \
    WATCH(int, name, (const char *path, int flags, unsigned mode), note(path, use_of(flags)), path, flags, mode)
#define WATCH_FOPEN(name) \
    WATCH(void *, name, (const char *path, const char *mode), note(path, use_of(mode)), path, mode)

#define TEMPORARY(name, parameters, suffix, flags)          \
    [[gnu::weak]] int watched_##name parameters asm(#name); \
    int watched_##name parameters { return make_temporary(path, suffix, flags, __builtin_return_address(0)); }

[[gnu::weak]] char *watched_mkdtemp(char *name) asm("mkdtemp");
char *watched_mkdtemp(char *name) {
    if (!is_named_here(name, 0, __builtin_return_address(0))) return real<char *>("mkdtemp", name);
    return mkdir(name, 0700) ? nullptr : name;
}

// clang-format off
TEMPORARY(mkstemp, (char *path), 0, 0) TEMPORARY(mkstemp64, (char *path), 0, 0)
TEMPORARY(mkstemps, (char *path, int suffix), suffix, 0) TEMPORARY(mkostemp, (char *path, int flags), 0, flags)
WATCH_OPEN(open) WATCH_OPEN(open64) WATCH_FOPEN(fopen) WATCH_FOPEN(fopen64)
WATCH(void *, freopen, (const char *path, const char *mode, void *stream), note(path, use_of(mode)), path, mode, stream)
WATCH(int, creat, (const char *path, unsigned mode), note(path, changes), path, mode)
WATCH(int, truncate, (const char *path, long bytes), note(path, changes), path, bytes)
WATCH(int, remove, (const char *path), note(path, removes), path)
WATCH(int, unlink, (const char *path), note(path, removes), path)
WATCH(int, rename, (const char *from, const char *to), (note(from, moves), note(to, removes)), from, to)
WATCH(int, openat, (int at, const char *path, int flags, unsigned mode), note(path, use_of(flags), at), at, path, flags, mode)
WATCH(int, unlinkat, (int at, const char *path, int flags), note(path, removes, at), at, path, flags)
WATCH(int, rmdir, (const char *path), note(path, removes), path)
WATCH(int, mkdir, (const char *path, unsigned mode), note(path, makes_folder), path, mode)
WATCH(int, chmod, (const char *path, unsigned mode), note(path, changes), path, mode)
WATCH(int, fchmodat, (int at, const char *path, unsigned mode, int flags), note(path, changes, at), at, path, mode, flags)
WATCH(int, link, (const char *from, const char *to), (note(from, changes), note(to, changes)), from, to)
WATCH(int, linkat, (int at, const char *from, int in, const char *to, int flags), (note(from, changes, at), note(to, changes, in)), at, from, in, to, flags)
WATCH(int, symlink, (const char *from, const char *to), note(to, changes), from, to)
