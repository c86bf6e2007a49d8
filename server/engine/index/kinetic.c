#include "index/kinetic.h"

typedef struct KineticSearch {
    const Join *join;
    const Tree *start;
    uint32_t item;
    Bounds from;
    Bounds to;
    Categories wanted;
    Work *work;
} KineticSearch;

// The gap between two sides changes evenly from `first` to `last`. Narrows the times, from 0 to 1,
// to those at which it is closed. An empty box has infinite gaps.
static inline void clip_gap(float first, float last, float *enter, float *leave) {
    float closed = first / (first - last);
    *enter = MAX(first > 0 ? (last > 0 ? INFINITY : closed) : 0, *enter);
    *leave = MIN(last > 0 && first <= 0 ? closed : 1, *leave);
}

// A node's side is the outermost of its items' at both ends, and so it is in between.
static uint32_t node_meet_moving(const Node *start, const Node *end, Bounds from, Bounds to) {
    uint32_t meets[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        float enter = 0;
        float leave = 1;
        clip_gap(start->min_x[lane] - from.max_x, end->min_x[lane] - to.max_x, &enter, &leave);
        clip_gap(start->min_y[lane] - from.max_y, end->min_y[lane] - to.max_y, &enter, &leave);
        clip_gap(from.min_x - start->max_x[lane], to.min_x - end->max_x[lane], &enter, &leave);
        clip_gap(from.min_y - start->max_y[lane], to.min_y - end->max_y[lane], &enter, &leave);
        meets[lane] = enter <= leave + 4 * FLOAT_SLACK;
    }
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        met |= meets[lane] << lane;
    }
    return met;
}

static void descend(const KineticSearch *search, uint32_t level, uint32_t node) {
    const Join *join = search->join;
    uint32_t met = node_meet_moving(&search->start->levels[level][node],
                                    &join->tree->levels[level][node], search->from, search->to);
    for (; met && work_poll(search->work, 2); met &= met - 1) {
        uint32_t place = node * LANES + (uint32_t)__builtin_ctz(met);
        if (!(tree_lane_contents(join->tree, level, place) & search->wanted)) {
            continue;
        }
        if (level > 0) {
            descend(search, level - 1, place);
        } else {
            ItemPair pair = {search->item, join->tree->items[place]};
            join->sink(join->context, &pair, 1, search->work);
        }
    }
}

void join_moving(const Join *join, const Tree *start, uint32_t place, Categories wanted,
                 Work *work) {
    const Tree *end = join->tree;
    float margin = float_above(join->margin);
    KineticSearch search = {join,
                            start,
                            end->items[place],
                            bounds_grow(row_get(start->levels[0], place), margin),
                            bounds_grow(row_get(end->levels[0], place), margin),
                            wanted,
                            work};
    descend(&search, end->height - 1, 0);
}
