// Through time, a world that keeps its form is hit as a plain sweep hits it.
#include "support/stage.h"
#include "support/test.h"

#define MOST_BODIES 4

// The whole world drifts by `drift` from time 0 to the last frame's, which is 1.
static const TestWorld *drifting_world(LawCase *trial, ShapeStyle style, Vec2 drift) {
    Random *random = &trial->random;
    const TestWorld *stage = stage_new(trial);
    uint32_t count = (uint32_t)random_int(random, 1, MOST_BODIES);
    Vec2 starts[MOST_BODIES];
    for (uint32_t i = 0; i < count; i++) {
        TestShape body = figure_solid(trial, style);
        starts[i] = body.pose.position;
        stage_put(stage, (BodySpec){.id = i + 1, .fixed = random_chance(random, 0.5)}, &body);
        figure_describe(trial, "body", &body);
    }
    int frames = 1 << random_int(random, 0, 5);
    vec_describe(trial, "drift", drift);
    vec_describe(trial, "frames", (Vec2){frames, 0});
    for (int frame = 0; frame <= frames; frame++) {
        double time = (double)frame / frames;
        for (uint32_t i = 0; i < count; i++) {
            Vec2 position = vec_advance(starts[i], drift, time);
            ck_assert(world_set_position(stage->world, i + 1, position, trial->work));
        }
        stage_step(stage, time);
    }
    for (uint32_t i = 0; i < count; i++) {
        ck_assert(world_set_position(stage->world, i + 1, starts[i], trial->work));
    }
    return stage;
}

static TestShape probe_at(LawCase *trial, ShapeStyle style, Vec2 start) {
    TestShape probe =
        random_chance(&trial->random, 0.6) ? figure_point(start) : figure_solid(trial, style);
    probe = figure_moved(&probe, vec_sub(start, probe.pose.position));
    figure_describe(trial, "probe", &probe);
    return probe;
}

LAW(where_nothing_moves_it_is_a_plain_sweep_to_the_bit, 2500, 70) {
    Random *random = &trial->random;
    ShapeStyle style = style_random(trial);
    const TestWorld *stage = drifting_world(trial, style, VEC_ZERO);
    Way way = way_random(trial, style);
    TestShape probe = probe_at(trial, style, way.start);
    Sweep sweep = {way.delta, .turn = random_chance(random, 0.1) ? 2 : 0};
    sweep.max_hits = random_chance(random, 0.5);
    sweep.skip_inside = random_chance(random, 0.3);
    Hits plain = stage_cast(stage, &probe, sweep);
    double at = random_int(random, 0, 5) / 10.0;
    Hits timed = stage_fly(stage, &probe, sweep, (Range){at, at + random_int(random, 0, 5) / 10.0});
    hits_describe(trial, &plain);
    hits_describe(trial, &timed);
    trial->decided = plain.count > 0;
    for (uint32_t i = 0; i < plain.count && timed.count == plain.count; i++) {
        if (!hits_equal(&plain.items[i], &timed.items[i])) {
            return "a hit differs";
        }
    }
    return timed.count == plain.count ? NULL : "other bodies are hit";
}

// On the grid many hits fall exactly on a frame, and some in joints.
LAW(a_world_that_drifts_is_hit_as_by_the_relative_sweep, 6000, 70) {
    ShapeStyle style = style_random(trial);
    Way way = way_random(trial, style);
    Vec2 drift =
        random_chance(&trial->random, 0.2) ? vec_negate(way.delta) : style_offset(trial, style, 8);
    const TestWorld *stage = drifting_world(trial, style, drift);
    TestShape probe = probe_at(trial, style, way.start);
    Hits plain = stage_cast(stage, &probe, (Sweep){way.delta, .max_hits = 1});
    Hits timed =
        stage_fly(stage, &probe, (Sweep){vec_add(way.delta, drift), .max_hits = 1}, (Range){0, 1});
    hits_describe(trial, &plain);
    hits_describe(trial, &timed);
    trial->decided = plain.count > 0;
    if (plain.count != timed.count || plain.count == 0) {
        return plain.count == timed.count ? NULL : "the verdicts differ";
    }
    const Hit *want = plain.items;
    const Hit *got = timed.items;
    double slack = 2 * TOLERANCE / vec_length(way.delta);
    if (fabs(want->fraction - got->fraction) > slack || fabs(got->time - got->fraction) > 1e-15 ||
        want->flags != got->flags) {
        return "it hits at another time";
    }
    // Off the grid there are no ties for rounding to break.
    Vec2 point = vec_advance(want->point, drift, want->fraction);
    bool same = want->body == got->body && vec_length(vec_sub(point, got->point)) < TOLERANCE &&
                vec_length(vec_sub(want->normal, got->normal)) < TOLERANCE;
    return same || style.grid ? NULL : "it hits elsewhere";
}
