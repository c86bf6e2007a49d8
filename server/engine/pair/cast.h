// What the two kinds of cast share.
#pragma once

#include "pair/couple.h"

// If they overlap where they stand, describes that as an impact. `site` may be NULL.
bool cast_starts_inside(const Couple *couple, Impact *impact, Site *site);
