// A character gets somewhere: each law is tried for every form of walker on every form of ground.
#include "support/course.h"
#include "support/test.h"

#define DEGREE (PI / 180)
#define EXACT 1e-5
#define START 40 // every ground is level up to twice this
#define LEVEL 500

static bool has_cells(const Course *course) {
    return course->ground >= GROUND_PIXELS || course->form == WALKER_SPRITE;
}

static double random_speed(Course *course) {
    Random *random = &course->trial->random;
    return random_chance(random, 0.5) ? random_int(random, 1, 6) : random_real(random, 0.3, 12);
}

// Hills with edges from far shorter than the walker to far longer. Returns where they end.
static double put_hills(Course *course, double least_slope, double most_slope) {
    Random *random = &course->trial->random;
    bool on_grid = random_chance(random, 0.5);
    Vec2 points[24] = {{0, LEVEL}, {2 * START, LEVEL}};
    for (unsigned i = 2; i < COUNT_OF(points); i++) {
        double run = random_real(random, 1, random_chance(random, 0.5) ? 4 : 24);
        run = on_grid ? floor(run) : run;
        double rise = run * tan(random_real(random, least_slope, most_slope));
        points[i] = vec_add(points[i - 1], (Vec2){run, on_grid ? -trunc(rise) : -rise});
    }
    points[COUNT_OF(points) - 1] = vec_add(points[COUNT_OF(points) - 2], (Vec2){2 * START, 0});
    course_put_ground(course, points, COUNT_OF(points));
    course_place(course, (Vec2){START, LEVEL});
    course->rules.step_height = has_cells(course) ? 2 : 0;
    course_move(course, (Vec2){0, 1});
    return points[COUNT_OF(points) - 2].x + START / 2.0;
}

// One even slope between two levels, which rises for a positive angle. Returns where it ends.
static double put_slope(Course *course, double angle, double height) {
    double end = 2 * START + height / tan(fabs(angle));
    double top = LEVEL - copysign(height, angle);
    Vec2 *points = result_alloc(course->trial->work, 4, sizeof *points);
    points[0] = (Vec2){0, LEVEL};
    points[1] = (Vec2){2 * START, LEVEL};
    points[2] = (Vec2){end, top};
    points[3] = (Vec2){end + 2 * START, top};
    course_put_ground(course, points, 4);
    course_place(course, (Vec2){START, LEVEL});
    course_move(course, (Vec2){0, 1});
    return end;
}

static const char *walk_to(Course *course, double end, double speed, double snap) {
    while (course_position(course).x < end) {
        Vec2 way = course_tick(course, speed, snap);
        if (fabs(way.x - speed) > EXACT || course->last.hit_wall) {
            return way.x > speed + EXACT ? "it went too far" : "it was held up";
        }
        if (course->last.floor == 0) {
            return "it lost its floor";
        }
    }
    return NULL;
}

LAW(a_walker_covers_its_delta_and_keeps_its_floor, 200, 100) {
    Course course = course_new(trial);
    double steepest = has_cells(&course) ? 40 * DEGREE : 45 * DEGREE;
    double end = put_hills(&course, -steepest, steepest);
    double speed = random_speed(&course);
    return walk_to(&course, end, speed, speed + 2);
}

LAW(a_climber_keeps_its_floor_with_no_snap, 100, 100) {
    Course course = course_new(trial);
    course.ground = course.ground == GROUND_SMOOTH ? GROUND_PIXELS : course.ground;
    double end = put_hills(&course, 0, 40 * DEGREE);
    return walk_to(&course, end, random_speed(&course), 0);
}

LAW(one_that_rose_to_a_peak_ends_on_its_far_side, 100, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    Vec2 points[] = {
        {0, LEVEL}, {2 * START, LEVEL}, {3 * START, LEVEL - 20}, {6 * START, LEVEL + 60}};
    course_put_ground(&course, points, COUNT_OF(points));
    course_place(&course, (Vec2){START, LEVEL});
    course.rules.step_height = has_cells(&course) ? 2 : 0;
    double run = random_real(random, 2 * START, 4 * START);
    Vec2 way = course_move(&course, (Vec2){run, GRAVITY});
    return course.last.floor != 0 && fabs(way.x - run) < 1 ? NULL : "it was launched";
}

