// EditMask: what a body's shape becomes when one of its masks is painted. It changes no world.
#pragma once

#include "pair/pair.h"

// As the protocol's EditMask. The part is a mask, and a patch lies within it.
typedef struct MaskEdit {
    uint32_t part;
    const Placed *brush; // or else NULL, and `patch` is used
    bool fill;
    Patch patch;
} MaskEdit;

typedef struct Edited {
    uint32_t cells;     // how many change. If none do, the rest is zero
    Patch patch;        // in the work's results
    const Shape *shape; // which the caller releases
} Edited;

// The new shape shares every tile that is unchanged. What it adds is charged to `budget`.
MUST_USE bool query_edit(const Placed *body, const MaskEdit *edit, double tolerance, Budget *budget,
                         Edited *edited, Work *work);
