// A face is one edge or arc as an eye at the origin sees it. Of two, which does it meet first?
#pragma once

#include "sight/bearing.h"

typedef enum FaceKind {
    FACE_EDGE,
    FACE_ARC,  // the near side of a circle
    FACE_RING, // one depth at every bearing: the range, or 0 for a solid that the eye touches
    FACE_SEAL, // a ring across a crack between two other faces
} FaceKind;

typedef struct Face {
    FaceKind kind;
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
} Face;

static inline Face face_ring(double depth) {
    return (Face){.kind = FACE_RING, .near = depth, .far = depth, .radius = depth};
}

// How far away it is in a direction, of any length, in which it lies.
double face_depth(const Face *face, Vec2 direction);

// Which of two faces is in front at the start of a range, and how far it stays so at least.
typedef struct Lead {
    bool first;
    double until;
} Lead;

Lead face_contest(const Face *first, const Face *second, Range bearings, double flush);

// The first leads wherever the two are flush: the same line or circle, give or take that much.
static inline Lead face_lead(const Face *first, const Face *second, Range bearings, double flush) {
    if (first->far <= second->near || second->far + flush < first->near) {
        return (Lead){first->far <= second->near, bearings.high};
    }
    return face_contest(first, second, bearings, flush);
}
