// What linear casts, turning casts and piercing rays share.
#pragma once

#include "pair/ray.h"
#include "pair/shape_pair.h"

// If they overlap where they stand, describes that as an impact. `site` may be NULL.
bool cast_starts_inside(const ShapePair *shapes, Impact *impact, Site *site);

// A linear cast along a path of offsets, at whose start they do not overlap. Takes scratch memory.
bool cast_along(const ShapePair *shapes, const Path *path, Impact *impact, Site *site);

// One or else the other, from where they stand.
bool cast_by(const ShapePair *shapes, Vec2 delta, Impact *impact, Site *site);

// A ray against one piece of b, as if no other were near. It is RAY_HIT, and describes that, only
// if the ray comes from outside and meets no corner.
RayResult cast_on_piece(const ShapePair *shapes, const Path *path, const Region *piece,
                        Impact *impact, Site *site);
