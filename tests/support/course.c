#include "support/course.h"

#include <stdio.h>
#include <stdlib.h>

#define DEPTH 40 // of the ground, below its lowest point

static Part blank_mask(Vec2 corner, uint32_t width, uint32_t height, Work *work) {
    Part part = {.kind = PART_MASK, .mask = {.corner = corner, .cell = {1, 1}}};
    if (!bitmap_init(&part.mask.bits, width, height, work)) {
        abort();
    }
    return part;
}

static Part oval_sprite(uint32_t radius, Work *work) {
    uint32_t width = 2 * radius;
    uint32_t height = 3 * radius;
    Part part = blank_mask((Vec2){-1.0 * radius, -1.0 * height}, width, height, work);
    for (uint32_t j = 0; j < height; j++) {
        for (uint32_t i = 0; i < width; i++) {
            if (vec_length((Vec2){(i + 0.5) / width - 0.5, (j + 0.5) / height - 0.5}) < 0.5) {
                bitmap_set(&part.mask.bits, i, j);
            }
        }
    }
    return part;
}

static Part walker_part(WalkerForm form, double r, Work *work) {
    switch (form) {
    case WALKER_BOX:
        return part_rect(-r, -3 * r, 2 * r, 3 * r);
    case WALKER_CIRCLE:
        return (Part){.kind = PART_CIRCLE, .circle = {{0, -r}, r}};
    case WALKER_CAPSULE:
        return (Part){.kind = PART_CAPSULE, .line = {{0, -3 * r}, {0, -r}, r}};
    default:
        return oval_sprite((uint32_t)r, work);
    }
}

Course course_new(LawCase *trial) {
    Random *random = &trial->random;
    Course course = {.trial = trial, .stage = stage_new(trial), .pose.scale = 1};
    course.ground = (GroundForm)random_int(random, 0, GROUND_FORMS - 1);
    course.form = (WalkerForm)random_int(random, 0, WALKER_FORMS - 1);
    course.radius = random_int(random, 2, 16);
    course.pose.flip_x = random_chance(random, 0.5);
    course.pose.angle = random_chance(random, 0.2) ? random_real(random, -PI, PI) : 0;
    course.pose.position = random_chance(random, 0.2) ? (Vec2){1e5, -3e4} : VEC_ZERO;
    Part part = walker_part(course.form, course.radius, trial->work);
    course.walker = figure_of(&part, 1, course.pose, trial->work);
    course.rules = (Move){
        .up = transform_direction(&course.walker.placed.transform, (Vec2){0, -1}),
        .max_results = NO_LIMIT,
    };
    if (trial->verbose) {
        printf("  ground %d, walker %d of radius %g, angle %g\n", course.ground, course.form,
               course.radius, course.pose.angle);
    }
    return course;
}

static void put_part(const Course *course, uint32_t id, Part part) {
    TestShape figure = figure_of(&part, 1, course->pose, course->trial->work);
    stage_put(course->stage, (BodySpec){.id = id, .fixed = true}, &figure);
}

static Part polygon_under(const Vec2 *points, uint32_t count, double bottom, Work *work) {
    Vec2 *ring = result_alloc(work, count + 2, sizeof *ring);
    for (uint32_t i = 0; i < count; i++) {
        ring[i] = points[i];
    }
    ring[count] = (Vec2){points[count - 1].x, bottom};
    ring[count + 1] = (Vec2){points[0].x, bottom};
    return (Part){.kind = PART_POLYGON, .outline = {ring, count + 2}};
}

static Part mask_under(const Vec2 *points, uint32_t count, double bottom, Work *work) {
    Part part = blank_mask(VEC_ZERO, (uint32_t)points[count - 1].x, (uint32_t)bottom, work);
    const Vec2 *from = points;
    for (uint32_t i = 0; i < part.mask.bits.width; i++) {
        while (from[1].x < i + 0.5) {
            from++;
        }
        double y = from->y + (from[1].y - from->y) * (i + 0.5 - from->x) / (from[1].x - from->x);
        for (uint32_t j = (uint32_t)(y + 0.5); j < part.mask.bits.height; j++) {
            bitmap_set(&part.mask.bits, i, j);
        }
    }
    return part;
}

void course_put_ground(Course *course, const Vec2 *points, uint32_t count) {
    Work *work = course->trial->work;
    double bottom = 0;
    for (uint32_t i = 0; i < count; i++) {
        bottom = MAX(bottom, floor(points[i].y) + DEPTH);
        vec_describe(course->trial, "ground", points[i]);
    }
    if (course->ground == GROUND_PIECES) {
        for (uint32_t i = 0; i + 1 < count; i++) {
            if (points[i].x < points[i + 1].x) {
                put_part(course, 1 + (i + 1) * 48271 % 997,
                         polygon_under(points + i, 2, bottom, work));
            }
        }
    } else if (course->ground == GROUND_POLYLINE) {
        put_part(course, 1, (Part){.kind = PART_POLYLINE, .outline = {points, count}});
    } else if (course->ground == GROUND_POLYGON) {
        put_part(course, 1, polygon_under(points, count, bottom, work));
    } else {
        Part mask = mask_under(points, count, bottom, work);
        mask.mask.smooth = course->ground == GROUND_SMOOTH;
        put_part(course, 1, mask);
    }
}

static void stand_at(Course *course, Vec2 in_the_world) {
    course->walker.pose.position = course->walker.placed.transform.position = in_the_world;
}

void course_place(Course *course, Vec2 position) {
    Transform frame = transform_of_pose(&course->pose);
    stand_at(course, transform_point(&frame, position));
    course->last = (Moved){0};
}

Vec2 course_position(const Course *course) {
    Transform frame = transform_of_pose(&course->pose);
    return transform_local_point(&frame, course->walker.pose.position);
}

Vec2 course_velocity(const Course *course) {
    return transform_local_offset(&course->walker.placed.transform, course->last.velocity);
}

Vec2 course_move(Course *course, Vec2 delta) {
    Vec2 start = course_position(course);
    const Transform *frame = &course->walker.placed.transform;
    Move move = course->rules;
    move.delta = move.velocity = transform_offset(frame, delta);
    course->last = stage_move(course->stage, &course->walker, &move);
    stand_at(course, course->last.position);
    if (course->trial->verbose) {
        Vec2 end = course_position(course);
        printf("  (%.9g, %.9g) + (%g, %g) -> (%.9g, %.9g), floor %u", start.x, start.y, delta.x,
               delta.y, end.x, end.y, course->last.floor);
        for (uint32_t i = 0; i < course->last.hits.count; i++) {
            Vec2 normal = transform_local_offset(frame, course->last.hits.items[i].normal);
            printf(", hit (%.9g, %.9g)", normal.x, normal.y);
        }
        printf("\n");
    }
    return vec_sub(course_position(course), start);
}

Vec2 course_tick(Course *course, double speed, double snap) {
    course->rules.snap = course->last.floor != 0 ? snap : 0;
    return course_move(course, (Vec2){speed, course_velocity(course).y + GRAVITY});
}
