// The numbers that a generator's host API gives. The original's are kept, and a port may be given them in place of its
// own; see verify/random_numbers.py.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>

#include "../../include/common/pk/draws.h"
#include "recorder.h"

namespace pk::record {
namespace {

constexpr size_t most_draws = 100000;

// The file has each draw's description on a line, and then its bytes. A port that asks for anything else keeps its own
// numbers from there on, so that the replay cannot hide a wrong distribution, count or seed.
void replay(const std::string &what, void *out, size_t bytes) {
    static const char *const folder = std::getenv("PK_RECORD");
    static auto &given =
        *new std::ifstream(std::string(folder ? folder : "") + "/files/porting-kit-draws", std::ios::binary);
    std::string line;
    if (!std::getline(given, line) || line != what) return given.setstate(std::ios::failbit);
    std::string numbers(bytes, '\0');
    if (given.read(numbers.data(), bytes)) copy_memory(out, numbers.data(), bytes);
}

std::optional<size_t> keep(const void *out, size_t bytes) {
    static size_t total = 0;
    const bool is_first_run = !conditions().fill && !conditions().order;
    if (!is_first_run || (total += bytes) > conditions().record_limit / 16) return std::nullopt;
    std::string numbers(bytes, '\0');
    copy_memory(numbers.data(), out, bytes);
    return store(numbers.data(), bytes);
}

}  // namespace

void drawn(const Draw &draw, void *out) {
    static std::mutex lock;
    static size_t draws = 0;
    const std::lock_guard guard(lock);
    if (!recording() || !draw.count || ++draws > most_draws + 1) return;
    char what[256];
    std::snprintf(what, sizeof what, "%zu %s numbers of %zu bytes (%.17g, %.17g) from seed %llu at offset %llu",
                  draw.count, draw.kind, draw.width, draw.mean, draw.deviation, draw.seed, draw.offset);
    const size_t bytes = draw.count * draw.width;
    replay(what, out, bytes);
    const auto at = draws > most_draws ? std::nullopt : keep(out, bytes);
    Entry entry("draw");
    entry.text("what", what).number("bytes", bytes);
    if (at) entry.number("at", *at);
}

}  // namespace pk::record
