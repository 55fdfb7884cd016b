// Bounds the cost of a verdict's check: which blocks are watched, and what is said of that and of coverage at the end.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "checker.h"

// One byte for each region of the device code; see engine/coverage.py.
extern "C" const struct {
    const char *ran;
    size_t count;
} pk_coverage;
char undefined_arithmetic asm("pk.undefined_arithmetic");  // see engine/undefined_arithmetic.py

namespace pk::check {
namespace {

// In accesses. A launch may spend half of what its kernel has left.
constexpr uint64_t kernel_budget = 1 << 21, block_budget = 1 << 22, cost_of_thread = 8;
constexpr uint64_t budget_with_atomics = 1 << 27;  // if PK_WATCH_ATOMICS asks for whole launches of such kernels
constexpr size_t most_shapes = 32, most_rivals = 4;

struct Spending {
    uint64_t spent = 0, before_launch = 0, launches = 0, offered = 0;
    std::set<std::tuple<unsigned, unsigned, unsigned, unsigned>> shapes;
    bool wants_edges = false, has_atomics = false;
    uint64_t most_blocks = 0, most_watched = 0;  // in one launch, and in one that was watched whole
};
auto &by_kernel = *new std::map<const Kernel *, Spending>;

uint64_t launches, watched_launches, blocks, watched_blocks;
bool was_cut_short, any_cut_short, has_fences, block_has_atomics;
Spending *running;

uint64_t blocks_of(const Launch &launch) { return uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z; }

}  // namespace

uint64_t accesses_for_block() {
    return record::conditions().samples ? block_budget / record::conditions().samples : UINT64_MAX;
}

bool wants_block(const Launch &launch, uint64_t watched) {
    if (!record::conditions().samples) return true;
    Spending &own = *(running = &by_kernel[launch.kernel]);
    static const bool watches_atomics = std::getenv("PK_WATCH_ATOMICS");
    if (watches_atomics && own.has_atomics && own.most_watched < blocks_of(launch) && own.spent < budget_with_atomics)
        return true;
    if (watched == 0) {
        // However much is spent, the two edges of a new shape are watched, and those of launch 2, 4, 8 and so on.
        const Extent grid = launch.grid;
        const bool is_new =
            own.shapes.size() < most_shapes && own.shapes.emplace(grid.x, grid.y, grid.z, launch.block.x).second;
        own.wants_edges = (__builtin_popcountll(++own.launches) == 1 || is_new) && own.spent < 4 * accesses_for_block();
        own.before_launch = own.spent;
    }
    return (own.wants_edges && watched < 2) ||
           2 * own.spent < kernel_budget / record::conditions().samples + own.before_launch;
}

// Each takes a thread, so only the first few launches have them, and then launch 16, 32 and so on.
uint64_t rivals_wanted(const Launch &launch) {
    if (!launch.kernel->contends) return 0;
    const uint64_t count = ++by_kernel[launch.kernel].offered;
    return count < 8 || __builtin_popcountll(count) == 1 ? most_rivals : 0;
}

void count_watched_block(const Launch &launch, uint64_t accesses) {
    by_kernel[launch.kernel].spent += accesses + cost_of_thread * launch.block.x * launch.block.y * launch.block.z;
    by_kernel[launch.kernel].has_atomics |= std::exchange(block_has_atomics, false) && !launch.kernel->of_library;
    was_cut_short |= accesses == accesses_for_block();
}

void note_atomic_write() { block_has_atomics = true; }
void note_device_fence() { has_fences |= !now.launch->kernel->of_library; }

bool count_launch(uint64_t watched, uint64_t all) {
    ++launches, watched_launches += watched > 0, blocks += all, watched_blocks += watched;
    any_cut_short |= was_cut_short;
    if (Spending *own = std::exchange(running, nullptr)) {
        own->most_blocks = std::max(own->most_blocks, all);
        if (watched == all && !was_cut_short) own->most_watched = std::max(own->most_watched, all);
    }
    return !std::exchange(was_cut_short, false) && watched == all;
}

void report_sample(const std::string &ends) {
    std::string ran;
    for (size_t region = 0; region < pk_coverage.count; ++region) ran += pk_coverage.ran[region] ? '1' : '0';
    const auto skips_atomics = [](const auto &kernel) {
        return kernel.second.has_atomics && kernel.second.most_watched < kernel.second.most_blocks;
    };
    record::Entry("sample")
        .number("has_fences", has_fences)
        .number("skips_atomics", std::any_of(by_kernel.begin(), by_kernel.end(), skips_atomics))
        .number("launches", launches)
        .number("watched_launches", watched_launches)
        .number("blocks", blocks)
        .number("watched_blocks", watched_blocks)
        .number("cut_short", any_cut_short)
        .number("undefined", undefined_arithmetic)
        .text("ends", ends)
        .text("ran", ran);
}

}  // namespace pk::check
