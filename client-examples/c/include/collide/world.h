// A game's world: kept here, mirrored on a server, and brought up to date in one round trip.
//
// Changes and queries only take note, and act in the order in which they were made. A sync sends
// the queries and what really changed. Nothing but a sync waits, and mistakes such as an unknown id
// are reported by the next one. All arguments are copied. Not thread-safe.
#pragma once

#include <collide/client.h>
#include <collide/parts.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CollideWorld CollideWorld;

// Connects at the first sync, and again whenever the connection has been lost, unless another
// writer has taken over. A writer owns its world: it starts empty, or as `copy_of`, whatever the
// server had under that name. `options` may be NULL. NULL only if memory ran out.
CollideWorld *collide_world_new(const CollideOptions *options);

// Accepts NULL.
void collide_world_free(CollideWorld *world);

// Replaces the token. The next sync shows it on a new connection, and resumes the world. A private
// world keeps its connection, with which it would end.
void collide_set_token(CollideWorld *world, const char *token);

// ---------------------------------------------------------------- changes

// The fields of the protocol's Body.
typedef struct CollideBody {
    uint32_t id;
    uint32_t shape;           // either an uploaded shape,
    const CollidePart *parts; // or parts of its own
    size_t part_count;
    CollidePose pose;
    const char *layer;
    uint32_t group;
    bool fixed;
    bool sensor;
    bool continuous;
    CollideVec2 one_way;
    const char *label;
} CollideBody;

void collide_put_shape(CollideWorld *world, uint32_t id, const CollidePart *parts, size_t count);
void collide_remove_shape(CollideWorld *world, uint32_t id);

// To respawn a body, so that its pairs end and begin anew, remove it and put it again.
void collide_put_body(CollideWorld *world, const CollideBody *body);
void collide_remove_body(CollideWorld *world, uint32_t id);

// Puts all of a live body but its shape, so that its mask keeps its edits.
void collide_update_body(CollideWorld *world, const CollideBody *body);

void collide_set_position(CollideWorld *world, uint32_t id, double x, double y);
void collide_set_pose(CollideWorld *world, uint32_t id, const CollidePose *pose);
void collide_set_shape(CollideWorld *world, uint32_t id, uint32_t shape);

// A jump: the body has no path this tick, and the past does not blend across it.
void collide_teleport(CollideWorld *world, uint32_t id, double x, double y);

void collide_set_layers(CollideWorld *world, const CollideLayers *layers);
void collide_configure(CollideWorld *world, const CollideSettings *settings);
void collide_clear(CollideWorld *world);

// Takes note of each command of a scene file, such as one that `collide import` wrote. It reads the
// files that the scene names; for one that you do not trust, see collide_read_scene.
bool collide_load_scene(CollideWorld *world, const char *path, CollideError *error);

// As last set, or as a Move or Moves with `apply` left it. NULL if there is no such body.
const CollidePose *collide_get_pose(const CollideWorld *world, uint32_t id);

// ---------------------------------------------------------------- queries

// Claims an answer once the next sync is over.
typedef uint64_t CollideTicket;

// The bits of CollidePackedMoved.flags.
enum {
    COLLIDE_MOVED_HIT_WALL = 1,
    COLLIDE_MOVED_HIT_CEILING = 2,
    COLLIDE_MOVED_STUCK = 4,
    COLLIDE_MOVED_NO_BODY = 8,
    COLLIDE_MOVED_APPROXIMATE = 16,
};

// With no time, a step takes the last one's plus 1, from 0, even across a restart of the server.
// After COLLIDE_LOST, a step may give the lost one's time again.
CollideTicket collide_step(CollideWorld *world, const CollideStep *query);

// Paints a body's mask, and collide_edited tells what changed. Like a step, it is never sent twice,
// and fails its sync if it fails.
CollideTicket collide_edit_mask(CollideWorld *world, const CollideEditMask *edit);

// Each geometric query of the protocol has a function of its name, and so has each kind of answer:
//
//     CollideTicket collide_raycast(CollideWorld *, const CollideRaycast *);
//     const CollideHits *collide_hits(const CollideWorld *, CollideTicket, CollideError *);
#include <collide/queries.h>

// Any command but Open, Drop, Savepoint and Rollback. A change is noted as by the functions above,
// and has ticket 0 unless it is a Step or an EditMask.
CollideTicket collide_command(CollideWorld *world, const CollideCommand *command);

// ---------------------------------------------------------------- copies

// collide_share asks for an update, and collide_update gives it. This takes its `scene`, and makes
// the world a copy of that frame. It rolls back first. A difference that does not follow the last
// update fails the sync with CONFLICT, and changes nothing. An update is never sent twice.
//
// The bodies of an update are not kept here, so collide_get_pose does not know them. Queries take
// their ids, and so do collide_set_position, collide_remove_body and a SetPoses command.
void collide_apply(CollideWorld *world, const void *update, size_t size);

// Takes back every change and step since the last update.
void collide_roll_back(CollideWorld *world);

// ---------------------------------------------------------------- the round trip

// Fails if a change, an edit or a step did, or if no answer came. A change that the server refuses
// is taken back, and the others are kept for the next sync. Steps and queries are never sent twice.
bool collide_sync(CollideWorld *world, CollideError *error);

// A step and a sync. A NULL step asks for the contacts. NULL on failure.
const CollideStepped *collide_tick(CollideWorld *world, const CollideStep *step,
                                   CollideError *error);

// A sync for the caller's own event loop. Until it is over, changes and queries go to the next one.
bool collide_sync_begin(CollideWorld *world, CollideError *error);
CollideStatus collide_sync_continue(CollideWorld *world, CollideError *error);
CollideWait collide_world_wait(const CollideWorld *world);

// Deletes the world on the server, and waits. What was noted since the last sync is not sent. The
// world is then good only for collide_world_free.
bool collide_drop(CollideWorld *world, CollideError *error);

// True after the first sync to succeed since a lost connection, if the world could not be resumed.
// It was uploaded again, so its earlier frames are gone, and every contact has `began`.
bool collide_history_lost(const CollideWorld *world);

// ---------------------------------------------------------------- answers

// Each lasts until the next sync begins. A query that failed gives NULL and its error, so a failure
// can never be read as a miss.
const CollideResult *collide_result(const CollideWorld *world, CollideTicket ticket,
                                    CollideError *error);

#ifdef __cplusplus
}
#endif
