// The results of many moves as parallel arrays, so that a packed reply is a copy of each.
#pragma once

#include "move/move.h"

// The bits of the protocol's flags.
enum MovedFlag {
    MOVED_HIT_WALL = 1,
    MOVED_HIT_CEILING = 2,
    MOVED_STUCK = 4,
    MOVED_NO_BODY = 8,
    MOVED_APPROXIMATE = 16,
};

typedef struct SensorCrossing {
    uint32_t mover;
    uint32_t sensor;
} SensorCrossing;

// In scratch memory, so that each move's own results can be dropped before the next.
typedef struct PackedMoved {
    uint32_t count;
    double *x;
    double *y;
    double *velocity_x;
    double *velocity_y;
    uint32_t *floor;
    uint8_t *flags;
    LIST_OF(SensorCrossing) sensors;
} PackedMoved;

MUST_USE bool packed_moved_init(PackedMoved *packed, uint32_t capacity, Work *work);

// `moved` is NULL for a missing body.
MUST_USE bool packed_moved_add(PackedMoved *packed, uint32_t id, const Moved *moved, Work *work);
