// What every C test program shares: its `main` runs the tests that it defines.
#pragma once

#include <check.h>

TCase *all_tests(void);

// Defines a test and adds it, so that none can be forgotten. A loop's rounds are numbered by `_i`.
#define TEST(name) LOOP_TEST(name, 1)
#define LOOP_TEST(name, rounds)                                                                    \
    static const TTest *name;                                                                      \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        tcase_add_loop_test(all_tests(), name, 0, rounds);                                         \
    }                                                                                              \
    START_TEST(name)

// A program may define this, to add fixtures, and tests that were defined by START_TEST.
__attribute__((weak)) void add_tests(TCase *tests);