LAW(a_pixel_slope_of_45_degrees_is_climbed_at_three_quarters_of_the_pace, 60, 100) {
    Course course = course_new(trial);
    course.ground = GROUND_PIXELS;
    course.rules.step_height = 2;
    course.rules.step_width = random_chance(&trial->random, 0.5) ? 4 : 0;
    double end = put_slope(&course, 45 * DEGREE, 100);
    double speed = random_speed(&course);
    for (int tick = 0; tick < (end - START) / speed / 0.75; tick++) {
        course_tick(&course, speed, 3);
    }
    return course_position(&course).x >= end ? NULL : "it is still on the slope";
}

LAW(step_width_keeps_a_walker_off_a_cliff, 60, 100) {
    Course course = course_new(trial);
    course.rules.step_height = 4;
    course.rules.step_width = 4;
    put_slope(&course, random_real(&trial->random, 62, 85) * DEGREE, 100);
    double speed = random_speed(&course);
    for (int tick = 0; tick < 2 * START / speed + 50; tick++) {
        course_tick(&course, speed, 4);
    }
    if (course_position(&course).y < LEVEL - 5) {
        return "it climbed the cliff";
    }
    return course.last.hit_wall && course.last.floor != 0 ? NULL
                                                          : "it is not standing at the cliff";
}

LAW(a_jump_leaves_the_ground_even_beside_a_wall, 150, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    double top = LEVEL - 2 * START * tan(random_real(random, -35, 35) * DEGREE);
    Vec2 points[] = {
        {0, LEVEL}, {2 * START, LEVEL}, {4 * START, top}, {4 * START, 0}, {5 * START, 0}};
    course_put_ground(&course, points, COUNT_OF(points));
    course_place(&course, (Vec2){START, LEVEL});
    course.rules.step_height = has_cells(&course) ? 2 : 0;
    double speed = random_speed(&course);
    for (int tick = 0; tick < 3 * START / speed + 2; tick++) {
        course_tick(&course, speed, speed + 2);
    }
    if (!course.last.hit_wall || course.last.floor == 0) {
        return "it is not standing at the wall";
    }
    double jump = random_real(random, 0.5, 6);
    Vec2 way = course_move(&course, (Vec2){speed, -jump});
    bool rose = way.y < EXACT - jump && course_velocity(&course).y < EXACT - jump;
    return rose ? NULL : "the jump was swallowed";
}

static double fall_for(Course *course, Vec2 start, double speed) {
    course_place(course, start);
    course_move(course, (Vec2){0, 100 * GRAVITY});
    course->last = (Moved){0};
    double from = course_position(course).y;
    for (int tick = 0; tick < 25; tick++) {
        course_tick(course, speed, 0);
    }
    return course_position(course).y - from;
}

// Stairs of cells have floors to stand on, however steep they are.
LAW(pressing_against_a_steep_slope_never_slows_a_fall, 100, 100) {
    Course course = course_new(trial);
    course.ground = course.ground == GROUND_PIXELS ? GROUND_SMOOTH : course.ground;
    double least = course.ground == GROUND_SMOOTH ? 58 : 50;
    double angle = random_real(&trial->random, least, 80) * DEGREE;
    put_slope(&course, angle, 400);
    Vec2 start = {2 * START + 300 / tan(angle) - course.radius - 1, LEVEL - 301};
    double free = fall_for(&course, start, 0);
    double pressing = fall_for(&course, start, random_speed(&course));
    return free > 5 && pressing >= 0.9 * free ? NULL : "it hangs in the air";
}

LAW(one_that_is_wedged_has_a_floor_and_jumps_out, 100, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    double left = 200 / tan(random_real(random, 55, 80) * DEGREE);
    double right = 200 / tan(random_real(random, 55, 80) * DEGREE);
    Vec2 points[] = {{0, LEVEL - 200}, {left, LEVEL}, {left + right, LEVEL - 200}};
    course_put_ground(&course, points, COUNT_OF(points));
    course_place(&course, (Vec2){left + random_real(random, -3, 3), LEVEL - 180});
    for (int tick = 0; tick < 400 && course.last.floor == 0; tick++) {
        course_tick(&course, 0, 0);
    }
    if (course.last.floor == 0) {
        return "it has no floor";
    }
    return course_move(&course, (Vec2){0, -5}).y < EXACT - 5 ? NULL : "it cannot jump";
}

LAW(a_one_way_body_stops_only_a_landing, 100, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    double end = put_slope(&course, 1 * DEGREE, 0.1) + START;
    double height = random_real(random, 0.35, 2) * course.radius;
    Part part = part_rect(2 * START, LEVEL - height, 2 * START, random_real(random, 0.1, height));
    TestShape shelf = figure_of(&part, 1, course.pose, trial->work);
    stage_put(course.stage, (BodySpec){.id = 2000, .one_way = course.rules.up}, &shelf);
    course.rules.step_height = has_cells(&course) ? 2 : 0;
    const char *fault = walk_to(&course, end, random_speed(&course), 1);
    course.rules.snap = 0;
    if (fault || course_move(&course, (Vec2){0, -40}).y > EXACT - 40) {
        return fault ? fault : "it cannot jump through";
    }
    course_move(&course, (Vec2){0, 50});
    return course.last.floor == 2000 ? NULL : "it did not land";
}

