#include <chipmunk/chipmunk_private.h>
#include <stdlib.h>

#include "bench.h"
#include "peers/peers.h"
#include "peers/shortlist.h"
#include "race.h"

// As the manual advises: a cell about as large as a body, and ten cells for each.
#define HASH_CELL 32.0
#define HASH_CELLS_A_BODY 10

// A shape's `hashid` is its actor, and its `userData` this.
typedef struct ChipmunkMotion {
    cpTransform transform;
    cpVect velocity; // a second, at 60 ticks
} ChipmunkMotion;

typedef struct Chipmunk {
    Engine engine;
    cpSpatialIndex *scenery;
    cpSpatialIndex *movers;
    cpShape **shapes;
    ChipmunkMotion *motions;
    uint32_t current; // the cast in hand
    Shortlist shortlist;
} Chipmunk;

static cpBB shape_box(void *shape) {
    return ((cpShape *)shape)->bb;
}

static cpVect shape_velocity(void *shape) {
    return ((ChipmunkMotion *)((cpShape *)shape)->userData)->velocity;
}

static cpCollisionID collide(void *one, void *other, cpCollisionID id, void *engine) {
    if (!cpBBIntersects(shape_box(one), shape_box(other))) {
        return id;
    }
    struct cpContact contacts[CP_MAX_CONTACTS_PER_ARBITER];
    struct cpCollisionInfo info = cpCollide(one, other, id, contacts);
    if (info.count > 0) {
        const struct cpContact *last = &contacts[info.count - 1];
        cpFloat deepest = cpfmin(cpvdot(cpvsub(contacts->r2, contacts->r1), info.n),
                                 cpvdot(cpvsub(last->r2, last->r1), info.n));
        engine_add_touch(engine, (BenchTouch){(uint32_t)info.a->hashid, (uint32_t)info.b->hashid,
                                              info.n.x * deepest, info.n.y * deepest});
    }
    return info.id;
}

static double chipmunk_tick(Engine *engine) {
    Chipmunk *chipmunk = (Chipmunk *)engine;
    double start = lap_clock(0);
    for (uint32_t i = 0; i < engine->scene->movers; i++) {
        ChipmunkMotion *motion = &chipmunk->motions[i];
        cpVect moved = {engine->x[i] - motion->transform.tx, engine->y[i] - motion->transform.ty};
        motion->velocity = engine->scene->teleporting ? cpvzero : cpvmult(moved, 60);
        motion->transform.tx = engine->x[i];
        motion->transform.ty = engine->y[i];
        cpShapeUpdate(chipmunk->shapes[i], motion->transform);
    }
    cpSpatialIndexReindexQuery(chipmunk->movers, collide, engine);
    return lap_clock(0) - start;
}

static cpVect cast_start(const Chipmunk *chipmunk) {
    const Casts *casts = chipmunk->engine.casts;
    return cpv(casts->start_x[chipmunk->current], casts->start_y[chipmunk->current]);
}

static cpVect cast_end(const Chipmunk *chipmunk) {
    const Casts *casts = chipmunk->engine.casts;
    return cpv(casts->end_x[chipmunk->current], casts->end_y[chipmunk->current]);
}

static cpFloat strike_shape(void *context, void *shape, void *unused) {
    (void)unused;
    Chipmunk *chipmunk = context;
    RayAnswer *answer = &chipmunk->engine.answers[chipmunk->current];
    cpSegmentQueryInfo info;
    if (cpShapeSegmentQuery(shape, cast_start(chipmunk), cast_end(chipmunk),
                            chipmunk->engine.casts->radius, &info) &&
        info.alpha > 0 && info.alpha < answer->fraction) {
        *answer =
            (RayAnswer){(uint32_t)info.shape->hashid, info.alpha, info.normal.x, info.normal.y};
    }
    return answer->fraction;
}

static cpCollisionID offer_shape(void *context, void *shape, cpCollisionID id, void *unused) {
    (void)unused;
    cpBB box = shape_box(shape);
    shortlist_offer(&((Chipmunk *)context)->shortlist, (uint32_t)((cpShape *)shape)->hashid,
                    (double[]){box.l, box.b, box.r, box.t});
    return id;
}

