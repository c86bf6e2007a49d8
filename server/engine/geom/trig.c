#include "geom/trig.h"

#include <float.h>
#include <stdint.h>

// Taylor series, from the highest term down. Up to pi / 4 the next term is below 1e-19.
static const double SINE_TERMS[] = {
    1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
    1.0 / 362880,          -1.0 / 5040,          1.0 / 120,        -1.0 / 6,
};
static const double COSINE_TERMS[] = {
    1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
    1.0 / 40320,          -1.0 / 720,         1.0 / 24,        -1.0 / 2,
};

// pi / 2 as a sum. The first two have 23 bits, so their product with any count of quarter turns
// in an angle up to 1e9 is exact.
static const double QUARTER_TURN[] = {0x1.921fb4p0, 0x1.4442dp-24, 0x1.8469898cc517p-48};

Vec2 trig_rotation(double angle) {
    if (angle == 0) {
        return (Vec2){1, 0};
    }
    int64_t quarters = (int64_t)(angle * (2 / PI) + copysign(0.5, angle));
    double rest = angle;
    for (unsigned i = 0; i < COUNT_OF(QUARTER_TURN); i++) {
        rest -= (double)quarters * QUARTER_TURN[i];
    }
    if (fabs(rest) <= fabs(angle) * DBL_EPSILON) {
        rest = 0;
    }
    double square = rest * rest;
    double sine = 0;
    double cosine = 0;
    for (unsigned i = 0; i < COUNT_OF(SINE_TERMS); i++) {
        sine = (sine + SINE_TERMS[i]) * square;
        cosine = (cosine + COSINE_TERMS[i]) * square;
    }
    Vec2 turned = {1 + cosine, rest + rest * sine};
    if (quarters & 1) {
        turned = vec_left(turned);
    }
    return quarters & 2 ? vec_negate(turned) : turned;
}

double trig_shorter_arc(double from, double to) {
    // IEEE 754 defines remainder exactly, so every libm agrees on it.
    return remainder(to - from, 2 * PI);
}

// The series of the arctangent, from the highest term down. Up to tan(pi / 16) the next is below
// 1e-18.
static const double ARCTANGENT_TERMS[] = {
    -1.0 / 23, 1.0 / 21, -1.0 / 19, 1.0 / 17, -1.0 / 15, 1.0 / 13,
    -1.0 / 11, 1.0 / 9,  -1.0 / 7,  1.0 / 5,  -1.0 / 3,
};
#define SERIES_TANGENT 0.1989

// For a tangent from 0 to 1. The angle is halved until the series is short.
static double arctangent(double tangent) {
    double times = 1;
    while (tangent > SERIES_TANGENT) {
        tangent /= 1 + sqrt(1 + tangent * tangent);
        times *= 2;
    }
    double sum = 0;
    for (unsigned i = 0; i < COUNT_OF(ARCTANGENT_TERMS); i++) {
        sum = (sum + ARCTANGENT_TERMS[i]) * tangent * tangent;
    }
    return times * (tangent + tangent * sum);
}

double trig_between(Vec2 a, Vec2 b) {
    double along = vec_dot(a, b);
    double aside = fabs(vec_cross(a, b));
    if (aside == 0) {
        return along < 0 ? PI : 0;
    }
    double acute = aside <= fabs(along) ? arctangent(aside / fabs(along))
                                        : PI / 2 - arctangent(fabs(along) / aside);
    return along < 0 ? PI - acute : acute;
}
