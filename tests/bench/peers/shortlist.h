// The actors whose tight boxes a swept circle meets, nearest first. A peer that tries them in that
// order can stop at the first box that begins beyond its hit.
#pragma once

#include "bench.h"
#include "engine.h"

#define MOST_SHORTLISTED 256

typedef struct Shortlist {
    double start[2];
    double rate[2];
    double radius;
    uint32_t count;
    double entries[MOST_SHORTLISTED]; // as fractions
    uint32_t actors[MOST_SHORTLISTED];
} Shortlist;

static inline void shortlist_init(Shortlist *list, const Casts *casts, uint32_t index) {
    list->start[0] = casts->start_x[index];
    list->start[1] = casts->start_y[index];
    list->rate[0] = 1 / (casts->end_x[index] - list->start[0]);
    list->rate[1] = 1 / (casts->end_y[index] - list->start[1]);
    list->radius = casts->radius;
    list->count = 0;
}

// `box` is its least x and y, and then its greatest.
static inline void shortlist_offer(Shortlist *list, uint32_t actor, const double box[4]) {
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 2; axis++) {
        double first = (box[axis] - list->radius - list->start[axis]) * list->rate[axis];
        double second = (box[2 + axis] + list->radius - list->start[axis]) * list->rate[axis];
        enter = MAX(enter, MIN(first, second));
        leave = MIN(leave, MAX(first, second));
    }
    if (enter > leave) {
        return;
    }
    if (list->count == MOST_SHORTLISTED) {
        die("a sweep meets too many boxes");
    }
    uint32_t at = list->count++;
    for (; at > 0 && list->entries[at - 1] > enter; at--) {
        list->entries[at] = list->entries[at - 1];
        list->actors[at] = list->actors[at - 1];
    }
    list->entries[at] = enter;
    list->actors[at] = actor;
}
