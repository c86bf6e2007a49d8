// Tries a law on many seeded cases.
//
// COLLIDE_ROUNDS replaces the number of cases, and COLLIDE_SEED the first one's seed. So a failure,
// which prints its seed, can be played again alone.
#pragma once

#include "base/work.h"
#include "support/random.h"

#define TOLERANCE 1e-6

typedef struct LawCase {
    Random random;
    Work *work;   // emptied after each case
    bool verbose; // the case has failed, and runs again to describe itself on standard output
    bool decided; // the case was of the kind that the law is about; true unless the law clears it
    struct TestWorld *worlds; // freed after each case
} LawCase;

// NULL, or what is wrong.
typedef const char *Law(LawCase *trial);

// The number of cases that failed, and one more if under `percent` of them were decided. That floor
// does not hold for a run that COLLIDE_ROUNDS has shortened.
unsigned law_failures(const char *name, Law *law, unsigned rounds, unsigned percent);

// Defines a law, whose body sees `trial`, and a test of it. An example is a law with one case.
#define EXAMPLE(name) LAW(name, 1, 100)
#define LAW(name, rounds, percent)                                                                 \
    static Law name;                                                                               \
    TEST(test_##name) {                                                                            \
        ck_assert_uint_eq(law_failures(#name, name, rounds, percent), 0);                          \
    }                                                                                              \
    static const char *name(LawCase *trial)
