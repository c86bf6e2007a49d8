// The visibility polygon of one eye.
#pragma once

#include "base/limit.h"
#include "sight/eye.h"

typedef LIST_OF(Vec2) AreaPoints;

// In the work's results, by rising angle. Arcs become chords that stray by at most `max_error`.
MUST_USE bool query_area(const View *view, const Gaze *gaze, const Filter *blockers,
                         double max_error, Limit max_points, AreaPoints *points, Work *work);
