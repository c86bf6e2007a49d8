// Whether blockers cut two points off from each other, for ways that stay within a convex lane.
#pragma once

#include "sight/eye.h"

// The first sides rule out the most: the two long ones, then the two ends.
#define LANE_SIDES 8
#define MAIN_SIDES 4

// A point is in it if its dot product with each normal is less than that offset.
typedef struct Lane {
    const Eye *eye;
    const NearBody *target; // which blocks nothing
    Vec2 axis;              // unit length, along it
    Vec2 normals[LANE_SIDES];
    double offsets[LANE_SIDES];
    bool is_crowded; // a search has found a blocker in the target's box
} Lane;

// An end that touches a blocker is moved off it, at most this often. After that it is buried.
#define MOST_NUDGES 8

// True if an end is in a blocker, or if they are cut off. Leaves the scratch arena as it found it.
bool barrier_parts(Lane *lane, Vec2 ends[2]);
