// Laws of piercing rays, and of casts that list several bodies.
#include "support/stage.h"
#include "support/test.h"

#define MOST_BODIES 5
#define SAMPLES 120    // on the grid, many of them fall exactly on sides and corners
#define GRID_STEPS 512 // of a way, which land on every corner of the grid
#define NEAR 1e-8

typedef struct Neighbours {
    TestShape bodies[MOST_BODIES];
    uint32_t count;
    TestShape probe;
    Vec2 delta;
} Neighbours;

// The way leads through the middle. On the grid it often runs along sides, seams and diagonals.
static Neighbours crowd_random(LawCase *trial, uint32_t count, bool is_ray) {
    ShapeStyle style = style_random(trial);
    Neighbours crowd = {.count = count};
    for (uint32_t i = 0; i < count; i++) {
        crowd.bodies[i] = figure_solid(trial, style);
        figure_describe(trial, "body", &crowd.bodies[i]);
    }
    Way way = way_random(trial, style);
    crowd.probe = is_ray ? figure_point(style.centre) : figure_solid(trial, style);
    crowd.probe = figure_moved(&crowd.probe, vec_sub(way.start, crowd.probe.pose.position));
    crowd.delta = way.delta;
    figure_describe(trial, "probe", &crowd.probe);
    return crowd;
}

// Among `count` of its bodies from `first` on, whose ids count from 1.
static Hits cast_among(const Neighbours *crowd, uint32_t first, uint32_t count, Sweep sweep,
                       LawCase *trial) {
    const TestWorld *stage = stage_new(trial);
    for (uint32_t i = first; i < first + count; i++) {
        stage_put(stage, (BodySpec){.id = i + 1}, &crowd->bodies[i]);
    }
    sweep.delta = crowd->delta;
    Hits hits = stage_cast(stage, &crowd->probe, sweep);
    hits_describe(trial, &hits);
    return hits;
}

static bool touches_at(const Neighbours *crowd, uint32_t body, double fraction, Work *work) {
    TestShape there = figure_moved(&crowd->probe, vec_scale(crowd->delta, fraction));
    return pair_meets(&there.placed, &crowd->bodies[body].placed, 0, 2 * TOLERANCE, work);
}

LAW(stretches_are_where_a_point_overlaps, 4000, 39) {
    Neighbours crowd = crowd_random(trial, 1, true);
    Hits hits = cast_among(&crowd, 0, 1, (Sweep){.pierce = true}, trial);
    trial->decided = hits.count > 0;
    for (uint32_t i = 0; i < hits.count; i++) {
        const Hit *hit = &hits.items[i];
        if (hit->exit_fraction < hit->fraction ||
            (i > 0 && hit->fraction <= hit[-1].exit_fraction + NEAR)) {
            return "the stretches are not in order and apart";
        }
        if (!touches_at(&crowd, 0, hit->fraction, trial->work) ||
            !touches_at(&crowd, 0, hit->exit_fraction, trial->work)) {
            return "a stretch ends in the open";
        }
    }
    double blur = 100 * TOLERANCE / vec_length(crowd.delta);
    for (int sample = 0; sample <= SAMPLES; sample++) {
        double fraction = (double)sample / SAMPLES;
        double depth = -INFINITY;
        for (uint32_t i = 0; i < hits.count; i++) {
            const Hit *hit = &hits.items[i];
            depth = MAX(depth, MIN(fraction - hit->fraction, hit->exit_fraction - fraction));
        }
        // A stretch may pass a place where solids only meet at their corners, so it looks aside.
        bool overlaps = false;
        for (int k = 0; k < (depth > blur ? 3 : 1); k++) {
            Vec2 offset = vec_scale(crowd.delta, fraction + blur / 2 * (k == 2 ? -1 : k));
            overlaps |= figures_overlap(&crowd.probe, offset, &crowd.bodies[0], trial->work);
        }
        if (overlaps ? depth < -blur : depth > blur) {
            vec_describe(trial, "fraction, overlaps", (Vec2){fraction, overlaps});
            return overlaps ? "a stretch is missing" : "a stretch leads through no solid";
        }
    }
    return NULL;
}

