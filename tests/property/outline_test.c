// Outlines as tools export them become exactly the area that they enclose.
#include "geom/orient.h"
#include "support/stage.h"
#include "support/test.h"

#define MOST_POINTS 16384

static Part polygon_of(const Vec2 *points, uint32_t count) {
    return (Part){.kind = PART_POLYGON, .outline = {points, count}};
}

static double area_of(const Vec2 *points, uint32_t count) {
    double twice = 0;
    for (uint32_t i = 2; i < count; i++) {
        twice += vec_cross(vec_sub(points[i - 1], points[0]), vec_sub(points[i], points[0]));
    }
    return fabs(twice) / 2;
}

static double area_of_pieces(const Shape *shape, const BvhNode *node) {
    if (node->children) {
        return area_of_pieces(shape, &shape->tree[node->children]) +
               area_of_pieces(shape, &shape->tree[node->children + 1]);
    }
    const Piece *piece = &shape->members[node->item].piece;
    return area_of(piece->points, piece->count);
}

static int winding_at(const Vec2 *points, uint32_t count, Vec2 at) {
    int winding = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 from = vec_sub(points[i], at);
        Vec2 to = vec_sub(points[(i + 1) % count], at);
        int rises = (to.y > 0) - (from.y > 0);
        winding += rises * vec_cross(from, to) > 0 ? rises : 0;
    }
    return winding;
}

static const char *check_cover(const TestShape *figure, int samples, LawCase *trial) {
    const Shape *shape = figure->placed.shape;
    const Vec2 *points = shape->parts->outline.points;
    uint32_t count = shape->parts->outline.count;
    if (fabs(area_of_pieces(shape, shape->tree) / area_of(points, count) - 1) > 1e-9) {
        return "the pieces have another area";
    }
    for (int i = 0; i < samples; i++) {
        double x = random_real(&trial->random, shape->box.min.x, shape->box.max.x);
        TestShape at = figure_point(
            (Vec2){x, random_real(&trial->random, shape->box.min.y, shape->box.max.y)});
        if (pair_meets(&at.placed, &figure->placed, WITHIN_OVERLAP, 1e-12, trial->work) !=
            (winding_at(points, count, at.pose.position) != 0)) {
            return "a point is on the wrong side";
        }
    }
    return NULL;
}

static bool has_crossing(const Vec2 *points, uint32_t count) {
    for (uint32_t n = 0; n < count * count; n++) {
        Vec2 a = points[n / count];
        Vec2 b = points[(n / count + 1) % count];
        Vec2 c = points[n % count];
        Vec2 d = points[(n + 1) % count];
        if (orient(a, b, c) * orient(a, b, d) < 0 && orient(c, d, a) * orient(c, d, b) < 0) {
            return true;
        }
    }
    return false;
}

// Random walks on a small lattice touch, retrace and cross themselves in every way. Those that
// wind once round all that they enclose are outlines; those that wind both ways are not. One
// that winds twice by retracing its own edges may be taken for the area that it covers.
LAW(an_outline_is_refused_only_if_it_crosses_itself, 6000, 36) {
    Vec2 points[10];
    uint32_t count = (uint32_t)random_int(&trial->random, 3, 10);
    for (uint32_t i = 0; i < count; i++) {
        points[i].x = random_int(&trial->random, 0, 3);
        points[i].y = random_int(&trial->random, 0, 3);
        vec_describe(trial, "point", points[i]);
    }
    int least = 0;
    int most = 0;
    for (int k = 0; k < 60 * 60; k++) {
        int row = k / 60;
        int winding =
            winding_at(points, count, (Vec2){k % 60 * 0.05 + 0.0131, row * 0.05 + 0.0217});
        least = MIN(least, winding);
        most = MAX(most, winding);
    }
    TestShape figure = figure_at(polygon_of(points, count), (Vec2){0, 0}, trial->work);
    bool accepted = work_ok(trial->work);
    error_clear(&trial->work->error);
    trial->decided = accepted;
    if (most - least == 1) {
        return accepted                      ? check_cover(&figure, 20, trial)
               : has_crossing(points, count) ? NULL
                                             : "an outline is refused";
    }
    bool may_pass = most * least == 0 && most != least && !has_crossing(points, count);
    return accepted && !may_pass ? "a crossing is accepted" : NULL;
}

