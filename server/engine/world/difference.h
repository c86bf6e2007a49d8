// What must be done to a copy of one view to make it a copy of another. It knows no message.
//
// A copy may hold only some layers. The bodies of the others, and the shapes that only they use,
// then count as absent, so that nothing about them can show in a difference.
#pragma once

#include "world/view.h"

#define ALL_LAYERS UINT64_MAX

// A tile of a mask in which some cell has changed.
typedef struct ChangedTile {
    const Mask *mask;
    Cells cells; // the least block that holds the changes
    uint32_t body;
    uint32_t part;
} ChangedTile;

// In the order in which it must be done. Each list ascends.
typedef struct Difference {
    Ids put_shapes;
    Ids removed;
    Ids put;
    Ids updated; // put with keep_shape
    LIST_OF(ChangedTile) tiles;
    Ids teleported;
    Ids posed; // and for each of those:
    double *x;
    double *y;
    double *angle;
    int *flip_x; // protobuf-c's booleans
    bool any_turned;
    bool any_flipped;
    Ids removed_shapes;
} Difference;

// In the work's results. Both views are of one epoch of one world, and neither is a blend. `before`
// may be NULL, for an empty copy. `layers` has a bit for each layer that the copy holds; with
// ALL_LAYERS it has the shapes that no body uses too.
MUST_USE bool difference_find(const View *before, const View *view, uint64_t layers,
                              Difference *difference, Work *work);
