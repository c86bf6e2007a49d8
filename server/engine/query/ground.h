// The level's tiles: a mask that many rays are quicker to meet all at once than through the index.
#pragma once

#include "query/selection.h"

typedef struct Ground {
    Body body;     // 0 if there is none
    bool is_alone; // the selection has no other body
} Ground;

Ground ground_find(const Selection *selection, Work *work);
