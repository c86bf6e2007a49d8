#include "support/stage.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_BODIES 100000
#define MOST_FRAMES 4096

static void require(bool done, const Work *work) {
    if (!done) {
        fprintf(stderr, "%s: %s\n", work->error.field, work->error.message);
        abort();
    }
}

const TestWorld *stage_new(LawCase *trial) {
    Work *work = trial->work;
    TestWorld *stage = result_alloc(work, 1, sizeof *stage);
    require(stage, work);
    *stage = (TestWorld){.work = work, .next = trial->worlds};
    stage->world = world_new(&(WorldLimits){{MOST_BODIES, "the stage"}, {MOST_FRAMES, "the stage"}},
                             NULL, &work->error);
    require(stage->world, work);
    stage->cache = view_cache_new(stage->world, false, NULL, &work->error);
    require(stage->cache, work);
    view_cache_begin(stage->cache);
    return trial->worlds = stage;
}

void stages_free(const LawCase *trial) {
    for (const TestWorld *stage = trial->worlds; stage; stage = stage->next) {
        view_cache_close(stage->cache);
        view_cache_end(stage->cache);
        view_cache_free(stage->cache);
        world_free(stage->world);
    }
}

void stage_put(const TestWorld *stage, BodySpec body, const TestShape *figure) {
    const Shape *shape = figure->placed.shape;
    view_cache_close(stage->cache);
    body.own_shape = shape_new(shape->parts, shape->part_count, NULL, stage->work);
    body.pose = figure->pose;
    body.has_pose = true;
    require(body.own_shape && world_put_bodies(stage->world, &body, 1, stage->work), stage->work);
    shape_release(body.own_shape);
}

const View *stage_view(const TestWorld *stage, const Moment *moment) {
    view_cache_close(stage->cache);
    const View *view = view_cache_open(stage->cache, moment, 1, stage->work);
    require(view, stage->work);
    return view;
}

Hit stage_sweep(const TestWorld *stage, const TestShape *figure, Vec2 delta) {
    Sweep sweep = {.delta = delta, .max_hits = 1, .max_results = NO_LIMIT};
    Probe probe = {.placed = figure->placed};
    Hits hits;
    require(query_sweep(stage_view(stage, NULL), &probe, &(Filter){0}, &sweep, &hits, stage->work),
            stage->work);
    return hits.count > 0 ? hits.items[0] : (Hit){0};
}

Moved stage_move(const TestWorld *stage, const TestShape *figure, const Move *move) {
    Probe probe = {.placed = figure->placed};
    Moved moved;
    require(query_move(stage_view(stage, NULL), &probe, &(Filter){0}, move, &moved, stage->work),
            stage->work);
    return moved;
}

Sightings stage_look(const TestWorld *stage, Eyes eyes) {
    const View *view = stage_view(stage, NULL);
    eyes.max_results = NO_LIMIT;
    Sightings sightings;
    require(query_look((ViewPair){view, view}, &eyes, &sightings, stage->work), stage->work);
    return sightings;
}

Part part_rect(double x, double y, double width, double height) {
    return (Part){.kind = PART_RECT, .rect = {{x, y}, {width, height}}};
}

TestShape figure_at(Part part, Vec2 position, Work *work) {
    return figure_of(&part, 1, (Pose){position, .scale = 1}, work);
}
