// Trigonometry that gives the same bits everywhere, which libm's does not.
#pragma once

#include "geom/vec.h"

#define PI 3.14159265358979323846

// (cosine, sine). The double nearest to a whole number of quarter turns gives exact zeros and
// ones, so that a tile turned by 90 degrees is still upright.
Vec2 trig_rotation(double angle);

// The turn from one angle to another by the shorter arc, from -pi to pi.
double trig_shorter_arc(double from, double to);
