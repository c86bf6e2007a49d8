#include "support/test.h"

#include <stdlib.h>

// Long enough for a sanitized build on a busy machine; it only ends a test that hangs.
#define TIMEOUT_SECONDS 240

TCase *all_tests(void) {
    static TCase *tests;
    return tests ? tests : (tests = tcase_create("all"));
}

int main(void) {
    TCase *tests = all_tests();
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    Suite *suite = suite_create("collide");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
