// For each part of an array, its last write and two of its reads. Two are enough to find a write that races with any
// read, since the pair that is farthest apart is kept.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "checker.h"

namespace pk::check {
namespace {

constexpr size_t most_dense_cells = 1 << 20, least_listed_bytes = 64 << 10;

// Untouched pages cost nothing, so an array that is only read, or only written, pays for that alone.
Stamp *fresh_cells(size_t count) {
    void *cells = mmap(nullptr, count * sizeof(Stamp), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cells == MAP_FAILED) pk_trap("no memory is left for the checker");
    // A sample of blocks may touch a large array all over, as one that walks down its columns does.
    const bool is_sparse = record::conditions().samples && count > most_dense_cells;
    madvise(cells, count * sizeof(Stamp), is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return static_cast<Stamp *>(cells);
}

int distance(const Stamp &a, const Stamp &b) {
    const int lanes = warp_lanes();
    return a.block != b.block ? 3 : a.thread / lanes != b.thread / lanes ? 2 : a.thread != b.thread;
}

// By site, the greatest `distance` that its scope covers, plus 1. It is 0 where none was given, as outside SYCL.
uint8_t reaches[1 << 16];

bool is_beyond_scope(const Stamp &a, const Stamp &b) {
    const auto falls_short = [&](uint16_t site) { return reaches[site] && reaches[site] <= distance(a, b); };
    return falls_short(a.site) || falls_short(b.site);
}

// What a race lacks, if the program has tried to order the two.
const char *lacking(const Stamp &earlier, const Stamp &later) {
    if (earlier.block == later.block && earlier.time < now.barrier_time) return "fence";
    return pk_sites[earlier.site].traits & pk_sites[later.site].traits & Site::atomic ? "scope" : "";
}

bool may_conflict(const Stamp &earlier, const Stamp &later) {
    const uint32_t a = pk_sites[earlier.site].traits, b = pk_sites[later.site].traits;
    constexpr uint32_t safe = Site::atomic | Site::lenient;
    if (a & safe && b & safe) return a & b & Site::atomic && is_beyond_scope(earlier, later);
    if (a & b & Site::in_step && in_one_warp(earlier, later.thread)) return false;
    constexpr uint32_t flag = safe | Site::is_volatile;
    if (!(a & flag && b & flag)) return true;
    // With fences, `volatile` is how one warp passes a flag to others. Within one it is trust in lockstep.
    return a & b & Site::is_volatile &&
           (!(a & Site::fenced) || a & b & Site::writes || in_one_warp(earlier, later.thread));
}

}  // namespace

// If it is not a constant, the widest counts.
void note_atomic_scope(uint16_t site, unsigned scope) {
    constexpr unsigned work_item = 4;
    reaches[site] = std::max<unsigned>(reaches[site], work_item - std::min(scope, work_item) + 1);
}

bool is_atomic_within_a_block(uint16_t site) { return reaches[site] && reaches[site] <= 3; }

void Region::forget() {
    for (Stamp *&cells : cells_)
        if (cells) munmap(cells, count_ * sizeof(Stamp)), cells = nullptr;
}

void Region::refine(unsigned shift) {
    const size_t count = ((kind == shared ? std::max(bytes, most_shared) : bytes) + 3) / 4 * 4 >> shift;
    for (Stamp *&cells : cells_) {
        Stamp *finer = fresh_cells(count);
        for (size_t index = 0; cells && index < count; ++index)
            if (const Stamp &old = cells[index >> (shift_ - shift)]; old.block) finer[index] = old;
        if (cells) munmap(cells, count_ * sizeof(Stamp));
        cells = finer;
    }
    count_ = count, shift_ = shift;
}

void Region::refine_for_host(size_t offset, size_t size) {
    // An array of chars may end inside a word, which needs no finer cells.
    const unsigned shift = std::min<unsigned>(shift_, __builtin_ctzll(offset | (offset + size == bytes ? 4 : size)));
    if (!cells_[0] || shift < shift_) refine(shift);
}

// A stamp takes three times the room of what it stands for, so the large parts of a copy in chunks are only listed.
void Region::list_as_set(size_t first, size_t end) {
    auto part = set_parts_.upper_bound(first);
    if (part != set_parts_.begin() && std::prev(part)->second >= first) --part;
    for (; part != set_parts_.end() && part->first <= end; part = set_parts_.erase(part))
        first = std::min(first, part->first), end = std::max(end, part->second);
    end - first == bytes ? void(taken_as_set = true) : void(set_parts_[first] = end);
}

bool Region::is_listed_as_set(size_t offset) const {
    const auto after = set_parts_.upper_bound(offset);
    return after != set_parts_.begin() && offset < std::prev(after)->second;
}

void Region::stamp_set_parts() {
    for (const auto &[first, end] : std::exchange(set_parts_, {})) {
        refine_for_host(first, end - first);
        for (size_t at = first; at < end; at += size_t(1) << shift_)
            if (Stamp &written = cells_[0][at >> shift_]; !written.block) written = {by_host};
    }
}

void Region::unset(size_t offset, size_t size) {
    const bool was_set = std::exchange(taken_as_set, false);
    if (size == bytes) return set_parts_.clear(), forget();
    stamp_set_parts(), refine_for_host(offset, size);
    if (was_set) std::fill_n(cells_[0], count_, Stamp{by_host});
    for (size_t at = 0; at < size; at += size_t(1) << shift_) cells_[0][(offset + at) >> shift_] = {};
}

void Region::write_from_host(size_t offset, size_t size, const Region *source, size_t source_offset) {
    const bool may_be_unset = source && source != this && source->kind == device && !source->taken_as_set;
    if (!may_be_unset && (size == bytes || taken_as_set)) return void(taken_as_set = true);
    if (!may_be_unset && size >= least_listed_bytes) return list_as_set(offset, offset + size);
    if (may_be_unset) stamp_set_parts();
    refine_for_host(offset, size);
    if (may_be_unset && std::exchange(taken_as_set, false)) std::fill_n(cells_[0], count_, Stamp{by_host});
    for (size_t at = 0; at < size; at += size_t(1) << shift_) {
        const size_t from = source_offset + at;
        const bool set = !may_be_unset || source->is_listed_as_set(from) ||
                         (source->cells_[0] && source->cells_[0][from >> source->shift_].block);
        cells_[0][(offset + at) >> shift_] = {set ? by_host : 0};
    }
}

bool Region::is_set(const Stamp &written, size_t offset, size_t size) const {
    if (kind == shared) return is_by_kernel(written);
    if (written.block || kind == symbol || taken_as_set || is_listed_as_set(offset)) return true;
    if (kind == device) return false;
    // The host writes this memory unseen, so it is unset only while it holds the fill. One byte could be a chance.
    const size_t from = offset / 4 * 4;
    const char fill = start[bytes + record::slack - 1];
    return std::any_of(start + from, start + std::max(from + 4, offset + size),
                       [&](char byte) { return byte != fill; });
}

void Region::access(size_t offset, size_t size, uint16_t site, bool keeps_value) {
    const unsigned shift = std::min<unsigned>(shift_, __builtin_ctzll(offset | size));
    if (!cells_[0] || shift < shift_) refine(shift);
    const uint32_t traits = pk_sites[site].traits;
    const unsigned thread = thread_rank();
    const Stamp mine{now.block, now.time, uint16_t(thread), site};
    const auto is_concurrent = [&](const Stamp &other) {
        return is_by_kernel(other) && !precedes(other, thread, kind == shared);
    };
    bool raced = false;
    const auto check = [&](const Stamp &other, size_t cell) {
        if (raced || !is_by_kernel(other) || !may_conflict(other, mine)) return;
        const Ordering order = ordering(other, thread, kind == shared);
        if (order >= Ordering::acquired && !(traits & Site::in_step))
            report(
                {order == Ordering::acquired ? "acquired" : "unacquired", site, this, int64_t(cell << shift_), &other});
        if (order != Ordering::none) return;
        raced = true;
        if (!count_again(site, other))
            report({"race", site, this, int64_t(cell << shift_), &other, lacking(other, mine)});
    };
    size_t unset = 0;
    const size_t first = offset >> shift_, end = (offset + size) >> shift_;
    for (size_t cell = first; cell < end; ++cell) {
        Stamp &written = cells_[0][cell], &read = cells_[1][cell];
        if (traits & Site::reads) unset += !is_set(written, cell << shift_, size_t(1) << shift_);
        const bool repeats = keeps_value && !(traits & Site::reads);
        if (!repeats) check(written, cell);
        // A texture's cache is not kept coherent with the kernel's own writes, whatever orders them.
        if (traits & Site::texel && is_of_this_launch(written) && !std::exchange(raced, true))
            report({"race", site, this, int64_t(cell << shift_), &written, "texel"});
        if (traits & Site::writes) {
            check(read, cell);
            if (read.block) check(cells_[2][cell], cell);
            // Of writes that need no order, the first stays: it is the one that a later thread is least likely to
            // follow.
            if (is_concurrent(written) && (repeats || traits & Site::atomic)) continue;
            // A later atomic, or a write of this same value, does not race with this write. It may with the one before.
            if (is_recent(written) && !repeats && !(pk_sites[written.site].traits & Site::atomic) &&
                !is_newer(read, written))
                read = written;
            written = mine;
        } else if (!is_concurrent(read)) {
            read = mine;
        } else if (Stamp &second = cells_[2][cell];
                   !is_concurrent(second) || distance(read, mine) > distance(read, second)) {
            second = mine;
        }
    }
    // These libraries read their storage for whole wavefronts or blocks, and drop what lies past the last item.
    if (kind == shared && traits & Site::in_step) return;
    if (unset && !raced && (unset == end - first || !(traits & Site::whole)))
        report({"uninitialized", site, this, int64_t(offset)});
}

}  // namespace pk::check
