// Every margin of the geometry. Lengths derive from the world's tolerance, or from rounding.
#pragma once

// What rounding may do to a length, as a share of the greatest coordinate that went into it.
#define ROUNDING 0x1p-47
// Unit vectors whose cross product is smaller are parallel.
#define PARALLEL 1e-9
// A shorter length, or a smaller scale, may underflow when it is squared.
#define LEAST_LENGTH 0x1p-400

// A line has no inside to tell its sides by, so a point this near to one is on neither side. It is
// far above the rounding of a position, and far below anything that a game can see.
static inline double on_line_margin(double tolerance) {
    return tolerance / 1024;
}

// Overlaps. The cosine of two normals is below this in a slot: a V of more than 26 degrees is none.
#define SLOT_COSINE (-0.9)
// A slot's wall is entered by at most this share of the two pieces' width, or a large tolerance
// would make slots of the gaps among small cells.
#define SLOT_DEPTH_SHARE 0.125

// Casts. Depths below this share of the tolerance add up to an overlap in no V that is not a slot.
#define SHALLOW_SHARE 0.0625
// Normals within 60 degrees stop the same motion. A surface that is merely grazed does not.
#define SAME_WAY_COSINE 0.5
// Whatever a cast takes notice of is within this many tolerances of its way.
#define GRID_MARGIN 4

// Turning sweeps. This share of the pieces' width is deep, if they are too small for the tolerance.
#define TURN_DEEP_SHARE 0.25
// Conservative advancement never quite reaches its target, so it aims this far past a deep overlap.
#define TURN_OVERSHOOT 1.0625
// A shape that starts in touch, and presses within this share of the time to a deep overlap,
// pressed from the start: along a tangent, the depth grows too slowly to be told from rounding.
#define TURN_START_SHARE 0.0625
// Once a shape moves by less than this share of its reach, halving the time tightens no box.
#define TURN_LEAST_MOTION (1.0 / 256)
// A body is never smaller than this share of its greater scale, so that its rate of growth is
// finite.
#define TURN_LEAST_SCALE 0x1p-30

// Through time. The cast over a frame reaches at least this many roundings to each side of it.
#define CROSSING_ROUNDINGS 16
// How much nearer than reported a shot may have come to a target that turns or grows.
#define APPROACH_PRECISION 0.0005

// Moves. How far past a ledge's edge its top is looked for: a share of the ledge's greatest height,
// but so many tolerances that a cast of that length can hit.
#define LEDGE_PROBE (1.0 / 1024)
#define LEDGE_PROBE_TOLERANCES 4
// A climb up an arc aims this many radians past the steepest floor, so that it surely ends on one.
#define FLOOR_INSET 0x1p-16
// Radians by which a face's normal is turned to tell its ends apart. It is above a normal's error.
#define FACE_END_LEAN (16 * PARALLEL)
// A `max_slope` near 90 degrees counts as this steep, where a length is derived from it.
#define STEEPEST_GRADIENT 16.0
// A cast that stays within the tolerance is no hit. So one that looks for a floor at some depth is
// this many depths plus tolerances long, and goes deep even if it meets it at a shallow angle.
#define DROP_DEPTHS 2
#define DROP_TOLERANCES 16
// Likewise a cast along a face is this many tolerances longer, to find a bend of a thousandth.
#define CLIMB_TOLERANCES 1024
// A point stays this many on-line margins from a line. It exceeds the root of 2, or a joint could
// be both on a ray's line and at its start.
#define LINE_CLEARANCE 1.5
// It backs off in steps that grow by this factor, and by one more after a hit, to slide freely.
#define LINE_BACKOFF 1.5
// The push out of many bodies looks this many pushes around, so that few rounds are needed.
#define PUSH_REACH_GROWTH 2

// Sight. However near its sides are to the eye, an opening of more radians than this is no crack.
#define WIDEST_CRACK 0.5
// This many tolerances along its solid side take an eye that rests on a one-way body off it.
#define ONE_WAY_STEP 16
// In a lane, two pieces meet at a point within one tolerance of both. So a piece counts as on the
// line from further away than that, the line's ends keep further still from every piece, and one
// that is too near is moved further again. All three are in tolerances.
#define LANE_CROSSING 1.25
#define LANE_CLEARANCE 1.5
#define LANE_NUDGE 2
