// One command for each row of a rectangle, with one event for them all.
#pragma once

#include <ur_api.h>

#include <algorithm>
#include <vector>

namespace pk::record {

// `enqueue` takes a row's number, and where to put its event.
template <class Enqueue>
ur_result_t enqueue_rows(ur_queue_handle_t queue, size_t rows, ur_event_handle_t *event, const Enqueue &enqueue) {
    std::vector<ur_event_handle_t> done(rows);
    for (size_t row = 0; row < rows; ++row)
        if (const ur_result_t error = enqueue(row, &done[row])) return error;
    const ur_result_t result = urEnqueueEventsWait(queue, done.size(), done.data(), event);
    std::for_each(done.begin(), done.end(), urEventRelease);
    return result;
}

}  // namespace pk::record
