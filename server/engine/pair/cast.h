// What linear casts, turning casts and piercing rays share.
#pragma once

#include "pair/shape_pair.h"

// If they overlap where they stand, describes that as an impact. `site` may be NULL.
bool cast_starts_inside(const ShapePair *shapes, Impact *impact, Site *site);

// A linear cast along a path of offsets, at whose start they do not overlap. Takes scratch memory.
bool cast_along(const ShapePair *shapes, const Path *path, Impact *impact, Site *site);
