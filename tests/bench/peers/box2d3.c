#include "peers/peers.h"

#ifndef WITH_BOX2D3

Engine *box2d3_new(const BenchScene *scene, PeerUse use) {
    (void)scene;
    (void)use;
    return NULL;
}

#else

#include <box2d/collision.h>
#include <stdlib.h>

#include "peers/shortlist.h"
#include "race.h"

#define EVERY_CATEGORY UINT64_MAX

// What a tick reads of every actor.
typedef struct Proxy {
    b2Transform transform;
    b2AABB extent; // about its position
    b2AABB box;
    b2AABB fat;
    int id;
    bool has_moved; // out of its fat box, in this tick
} Proxy;

typedef struct Box2dShape {
    b2Circle circle; // if the polygon has no points
    b2Polygon polygon;
} Box2dShape;

typedef struct ProxyPair {
    uint32_t a;
    uint32_t b;
} ProxyPair;

typedef struct Box2d3 {
    Engine engine;
    PeerUse use;
    b2DynamicTree movers;
    b2DynamicTree scenery;
    Proxy *proxies;
    Box2dShape *outlines;
    ProxyPair *pairs; // whose fat boxes meet
    uint32_t pair_count;
    uint32_t pair_capacity;
    uint32_t current; // the actor or the cast in hand
    Shortlist shortlist;
} Box2d3;

static float metres(double units) {
    return (float)(units * (1 / UNITS_A_METRE));
}

static b2Vec2 point_at(double x, double y) {
    return (b2Vec2){metres(x), metres(y)};
}

static bool boxes_meet(b2AABB a, b2AABB b) {
    return (a.lowerBound.x <= b.upperBound.x) & (b.lowerBound.x <= a.upperBound.x) &
           (a.lowerBound.y <= b.upperBound.y) & (b.lowerBound.y <= a.upperBound.y);
}

static b2AABB box_grown(b2AABB box, float margin) {
    b2Vec2 both = {margin, margin};
    return (b2AABB){b2Sub(box.lowerBound, both), b2Add(box.upperBound, both)};
}

static void place(Box2d3 *box2d, uint32_t i) {
    Proxy *proxy = &box2d->proxies[i];
    b2Vec2 position = proxy->transform.p = point_at(box2d->engine.x[i], box2d->engine.y[i]);
    proxy->box = (b2AABB){b2Add(position, proxy->extent.lowerBound),
                          b2Add(position, proxy->extent.upperBound)};
}

static void fatten(const Box2d3 *box2d, Proxy *proxy) {
    proxy->fat = box_grown(proxy->box, box2d->use == FOR_TICKS ? metres(FAT_MARGIN) : 0);
    proxy->has_moved = true;
}

// Of two that have moved, the later finds the pair.
static bool add_pair(int id, uint64_t other, void *context) {
    (void)id;
    Box2d3 *box2d = context;
    if (other >= box2d->current && box2d->proxies[other].has_moved) {
        return true;
    }
    if (box2d->pair_count == box2d->pair_capacity) {
        box2d->pair_capacity = 2 * box2d->pair_capacity + 1024;
        box2d->pairs = reallocarray(box2d->pairs, box2d->pair_capacity, sizeof(ProxyPair));
        if (!box2d->pairs) {
            die("out of memory");
        }
    }
    box2d->pairs[box2d->pair_count++] = (ProxyPair){box2d->current, (uint32_t)other};
    return true;
}

// The pairs of those that have moved are dropped and found again, so no set of pairs is needed.
static void update_pairs(Box2d3 *box2d) {
    const BenchScene *scene = box2d->engine.scene;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < box2d->pair_count; i++) {
        ProxyPair pair = box2d->pairs[kept] = box2d->pairs[i];
        kept += !(box2d->proxies[pair.a].has_moved | box2d->proxies[pair.b].has_moved);
    }
    box2d->pair_count = kept;
    for (box2d->current = 0; box2d->current < scene->movers; box2d->current++) {
        const Proxy *proxy = &box2d->proxies[box2d->current];
        if (proxy->has_moved) {
            b2DynamicTree_Query(&box2d->movers, proxy->fat, EVERY_CATEGORY, add_pair, box2d);
            b2DynamicTree_Query(&box2d->scenery, proxy->fat, EVERY_CATEGORY, add_pair, box2d);
        }
    }
}

