// The tests that the tree makes of a node, in plain C. kernel_avx2.h has a twin of each, which
// gives the same bits.
#pragma once

#include <string.h>

#include "index/node.h"

// Each lane's distance from a query, as the bits of a float that is not negative: those sort as
// integers do. The lowest bits are replaced by the lane, so the least rank also says where it is.
typedef struct Ranks {
    uint32_t lanes[LANES];
} Ranks;

#define RANK_LANE ((uint32_t)LANES - 1)
#define RANK_NEVER UINT32_MAX

// A moving box along one axis, for the slab test.
typedef struct Slab {
    float front; // its side that leads
    float back;
    float enter_rate; // 1 / delta, rounded towards 0
    float leave_rate; // the same, rounded away from it
    bool backwards;
} Slab;

// What lanes are ranked by: their distance from a box, or how soon a moving box meets them.
typedef union RankQuery {
    Bounds bounds;
    struct {
        Slab x;
        Slab y;
    } path;
} RankQuery;

static inline uint32_t rank_of(float distance, uint32_t lane) {
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return (bits & ~RANK_LANE) | lane;
}

static inline Bounds node_bounds(const Node *node) {
    Bounds all = node_get(node, 0);
    for (uint32_t lane = 1; lane < LANES; lane++) {
        all = bounds_union(all, node_get(node, lane));
    }
    return all;
}

// A bit for each lane that meets `box`.
static inline uint32_t node_meet(const Node *node, Bounds box) {
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        bool meets = (node->min_x[lane] <= box.max_x) & (node->min_y[lane] <= box.max_y) &
                     (node->max_x[lane] >= box.min_x) & (node->max_y[lane] >= box.min_y);
        met |= (uint32_t)meets << lane;
    }
    return met;
}

// Bit i * LANES + j is set if lane i of `a` is within `margin` of lane j of `b`.
static inline uint64_t node_cross(const Node *a, const Node *b, float margin) {
    Node grown;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        node_put(&grown, lane, bounds_grow(node_get(b, lane), margin));
    }
    uint64_t met = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        met |= (uint64_t)node_meet(&grown, node_get(a, lane)) << (lane * LANES);
    }
    return met;
}

// By the square of the distance from the box.
static inline void node_rank_near(const Node *node, const RankQuery *query, Ranks *ranks) {
    for (uint32_t lane = 0; lane < LANES; lane++) {
        float x =
            MAX(node->min_x[lane] - query->bounds.max_x, query->bounds.min_x - node->max_x[lane]);
        float y =
            MAX(node->min_y[lane] - query->bounds.max_y, query->bounds.min_y - node->max_y[lane]);
        x = MAX(x, 0);
        y = MAX(y, 0);
        ranks->lanes[lane] = rank_of(x * x + y * y, lane);
    }
}

// A box that does not move along the axis has infinite rates. If it also lies exactly on a side,
// the product is NaN, which these comparisons pass over.
static inline void slab_clip(const Slab *slab, float min, float max, float *enter, float *leave) {
    float first = ((slab->backwards ? max : min) - slab->front) * slab->enter_rate;
    float last = ((slab->backwards ? min : max) - slab->back) * slab->leave_rate;
    *enter = MAX(first, *enter);
    *leave = MIN(last, *leave);
}

// By the fraction of the path at which the lane is first met.
static inline void node_rank_along(const Node *node, const RankQuery *query, Ranks *ranks) {
    for (uint32_t lane = 0; lane < LANES; lane++) {
        float enter = 0;
        float leave = FLT_MAX;
        slab_clip(&query->path.x, node->min_x[lane], node->max_x[lane], &enter, &leave);
        slab_clip(&query->path.y, node->min_y[lane], node->max_y[lane], &enter, &leave);
        ranks->lanes[lane] = enter <= leave ? rank_of(enter, lane) : RANK_NEVER;
    }
}

// Removes the least rank, and returns it.
static inline uint32_t ranks_take_least(Ranks *ranks) {
    uint32_t least = RANK_NEVER;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        least = MIN(least, ranks->lanes[lane]);
    }
    ranks->lanes[least & RANK_LANE] = RANK_NEVER;
    return least;
}
