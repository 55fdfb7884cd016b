// A run that stops before and after each launch, and shows its memory to backends/stepping.py. That holds another run
// beside it, so no state but the present one is ever kept.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "recorder.h"

namespace pk::record {
namespace {

struct Mirror {
    char *data = nullptr;
    size_t bytes = 0;
};

std::string path_of(const std::string &name) { return std::getenv("PK_STEPS") + ("/" + name); }

// Never destroyed, and made on first use: a program's own static objects may launch kernels.
std::map<size_t, Mirror> &all_mirrors() {
    static auto &only = *new std::map<size_t, Mirror>;
    return only;
}

// Brings the files up to date, and names those that have changed.
std::string mirror_memory() {
    auto &mirrors = all_mirrors();
    std::map<size_t, Mirror> gone = std::move(mirrors);
    mirrors.clear();
    std::string changed;
    for_each_allocation([&](size_t number, const char *contents, size_t bytes) {
        auto known = gone.extract(number);
        Mirror &mirror = mirrors[number] = known ? known.mapped() : Mirror{};
        if (!known) {
            const int file = open(path_of(std::to_string(number)).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
            if (posix_fallocate(file, 0, bytes) != 0) std::_Exit(1);
            mirror = {static_cast<char *>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)), bytes};
            close(file);
        }
        if (known && !std::memcmp(mirror.data, contents, bytes)) return;
        std::memcpy(mirror.data, contents, bytes);
        changed += std::to_string(number) + ' ';
    });
    for (const auto &[number, mirror] : gone)
        munmap(mirror.data, mirror.bytes), unlink(path_of(std::to_string(number)).c_str());
    return changed;
}

}  // namespace

void stop_at_step(const char *when, const std::string &kernel, const LaunchShape *shape, const std::string &arguments) {
    static const int out = open(path_of("from-program").c_str(), O_WRONLY | O_CLOEXEC);
    static const int in = open(path_of("to-program").c_str(), O_RDONLY | O_CLOEXEC);
    {
        const std::string changed = mirror_memory();
        Entry entry(when, out);
        entry.text("kernel", kernel).text("changed", changed).text("arguments", arguments);
        std::string numbers;
        for (const Extent &extent : shape ? std::vector{shape->grid, shape->block} : std::vector<Extent>{})
            numbers += std::to_string(extent.x) + ' ' + std::to_string(extent.y) + ' ' + std::to_string(extent.z) + ' ';
        entry.text("shape", numbers);
    }
    char answer;
    if (read(in, &answer, 1) != 1) std::_Exit(0);
}

bool stepping() {
    static const bool asked = std::getenv("PK_STEPS");
    return asked;
}

static std::string hex_of(const void *value, size_t bytes) {
    std::string text;
    for (const unsigned char byte : std::string_view(static_cast<const char *>(value), bytes))
        text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return text;
}

std::string argument_text(const void *value, size_t bytes) {
    void *pointer = nullptr;
    if (bytes == sizeof pointer) std::memcpy(&pointer, value, bytes);
    if (const auto place = place_of(pointer))
        return '@' + std::to_string(place->allocation) + '+' + std::to_string(place->offset) + ' ';
    return hex_of(value, bytes) + ' ';
}

void step_through(const std::string &kernel, const LaunchShape *shape, const std::string &arguments,
                  const std::function<void()> &run) {
    static std::mutex lock;
    const std::lock_guard guard(lock);
    stop_at_step("before", kernel, shape, arguments);
    run();
    stop_at_step("after", kernel, shape, arguments);
}

}  // namespace pk::record
