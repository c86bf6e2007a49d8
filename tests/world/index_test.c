#include <stdlib.h>
#include <string.h>

#include "base/radix.h"
#include "index/join.h"
#include "index/kernel_avx2.h"
#include "index/kinetic.h"
#include "index/order.h"
#include "index/walk.h"
#include "support/random.h"
#include "support/test.h"

#define MOST 4700

static const Vec2 ZERO = {0, 0};

typedef enum Distribution {
    SCATTERED,
    ON_A_LINE,
    ON_ONE_SPOT,
    TILED,
    WITH_GIANTS,
    WITH_OUTLIERS,
    TINY,
    DISTANT,
} Distribution;

#define LAYOUT_COUNT (DISTANT + 1)

typedef struct Forest {
    Box boxes[MOST];
    uint32_t count;
    Tree tree;
} Forest;

static Box random_box(Distribution layout, Random *random) {
    Vec2 at;
    at.x = random_real(random, -500, 500);
    at.y = random_real(random, -500, 500);
    double size = random_real(random, 0, 10);
    bool is_odd = random_chance(random, 0.01);
    switch (layout) {
    case ON_A_LINE:
        return box_grow(box_of_point((Vec2){0, at.y * 20}), size);
    case ON_ONE_SPOT:
        return box_grow(box_of_point(at.x > 400 ? (Vec2){3, 3} : at), 1);
    case TILED:
        return box_grow(box_of_point((Vec2){round(at.x / 16) * 0.2, round(at.y / 16) * 0.2}), 0.1);
    case WITH_GIANTS:
        return box_grow(box_of_point(at), is_odd ? 1e18 : size);
    case WITH_OUTLIERS:
        return box_grow(box_of_point(vec_scale(at, is_odd ? 2e6 : 1)), size);
    case TINY:
        return box_grow(box_of_point(vec_scale(at, 1e-30)), size * 1e-30);
    case DISTANT:
        return box_grow(box_of_point(vec_add(vec_scale(at, 50), (Vec2){9e8, -9e8})), size * 50);
    case SCATTERED:
        break;
    }
    return box_grow(box_of_point(at), size);
}

// Few are outside the first.
static uint8_t category_of_item(uint32_t item) {
    return item % 300 == 7 ? 63 : item % 50 == 3;
}

static Forest *forest_new(Distribution layout, uint32_t count, Random *random, Work *work) {
    static TreeEntry entries[MOST];
    Forest *forest = calloc(1, sizeof *forest);
    forest->count = count;
    if (layout == DISTANT || layout == TILED) {
        forest->tree.origin = random_box(layout, random).min;
    }
    for (uint32_t i = 0; i < count; i++) {
        forest->boxes[i] = random_box(layout, random);
        entries[i] = (TreeEntry){bounds_around(forest->boxes[i], forest->tree.origin), i,
                                 category_of_item(i)};
    }
    const uint32_t *order = tree_order(entries, count, work);
    ck_assert(order && tree_reserve(&forest->tree, count + count / 8, NULL, &work->error) &&
              tree_build(&forest->tree, entries, order, count, work));
    return forest;
}

static void forest_free(Forest *forest) {
    tree_fini(&forest->tree);
    free(forest);
}

static void move_place(Forest *forest, uint32_t place, Box box) {
    uint32_t item = forest->tree.items[place];
    forest->boxes[item] = box;
    tree_put(&forest->tree, place,
             (TreeEntry){bounds_around(box, forest->tree.origin), item, category_of_item(item)});
}

typedef struct PairCounts {
    uint8_t *counts;
    bool is_self;
} PairCounts;

static void tally_pairs(void *context, const ItemPair *pairs, uint32_t count, Work *work) {
    (void)work;
    PairCounts *tally = context;
    for (uint32_t i = 0; i < count; i++) {
        ItemPair pair = pairs[i];
        bool swap = tally->is_self && pair.a > pair.b;
        tally->counts[swap ? pair.b * MOST + pair.a : pair.a * MOST + pair.b]++;
    }
}

static void judge_join(const Forest *a, const Forest *b, double margin, Work *work) {
    PairCounts tally = {calloc(MOST, MOST), a == b};
    Join join = {&a->tree, margin, tally_pairs, &tally, NULL};
    for (uint32_t chunk = 0; chunk < join_chunks(&a->tree); chunk++) {
        if (a == b) {
            join_within(&join, chunk, work);
        } else {
            join_between(&join, &b->tree, chunk, work);
        }
    }
    for (uint32_t i = 0; i < a->count; i++) {
        Box box = box_grow(a->boxes[i], margin);
        for (uint32_t j = a == b ? i : 0; j < b->count; j++) {
            bool is_one = a == b && i == j;
            uint8_t count = tally.counts[i * MOST + j];
            if (count > !is_one || (count == 0 && !is_one && box_meets(box, b->boxes[j]))) {
                ck_abort_msg("(%u, %u) was given %u times", i, j, count);
            }
        }
    }
    free(tally.counts);
}

