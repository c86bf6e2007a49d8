// Judges a client's claim that its shot hit.
#pragma once

#include "query/filter.h"
#include "query/result.h"
#include "world/timeline.h"

// Numbered as the protocol's.
typedef enum Verdict {
    VERDICT_HIT = 1,
    VERDICT_MISS,
    VERDICT_BLOCKED,
    VERDICT_ABSENT,
    VERDICT_BAD_ORIGIN,
} Verdict;

typedef struct Claim {
    const Body *shooter; // as it is now, or NULL
    Asker from_body;
    uint32_t target; // or 0
    Vec2 start;      // in the world: `from_body` has been added
    Vec2 end;
    double radius;
    double forgiveness;
    double reach;             // negative: the origin is not checked
    const Timeline *timeline; // what the world does during the flight, or NULL
} Claim;

typedef struct Shot {
    Verdict verdict;
    Hit hit; // for HIT and BLOCKED
    double miss_distance;
    const View *then; // the world at the hit, or where a miss came nearest; not for searching
} Shot;

// The origin is judged in `present`, and the rest in `seen`, with which the claim's timeline
// starts. They may be the same.
MUST_USE bool query_shot(const View *present, const View *seen, const Claim *claim,
                         const Filter *filter, Shot *shot, Work *work);
