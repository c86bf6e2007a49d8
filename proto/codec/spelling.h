// Finds what the author of an unknown name meant.
#pragma once

#include <stddef.h>

// Zero, with `given` set, is ready to use.
typedef struct Spelling {
    const char *given;
    const char *nearest; // NULL while no name is near enough to suggest
    size_t distance;
    char advice[400];
} Spelling;

// `name` must outlive the Spelling.
void spelling_consider(Spelling *spelling, const char *name);

// The end of an error message: the nearest name, or if none is near, all of them.
const char *spelling_advice(Spelling *spelling);