static void judge_walk(const Forest *forest, TreeWalk *walk, double limit, uint32_t target) {
    uint8_t counts[MOST] = {0};
    ck_assert(walk_start(walk, &forest->tree));
    for (uint32_t item; (item = walk_next(walk, limit)) != NO_ITEM;) {
        if (item >= forest->count || counts[item]++ > 0) {
            ck_abort_msg("%u was given again", item);
        }
    }
    ck_assert_uint_eq(counts[target], 1);
}

// Each walk only just reaches a corner of its target.
static void judge_walks(const Forest *forest, Distribution layout, Random *random, Work *work) {
    for (int round = 0; forest->count > 0 && round < 30; round++) {
        uint32_t target = (uint32_t)random_int(random, 0, (int)forest->count - 1);
        Vec2 corner = round % 2 ? forest->boxes[target].min : forest->boxes[target].max;
        Vec2 start = box_centre(random_box(layout, random));
        start.x = round % 3 == 0 ? corner.x : start.x;
        start = round % 10 == 0 ? corner : start;
        Vec2 delta = vec_sub(corner, start);
        Categories wanted = round % 4 ? (Categories)1 << category_of_item(target) : ALL_CATEGORIES;
        TreeWalk walk;
        walk_init_near(&walk, box_of_point(start), wanted, work);
        judge_walk(forest, &walk, vec_length(delta), target);
        walk_init_along(&walk, box_of_point(start), vec_scale(delta, 4), wanted, work);
        judge_walk(forest, &walk, 0.25, target);
    }
}

LOOP_TEST(a_tree_misses_nothing_that_trying_everything_finds, LAYOUT_COUNT) {
    static const uint32_t COUNTS[] = {0, 1, 7, 9, 64, 70, 600, MOST};
    Distribution layout = (Distribution)_i;
    Random random = {layout};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        Work work = {.simd = simd_is_present() && (i + layout) % 2};
        Forest *forest = forest_new(layout, COUNTS[i], &random, &work);
        Forest *other = forest_new(layout, COUNTS[random_int(&random, 0, 6)], &random, &work);
        for (uint32_t place = 0; place < forest->count; place += 50) {
            move_place(forest, place, random_box(layout, &random));
            tree_refit_place(&forest->tree, place);
        }
        double margin = layout == SCATTERED ? 5 : 0;
        judge_join(forest, forest, margin, &work);
        judge_join(forest, other, margin, &work);
        judge_join(other, forest, margin, &work);
        judge_walks(forest, layout, &random, &work);
        forest_free(forest);
        forest_free(other);
        work_fini(&work);
    }
}

static uint32_t nodes_entered(const Forest *forest, const Work *work) {
    uint32_t entered = 0;
    for (uint32_t i = 0; i < 100; i++) {
        TreeWalk walk;
        walk_init_near(&walk, box_of_point(box_centre(forest->boxes[i])), ALL_CATEGORIES, work);
        ck_assert(walk_start(&walk, &forest->tree));
        while (walk_next(&walk, 0) != NO_ITEM) {
        }
        entered += walk.entered;
    }
    return entered / 100;
}

LOOP_TEST(a_search_enters_few_nodes_until_the_tree_has_degraded, 3) {
    static const Distribution LAYOUTS[] = {SCATTERED, ON_A_LINE, WITH_OUTLIERS};
    Random random = {1};
    Work work = {0};
    Forest *forest = forest_new(LAYOUTS[_i], MOST, &random, &work);
    ck_assert_uint_lt(nodes_entered(forest, &work), 20);
    tree_refit(&forest->tree, &work);
    ck_assert_double_eq(forest->tree.degradation, 0);
    for (uint32_t place = 0; place < MOST; place++) {
        move_place(forest, place, random_box(LAYOUTS[_i], &random));
    }
    tree_refit(&forest->tree, &work);
    ck_assert_uint_gt(nodes_entered(forest, &work), 200);
    ck_assert_double_gt(forest->tree.degradation, 200);
    forest_free(forest);
    work_fini(&work);
}

