// What a timeline is made of. For world/ alone.
#pragma once

#include "world/timeline.h"
#include "world/view_private.h"

// From a frame, or the timeline's start, to the next frame, or its end. A frame exactly at the end
// starts a last leg of no length.
typedef struct Leg {
    View view; // at its start, and blended towards the next frame
    double end_blend;
    Range span;
} Leg;

struct Timeline {
    double end; // a time
    uint32_t count;
    Leg legs[];
};

// With no legs yet, in the work's results.
MUST_USE static inline Timeline *timeline_new(uint32_t most_legs, Work *work) {
    Timeline *timeline = result_alloc(work, 1, sizeof *timeline + most_legs * sizeof(Leg));
    if (timeline) {
        timeline->count = 0;
    }
    return timeline;
}
