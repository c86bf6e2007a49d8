#include "engine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

// What counts as nearly touching. Box2D gives each of two polygons a skin of 0.32 units.
static const double SLACK = 0.7;

void engine_init(Engine *engine, const EngineKind *kind, const BenchScene *scene) {
    *engine = (Engine){.kind = kind,
                       .scene = scene,
                       .x = allocate(scene->count, sizeof(double)),
                       .y = allocate(scene->count, sizeof(double))};
    scene_place(scene, 0, scene->count, engine->x, engine->y);
}

void engine_free(Engine *engine) {
    free(engine->x);
    free(engine->y);
    free(engine->touches);
    free(engine->answers);
    engine->kind->free(engine);
}

void engine_add_touch(Engine *engine, BenchTouch touch) {
    if (engine->touch_count == engine->touch_capacity) {
        engine->touch_capacity = MAX(2 * engine->touch_capacity, 1024);
        engine->touches = reallocarray(engine->touches, engine->touch_capacity, sizeof touch);
        if (!engine->touches) {
            die("out of memory");
        }
    }
    engine->touches[engine->touch_count++] = touch;
}

void engine_aim(Engine *engine, const Casts *casts) {
    free(engine->answers);
    engine->casts = casts;
    engine->answers = allocate(casts->count, sizeof(RayAnswer));
}

double engine_tick(void *context) {
    Engine *engine = context;
    scene_place(engine->scene, ++engine->tick, engine->scene->movers, engine->x, engine->y);
    engine->touch_count = 0;
    return engine->kind->tick(engine);
}

double engine_cast(void *context) {
    Engine *engine = context;
    return engine->kind->cast(engine);
}

double engine_cast_after_tick(void *context) {
    engine_tick(context);
    return engine_cast(context);
}

PRINTF_LIKE(1, 2) static const char *describe(const char *format, ...) {
    static char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

static uint64_t touch_key(const BenchTouch *touch) {
    return (uint64_t)MIN(touch->a, touch->b) << 32 | MAX(touch->a, touch->b);
}

static int compare_touches(const void *a, const void *b) {
    return COMPARE(touch_key(a), touch_key(b));
}

// The touches of `other` are sorted.
static const char *touch_missing_from(const Engine *other, const Engine *engine) {
    for (uint32_t i = 0; i < engine->touch_count; i++) {
        const BenchTouch *touch = &engine->touches[i];
        double depth = hypot(touch->push_x, touch->push_y);
        if (depth > SLACK &&
            !bsearch(touch, other->touches, other->touch_count, sizeof *touch, compare_touches)) {
            return describe("at tick %u %s has actors %u and %u overlap by %g, and %s does not",
                            engine->tick, engine->kind->name, touch->a, touch->b, depth,
                            other->kind->name);
        }
    }
    return NULL;
}

const char *engines_differ_in_touches(Engine *a, Engine *b) {
    if (a->touch_count == 0 || b->touch_count == 0) {
        return describe("%s found %u pairs, and %s %u", a->kind->name, a->touch_count,
                        b->kind->name, b->touch_count);
    }
    qsort(a->touches, a->touch_count, sizeof(BenchTouch), compare_touches);
    qsort(b->touches, b->touch_count, sizeof(BenchTouch), compare_touches);
    const char *difference = touch_missing_from(b, a);
    return difference ? difference : touch_missing_from(a, b);
}

// Between an actor and a cast that has gone `fraction` of its way. Negative if they overlap.
static double gap_at(const Engine *engine, uint32_t cast, uint32_t actor, double fraction) {
    const Casts *casts = engine->casts;
    double x = casts->start_x[cast] + (casts->end_x[cast] - casts->start_x[cast]) * fraction;
    double y = casts->start_y[cast] + (casts->end_y[cast] - casts->start_y[cast]) * fraction;
    const Actor *struck = &engine->scene->actors[actor];
    return actor_distance(struck, x - engine->x[actor], y - engine->y[actor]) - casts->radius;
}

static bool is_on_surface(const Engine *engine, uint32_t cast, RayAnswer answer) {
    return answer.actor == NO_ACTOR ||
           fabs(gap_at(engine, cast, answer.actor, answer.fraction)) <= SLACK;
}

// Whether a cast that went on past `answer` until `fraction` may be said not to have entered it.
static bool may_pass(const Engine *engine, uint32_t cast, RayAnswer answer, double fraction) {
    if (answer.actor == NO_ACTOR || gap_at(engine, cast, answer.actor, 0) <= SLACK) {
        return true;
    }
    int samples = (int)((fraction - answer.fraction) * engine->casts->length / SLACK) + 1;
    for (int i = 1; i <= samples; i++) {
        double along = answer.fraction + (fraction - answer.fraction) * i / samples;
        if (gap_at(engine, cast, answer.actor, along) < -SLACK) {
            return false;
        }
    }
    return true;
}

const char *engines_differ_in_answers(Engine *a, Engine *b) {
    bool any = false;
    for (uint32_t i = 0; i < a->casts->count; i++) {
        RayAnswer first = a->answers[i];
        RayAnswer second = b->answers[i];
        bool agree = is_on_surface(a, i, first) && is_on_surface(b, i, second) &&
                     (first.fraction < second.fraction ? may_pass(a, i, first, second.fraction)
                                                       : may_pass(b, i, second, first.fraction));
        if (!agree) {
            return describe("cast %u hits actor %d at %g in %s, but actor %d at %g in %s", i,
                            (int)first.actor, first.fraction, a->kind->name, (int)second.actor,
                            second.fraction, b->kind->name);
        }
        any = any || first.actor != NO_ACTOR;
    }
    return any ? NULL : "no cast struck anything";
}

void require_same(const char *difference) {
    if (difference) {
        die("the answers differ: %s", difference);
    }
}
