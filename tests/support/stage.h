// A world of figures, and the plain calls that tests make of it. A call that fails ends the test.
#pragma once

#include "query/move.h"
#include "query/sweep.h"
#include "support/figure.h"
#include "world/view_cache.h"

typedef struct Stage {
    World *world;
    ViewCache *cache;
    Work *work;
} Stage;

void stage_init(Stage *stage, Work *work);
void stage_fini(Stage *stage);

// `body` gives the id and the flags. The world gets a shape of its own, made of the figure's parts.
void stage_put(const Stage *stage, BodySpec body, const Figure *figure);

// Valid until the next view or change. `moment` may be NULL.
const View *stage_view(const Stage *stage, const Moment *moment);

// The first hit in the present; its body is 0 for a miss.
Hit stage_sweep(const Stage *stage, const Figure *figure, Vec2 delta);

Moved stage_move(const Stage *stage, const Figure *figure, const Move *move);

Part part_rect(double x, double y, double width, double height);

// A figure of one part, upright and at its own size.
Figure figure_at(Part part, Vec2 position, Work *work);
