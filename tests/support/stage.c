#include "support/stage.h"

#include <stdio.h>
#include <stdlib.h>

#include "query/step.h"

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

Hits stage_cast(const TestWorld *stage, const TestShape *figure, Sweep sweep) {
    sweep.max_hits = sweep.max_hits > 0 ? sweep.max_hits : UINT32_MAX;
    sweep.max_results = NO_LIMIT;
    const View *view = sweep.timeline ? timeline_view(sweep.timeline) : stage_view(stage, NULL);
    Probe probe = {.placed = figure->placed};
    Hits hits;
    require(query_sweep(view, &probe, &(Filter){0}, &sweep, &hits, stage->work), stage->work);
    return hits;
}

Hit stage_sweep(const TestWorld *stage, const TestShape *figure, Vec2 delta) {
    Hits hits = stage_cast(stage, figure, (Sweep){delta, .max_hits = 1});
    return hits.count > 0 ? hits.items[0] : (Hit){0};
}

void stage_step(const TestWorld *stage, double time) {
    view_cache_close(stage->cache);
    Stepped stepped;
    require(step_prepare(stage->world, &(Step){true, time, NULL}, &stepped, stage->work),
            stage->work);
    step_commit(stage->world, &stepped);
}

const Timeline *stage_timeline(const TestWorld *stage, Range times) {
    view_cache_close(stage->cache);
    const Timeline *timeline = view_cache_open_timeline(stage->cache, &(Moment){.time = times.low},
                                                        &(Moment){.time = times.high}, stage->work);
    require(timeline, stage->work);
    return timeline;
}

Hits stage_fly(const TestWorld *stage, const TestShape *figure, Sweep sweep, Range times) {
    sweep.timeline = stage_timeline(stage, times);
    return stage_cast(stage, figure, sweep);
}

bool hits_equal(const Hit *a, const Hit *b) {
    return a->body == b->body && a->flags == b->flags && a->fraction == b->fraction &&
           vec_equal(a->point, b->point) && vec_equal(a->normal, b->normal) &&
           a->feature.part == b->feature.part && a->feature.element == b->feature.element;
}

void hits_describe(const LawCase *trial, const Hits *hits) {
    for (uint32_t i = 0; trial->verbose && i < hits->count; i++) {
        const Hit *hit = &hits->items[i];
        printf("  body %u, flags %u, %.17g to %.17g, time %.17g, at (%g, %g), normal (%g, %g)\n",
               hit->body, hit->flags, hit->fraction, hit->exit_fraction, hit->time, hit->point.x,
               hit->point.y, hit->normal.x, hit->normal.y);
    }
    if (trial->verbose) {
        printf("  %u hits\n", hits->count);
    }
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
