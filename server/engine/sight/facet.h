// A facet is one edge or arc as an eye at the origin sees it. Of two, which does it meet first?
#pragma once

#include "sight/bearing.h"

typedef enum FacetKind {
    FACET_EDGE,
    FACET_ARC,  // the near side of a circle
    FACET_RING, // one depth at every bearing: the range, or 0 for a solid that the eye touches
    FACET_SEAL, // a ring across a crack between two other facets
} FacetKind;

typedef struct Facet {
    FacetKind kind;
    double near; // no point of it is nearer
    double far;  // or further
    union {
        struct {
            Vec2 normal;   // unit length, away from the eye
            double height; // of its line above the eye, positive
        };
        struct {
            Vec2 centre;
            double radius;
        };
    };
    Vec2 ends[2]; // of an edge or an arc, by rising bearing
} Facet;

static inline Facet facet_ring(double depth) {
    return (Facet){.kind = FACET_RING, .near = depth, .far = depth, .radius = depth};
}

// How far away it is in a direction, of any length, in which it lies.
double facet_depth(const Facet *facet, Vec2 direction);

// Which of two facets is in front at the start of a range, and how far it stays so at least.
typedef struct Lead {
    bool first;
    double until;
} Lead;

Lead facet_contest(const Facet *first, const Facet *second, Range bearings, double flush);

// The first leads wherever the two are flush: the same line or circle, give or take that much.
static inline Lead facet_lead(const Facet *first, const Facet *second, Range bearings,
                              double flush) {
    if (first->far <= second->near || second->far + flush < first->near) {
        return (Lead){first->far <= second->near, bearings.high};
    }
    return facet_contest(first, second, bearings, flush);
}
