// Rays against a plain mask that is not turned, such as a level's tiles, by walking its grid.
#pragma once

#include "pair/pair.h"

typedef enum GridResult {
    GRID_UNSURE, // the general way must answer
    GRID_MISS,
    GRID_HIT,
} GridResult;

static inline bool grid_suits_rays(const Placed *b) {
    return shape_is_one_mask(b->shape) && !b->shape->members->mask->smooth &&
           vec_equal(b->transform.rotation, (Vec2){1, 0});
}

typedef struct GridRay {
    Vec2 start;
    Vec2 delta;
    GridResult result;
    Impact impact; // unless it is unsure: what pair_cast gives with no site, to the bit
} GridRay;

#define MOST_GRID_RAYS 16

// It is sure of those that cross few squares, and pass no corner of the grid closely.
void grid_walk_rays(GridRay *rays, uint32_t count, const Placed *b, double tolerance, Work *work);
