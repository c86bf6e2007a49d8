#include "output.h"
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
