// Trigonometry that gives the same bits everywhere, which libm's does not.
#pragma once

#include "geom/vec.h"

#define PI 3.14159265358979323846

// (cosine, sine). The double nearest to a whole number of quarter turns gives exact zeros and
// ones, so that a tile turned by 90 degrees is still upright.
Vec2 trig_rotation(double angle);

// The turn from one angle to another by the shorter arc, from -pi to pi.
double trig_shorter_arc(double from, double to);

// The angle between two directions of any length, from 0 to pi. It is 0 if either is zero.
double trig_between(Vec2 a, Vec2 b);
