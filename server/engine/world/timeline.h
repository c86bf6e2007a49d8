// A world during a span of its history, for queries about something that takes time to travel.
//
// A moment is given as a fraction of that span. The frames cut it into legs. Within a leg each body
// moves, turns and grows evenly; between two it may appear, jump, vanish or change its shape.
// A timeline is valid for as long as a view is.
#pragma once

#include "base/list.h"
#include "world/view.h"

typedef struct Timeline Timeline;

// What one body does in one leg, or in several if nothing about it changes.
typedef struct Passage {
    Body body; // as it is at the start
    Range span;
    Vec2 travel;
    double turn;
    double growth; // of its scale
    uint64_t birth;
} Passage;

typedef LIST_OF(Passage) Passages;

// A body of a world that stands still.
static inline Passage passage_at_rest(const Body *body) {
    return (Passage){.body = *body, .span = {0, 1}};
}

// The body at a fraction within the span.
Body passage_body_at(const Passage *passage, double fraction);

// Holds the body all the while, unless its shape is empty.
Box passage_box(const Passage *passage);

// At a frame's fraction, exactly that frame's time.
double timeline_time(const Timeline *timeline, double fraction);

// The world frozen at one moment, in the work's results; NULL on failure. With `just_before`, what
// changes at a frame of exactly that moment has not yet.
MUST_USE const Timeline *timeline_freeze(const Timeline *timeline, double fraction,
                                         bool just_before, Work *work);

// As view_find, at one moment.
MUST_USE bool timeline_find(const Timeline *timeline, double fraction, uint32_t id, Body *body);

// The world at the start.
const View *timeline_view(const Timeline *timeline);

// Offers at least the bodies that `box` meets as it moves by `delta` over the whole span, each once
// for every leg in which it may. The visitor returns 1.
void timeline_trace(const Timeline *timeline, Kinds kinds, Box box, Vec2 delta, BodyVisitor *visit,
                    void *context, Work *work);

// Adds the passages of the bodies that had this id, in order, in scratch memory.
MUST_USE bool timeline_follow(const Timeline *timeline, uint32_t id, Passages *passages,
                              Work *work);
