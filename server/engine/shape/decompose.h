// Convex decomposition: validates a part, and cuts it into convex pieces.
#pragma once

#include "base/list.h"
#include "geom/piece.h"
#include "shape/part.h"

// The uploaded edges that run into and out of a polygon's corner: from `first` up to `end`,
// round the outline.
typedef struct EdgeRange {
    uint32_t first;
    uint32_t end;
} EdgeRange;

// A piece, as a run of the points of its Decomposition.
typedef struct Cut {
    uint32_t first;
    uint32_t count;
    double radius;
    uint32_t part;
    uint32_t element; // a polyline's edge
} Cut;

typedef struct CutPoint {
    Vec2 point;
    EdgeRange edges; // a polygon's
} CutPoint;

// In the work's results.
typedef struct Decomposition {
    LIST_OF(Cut) pieces;
    LIST_OF(CutPoint) points;
} Decomposition;

// A mask is only checked. An error's field starts at the kind, as in "circle.radius".
MUST_USE bool decompose_part(Decomposition *cuts, const Part *part, uint32_t index, Work *work);
