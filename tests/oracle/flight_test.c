// Dense overlaps and GEOS judge sweeps and shots at a body that moves, turns, grows, jumps, changes
// its shape, vanishes and appears. Its poses between frames are worked out here.
#include "geos.h"
#include "query/shot.h"
#include "support/stage.h"
#include "support/test.h"

#define MOST_FRAMES 5
#define SAMPLES 96
#define GEOS_SAMPLES 8
#define SURELY_DEEP (8 * TOLERANCE)
#define BODY 1

// The body at a frame, whose time is its number.
typedef struct Still {
    TestShape figure;
    bool exists;
    bool continues; // it came evenly from the frame before
} Still;

typedef struct FlightCase {
    const TestWorld *stage;
    Still stills[MOST_FRAMES];
    int last;
    Range times;
    TestShape probe;
    Sweep sweep;
} FlightCase;

static Still still_after(const Still *before, LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    if (!before->exists) {
        return (Still){figure_solid(trial, style), .exists = random_chance(random, 0.8)};
    }
    Pose pose = before->figure.pose;
    const Shape *shape = before->figure.placed.shape;
    if (random_chance(random, 0.7)) {
        pose.position = style_pose(trial, style).position;
    }
    if (random_chance(random, 0.35)) {
        pose.angle += style.grid ? random_int(random, -1, 1) * PI / 2 : random_real(random, -3, 3);
    }
    if (random_chance(random, 0.2)) {
        pose.scale = random_int(random, 1, 4) * 0.5;
    }
    if (random_chance(random, 0.15)) {
        shape = figure_solid(trial, style).placed.shape;
    }
    bool exists = random_chance(random, 0.9);
    return (Still){figure_posed(shape, pose), exists, exists && random_chance(random, 0.85)};
}

static void record(const TestWorld *stage, const Still *still, int frame, bool fixed) {
    const uint32_t id = BODY;
    if (!still->exists) {
        ck_assert(world_remove_bodies(stage->world, &id, 1, stage->work));
    } else {
        stage_put(stage, (BodySpec){.id = BODY, .fixed = fixed}, &still->figure);
        Poses jump = {.teleported = &id, .teleported_count = !still->continues};
        ck_assert(world_set_poses(stage->world, &jump, stage->work));
    }
    stage_step(stage, frame);
}

static void flight_init(FlightCase *flight, LawCase *trial, bool is_shot) {
    Random *random = &trial->random;
    ShapeStyle style = style_random(trial);
    *flight = (FlightCase){stage_new(trial), .last = random_int(random, 1, MOST_FRAMES - 1)};
    bool fixed = random_chance(random, 0.3);
    for (int frame = 0; frame <= flight->last; frame++) {
        Still *still = &flight->stills[frame];
        *still = still_after(frame > 0 ? still - 1 : &(Still){0}, trial, style);
        record(flight->stage, still, frame, fixed);
        vec_describe(trial, "exists, continues", (Vec2){still->exists, still->continues});
        figure_describe(trial, "body", &still->figure);
    }
    flight->times.low = random_chance(random, 0.5) ? 0 : random_int(random, 1, 3) / 8.0;
    flight->times.high = flight->last - (random_chance(random, 0.5) ? 0 : 0.5);
    Way way = way_random(trial, style);
    TestShape probe = is_shot || random_chance(random, 0.3) ? figure_point(way.start)
                                                            : figure_solid(trial, style);
    flight->probe = figure_moved(&probe, vec_sub(way.start, probe.pose.position));
    flight->sweep.delta = random_chance(random, 0.9) ? way.delta : VEC_ZERO;
    flight->sweep.turn = !is_shot && random_chance(random, 0.2) ? random_real(random, -6, 6) : 0;
    figure_describe(trial, "probe", &flight->probe);
    vec_describe(trial, "at, until", (Vec2){flight->times.low, flight->times.high});
    vec_describe(trial, "turn, speed", (Vec2){flight->sweep.turn, vec_length(flight->sweep.delta)});
}