typedef Vec2 Curve(uint32_t index, Random *random);

static Vec2 round_by(double turns, double radius) {
    return vec_scale(trig_rotation(2 * PI * turns), radius);
}

static Vec2 circle(uint32_t index, Random *random) {
    (void)random;
    return round_by((double)index / MOST_POINTS, 1000);
}

static Vec2 urchin(uint32_t index, Random *random) {
    return round_by((double)index / MOST_POINTS, random_real(random, 10, 1000));
}

static Vec2 spiral(uint32_t index, Random *random) {
    (void)random;
    bool outward = index < MOST_POINTS / 2;
    double turns = (outward ? index : MOST_POINTS - 1 - index) / 40.0;
    return round_by(turns, 10 * turns + (outward ? 15 : 10));
}

static Vec2 slanted_comb(uint32_t index, Random *random) {
    (void)random;
    Vec2 point = {index, index % 4 < 2 ? 1 : 9000};
    if (index >= MOST_POINTS - 2) {
        point = (Vec2){index == MOST_POINTS - 2 ? index : 0, 0};
    }
    return vec_rotate(point, trig_rotation(0.7));
}

// A square with a square hole, which it reaches through a slit; its last side is ragged.
static Vec2 keyhole(uint32_t index, Random *random) {
    static const Vec2 corners[] = {{0, 0}, {9, 0}, {3, 3}, {3, 6}, {6, 6},
                                   {3, 3}, {9, 0}, {9, 9}, {0, 9}};
    if (index < COUNT_OF(corners)) {
        return corners[index];
    }
    return (Vec2){-random_real(random, 0, 1), 9 - 9.0 * index / MOST_POINTS};
}

// Straight sides whose points are collinear but for rounding.
static Vec2 turned_wedge(uint32_t index, Random *random) {
    (void)random;
    Vec2 point = {index * 0.1, fabs(index * 0.1 - 800) * 0.3};
    return vec_rotate(index + 1 < MOST_POINTS ? point : (Vec2){800, -50}, trig_rotation(0.3));
}

static Curve *const CURVES[] = {circle, urchin, spiral, slanted_comb, keyhole, turned_wedge};

LOOP_TEST(the_largest_outlines_are_covered_exactly, COUNT_OF(CURVES)) {
    static Vec2 points[MOST_POINTS];
    Work work = {0};
    LawCase trial = {.work = &work};
    for (uint32_t i = 0; i < MOST_POINTS; i++) {
        points[i] = CURVES[_i](i, &trial.random);
    }
    TestShape figure = figure_at(polygon_of(points, MOST_POINTS), (Vec2){0, 0}, &work);
    ck_assert_msg(work_ok(&work), "%s", work.error.message);
    ck_assert_pstr_eq(check_cover(&figure, 100, &trial), NULL);
    work_fini(&work);
}

TEST(orientation_is_exact_where_products_round) {
    for (int i = -3; i <= 3; i++) {
        Vec2 near = {0.5, 0.5 + i * 0x1p-53};
        ck_assert_int_eq(orient(near, (Vec2){12, 12}, (Vec2){24, 24}), COMPARE(i, 0));
    }
}

LAW(our_rotation_is_within_rounding_of_libm, 50000, 100) {
    double angle = ldexp(random_real(&trial->random, -1, 1), random_int(&trial->random, -9, 29));
    Vec2 error = vec_sub(trig_rotation(angle), (Vec2){cos(angle), sin(angle)});
    return vec_length(error) < 5e-16 ? NULL : "it is further off";
}