// The platform's top is a slope, and it swings about, at up to many times the rider's size a tick.
LAW(a_rider_keeps_its_floor_and_its_place, 150, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    Work *work = trial->work;
    double rise = random_chance(random, 0.5) ? 0 : random_real(random, -20, 20);
    Vec2 outline[] = {{-60, -rise}, {60, rise}, {60, 25}, {-60, 25}};
    Part part = {.kind = PART_POLYGON, .outline = {outline, COUNT_OF(outline)}};
    BodySpec spec = {.id = 1, .one_way = random_chance(random, 0.5) ? course.rules.up : VEC_ZERO};
    TestShape platform = figure_of(&part, 1, course.pose, work);
    stage_put(course.stage, spec, &platform);
    course_place(&course, (Vec2){random_real(random, -30, 30), -30});
    course_move(&course, (Vec2){0, 60});
    Vec2 seat = transform_local_point(&platform.placed.transform, course.walker.pose.position);
    double reach = random_chance(random, 0.5) ? 3 : 200;
    double tilt = random_chance(random, 0.5) ? 0 : 0.3;
    for (int tick = 1; tick <= 100; tick++) {
        Placed before = platform.placed;
        Pose pose = platform.pose;
        pose.position.x += random_real(random, -reach, reach);
        pose.position.y += random_real(random, -reach, reach);
        pose.angle = course.pose.angle + tilt * sin(tick * PI / 25);
        platform = figure_posed(platform.placed.shape, pose);
        stage_put(course.stage, spec, &platform);
        course.rules.ride = (Ride){1, before, platform.placed};
        course_tick(&course, 0, 0);
        if (course.last.floor != 1 || vec_length(course.last.velocity) > EXACT) {
            return "it lost its floor";
        }
    }
    // A shape that stays upright rocks from corner to corner on a platform that tilts.
    Vec2 now = transform_local_point(&platform.placed.transform, course.walker.pose.position);
    return vec_length(vec_sub(now, seat)) < (tilt > 0 ? 0.5 : EXACT) ? NULL : "it lost its place";
}

LAW(with_rest_speed_a_ball_bounces_and_then_lies_on_its_floor, 20, 100) {
    Course course = course_new(trial);
    course.rules.mode = MOVE_BOUNCE;
    course.rules.restitution = random_real(&trial->random, 0.3, 0.6);
    course.rules.rest_speed = 4 * GRAVITY;
    put_slope(&course, 20 * DEGREE, 10);
    course_place(&course, (Vec2){START, LEVEL - 100});
    bool rose = false;
    for (int tick = 0; tick < 300; tick++) {
        rose |= course_tick(&course, 0, 0).y < -1;
    }
    bool rests = course.last.floor != 0 && vec_length(course.last.velocity) < EXACT;
    return rose && rests ? NULL : "it does not bounce, or does not stop";
}

static double roll(Course *course, double speed, double rate) {
    course_place(course, (Vec2){2 * START + 50, LEVEL - 10});
    Vec2 velocity = {speed, 0};
    for (int tick = 0; tick < 8 * rate; tick++) {
        velocity.y += 600 / rate;
        course_move(course, vec_scale(velocity, 1 / rate));
        velocity = vec_scale(course_velocity(course), rate);
    }
    return course_position(course).x - 2 * START - 50;
}

LAW(with_grip_a_ball_rolls_as_far_at_any_tick_rate, 20, 100) {
    Course course = course_new(trial);
    Random *random = &trial->random;
    course.ground %= GROUND_PIXELS;
    course.rules.mode = MOVE_BOUNCE;
    course.rules.restitution = random_real(random, 0, 0.5);
    course.rules.grip = random_real(random, 0.3, 0.5);
    put_slope(&course, -random_real(random, 1, 10) * DEGREE, 100);
    double speed = random_real(random, 200, 280);
    double usual = roll(&course, speed, 60);
    bool agree = fabs(roll(&course, speed, 30) / usual - 1) < 0.1 &&
                 fabs(roll(&course, speed, 120) / usual - 1) < 0.1;
    return usual > 30 && agree ? NULL : "it depends on the rate";
}
