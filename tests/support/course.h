// A walker on a course: one ground, seen from the side, in any of the forms that a game may give
// it.
//
// Its own coordinates have x ahead and y down. In the world it may be mirrored, turned and far
// away.
#pragma once

#include "support/stage.h"

#define GRAVITY 0.4

typedef enum GroundForm {
    GROUND_POLYGON,
    GROUND_POLYLINE,
    GROUND_PIECES, // a body for each edge
    GROUND_PIXELS,
    GROUND_SMOOTH,
    GROUND_FORMS,
} GroundForm;

typedef enum WalkerForm {
    WALKER_BOX,
    WALKER_CIRCLE,
    WALKER_CAPSULE,
    WALKER_SPRITE,
    WALKER_FORMS,
} WalkerForm;

typedef struct Course {
    LawCase *trial;
    const TestWorld *stage;
    GroundForm ground;
    WalkerForm form;
    double radius; // half the walker's width. Its position is the middle of its base
    Pose pose;     // of the course in the world
    TestShape walker;
    Move rules;
    Moved last;
} Course;

// With random forms, and no ground yet.
Course course_new(LawCase *trial);

// The points run from x = 0 to the right, and have a y from 0 to 1000.
void course_put_ground(Course *course, const Vec2 *points, uint32_t count);

void course_place(Course *course, Vec2 position);
Vec2 course_position(const Course *course);
Vec2 course_velocity(const Course *course);

// Moves the walker by the course's rules, and gives how far it went.
Vec2 course_move(Course *course, Vec2 delta);

// A tick as the manual has it: gravity, this speed ahead, and `snap` only from a floor.
Vec2 course_tick(Course *course, double speed, double snap);
