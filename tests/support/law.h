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
} LawCase;

// NULL, or what is wrong.
typedef const char *Law(LawCase *trial);

// The number of cases that failed. It is also a failure if under one in fifty was decided.
unsigned law_failures(const char *name, Law *law, unsigned rounds);

// A test that is named after its law.
#define LAW_TEST(law, rounds)                                                                      \
    START_TEST(test_##law) {                                                                       \
        ck_assert_uint_eq(law_failures(#law, law, rounds), 0);                                     \
    }                                                                                              \
    END_TEST
