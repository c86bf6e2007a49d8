// An eye and the bodies around it. All of sight works in coordinates whose origin is the eye.
#pragma once

#include "query/selection.h"
#include "shape/region.h"
#include "sight/bearing.h"

// Where an eye is, and how far and wide it looks.
typedef struct Gaze {
    Vec2 position;
    double facing;
    double half_angle; // 0 or pi: all round
    double range;
    uint32_t body; // its own, to which it is blind; or 0
} Gaze;

static inline bool gaze_is_all_round(const Gaze *gaze) {
    return gaze->half_angle == 0 || gaze->half_angle >= PI;
}

// A body as seen from an eye.
typedef struct NearBody {
    Placed placed;
    Box box;
    double distance; // of the box; negative if the eye is in it
    Vec2 one_way;
    uint32_t id;
    bool removed;
    bool is_plain; // it is not turned, scaled or flipped
} NearBody;

typedef LIST_OF(const NearBody *) NearBodies;

// A piece that was put on the horizon.
typedef struct Occluder {
    const NearBody *body;
    Region region;
    Box box;
} Occluder;

// The first that were found, which are among the nearest.
#define MOST_OCCLUDERS 64
typedef struct Occluders {
    Occluder items[MOST_OCCLUDERS];
    uint32_t count;
} Occluders;

typedef struct Eye {
    Vec2 position;       // in the world
    Selection selection; // of the blockers
    Fan cone;
    double range;
    double tolerance;
    double rounding;
    NearBodies targets;   // in no order
    NearBodies blockers;  // from near to far, in an order that no tree can change
    Occluders *occluders; // if not NULL, shadow_add_blockers fills it
    Vec2 *rooms[3];       // each for any one piece of those bodies
    Work *work;
} Eye;

// Gathers the bodies whose boxes are within `reach`, in scratch memory. `targets` may be NULL.
MUST_USE bool eye_init(Eye *eye, const View *view, const Gaze *gaze, const Filter *targets,
                       const Filter *blockers, double reach, Work *work);

// A region of a body's shape as seen from the eye.
typedef struct NearRegion {
    const Region *region;
    Box box;
    double distance; // of the box
} NearRegion;

// Opens a region that is not a piece into `regions`, and lists those in `children`, nearest first.
uint32_t near_body_open(const NearBody *body, const Region *region, Region regions[MOST_MERGED],
                        NearRegion children[MOST_MERGED]);

// `room` is one of the eye's.
Piece near_body_piece(const NearBody *body, const Region *region, Vec2 *room);

// Returns the distance beyond which no more pieces are wanted.
typedef double NearPieceVisitor(void *context, const Piece *piece);

// Offers the pieces of a body, more or less from near to far, in the eye's last room.
void eye_visit_pieces(const Eye *eye, const NearBody *body, NearPieceVisitor *visit, void *context);

// To the body's nearest point; 0 if the eye touches it or is in it.
double eye_distance(const Eye *eye, const NearBody *body);
