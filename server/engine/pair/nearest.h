// The nearest two pieces of shapes that do not overlap.
#pragma once

#include "pair/touch.h"

// With a at `offset`; false if none are within `limit`. Of pairs that are equally near, the one
// whose normal is nearest to `wanted`, then the earliest parts.
bool nearest_touch(const ShapePair *shapes, Vec2 offset, double limit, Vec2 wanted, Touch *touch);

// For any touch that was found at `offset`.
Site touch_site(const Touch *touch, Vec2 offset, Vec2 normal);

// Where the shapes touch with a at `offset`, if `wanted` leads from b to a.
Site nearest_site(const ShapePair *shapes, Vec2 offset, Vec2 wanted);

// Whether any two pieces are within `limit`. The shapes may overlap.
bool shape_pair_is_within(const ShapePair *shapes, double limit);
