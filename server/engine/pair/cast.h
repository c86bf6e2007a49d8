// What linear and turning casts share.
#pragma once

#include "pair/shape_pair.h"

// If they overlap where they stand, describes that as an impact. `site` may be NULL.
bool cast_starts_inside(const ShapePair *shapes, Impact *impact, Site *site);