static double time_at(const FlightCase *flight, double fraction) {
    return flight->times.low + fraction * (flight->times.high - flight->times.low);
}

static bool body_at(const FlightCase *flight, double time, TestShape *body) {
    int frame = (int)time;
    const Still *still = &flight->stills[frame];
    Pose pose = still->figure.pose;
    if (frame < flight->last && still[1].continues) {
        const Pose *next = &still[1].figure.pose;
        double share = time - frame;
        pose.position = vec_advance(pose.position, vec_sub(next->position, pose.position), share);
        pose.angle += (next->angle - pose.angle) * share;
        pose.scale += (next->scale - pose.scale) * share;
    }
    *body = figure_posed(still->figure.placed.shape, pose);
    return still->exists;
}

static TestShape probe_at(const FlightCase *flight, double time) {
    double fraction = (time - flight->times.low) / (flight->times.high - flight->times.low);
    Pose pose = flight->probe.pose;
    pose.position = vec_advance(pose.position, flight->sweep.delta, fraction);
    pose.angle += flight->sweep.turn * fraction;
    return figure_posed(flight->probe.placed.shape, pose);
}

typedef struct GeosVerdict {
    double apart; // infinite if the body is absent
    bool deep;
} GeosVerdict;

static GeosVerdict ask_geos(const TestShape *probe, const TestShape *body) {
    GeosShape a = model_of(probe, probe->pose.position);
    GeosShape b = model_of(body, probe->pose.position);
    GeosVerdict verdict = {models_apart(&a, &b), models_are_deep(&a, &b, SURELY_DEEP)};
    model_fini(&a);
    model_fini(&b);
    return verdict;
}

static GeosVerdict geos_at(const FlightCase *flight, double time) {
    TestShape probe = probe_at(flight, time);
    TestShape body;
    return body_at(flight, time, &body) ? ask_geos(&probe, &body) : (GeosVerdict){INFINITY, false};
}

static bool overlaps_at(const FlightCase *flight, double time, double tolerance, Work *work) {
    TestShape probe = probe_at(flight, time);
    TestShape body;
    return body_at(flight, time, &body) &&
           pair_meets(&probe.placed, &body.placed, WITHIN_OVERLAP, tolerance, work);
}

static const char *judge_clear_until(const FlightCase *flight, double end, bool inclusive,
                                     Work *work) {
    for (int i = 0; i < SAMPLES + inclusive && flight->times.low < end; i++) {
        double time =
            i < SAMPLES ? flight->times.low + (end - flight->times.low) * i / SAMPLES : end;
        if (overlaps_at(flight, time, 2 * TOLERANCE, work) ||
            (i % (SAMPLES / GEOS_SAMPLES) == 0 && geos_at(flight, time).deep)) {
            return "it is late";
        }
    }
    for (int frame = 1; frame < end; frame++) {
        if (overlaps_at(flight, frame, 2 * TOLERANCE, work)) {
            return "it overlaps at an earlier frame";
        }
    }
    return NULL;
}

// Points and lines pass each other without ever overlapping.
static bool leads_in(const FlightCase *flight, double time, Work *work) {
    TestShape body;
    body_at(flight, time, &body);
    bool leads = body.placed.shape->is_thin || flight->probe.placed.shape->is_thin;
    for (int power = -26; power < 0 && !leads; power++) {
        leads = overlaps_at(flight, MIN(time + ldexp(1, power), flight->times.high), 1e-8, work);
    }
    return leads;
}

