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

// Runs two functions, of which either may be NULL, before and after each test.
#define FIXTURE(set_up, tear_down)                                                                 \
    __attribute__((constructor)) static void add_fixture(void) {                                   \
        tcase_add_checked_fixture(all_tests(), set_up, tear_down);                                 \
    }
