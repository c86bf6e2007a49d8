// The minimum translation vector between whole shapes: the nearest offset that is free.
//
// The forbidden offsets are a union of Minkowski differences, too many to list, so the search keeps
// only those that have blocked it. The answer is the nearest point of a border, or a crossing of
// two. It tries such points from near to far; each is free, or shows a new obstacle.
#pragma once

#include "pair/overlap_test.h"

// `test` has found offset zero not free. Gives up, with an infinite push, beyond `limit`.
Depenetration depenetrate(OverlapTest *test, const ShapePair *pairs, uint32_t count, double limit,
                          uint32_t most_steps);

// Whether they overlap with a at `offset`. Leaves the scratch arena as it found it.
bool shape_pair_overlaps(const ShapePair *shapes, Vec2 offset);