TEST(a_walk_for_a_rare_category_enters_only_the_branches_that_hold_it) {
    Random random = {1};
    Work work = {0};
    Forest *forest = forest_new(SCATTERED, MOST, &random, &work);
    TreeWalk walk;
    walk_init_near(&walk, box_of_point(ZERO), (Categories)1 << 63, &work);
    ck_assert(walk_start(&walk, &forest->tree));
    uint32_t found = 0;
    for (uint32_t item; (item = walk_next(&walk, INFINITY)) != NO_ITEM; found++) {
        ck_assert_uint_eq(item % 300, 7);
    }
    ck_assert_uint_eq(found, 16);
    ck_assert_uint_le(walk.entered, (forest->tree.height - 1) * (uint64_t)found);
    forest_free(forest);
    work_fini(&work);
}

TEST(a_join_skips_most_pairs_of_a_crowd_that_has_few_partners) {
    Random random = {1};
    Work work = {0};
    Forest *forest = forest_new(ON_ONE_SPOT, MOST, &random, &work);
    Categories partners[CATEGORY_COUNT] = {[0] = (Categories)1 << 63, [63] = 1};
    PairCounts all = {calloc(MOST, MOST), true};
    PairCounts chosen = {calloc(MOST, MOST), true};
    for (uint32_t chunk = 0; chunk < join_chunks(&forest->tree); chunk++) {
        join_within(&(Join){&forest->tree, 0, tally_pairs, &all, NULL}, chunk, &work);
        join_within(&(Join){&forest->tree, 0, tally_pairs, &chosen, partners}, chunk, &work);
    }
    uint32_t counts[3] = {0};
    for (uint32_t pair = 0; pair < MOST * MOST; pair++) {
        if (all.counts[pair]) {
            bool is_wanted =
                partners[category_of_item(pair / MOST)] >> category_of_item(pair % MOST) & 1;
            counts[0]++;
            counts[1] += chosen.counts[pair];
            counts[2] += is_wanted;
            if (is_wanted && !chosen.counts[pair]) {
                ck_abort_msg("pair %u was skipped", pair);
            }
        }
    }
    ck_assert_uint_gt(counts[2], 0);
    ck_assert_uint_lt(counts[1], counts[0] / 8);
    free(all.counts);
    free(chosen.counts);
    forest_free(forest);
    work_fini(&work);
}

// The same items, each moved by `shift` and by up to `spread` each way.
static Forest *forest_moved(const Forest *from, Vec2 shift, double spread, Random *random,
                            Work *work) {
    static TreeEntry entries[MOST];
    Forest *forest = calloc(1, sizeof *forest);
    for (uint32_t place = 0; place < from->count; place++) {
        entries[place] = tree_get(&from->tree, place);
        uint32_t item = entries[place].item;
        Vec2 delta = shift;
        delta.x += random_real(random, -spread, spread);
        delta.y += random_real(random, -spread, spread);
        forest->boxes[item] = box_move(from->boxes[item], delta);
        entries[place].bounds = bounds_around(forest->boxes[item], ZERO);
    }
    ck_assert(tree_reserve(&forest->tree, from->tree.capacity, NULL, &work->error) &&
              tree_build(&forest->tree, entries, NULL, from->count, work));
    return forest;
}

static Box box_between(const Forest *start, const Forest *end, uint32_t item, double time) {
    return box_move(start->boxes[item],
                    vec_scale(vec_sub(end->boxes[item].min, start->boxes[item].min), time));
}

LOOP_TEST(moving_items_are_paired_only_if_they_are_in_one_place_at_one_time, 2) {
    enum {
        COUNT = 300,
        MOMENTS = 50
    };
    Random random = {_i};
    Work work = {0};
    Forest *end = forest_new(SCATTERED, COUNT, &random, &work);
    Forest *start = forest_moved(end, (Vec2){700, 900}, _i * 100, &random, &work);
    PairCounts tally = {calloc(MOST, MOST), false};
    for (uint32_t place = 0; place < COUNT; place++) {
        join_moving(&(Join){&end->tree, 0, tally_pairs, &tally, NULL}, &start->tree, place,
                    ALL_CATEGORIES, &work);
    }
    uint32_t met = 0;
    for (uint32_t pair = 0; pair < COUNT * COUNT; pair++) {
        uint32_t a = pair / COUNT;
        uint32_t b = pair % COUNT;
        double least = INFINITY;
        for (int moment = 0; moment <= MOMENTS; moment++) {
            double time = (double)moment / MOMENTS;
            Box offsets =
                box_difference(box_between(start, end, a, time), box_between(start, end, b, time));
            least = fmin(least, box_distance(offsets, ZERO));
        }
        uint8_t count = tally.counts[a * MOST + b];
        met += count;
        if (least <= 0 ? count != 1 : count > (least < 0.01 + _i * 300.0 / MOMENTS)) {
            ck_abort_msg("(%u, %u), %g apart, was given %u times", a, b, least, count);
        }
    }
    ck_assert_uint_gt(met, COUNT);
    free(tally.counts);
    forest_free(start);
    forest_free(end);
    work_fini(&work);
}

