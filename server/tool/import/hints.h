// What the English words in a name say about the thing that has it.
#pragma once

#include <stddef.h>

// What a name suggests. Of several, the first here counts: "wall shadows" are scenery.
typedef enum Hint {
    HINT_SCENERY,
    HINT_ONE_WAY,
    HINT_SENSOR,
    HINT_START,
    HINT_MARKER,
    HINT_SOLID,
    HINT_GROUND, // solid from the side, but walked over from above
    HINT_NONE,
} Hint;

Hint hint_of(const char *name);

// Of the words that start in the first `reach` bytes.
Hint hint_within(const char *name, size_t reach);
