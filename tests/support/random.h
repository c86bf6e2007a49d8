// A seeded generator (SplitMix64), so that a failure can be played again.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);

// From `low` up to, and without, `high`.
double random_real(Random *random, double low, double high);

// From `low` to `high`, both included.
int random_int(Random *random, int low, int high);

bool random_chance(Random *random, double probability);
