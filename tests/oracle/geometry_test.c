// GEOS judges pairs and casts of every kind, and Box2D convex casts.
#include "box2d.h"
#include "geos.h"
#include "support/test.h"

// Shapes this far into each other surely overlap, and ones that overlap are further in than that.
#define SURELY_DEEP (8 * TOLERANCE)
#define BARELY_DEEP (TOLERANCE / 100)

// What positions a million units out leave of a length's precision.
#define PRECISION 2e-9

typedef struct GeosPair {
    TestShape a;
    TestShape b;
    GeosShape of_a;
    GeosShape of_b;
} GeosPair;

static GeosPair scene_of(TestPair pair, const LawCase *trial) {
    figure_describe(trial, "a", &pair.a);
    figure_describe(trial, "b", &pair.b);
    Vec2 origin = pair.a.pose.position;
    return (GeosPair){pair.a, pair.b, model_of(&pair.a, origin), model_of(&pair.b, origin)};
}

static const char *scene_fini(GeosPair *scene, const char *fault) {
    model_fini(&scene->of_a);
    model_fini(&scene->of_b);
    return fault;
}

static double apart_at(const GeosPair *scene, Vec2 offset) {
    GeosShape moved = model_moved(&scene->of_a, offset);
    double apart = models_apart(&moved, &scene->of_b);
    model_fini(&moved);
    return apart;
}

static bool deep_at(const GeosPair *scene, Vec2 offset, double margin) {
    GeosShape moved = model_moved(&scene->of_a, offset);
    bool deep = models_are_deep(&moved, &scene->of_b, margin);
    model_fini(&moved);
    return deep;
}

static bool lies_on_b(const GeosPair *scene, Vec2 point) {
    TestShape figure = figure_point(point);
    GeosShape model = model_of(&figure, scene->a.pose.position);
    bool on = models_apart(&model, &scene->of_b) <= TOLERANCE &&
              !models_are_deep(&model, &scene->of_b, SURELY_DEEP);
    model_fini(&model);
    return on;
}

// Thin shapes can overlap with nothing to be deep in: a segment that lies along a seam.
static bool is_thin(const GeosPair *scene) {
    return scene->a.placed.shape->is_thin || scene->b.placed.shape->is_thin;
}

static const char *judge_overlap(const GeosPair *scene, Separation separation, LawCase *trial) {
    Vec2 push = vec_scale(separation.normal, separation.depth);
    if (!is_thin(scene) && !deep_at(scene, (Vec2){0, 0}, BARELY_DEEP)) {
        return "an overlap that GEOS does not see";
    }
    if (deep_at(scene, push, SURELY_DEEP) || apart_at(scene, push) > PRECISION) {
        return "the push does not leave them touching";
    }
    for (int i = 0; i < 4 && !separation.approximate; i++) {
        double length = separation.depth * (i == 0 ? 0 : random_real(&trial->random, 0.5, 0.999));
        Vec2 shorter = vec_scale(trig_rotation(random_real(&trial->random, 0, 2 * PI)), length);
        if (apart_at(scene, shorter) > PRECISION) {
            vec_describe(trial, "shorter", shorter);
            return "a shorter move separates them";
        }
    }
    return NULL;
}

static const char *judge_pair(const GeosPair *scene, LawCase *trial) {
    Separation separation;
    Site site;
    if (!pair_separation(&scene->a.placed, &scene->b.placed, INFINITY, TOLERANCE, &separation,
                         &site, trial->work)) {
        return "no separation";
    }
    vec_describe(trial, "normal", separation.normal);
    vec_describe(trial, "depth, distance", (Vec2){separation.depth, separation.distance});
    vec_describe(trial, "point", site.point);
    if ((separation.depth > 0) !=
        figures_overlap(&scene->a, (Vec2){0, 0}, &scene->b, trial->work)) {
        return "the verdict depends on the detail asked for";
    }
    if (!separation.approximate && !lies_on_b(scene, site.point)) {
        return "the point is not on b's surface";
    }
    if (separation.depth > 0) {
        return judge_overlap(scene, separation, trial);
    }
    double apart = models_apart(&scene->of_a, &scene->of_b);
    if (separation.distance > 0 ? fabs(separation.distance - apart) > PRECISION
                                : apart > TOLERANCE + PRECISION) {
        return "the distance differs";
    }
    if (models_are_deep(&scene->of_a, &scene->of_b, SURELY_DEEP)) {
        return "an overlap is missed";
    }
    bool closes = apart_at(scene, vec_scale(separation.normal, -separation.distance)) <= TOLERANCE;
    return closes ? NULL : "the normal does not lead to b";
}

LAW(pairs_agree_with_geos, 6000, 100) {
    GeosPair scene = scene_of(figures_random(trial), trial);
    return scene_fini(&scene, judge_pair(&scene, trial));
}

// A vertex may cross a nearly parallel line far from its end, and the two lines still barely
// overlap. So between lines a crossing is only a lead, which a close look must bear out.
static bool deep_at_some_step(const GeosPair *scene, Vec2 delta, double margin) {
    const int steps = 20000;
    for (int i = 1; i <= steps; i++) {
        if (deep_at(scene, vec_scale(delta, (double)i / steps), margin)) {
            return true;
        }
    }
    return false;
}

// Shapes that pass into each other do so at a vertex of one, unless their vertices meet exactly.
static bool deep_on_the_way(const GeosPair *scene, Vec2 delta, double margin) {
    GeosShape forward = model_trails(&scene->of_a, delta);
    GeosShape backward = model_trails(&scene->of_b, vec_negate(delta));
    bool deep = models_are_deep(&forward, &scene->of_b, margin) ||
                models_are_deep(&backward, &scene->of_a, margin) ||
                deep_at(scene, vec_scale(delta, 0.618), margin) || deep_at(scene, delta, margin);
    model_fini(&forward);
    model_fini(&backward);
    const Shape *a = scene->a.placed.shape;
    bool are_lines = a->is_thin && !shape_is_point(a) && scene->b.placed.shape->is_thin;
    return deep && (!are_lines || deep_at_some_step(scene, delta, margin));
}

