// The arithmetic of sliding, with no world.
#include "move/solver.h"
#include "support/law.h"
#include "support/test.h"

static const Vec2 UP = {0, -1};
static const Surface LEVEL_FLOOR = {{0, -1}, SURFACE_FLOOR};
static const Surface RAMP = {{-0.6, -0.8}, SURFACE_FLOOR};
static const Surface STEEP_SLOPE = {{-0.8, -0.6}, SURFACE_WALL};
static const Surface UPRIGHT_WALL = {{-1, 0}, SURFACE_WALL};

#define SOLVE(motion_x, motion_y, ...)                                                             \
    slide_solve((Vec2){motion_x, motion_y}, UP, (const Surface[]){__VA_ARGS__},                    \
                sizeof(const Surface[]){__VA_ARGS__} / sizeof(Surface))

static void expect(Slide slide, double x, double y, bool climbs) {
    ck_assert_double_eq_tol(slide.motion.x, x, 1e-12);
    ck_assert_double_eq_tol(slide.motion.y, y, 1e-12);
    ck_assert_int_eq(slide.climbs, climbs);
}

TEST(a_floor_takes_the_fall_and_leaves_the_run) {
    expect(SOLVE(5, 2, LEVEL_FLOOR), 5, 0, false);
    expect(SOLVE(5, 2, LEVEL_FLOOR, RAMP), 5, 0, true);
    expect(SOLVE(-5, 9, RAMP), -5, 0, false);
}

TEST(a_jump_goes_on_where_the_run_is_blocked) {
    expect(SOLVE(5, -3, RAMP), 5, -3, true);
    expect(SOLVE(5, -3, RAMP, UPRIGHT_WALL), 0, -3, false);
}

TEST(a_run_into_a_steep_slope_neither_lifts_nor_slows_a_fall) {
    expect(SOLVE(0, 1, STEEP_SLOPE), -0.48, 0.64, false);
    expect(SOLVE(9, 1, STEEP_SLOPE), -0.48, 0.64, false);
    expect(SOLVE(9, -4, STEEP_SLOPE), 3, -4, false);
    expect(SOLVE(9, 1, STEEP_SLOPE, LEVEL_FLOOR), 0, 0, false);
}

TEST(an_edge_holds_and_a_step_is_climbed_too) {
    expect(SOLVE(2, 1, {STEEP_SLOPE.normal, SURFACE_EDGE}), 0, 0, false);
    expect(SOLVE(2, 1, {STEEP_SLOPE.normal, SURFACE_STEP}), 2, 0, true);
    expect(SOLVE(2, 1, LEVEL_FLOOR, {UPRIGHT_WALL.normal, SURFACE_STEP}), 2, 0, true);
}

TEST(two_steep_sides_block_a_fall) {
    ck_assert(SOLVE(0, 1, STEEP_SLOPE, {{0.8, -0.6}, SURFACE_WALL}).blocked);
}

TEST(an_ascent_ends_with_its_face_or_exactly_on_its_arc) {
    const Vec2 points[] = {{-4, 3}, {8, -6}, {8, 3}};
    Piece ramp = {points, .count = 3};
    ck_assert_double_eq_tol(ascent_of(&ramp, RAMP.normal, UP, UP, 100, TOLERANCE).length, 10,
                            1e-12);
    ck_assert_double_eq_tol(ascent_of(&ramp, RAMP.normal, UP, UP, 4, TOLERANCE).length, 5, 1e-12);
    // One unit across, this circle is one unit higher.
    Piece ball = {&(Vec2){4, 3}, .radius = 5, .count = 1};
    Ascent ascent = ascent_of(&ball, STEEP_SLOPE.normal, UP, UP, 1, TOLERANCE);
    ck_assert_double_eq_tol(ascent.length, 1 / 0.8, 1e-12);
    ck_assert_double_eq_tol(ascent.run, 1, 1e-12);
}

LAW(a_slide_enters_no_surface_gains_no_speed_and_ignores_their_order, 20000, 100) {
    Random *random = &trial->random;
    Surface surfaces[3];
    Surface reversed[3];
    uint32_t count = (uint32_t)random_int(random, 1, 3);
    Vec2 up = random_chance(random, 0.8) ? UP : VEC_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 normal = trig_rotation(random_real(random, -PI, PI));
        SurfaceKind kind = vec_dot(normal, up) > 0.7 ? SURFACE_FLOOR : SURFACE_WALL;
        surfaces[i] = reversed[count - 1 - i] = (Surface){normal, kind};
    }
    Vec2 motion = {random_real(random, -1, 1), random_real(random, -1, 1)};
    Slide slide = slide_solve(motion, up, surfaces, count);
    Vec2 way = slide.climbs ? surface_uphill(slide.guide->normal, up) : slide.motion;
    for (uint32_t i = 0; i < count; i++) {
        if (vec_dot(way, surfaces[i].normal) < -1e-8) {
            return "it enters a surface";
        }
    }
    if (vec_length(slide.motion) > vec_length(motion) + 1e-12) {
        return "it gains speed";
    }
    Vec2 other = slide_solve(motion, up, reversed, count).motion;
    return vec_length(vec_sub(other, slide.motion)) < 1e-12 ? NULL : "the order matters";
}
