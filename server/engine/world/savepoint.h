// A world can remember one earlier present, and go back to it: how a copy takes back a prediction.
//
// Both cost what has changed, since a savepoint shares its pages as a frame does.
#pragma once

#include "world/world.h"

// As the protocol's Savepoint. It means nothing to the world.
typedef struct SavepointLabel {
    uint64_t source;
    double time;
} SavepointLabel;

// It replaces the last one, and ends with a Clear.
MUST_USE bool world_set_savepoint(World *world, SavepointLabel label, Work *work);

// False if there is none. `newest_time` is that of its newest frame, or 0.
MUST_USE bool world_find_savepoint(const World *world, SavepointLabel *label, double *newest_time);

// There must be a savepoint, and it stays. Frames that have left the ring since do not come back,
// except the one that was newest. If frames or rules are taken back, a new epoch begins.
MUST_USE bool world_roll_back(World *world, Work *work);
