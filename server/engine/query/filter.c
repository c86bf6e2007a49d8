#include "query/filter.h"

#include "base/search.h"

static bool is_listed(const uint32_t *ids, uint32_t count, uint32_t id) {
    uint32_t i;
    LOWER_BOUND(i, count, ids[i] < id);
    return i < count && ids[i] == id;
}

bool filter_ignores(const Filter *filter, const Body *body) {
    return (filter->skip_removed && body->removed) ||
           (body->group != 0 && body->group == filter->ignore_group) ||
           is_listed(filter->ignore, filter->ignore_count, body->id);
}
