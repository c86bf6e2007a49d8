// What every C test program shares: its `main` runs the tests that `add_tests` names.
#pragma once

#include <check.h>

void add_tests(TCase *tests);