static void collide(Box2d3 *box2d, ProxyPair pair) {
    if (box2d->outlines[pair.a].polygon.count == 0) {
        pair = (ProxyPair){pair.b, pair.a};
    }
    const Box2dShape *a = &box2d->outlines[pair.a];
    const Box2dShape *b = &box2d->outlines[pair.b];
    b2Transform at_a = box2d->proxies[pair.a].transform;
    b2Transform at_b = box2d->proxies[pair.b].transform;
    b2Manifold manifold =
        a->polygon.count == 0   ? b2CollideCircles(&a->circle, at_a, &b->circle, at_b)
        : b->polygon.count == 0 ? b2CollidePolygonAndCircle(&a->polygon, at_a, &b->circle, at_b)
                                : b2CollidePolygons(&a->polygon, at_a, &b->polygon, at_b);
    if (manifold.pointCount == 0) {
        return;
    }
    double push = UNITS_A_METRE * b2MinFloat(manifold.points[0].separation,
                                             manifold.points[manifold.pointCount - 1].separation);
    if (push < 0) {
        engine_add_touch(&box2d->engine, (BenchTouch){pair.a, pair.b, manifold.normal.x * push,
                                                      manifold.normal.y * push});
    }
}

static double box2d3_tick(Engine *engine) {
    Box2d3 *box2d = (Box2d3 *)engine;
    double start = lap_clock(0);
    for (uint32_t i = 0; i < engine->scene->movers; i++) {
        Proxy *proxy = &box2d->proxies[i];
        place(box2d, i);
        proxy->has_moved = false;
        if (!b2AABB_Contains(proxy->fat, proxy->box)) {
            fatten(box2d, proxy);
            b2DynamicTree_EnlargeProxy(&box2d->movers, proxy->id, proxy->fat);
        }
    }
    b2DynamicTree_Rebuild(&box2d->movers, box2d->use == FOR_CASTS);
    update_pairs(box2d);
    for (uint32_t i = 0; i < box2d->pair_count; i++) {
        ProxyPair pair = box2d->pairs[i];
        if (boxes_meet(box2d->proxies[pair.a].box, box2d->proxies[pair.b].box)) {
            collide(box2d, pair);
        }
    }
    return lap_clock(0) - start;
}

// A swept circle is a ray against the shape grown by its radius.
static float strike(const b2RayCastInput *ray, int id, uint64_t actor, void *context) {
    (void)id;
    Box2d3 *box2d = context;
    b2Transform transform = box2d->proxies[actor].transform;
    b2RayCastInput local = {b2InvTransformPoint(transform, ray->origin),
                            b2InvRotateVector(transform.q, ray->translation), ray->maxFraction};
    const Box2dShape *outline = &box2d->outlines[actor];
    float radius = metres(box2d->engine.casts->radius);
    b2CastOutput output;
    if (outline->polygon.count == 0) {
        output = b2RayCastCircle(&local, &(b2Circle){.radius = outline->circle.radius + radius});
    } else if (radius == 0) {
        output = b2RayCastPolygon(&local, &outline->polygon);
    } else {
        b2ShapeCastInput sweep = {
            {{local.origin}, 1, radius}, local.translation, local.maxFraction, false};
        output = b2ShapeCastPolygon(&sweep, &outline->polygon);
    }
    if (!output.hit || output.fraction == 0) {
        return ray->maxFraction;
    }
    b2Vec2 normal = b2RotateVector(transform.q, output.normal);
    box2d->engine.answers[box2d->current] =
        (RayAnswer){(uint32_t)actor, output.fraction, normal.x, normal.y};
    return output.fraction;
}

static bool offer(int id, uint64_t actor, void *context) {
    (void)id;
    Box2d3 *box2d = context;
    b2AABB box = box2d->proxies[actor].box;
    shortlist_offer(&box2d->shortlist, (uint32_t)actor,
                    (double[]){box.lowerBound.x * UNITS_A_METRE, box.lowerBound.y * UNITS_A_METRE,
                               box.upperBound.x * UNITS_A_METRE, box.upperBound.y * UNITS_A_METRE});
    return true;
}

