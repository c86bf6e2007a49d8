#include "geom/orient.h"

#include <float.h>

// A number as a sum of nonoverlapping doubles, smallest first.
typedef struct Expansion {
    double terms[12];
    unsigned count;
} Expansion;

// Grow-Expansion, by Knuth's two-sum, with zeros left out.
static void expansion_add(Expansion *sum, double value) {
    unsigned kept = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        double term = sum->terms[i];
        double total = value + term;
        double taken = total - value;
        double lost = (value - (total - taken)) + (term - taken);
        if (lost != 0) {
            sum->terms[kept++] = lost;
        }
        value = total;
    }
    if (value != 0) {
        sum->terms[kept++] = value;
    }
    sum->count = kept;
}

static void expansion_add_product(Expansion *sum, double a, double b) {
    double rounded = a * b;
    expansion_add(sum, fma(a, b, -rounded));
    expansion_add(sum, rounded);
}

static int orient_exactly(Vec2 a, Vec2 b, Vec2 c) {
    const Vec2 points[] = {a, b, c, a};
    Expansion sum = {0};
    for (unsigned i = 0; i < 3; i++) {
        expansion_add_product(&sum, points[i].x, points[i + 1].y);
        expansion_add_product(&sum, -points[i].y, points[i + 1].x);
    }
    return sum.count == 0 ? 0 : COMPARE(sum.terms[sum.count - 1], 0);
}

int orient(Vec2 a, Vec2 b, Vec2 c) {
    double left = (b.x - a.x) * (c.y - a.y);
    double right = (b.y - a.y) * (c.x - a.x);
    double error_bound = 2 * DBL_EPSILON * (fabs(left) + fabs(right));
    if (fabs(left - right) >= error_bound) {
        return COMPARE(left, right);
    }
    return orient_exactly(a, b, c);
}
