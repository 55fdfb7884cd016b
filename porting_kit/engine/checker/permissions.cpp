// Holds a SYCL kernel to its accessors' modes and ranges, and any kernel to its context and device. Any accessor of a
// buffer may allow an access whose pointer cannot be traced to one of them.
#include <algorithm>

#include "checker.h"

namespace pk::check {
namespace {

bool holds(const Permission &permission, const char *byte) {
    if (!permission.is_ranged) return true;
    const auto &rows = permission.rows;
    const auto row =
        std::partition_point(rows.begin(), rows.end(), [&](const auto &own) { return own.first + own.second <= byte; });
    return row != rows.end() && row->first <= byte;
}

}  // namespace

void add_permission(Region &region, const Permission &permission) {
    region.permissions.push_back(&permission);
    if (permission.mode == Permission::read_only) region.restricted |= Site::writes;
    if (permission.is_ranged || permission.mode <= Permission::of_other_context)
        region.restricted |= Site::reads | Site::writes;
}

void check_permissions(const Region &region, const char *address, size_t size, uint16_t site) {
    const auto &all = region.permissions;
    const auto is_allowed = [&](Permission::Mode needed) {
        const auto allow = [&](const char *byte) {
            return std::any_of(all.begin(), all.end(),
                               [&](const Permission *own) { return own->mode >= needed && holds(*own, byte); });
        };
        return allow(address) && allow(address + size - 1);
    };
    const int64_t offset = address - region.start;
    const uint32_t traits = pk_sites[site].traits;
    if (all.front()->mode == Permission::of_other_context) return report({"other-context", site, &region, offset});
    if (all.front()->mode == Permission::of_other_device)
        return report({"other-context", site, &region, offset, nullptr, "device"});
    if (traits & Site::in_step) return;  // oneDPL's accessors are its own affair
    if (!is_allowed(Permission::read_only)) return report({"out-of-bounds", site, &region, offset, nullptr, "range"});
    if (traits & Site::writes && !is_allowed(Permission::read_write)) report({"read-only", site, &region, offset});
}

void check_accessor(const Region &region, const Accessor &accessor, const char *address, size_t size, uint16_t site) {
    const auto is_its = [&](const Permission *own) {
        return !own->rows.empty() && own->rows.front().first == accessor.start &&
               std::equal(own->extents, own->extents + 3, accessor.extents);
    };
    const auto own = std::find_if(region.permissions.begin(), region.permissions.end(), is_its);
    const int64_t offset = address - region.start;
    const uint32_t traits = pk_sites[site].traits;
    if (traits & Site::in_step) return;
    if (own != region.permissions.end() && !(holds(**own, address) && holds(**own, address + size - 1)))
        return report({"out-of-bounds", site, &region, offset, nullptr, "range"});
    if (traits & Site::writes && !accessor.writes) report({"read-only", site, &region, offset});
}

}  // namespace pk::check