// An index's segment query ignores the radius and so misses hits; a sweep asks it for a box.
static void cast_through(Chipmunk *chipmunk, cpSpatialIndex *index) {
    cpVect start = cast_start(chipmunk);
    cpVect end = cast_end(chipmunk);
    double radius = chipmunk->engine.casts->radius;
    double limit = chipmunk->engine.answers[chipmunk->current].fraction;
    if (radius == 0) {
        cpSpatialIndexSegmentQuery(index, chipmunk, start, end, limit, strike_shape, NULL);
    } else {
        cpBB box = cpBBMerge(cpBBNewForCircle(start, radius), cpBBNewForCircle(end, radius));
        Shortlist *list = &chipmunk->shortlist;
        shortlist_init(list, chipmunk->engine.casts, chipmunk->current);
        cpSpatialIndexQuery(index, chipmunk, box, offer_shape, NULL);
        for (uint32_t i = 0; i < list->count && list->entries[i] < limit; i++) {
            limit = strike_shape(chipmunk, chipmunk->shapes[list->actors[i]], NULL);
        }
    }
}

static double chipmunk_cast(Engine *engine) {
    Chipmunk *chipmunk = (Chipmunk *)engine;
    double start = lap_clock(0);
    for (chipmunk->current = 0; chipmunk->current < engine->casts->count; chipmunk->current++) {
        engine->answers[chipmunk->current] = (RayAnswer){.actor = NO_ACTOR, .fraction = 1};
        if (engine->scene->count > engine->scene->movers) {
            cast_through(chipmunk, chipmunk->scenery);
        }
        cast_through(chipmunk, chipmunk->movers);
    }
    return lap_clock(0) - start;
}

static void chipmunk_free(Engine *engine) {
    Chipmunk *chipmunk = (Chipmunk *)engine;
    cpSpatialIndexFree(chipmunk->movers);
    cpSpatialIndexFree(chipmunk->scenery);
    for (uint32_t i = 0; i < engine->scene->count; i++) {
        cpShapeFree(chipmunk->shapes[i]);
    }
    free(chipmunk->shapes);
    free(chipmunk->motions);
    free(chipmunk);
}

static cpShape *shape_of(const Actor *actor) {
    if (actor->corners == 0) {
        return cpCircleShapeNew(NULL, actor->radius, cpvzero);
    }
    double outline[2 * MAX_CORNERS];
    actor_outline(actor, outline);
    cpVect points[MAX_CORNERS];
    for (size_t i = 0; i < actor->corners; i++) {
        points[i] = cpv(outline[2 * i], outline[2 * i + 1]);
    }
    return cpPolyShapeNewRaw(NULL, (int)actor->corners, points, 0);
}

static Engine *chipmunk_new(const BenchScene *scene, cpSpatialIndex *scenery,
                            cpSpatialIndex *movers) {
    static const EngineKind KIND = {"Chipmunk", chipmunk_tick, chipmunk_cast, chipmunk_free};
    Chipmunk *chipmunk = allocate(1, sizeof *chipmunk);
    Engine *engine = &chipmunk->engine;
    engine_init(engine, &KIND, scene);
    chipmunk->scenery = scenery;
    chipmunk->movers = movers;
    chipmunk->shapes = allocate(scene->count, sizeof(void *));
    chipmunk->motions = allocate(scene->count, sizeof(ChipmunkMotion));
    for (uint32_t i = 0; i < scene->count; i++) {
        ChipmunkMotion *motion = &chipmunk->motions[i];
        motion->transform =
            cpTransformRigid(cpv(engine->x[i], engine->y[i]), scene->actors[i].angle);
        cpShape *shape = chipmunk->shapes[i] = shape_of(&scene->actors[i]);
        shape->hashid = i;
        shape->userData = motion;
        cpShapeUpdate(shape, motion->transform);
        cpSpatialIndexInsert(i < scene->movers ? movers : scenery, shape, i);
    }
    return engine;
}

Engine *chipmunk_with_tree_new(const BenchScene *scene, PeerUse use) {
    cpSpatialIndex *scenery = cpBBTreeNew(shape_box, NULL);
    cpSpatialIndex *movers = cpBBTreeNew(shape_box, scenery);
    cpBBTreeSetVelocityFunc(movers, use == FOR_TICKS ? shape_velocity : NULL);
    Engine *engine = chipmunk_new(scene, scenery, movers);
    cpBBTreeOptimize(scenery);
    cpBBTreeOptimize(movers);
    return engine;
}

Engine *chipmunk_with_hash_new(const BenchScene *scene, PeerUse use) {
    (void)use;
    int fixed_cells = HASH_CELLS_A_BODY * (int)(scene->count - scene->movers);
    int moving_cells = HASH_CELLS_A_BODY * (int)scene->movers;
    cpSpatialIndex *scenery = cpSpaceHashNew(HASH_CELL, fixed_cells, shape_box, NULL);
    return chipmunk_new(scene, scenery,
                        cpSpaceHashNew(HASH_CELL, moving_cells, shape_box, scenery));
}
