// The numbers that a generator's host API gives. The original's are kept, and a port may be given them in place of its
// own; see verify/random_numbers.py.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

#include "../../include/common/pk/draws.h"
#include "recorder.h"

namespace pk::record {
namespace {

constexpr size_t most_draws = 100000;

// One that has begun, and is not yet in the journal.
struct Pending {
    std::string what;
    size_t bytes;
    std::optional<std::streampos> given_at;
    bool is_kept, has_ended = false;
    std::optional<size_t> stored_at;
};

std::string path_of_given() {
    const char *const folder = std::getenv("PK_RECORD");
    return std::string(folder ? folder : "") + "/files/porting-kit-draws";
}

struct Draws {
    std::mutex lock;
    std::ifstream descriptions{path_of_given(), std::ios::binary}, numbers{path_of_given(), std::ios::binary};
    std::map<size_t, Pending> pending;
    size_t count = 0, bytes = 0;
};
Draws &draws() {
    static Draws &only = *new Draws;
    return only;
}

// The file has each draw's description on a line, and then its bytes. A port that asks for anything else keeps its own
// numbers from there on, so that the replay cannot hide a wrong distribution, count or seed.
std::optional<std::streampos> find_given(const std::string &what, size_t bytes) {
    std::ifstream &given = draws().descriptions;
    std::string line;
    if (!std::getline(given, line) || line != what) return given.setstate(std::ios::failbit), std::nullopt;
    const std::streampos start = given.tellg();
    return given.seekg(bytes, std::ios::cur), start;
}

void write_ended_draws() {
    auto &pending = draws().pending;
    for (; !pending.empty() && pending.begin()->second.has_ended; pending.erase(pending.begin())) {
        const Pending &draw = pending.begin()->second;
        Entry entry("draw");
        entry.text("what", draw.what).number("bytes", draw.bytes);
        if (draw.stored_at) entry.number("at", *draw.stored_at);
    }
}

}  // namespace

bool replaying() { return recording() && draws().numbers.is_open(); }

size_t begin_draw(const Draw &draw) {
    const std::lock_guard guard(draws().lock);
    if (!recording() || !draw.count || ++draws().count > most_draws + 1) return 0;
    char source[64], what[256];
    if (draw.sobol_bits)
        std::snprintf(source, sizeof source, "%u dimensions of Sobol's %u-bit sequence", draw.dimensions,
                      draw.sobol_bits);
    else
        std::snprintf(source, sizeof source, "seed %llu", draw.seed);
    std::snprintf(what, sizeof what, "%zu %s numbers of %zu bytes (%.17g, %.17g) from %s at offset %llu", draw.count,
                  draw.kind, draw.width, draw.mean, draw.deviation, source, draw.offset);
    const size_t bytes = draw.count * draw.width;
    const bool is_first_run = !conditions().fill && !conditions().order;
    const bool fits = draws().count <= most_draws && (draws().bytes += bytes) <= conditions().record_limit / 16;
    draws().pending[draws().count] = {what, bytes, find_given(what, bytes), is_first_run && fits};
    return draws().count;
}

void end_draw(size_t number, void *out) {
    if (!number) return;
    const std::lock_guard guard(draws().lock);
    Pending &draw = draws().pending.at(number);
    std::string numbers(draw.given_at || draw.is_kept ? draw.bytes : 0, '\0');
    if (draw.given_at && draws().numbers.seekg(*draw.given_at).read(numbers.data(), draw.bytes))
        copy_memory(out, numbers.data(), draw.bytes);
    if (draw.is_kept) copy_memory(numbers.data(), out, draw.bytes), draw.stored_at = store(numbers.data(), draw.bytes);
    draw.has_ended = true;
    write_ended_draws();
}

}  // namespace pk::record
