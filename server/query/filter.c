#include "query/filter.h"

static bool is_listed(const uint32_t *ids, uint32_t count, uint32_t id) {
    uint32_t low = 0;
    uint32_t high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ids[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < count && ids[low] == id;
}

bool filter_ignores(const Filter *filter, const Body *body) {
    return (filter->skip_removed && body->removed) ||
           (body->group != 0 && body->group == filter->ignore_group) ||
           is_listed(filter->ignore, filter->ignore_count, body->id);
}