LAW(the_first_stretch_is_the_plain_hit_and_the_way_back_has_the_same_ones, 4000, 39) {
    Neighbours crowd = crowd_random(trial, 1, true);
    Hits plain = cast_among(&crowd, 0, 1, (Sweep){0}, trial);
    Hits there = cast_among(&crowd, 0, 1, (Sweep){.pierce = true}, trial);
    trial->decided = there.count > 0;
    if (plain.count != MIN(there.count, 1) ||
        (plain.count > 0 && !hits_equal(plain.items, there.items))) {
        return "the first hit differs";
    }
    crowd.probe = figure_moved(&crowd.probe, crowd.delta);
    crowd.delta = vec_negate(crowd.delta);
    Hits back = cast_among(&crowd, 0, 1, (Sweep){.pierce = true}, trial);
    // Where a polyline follows the ray for a while, it is crossed where it leaves.
    bool has_lines = crowd.bodies[0].placed.shape->is_thin;
    for (uint32_t i = 0; i < there.count && back.count == there.count && !has_lines; i++) {
        const Hit *mirrored = &back.items[back.count - 1 - i];
        if (fabs(1 - mirrored->exit_fraction - there.items[i].fraction) > NEAR ||
            fabs(1 - mirrored->fraction - there.items[i].exit_fraction) > NEAR) {
            return "a stretch differs on the way back";
        }
    }
    return back.count == there.count || has_lines ? NULL : "the way back has other stretches";
}

// Whether another body touches the ray at the hit, or along a line of the hit's body that leads
// there.
static bool has_partner(const Neighbours *crowd, const Hit *hit, Work *work) {
    uint32_t struck = hit->body - 1;
    int steps = crowd->bodies[struck].placed.shape->is_thin ? GRID_STEPS : 1;
    for (int back = 0; back < steps; back++) {
        double fraction = hit->fraction - (double)back / GRID_STEPS;
        if (!touches_at(crowd, struck, fraction, work)) {
            break;
        }
        for (uint32_t i = 0; i < crowd->count; i++) {
            if (i != struck && touches_at(crowd, i, fraction, work)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_joint(const Neighbours *crowd, const Hit *hit, Work *work) {
    return shape_is_point(crowd->probe.placed.shape) && hit->exit_fraction <= hit->fraction &&
           vec_length(vec_add(hit->normal, vec_unit(crowd->delta))) < NEAR &&
           has_partner(crowd, hit, work);
}

static const char *judge_body(const Neighbours *crowd, uint32_t id, const Hits *together,
                              Sweep sweep, LawCase *trial) {
    Hits alone = cast_among(crowd, id - 1, 1, sweep, trial);
    uint32_t matched = 0;
    for (uint32_t i = 0; i < together->count; i++) {
        const Hit *hit = &together->items[i];
        const Hit *own = matched < alone.count ? &alone.items[matched] : NULL;
        if (hit->body != id) {
            continue;
        }
        if (own && own->fraction == hit->fraction && own->exit_fraction == hit->exit_fraction &&
            own->flags == hit->flags) {
            matched++;
        } else if (!is_joint(crowd, hit, trial->work) || (own && own->fraction < hit->fraction)) {
            return "a body has a hit that it has not alone";
        } else if (!sweep.pierce) {
            return NULL; // a joint came before its own hit
        }
    }
    return matched == alone.count ? NULL : "a body is left out";
}

LAW(a_bodys_hit_does_not_depend_on_its_neighbours_but_for_joints, 6000, 46) {
    Random *random = &trial->random;
    uint32_t count = (uint32_t)random_int(random, 2, MOST_BODIES);
    bool is_ray = random_chance(random, 0.85);
    Neighbours crowd = crowd_random(trial, count, is_ray);
    Sweep sweep = {.pierce = is_ray && random_chance(random, 0.5)};
    sweep.skip_inside = random_chance(random, 0.3);
    Hits together = cast_among(&crowd, 0, count, sweep, trial);
    trial->decided = together.count > 1;
    for (uint32_t id = 1; id <= count; id++) {
        const char *fault = judge_body(&crowd, id, &together, sweep, trial);
        if (fault) {
            return fault;
        }
    }
    sweep.max_hits = 1;
    Hits first = cast_among(&crowd, 0, count, sweep, trial);
    bool same = first.count == MIN(together.count, 1) &&
                (first.count == 0 || hits_equal(first.items, together.items));
    return same ? NULL : "the nearest hit is not the first of all";
}