static bool goes_in_after(const GeosPair *scene, Vec2 delta, double fraction) {
    double further = 1e-7;
    for (int i = 0; i < 8; i++) {
        if (deep_at(scene, vec_scale(delta, MIN(fraction + further, 1)), BARELY_DEEP)) {
            return true;
        }
        further *= 10;
    }
    return false;
}

static const char *judge_cast(const GeosPair *scene, Vec2 delta, LawCase *trial) {
    Impact impact;
    Site site;
    if (!pair_cast(&scene->a.placed, delta, &scene->b.placed, TOLERANCE, &impact, &site,
                   trial->work)) {
        return deep_on_the_way(scene, delta, SURELY_DEEP) ? "it tunnels" : NULL;
    }
    vec_describe(trial, "fraction, inside", (Vec2){impact.fraction, impact.inside});
    vec_describe(trial, "normal", impact.normal);
    vec_describe(trial, "point", site.point);
    if (impact.inside != figures_overlap(&scene->a, (Vec2){0, 0}, &scene->b, trial->work)) {
        return "starting inside is not the same as overlapping";
    }
    Vec2 way = vec_scale(delta, impact.fraction);
    if (apart_at(scene, way) > (impact.pinched ? TOLERANCE : PRECISION)) {
        return "they do not touch at the fraction";
    }
    if (impact.inside) {
        return NULL;
    }
    if (deep_on_the_way(scene, way, SURELY_DEEP)) {
        return "the hit is late";
    }
    if (!is_thin(scene) && !goes_in_after(scene, delta, impact.fraction)) {
        return "going on would not overlap";
    }
    if (fabs(vec_length(impact.normal) - 1) > 1e-12 || vec_dot(impact.normal, delta) >= 0) {
        return "the normal does not face the motion";
    }
    return lies_on_b(scene, site.point) ? NULL : "the point is not on b's surface";
}

LAW(casts_agree_with_geos, 6000, 100) {
    TestPair pair = figures_random(trial);
    Vec2 back = style_offset(trial, pair.style, 3);
    Vec2 delta = random_chance(&trial->random, 0.6) ? vec_scale(back, -2)
                                                    : style_offset(trial, pair.style, 3);
    pair.a = figure_moved(&pair.a, random_chance(&trial->random, 0.8) ? back : (Vec2){0, 0});
    GeosPair scene = scene_of(pair, trial);
    vec_describe(trial, "delta", delta);
    return scene_fini(&scene, judge_cast(&scene, delta, trial));
}

static TestShape convex_figure(LawCase *trial, Hull *hull) {
    ShapeStyle style = {.size = 2};
    PartKind kind = (PartKind)random_int(&trial->random, PART_RECT, PART_POLYGON);
    Part part = kind == PART_POLYGON
                    ? part_star(trial, (uint32_t)random_int(&trial->random, 3, 8), 2, 2)
                    : part_random(trial, style, kind);
    Pose pose = style_pose(trial, (ShapeStyle){.size = 8});
    TestShape figure = figure_of(&part, 1, pose, trial->work);
    const Piece *piece = &figure.placed.shape->convex;
    *hull = (Hull){.count = (int)piece->count, .radius = piece->radius * pose.scale};
    for (size_t i = 0; i < piece->count; i++) {
        Vec2 point = transform_point(&figure.placed.transform, piece->points[i]);
        hull->points[2 * i] = point.x;
        hull->points[2 * i + 1] = point.y;
    }
    return figure;
}

// Box2D stops within about a hundredth of a unit, so a path that nearly grazes decides nothing.
LAW(convex_casts_agree_with_box2d, 20000, 93) {
    const double slop = 0.01;
    Hull hull_a;
    Hull hull_b;
    TestShape a = convex_figure(trial, &hull_a);
    TestShape b = convex_figure(trial, &hull_b);
    Vec2 delta = vec_add(vec_sub(b.pose.position, a.pose.position),
                         style_offset(trial, (ShapeStyle){.size = 5}, 1));
    figure_describe(trial, "a", &a);
    figure_describe(trial, "b", &b);
    vec_describe(trial, "delta", delta);
    Impact impact;
    bool hit = pair_cast(&a.placed, delta, &b.placed, TOLERANCE, &impact, NULL, trial->work);
    double theirs = box2d_cast(&hull_a, delta.x, delta.y, &hull_b);
    vec_describe(trial, "ours, theirs", (Vec2){hit ? impact.fraction : -1, theirs});
    if (hit && impact.inside) {
        trial->decided = false;
        return NULL;
    }
    if (theirs < 0) {
        Impact shallow;
        trial->decided = !hit;
        return hit && pair_cast(&a.placed, delta, &b.placed, slop, &shallow, NULL, trial->work)
                   ? "a hit that Box2D does not see"
                   : NULL;
    }
    TestShape there = figure_moved(&a, vec_scale(delta, theirs));
    Separation separation;
    pair_separation(&there.placed, &b.placed, INFINITY, TOLERANCE, &separation, NULL, trial->work);
    if (MAX(separation.depth, separation.distance) > slop) {
        return "they do not touch where Box2D stops";
    }
    double closing = hit ? -vec_dot(impact.normal, delta) : 0;
    trial->decided = closing > 1;
    return trial->decided && fabs(impact.fraction - theirs) * closing > 2 * slop
               ? "the fractions differ"
               : NULL;
}
