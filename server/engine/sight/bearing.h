// Directions from an eye as pseudo-angles, which sort as angles do and cost one division.
//
// A bearing is the way round the diamond |x| + |y| = 1, in quarter turns from +x: -2 stands for
// -pi, and 2 for pi.
#pragma once

#include "geom/piece.h"

#define HALF_TURN 2.0

// `direction` must not be zero.
static inline double bearing_of(Vec2 direction) {
    return copysign(1 - direction.x / (fabs(direction.x) + fabs(direction.y)), direction.y);
}

// A point of the diamond, and so not of unit length.
static inline Vec2 bearing_direction(double bearing) {
    double x = 1 - fabs(bearing);
    return (Vec2){x, copysign(1 - fabs(x), bearing)};
}

static inline double bearing_middle(Range bearings) {
    return (bearings.low + bearings.high) / 2;
}

// In radians. It is right for a narrow range, and within a factor of two for any.
static inline double bearing_width(Range bearings) {
    Vec2 direction = bearing_direction(bearing_middle(bearings));
    return (bearings.high - bearings.low) / vec_length_squared(direction);
}

// The bearings from one direction round to another: two ranges if they pass through pi.
typedef struct Fan {
    Range ranges[2];
    uint32_t count;
} Fan;

#define FAN_ALL_ROUND ((Fan){{{-HALF_TURN, HALF_TURN}}, 1})

static inline Fan fan_through_pi(double from, double to) {
    return (Fan){{{from, HALF_TURN}, {-HALF_TURN, to}}, 2};
}

// For at most half a turn. It is empty if rounding has put the two in the wrong order.
static inline Fan fan_between(double from, double to) {
    double width = to - from;
    if (width < -1) {
        return fan_through_pi(from, to);
    }
    return (Fan){{{from, to}}, width > 0 && width < 3};
}

// The directions in which a box lies, which must not hold the origin.
static inline Fan fan_of_box(Box box) {
    // Its outermost corners, by where it lies. Branches to choose them would often mispredict.
    static const uint8_t FIRST[3][3] = {{3, 3, 0}, {2, 0, 0}, {2, 1, 1}};
    static const uint8_t LAST[3][3] = {{1, 2, 2}, {1, 0, 3}, {0, 0, 3}};
    Vec2 corners[] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    int column = 1 + (box.min.x > 0) - (box.max.x < 0);
    int row = 1 + (box.min.y > 0) - (box.max.y < 0);
    return fan_between(bearing_of(corners[FIRST[row][column]]),
                       bearing_of(corners[LAST[row][column]]));
}
