// Finds the shots of a recording, decompressing only the blocks whose heads say that they may
// match.
#pragma once

#include <math.h>

#include "recording/reader.h"

typedef Collide__V1__Recording__Listed ListedShot;

typedef struct ShotQuery {
    uint32_t first;   // the least number
    uint32_t shooter; // 0 for any, and so for the next two
    uint32_t target;
    const char *tag;
    double from; // times that were rounded to these two match too
    double to;
} ShotQuery;

#define EVERY_SHOT ((ShotQuery){.from = -INFINITY, .to = INFINITY})

// The shot lasts for the call. False ends the search.
typedef bool ShotVisitor(void *context, const ListedShot *shot);

// In order. False only on failure.
MUST_USE bool shots_find(RecordReader *reader, const ShotQuery *query, ShotVisitor *visit,
                         void *context);

// An entry's shot, in the work's results. False if its bytes are none, or on failure.
MUST_USE bool shot_decode(const EntryView *entry, ListedShot *shot, Work *work);

// As Listed.verdict. The same verdict is always the same pointer.
const char *shot_verdict(const EntryView *entry);
