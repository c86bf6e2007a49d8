// A world of figures, and the plain calls that tests make of it. A call that fails ends the test.
#pragma once

#include "move/move.h"
#include "query/sweep.h"
#include "sight/look.h"
#include "support/figure.h"
#include "world/view_cache.h"

typedef struct TestWorld {
    World *world;
    ViewCache *cache;
    Work *work;
    struct TestWorld *next; // of the same case
} TestWorld;

// It lasts until the case ends, when the law's runner calls stages_free.
const TestWorld *stage_new(LawCase *trial);
void stages_free(const LawCase *trial);

// `body` gives the id and the flags. The world gets a shape of its own, made of the figure's parts.
void stage_put(const TestWorld *stage, BodySpec body, const TestShape *figure);

// Valid until the next view or change. `moment` may be NULL.
const View *stage_view(const TestWorld *stage, const Moment *moment);

// The first hit in the present; its body is 0 for a miss.
Hit stage_sweep(const TestWorld *stage, const TestShape *figure, Vec2 delta);

// With `max_hits` 0, every hit.
Hits stage_cast(const TestWorld *stage, const TestShape *figure, Sweep sweep);

// Records a frame.
void stage_step(const TestWorld *stage, double time);

// Valid as a view is.
const Timeline *stage_timeline(const TestWorld *stage, Range times);

// As stage_cast, during those times.
Hits stage_fly(const TestWorld *stage, const TestShape *figure, Sweep sweep, Range times);

// To the bit, but for the exit and the time.
bool hits_equal(const Hit *a, const Hit *b);

// If the trial is verbose.
void hits_describe(const LawCase *trial, const Hits *hits);

Moved stage_move(const TestWorld *stage, const TestShape *figure, const Move *move);

// In the present, with no limit on the results.
Sightings stage_look(const TestWorld *stage, Eyes eyes);

Part part_rect(double x, double y, double width, double height);

// A figure of one part, upright and at its own size.
TestShape figure_at(Part part, Vec2 position, Work *work);