static void cast_through(Box2d3 *box2d, const b2DynamicTree *tree) {
    const Casts *casts = box2d->engine.casts;
    uint32_t index = box2d->current;
    b2Vec2 start = point_at(casts->start_x[index], casts->start_y[index]);
    b2Vec2 end = point_at(casts->end_x[index], casts->end_y[index]);
    b2RayCastInput ray = {start, b2Sub(end, start), (float)box2d->engine.answers[index].fraction};
    if (casts->radius == 0) {
        b2DynamicTree_RayCast(tree, &ray, EVERY_CATEGORY, strike, box2d);
        return;
    }
    Shortlist *list = &box2d->shortlist;
    shortlist_init(list, casts, index);
    b2AABB swept = box_grown((b2AABB){b2Min(start, end), b2Max(start, end)}, metres(casts->radius));
    b2DynamicTree_Query(tree, swept, EVERY_CATEGORY, offer, box2d);
    for (uint32_t i = 0; i < list->count && list->entries[i] < ray.maxFraction; i++) {
        ray.maxFraction = strike(&ray, 0, list->actors[i], box2d);
    }
}

static double box2d3_cast(Engine *engine) {
    Box2d3 *box2d = (Box2d3 *)engine;
    double start = lap_clock(0);
    for (box2d->current = 0; box2d->current < engine->casts->count; box2d->current++) {
        engine->answers[box2d->current] = (RayAnswer){.actor = NO_ACTOR, .fraction = 1};
        if (engine->scene->count > engine->scene->movers) {
            cast_through(box2d, &box2d->scenery);
        }
        cast_through(box2d, &box2d->movers);
    }
    return lap_clock(0) - start;
}

static void box2d3_free(Engine *engine) {
    Box2d3 *box2d = (Box2d3 *)engine;
    b2DynamicTree_Destroy(&box2d->movers);
    b2DynamicTree_Destroy(&box2d->scenery);
    free(box2d->proxies);
    free(box2d->outlines);
    free(box2d->pairs);
    free(box2d);
}

static void add_actor(Box2d3 *box2d, uint32_t i) {
    const Actor *actor = &box2d->engine.scene->actors[i];
    Box2dShape *outline = &box2d->outlines[i];
    Proxy *proxy = &box2d->proxies[i];
    proxy->transform.q = (b2Rot){(float)cos(actor->angle), (float)sin(actor->angle)};
    outline->circle.radius = metres(actor->radius);
    proxy->extent = b2ComputeCircleAABB(&outline->circle, proxy->transform);
    if (actor->corners > 0) {
        double corners[2 * MAX_CORNERS];
        actor_outline(actor, corners);
        b2Hull hull = {.count = (int)actor->corners};
        for (size_t k = 0; k < actor->corners; k++) {
            hull.points[k] = point_at(corners[2 * k], corners[2 * k + 1]);
        }
        outline->polygon = b2MakePolygon(&hull, 0);
        proxy->extent = b2ComputePolygonAABB(&outline->polygon, proxy->transform);
    }
    place(box2d, i);
    proxy->fat = proxy->box;
    bool moves = i < box2d->engine.scene->movers;
    if (moves) {
        fatten(box2d, proxy);
    }
    proxy->id =
        b2DynamicTree_CreateProxy(moves ? &box2d->movers : &box2d->scenery, proxy->fat, 1, i);
}

Engine *box2d3_new(const BenchScene *scene, PeerUse use) {
    static const EngineKind KIND = {"Box2D 3", box2d3_tick, box2d3_cast, box2d3_free};
    Box2d3 *box2d = allocate(1, sizeof *box2d);
    engine_init(&box2d->engine, &KIND, scene);
    box2d->use = use;
    box2d->movers = b2DynamicTree_Create();
    box2d->scenery = b2DynamicTree_Create();
    box2d->proxies = allocate(scene->count, sizeof(Proxy));
    box2d->outlines = allocate(scene->count, sizeof(Box2dShape));
    for (uint32_t i = 0; i < scene->count; i++) {
        add_actor(box2d, i);
    }
    b2DynamicTree_Rebuild(&box2d->movers, true);
    b2DynamicTree_Rebuild(&box2d->scenery, true);
    update_pairs(box2d);
    return &box2d->engine;
}

#endif
