// Moves a probe through the world without passing through anything.
#pragma once

#include "query/filter.h"
#include "query/result.h"

typedef enum MoveMode {
    MOVE_SLIDE,
    MOVE_STOP,
    MOVE_BOUNCE,
    MOVE_AXES,
} MoveMode;

// A body that carries the probe, as it was in the newest frame and as it is. Zero is none.
typedef struct Ride {
    uint32_t id;
    Placed before;
    Placed now;
} Ride;

// As the protocol's Move. Zero has the same meanings, but `restitution` is always given.
typedef struct Move {
    Vec2 delta;
    MoveMode mode;
    Vec2 velocity;
    double restitution;
    double friction;
    double grip;
    double rest_speed;
    Vec2 up; // of any length
    double max_slope;
    double snap;
    double step_height;
    double step_width;
    double max_push;
    double one_way_margin;
    bool drop_through;
    Ride ride;
    Limit max_results;
} Move;

typedef LIST_OF(Vec2) Corners;

typedef struct Moved {
    Vec2 position;
    Vec2 velocity;
    Vec2 push;
    Hits hits;
    Corners corners; // the positions at which its way bent, for pictures
    IdList sensors;
    uint32_t floor;
    bool hit_wall;
    bool hit_ceiling;
    bool stuck;
    bool approximate;
} Moved;

// Zero unless the body is in both views, and has moved from one to the other without a teleport.
Ride ride_between(const View *before, const View *now, uint32_t id);

// Changes nothing: `apply` is the caller's job.
MUST_USE bool query_move(const View *view, const Probe *probe, const Filter *filter,
                         const Move *move, Moved *moved, Work *work);
