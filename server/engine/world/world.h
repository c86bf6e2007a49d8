// A world: its shapes, bodies and rules now, and the frames that it remembers.
//
// One thread at a time, its writer, changes it. What is marked "any thread" may be called
// meanwhile, and readers query it through a ViewCache; neither makes the writer wait for longer
// than it takes to retain a frame.
//
// A change is made wholly or not at all. Its numbers, names and array lengths have been checked by
// the caller, and no id that it would create is 0. An error's field is relative to the command,
// such as "bodies[3].shape". Where a command names an id twice, the later entry stands.
#pragma once

#include "shape/shape.h"
#include "world/rules.h"

typedef struct World World;

typedef struct WorldLimits {
    Limit bodies; // also its shapes
    Limit history_frames;
} WorldLimits;

// Everything that the world holds is charged to `budget`, which must outlive it.
MUST_USE World *world_new(const WorldLimits *limits, Budget *budget, Error *error);

// A world that starts as the newest frame of `source`, with its rules and, if asked, its history.
// They share memory until one of them changes it. Any thread.
MUST_USE World *world_new_copy(World *source, bool with_history, Budget *budget, Error *error);

// The memory that its frames and rules keep alive, even what they share with other worlds.
MUST_USE bool world_weigh_frames(const World *world, uint64_t *bytes, Work *work);

// Lets go of its bodies and frames without allocating, and leaves it fit only to be read and freed.
void world_abandon(World *world);

// Its view caches must have been freed. Its copies may outlive it.
void world_free(World *world);

// For the shapes that will be put in it.
Budget *world_budget(const World *world);

#define DEFAULT_HISTORY_FRAMES 64

typedef struct WorldSummary {
    uint32_t bodies;
    uint32_t shapes;
    uint32_t frames;
    uint32_t history_frames; // how many it may keep
    double oldest_time;      // 0 with no frame
    double newest_time;
    uint64_t newest_serial; // differs for every frame that the world ever records; 0 with no frame
    uint64_t epoch;         // within one, a time names one frame. From 1 to below 2^53
} WorldSummary;

// Any thread.
WorldSummary world_summary(World *world);

// Drops the oldest frames, down to `least`, until `room` holds the next tick and some growth; but
// first whatever its budget can reclaim. `room` is the memory that the world may still take, and
// may be negative. Returns how many frames went.
uint32_t world_trim_history(World *world, int64_t room, uint32_t least);

// Retained for the caller. Any thread.
const Rules *world_retain_rules(World *world);

typedef struct ShapeEntry {
    uint32_t id;
    const Shape *shape;
} ShapeEntry;

// Retains the shapes.
MUST_USE bool world_put_shapes(World *world, const ShapeEntry *shapes, uint32_t count, Work *work);
MUST_USE bool world_remove_shapes(World *world, const uint32_t *ids, uint32_t count, Work *work);

// As the protocol's Body.
typedef struct BodySpec {
    uint32_t id;
    uint32_t shape_id;      // either an uploaded shape,
    const Shape *own_shape; // or one of its own, which the world retains
    Pose pose;
    Vec2 one_way;
    const char *layer; // NULL or "" means "default"
    const char *label; // copied; may be NULL
    uint32_t group;
    bool keep_shape; // or else the one that it has, if it is live
    bool has_pose;   // if not, a live body stays where it is and a new one stands at the origin
    bool fixed;
    bool sensor;
    bool continuous;
} BodySpec;

MUST_USE bool world_put_bodies(World *world, const BodySpec *bodies, uint32_t count, Work *work);
MUST_USE bool world_remove_bodies(World *world, const uint32_t *ids, uint32_t count, Work *work);

// Gives a live body the shape that an edit made, as one of its own. The world retains it.
MUST_USE bool world_set_edited_shape(World *world, uint32_t id, const Shape *shape, Work *work);

// As the protocol's SetPoses. Each array has `count` entries, or is NULL to leave that value alone.
typedef struct Poses {
    uint32_t count;
    const uint32_t *ids;
    const double *x;
    const double *y;
    const double *angle;
    const uint32_t *shape;
    const int *flip_x; // protobuf-c's booleans
    const uint32_t *teleported;
    uint32_t teleported_count;
} Poses;

MUST_USE bool world_set_poses(World *world, const Poses *poses, Work *work);

// A Move's `apply`.
MUST_USE bool world_set_position(World *world, uint32_t id, Vec2 position, Work *work);

// Takes that back, with no frame recorded in between. It cannot fail, since it needs no memory.
void world_restore_position(World *world, uint32_t id, Vec2 position);

MUST_USE bool world_set_layers(World *world, const LayerSpec *layers, Work *work);

// 0 leaves a value as it is. The frames are within their limit, and the tolerance is not negative.
MUST_USE bool world_configure(World *world, uint32_t history_frames, double tolerance, Work *work);

// Keeps what world_configure set.
MUST_USE bool world_clear(World *world, Work *work);
