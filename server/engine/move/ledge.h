// Which walls are ledges: steps that a walker climbs, and edges that hold it up.
//
// A step is a stretch of wall, from the floor at its foot to the floor at its top, that is no
// higher than `step_height`. That holds wherever the shape is on it, so a round one may take many
// ticks.
#pragma once

#include "move/mover.h"

// The kind of a surface that the mover touches.
SurfaceKind ledge_classify(const Mover *mover, const Hit *hit);

// The body that holds the mover up, or 0.
uint32_t ledge_floor(const Mover *mover);
