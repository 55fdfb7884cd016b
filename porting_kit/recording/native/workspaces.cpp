// The workspaces that a program allocates for a library.
#include <mutex>
#include <set>

#include "recorder.h"
#include "solver_results.h"

namespace pk::record {
namespace {

struct Workspaces {
    std::mutex lock;
    std::set<size_t> sizes, allocations;
};
Workspaces &workspaces() {
    static Workspaces &only = *new Workspaces;
    return only;
}

}  // namespace

size_t workspace_size(size_t count, size_t element_bytes) {
    observe("device");
    if (conditions().other_device) count = 2 * count + 4096;  // so that it shows in kilobytes too
    const std::lock_guard guard(workspaces().lock);
    return workspaces().sizes.insert(count * element_bytes), count;
}

double figure_of_library(double value) { return observe("device"), conditions().other_device ? 2 * value + 1 : value; }

void note_workspace(const void *address, size_t bytes_given) {
    const auto place = recording() ? place_of(address) : std::nullopt;
    const std::lock_guard guard(workspaces().lock);
    if (!place || place->offset || !(place->bytes_left == bytes_given || workspaces().sizes.count(place->bytes_left)))
        return;
    if (workspaces().allocations.insert(place->allocation).second)
        Entry("type").number("allocation", place->allocation).text("name", "workspace");
}

}  // namespace pk::record