static Node random_node(Distribution layout, Random *random) {
    Node node;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        Bounds bounds = bounds_around(box_grow(random_box(layout, random), layout ? 0 : 200), ZERO);
        node_put(&node, lane, random_chance(random, 0.1) ? BOUNDS_EMPTY : bounds);
    }
    return node;
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

AVX2_CODE static bool twins_agree(const Node *a, const Node *b, Bounds box, const RankQuery *path) {
    Bounds bounds[] = {node_bounds(a), node_bounds_avx2(a)};
    RankQuery query = {box};
    Ranks near[2];
    Ranks along[2];
    node_rank_near(a, &query, &near[0]);
    node_rank_near_avx2(a, &query, &near[1]);
    node_rank_along(a, path, &along[0]);
    node_rank_along_avx2(a, path, &along[1]);
    return same_bits(&bounds[0], &bounds[1], sizeof(Bounds)) &&
           node_meet(a, box) == node_meet_avx2(a, box) &&
           node_cross(a, b, 0.5F) == node_cross_avx2(a, b, 0.5F) &&
           same_bits(&near[0], &near[1], sizeof(Ranks)) &&
           ranks_take_least(&along[0]) == ranks_take_least_avx2(&along[1]) &&
           same_bits(&along[0], &along[1], sizeof(Ranks));
}

LOOP_TEST(each_vector_kernel_gives_the_bits_of_its_twin, simd_is_present() ? 1 : 0) {
    Random random = {2};
    for (int round = 0; round < 20000; round++) {
        Distribution layout = (Distribution)(round % LAYOUT_COUNT);
        Node a = random_node(layout, &random);
        Node b = random_node(layout, &random);
        Box box = random_box(layout, &random);
        Vec2 delta = vec_sub(random_box(layout, &random).min, box.min);
        TreeWalk walk;
        walk_init_along(&walk, box, (Vec2){delta.x, round % 5 ? delta.y : 0}, ALL_CATEGORIES,
                        &(Work){0});
        if (walk_start(&walk,
                       &(Tree){{&a}, .contents = &(Categories){1}, .height = 1, .count = 1}) &&
            round % 35 == 0) {
            a.min_y[0] = walk.query.path.y.front;
        }
        if (!twins_agree(&a, &b, bounds_around(box, ZERO), &walk.query)) {
            ck_abort_msg("they differ in round %d", round);
        }
    }
}

static int compare_keyed(const void *a, const void *b) {
    return COMPARE(*(const Keyed *)a, *(const Keyed *)b);
}

TEST(radix_sort_orders_by_key_and_keeps_ties_in_place) {
    static const uint32_t MASKS[] = {0, 1, 0xff, 0xffff0000, 0x80000001, UINT32_MAX};
    static Keyed items[MOST];
    static Keyed expected[MOST];
    Random random = {3};
    Work work = {0};
    for (uint32_t count = 0; count < MOST; count += 1 + count / 2) {
        for (size_t m = 0; m < COUNT_OF(MASKS); m++) {
            for (uint32_t i = 0; i < count; i++) {
                items[i] = expected[i] = keyed((uint32_t)random_bits(&random) & MASKS[m], i);
            }
            qsort(expected, count, sizeof(Keyed), compare_keyed);
            ck_assert(radix_sort(items, count, &work));
            ck_assert(same_bits(items, expected, count * sizeof(Keyed)));
        }
    }
    work_fini(&work);
}

TEST(sizes_saturate_rather_than_wrap) {
    ck_assert_uint_eq(size_plus_array(8, 3, 4), 20);
    ck_assert_uint_eq(array_size((uint64_t)SIZE_MAX / 16 + 2, 16), TOO_MANY_BYTES);
    ck_assert_uint_eq(size_plus_array(TOO_MANY_BYTES, UINT64_MAX, 8), TOO_MANY_BYTES);
    ck_assert_ptr_null(memory_new(NULL, TOO_MANY_BYTES, &(Error){0}));
}
