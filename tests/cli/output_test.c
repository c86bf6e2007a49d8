#include <math.h>
#include <unistd.h>

#include "output.h"
#include "progress.h"
#include "support/test.h"

TEST(a_message_that_is_too_long_for_a_line_goes_below_it) {
    TextGrid grid = {0};
    CollidePackedHits hits = COLLIDE__V1__PACKED_HITS__INIT;
    hits.body = (uint32_t[500]){7, [499] = 8};
    hits.n_body = 2;
    Phrase line = grid_add_message(&grid, &hits.base);
    ck_assert_str_eq(line.text, "{\"body\": [7, 0]}");
    hits.n_body = 500;
    ck_assert(!*grid_add_message(&grid, &hits.base).text && fflush(grid.stream) == 0);
    ck_assert(strstr(grid.text, "7, 0") && strstr(grid.text, " 8"));
    grid_print(&grid, 0);
}

TEST(a_progress_bar_shows_only_on_a_terminal_and_leaves_nothing) {
    FILE *file = tmpfile();
    int usual = dup(STDERR_FILENO);
    ck_assert(file && dup2(fileno(file), STDERR_FILENO) >= 0);
    ProgressBar bar = progress_begin();
    ck_assert(isinf(bar.next_draw));
    progress_update(&bar, 0.1);
    progress_hide(&bar);
    bar.next_draw = 0; // as on a terminal, once the work has taken a while
    progress_update(&bar, 0.5);
    progress_hide(&bar);
    char text[128] = "";
    ck_assert(pread(fileno(file), text, sizeof text - 1, 0) > 0 && dup2(usual, STDERR_FILENO) >= 0);
    ck_assert_str_eq(text, "\r[###############               ]  50%"
                           "\r                                     \r");
    (void)fclose(file);
}
