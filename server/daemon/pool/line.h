// A waiting line in which whoever has used the least time comes first, and among equals whoever
// came first. It is a skew heap of its members' own nodes, so joining never allocates.
//
// Zero is an empty line. Not thread-safe.
#pragma once

#include <stdint.h>

typedef struct Place {
    struct Place *left;
    struct Place *right;
    int64_t used;
    int64_t arrival;
} Place;

typedef struct Line {
    Place *first;
    int64_t arrivals;
} Line;

void line_join(Line *line, Place *place, int64_t used);

// Removes and returns the first. The line must not be empty.
Place *line_take(Line *line);