static const char *judge_hit(const FlightCase *flight, const Hit *hit, Work *work) {
    if (fabs(hit->time - time_at(flight, hit->fraction)) > 1e-14) {
        return "the time is not the fraction's";
    }
    // A hit that ends a leg is with the body as it was before the frame.
    double time = hit->time;
    if (geos_at(flight, time).apart > TOLERANCE && !(hit->flags & HIT_INSIDE)) {
        time = MAX(time - 1e-12, flight->times.low);
    }
    if (geos_at(flight, time).apart > 2 * TOLERANCE) {
        return "they do not touch at the hit";
    }
    if (hit->flags & HIT_INSIDE) {
        bool at_frame = hit->fraction == 0 || time == floor(time);
        Vec2 off = vec_sub(hit->point, probe_at(flight, time).pose.position);
        return at_frame && overlaps_at(flight, time, TOLERANCE, work) && vec_length(off) < 1e-8
                   ? NULL
                   : "it is not inside there";
    }
    TestShape body;
    body_at(flight, time, &body);
    TestShape point = figure_point(hit->point);
    GeosVerdict on_body = ask_geos(&point, &body);
    if (on_body.deep || on_body.apart > 2 * TOLERANCE || fabs(vec_length(hit->normal) - 1) > 1e-9) {
        return "the point is not on the surface, or has no normal";
    }
    return leads_in(flight, time, work) ? NULL : "it is early";
}

LAW(a_flight_hits_where_it_first_touches_a_changing_body, 2500, 50) {
    FlightCase flight;
    flight_init(&flight, trial, false);
    Hits hits = stage_fly(flight.stage, &flight.probe, flight.sweep, flight.times);
    hits_describe(trial, &hits);
    trial->decided = hits.count > 0;
    if (hits.count == 0) {
        return judge_clear_until(&flight, flight.times.high, true, trial->work);
    }
    const char *fault = judge_clear_until(&flight, hits.items->time, false, trial->work);
    return fault ? fault : judge_hit(&flight, hits.items, trial->work);
}

static const char *judge_miss(const FlightCase *flight, const Shot *shot) {
    Body then;
    TestShape probe = probe_at(flight, view_time(shot->then));
    BodyDetails details;
    if (!view_find(shot->then, BODY, &then) || !view_find_details(shot->then, BODY, &details)) {
        return "the target has no pose where it came nearest";
    }
    TestShape body = figure_posed(then.placed.shape, details.pose);
    if (fabs(ask_geos(&probe, &body).apart - shot->miss_distance) > 2 * TOLERANCE) {
        return "it was not that near then";
    }
    for (int i = 0; i <= SAMPLES; i++) {
        probe = probe_at(flight, time_at(flight, (double)i / SAMPLES));
        Separation gap;
        if (body_at(flight, time_at(flight, (double)i / SAMPLES), &body) &&
            pair_separation(&probe.placed, &body.placed, INFINITY, TOLERANCE, &gap, NULL,
                            flight->stage->work) &&
            gap.distance < shot->miss_distance - 0.001) {
            return "it came nearer";
        }
    }
    return NULL;
}

LAW(a_shot_in_flight_is_judged_as_its_sweep_and_misses_by_the_least_distance, 2500, 55) {
    FlightCase flight;
    flight_init(&flight, trial, true);
    Hits hits = stage_fly(flight.stage, &flight.probe, flight.sweep, flight.times);
    Vec2 start = flight.probe.pose.position;
    Claim claim = {.target = BODY, .start = start, .end = vec_add(start, flight.sweep.delta)};
    claim.timeline = stage_timeline(flight.stage, flight.times);
    const View *seen = timeline_view(claim.timeline);
    Shot shot;
    ck_assert(query_shot(seen, seen, &claim, &(Filter){0}, &shot, trial->work));
    vec_describe(trial, "verdict, miss", (Vec2){shot.verdict, shot.miss_distance});
    bool existed = false;
    for (int frame = 0; frame <= flight.times.high; frame++) {
        existed |= flight.stills[frame].exists;
    }
    Verdict expected = hits.count > 0 ? VERDICT_HIT : existed ? VERDICT_MISS : VERDICT_ABSENT;
    trial->decided = expected == VERDICT_MISS;
    if (shot.verdict != expected ||
        (hits.count > 0 && fabs(shot.hit.time - hits.items->time) > 1e-7)) {
        return "the verdict differs";
    }
    return trial->decided ? judge_miss(&flight, &shot) : NULL;
}
