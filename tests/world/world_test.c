#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/simd.h"
#include "judge.h"
#include "query/contacts.h"
#include "support/test.h"

#define OK(call) ck_assert_msg((call), "%s: %s", work.error.field, work.error.message)

static _Thread_local uint64_t allocations;
static _Thread_local uint64_t doomed_allocation; // its number, or 0

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    return ++allocations == doomed_allocation ? NULL : __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static const WorldLimits LIMITS = {{1000000, "max-bodies"}, {4096, "max-history-frames"}};
static const ContactOptions PUSHES = {WITHIN_OVERLAP, DETAIL_PUSH, {1000000, "--max-results"}};

static Work work;
static Budget *budget;
static World *world;
static ViewCache *cache;

static void open_world(size_t bytes) {
    work = (Work){.simd = simd_is_present()};
    OK(budget = budget_new(NULL, (Limit){bytes, "--max-world-bytes"}, &work.error));
    OK(world = world_new(&LIMITS, budget, &work.error));
    OK(cache = view_cache_new(world, false, NULL, &work.error));
}

static void set_up(void) {
    open_world(SIZE_MAX);
}

static void tear_down(void) {
    view_cache_free(cache);
    world_free(world);
    ck_assert_uint_eq(budget_used(budget), 0);
    budget_release(budget);
    work_fini(&work);
}

static void end_command(void) {
    view_cache_close(cache);
    arena_reset(&work.scratch, SIZE_MAX);
    arena_reset(&work.results, SIZE_MAX);
    error_clear(&work.error);
}

static void judge_view(const Moment *moment, const ModelState *state, const WorldModel *model,
                       Random *random) {
    static const uint32_t SEARCHES[] = {0, 1, 20, SEARCH_EVERYWHERE};
    uint32_t searches = SEARCHES[random_int(random, 0, 3)];
    const View *view = view_cache_open(cache, moment, searches, &work);
    OK(view);
    judge_bodies(view, state, model, &work);
    judge_searches(view, state, model, random, &work);
    if (searches >= 20 && random_chance(random, 0.3)) {
        judge_contacts(view, state, model, &work);
    }
}

static void judge_some_moment(const WorldModel *model, Random *random) {
    int first = random_int(random, 0, (int)model->frame_count - 1);
    int last = random_int(random, first, (int)model->frame_count - 1);
    const ModelState *earlier = &model->frames[first];
    const ModelState *later = &model->frames[last];
    double time = earlier->time + (later->time - earlier->time) * random_int(random, 0, 5) / 5;
    Moment moment = {time, earlier->time, later->time, last > first + 1, false};
    ModelState state = model_blend(earlier, later, time);
    judge_view(&moment, &state, model, random);
}

static void judge_world(const WorldModel *model, Random *random) {
    ck_assert_uint_eq(world_summary(world).frames, model->frame_count);
    if (random_chance(random, 0.6)) {
        judge_view(NULL, &model->now, model, random);
    }
    if (model->frame_count > 0 && random_chance(random, 0.5)) {
        judge_some_moment(model, random);
    }
    end_command();
}

// Fails each allocation of the change in turn, until it makes no more than those.
static bool change_despite_faults(ModelChange *change, const WorldModel *model, Random *random) {
    for (uint64_t spared = 0;; spared++) {
        work_fini(&work);
        doomed_allocation = allocations + spared + 1;
        bool changed = change_world(change, world, &work);
        bool struck = allocations >= doomed_allocation;
        doomed_allocation = 0;
        if (!struck) {
            return changed;
        }
        ck_assert(!changed && work.error.code == ERROR_LIMIT);
        end_command();
        judge_bodies(view_cache_open(cache, NULL, 0, &work), &model->now, model, &work);
        if (random_chance(random, 0.2)) {
            judge_world(model, random);
        }
    }
}

static void play(uint64_t seed, int changes, bool with_faults) {
    Random random = {seed};
    WorldModel *model = model_new(&random);
    ModelChange *change = calloc(1, sizeof *change);
    work.simd &= seed % 4 != 0;
    OK(world_configure(world, MODEL_FRAMES, 0, &work));
    for (int i = 0; i < changes; i++) {
        change_init(change, model, &random);
        bool changed = with_faults ? change_despite_faults(change, model, &random)
                                   : change_world(change, world, &work);
        ck_assert_msg(work.error.code == change->refusal, "change %d: %s", i, work.error.message);
        ck_assert(changed == work_ok(&work));
        if (changed && change->kind == CHANGE_STEP) {
            judge_step(change, model, &work);
        }
        if (changed) {
            change_model(change, model);
        }
        end_command();
        judge_world(model, &random);
    }
    free(change);
    model_free(model);
}

LOOP_TEST(a_world_answers_as_its_model_does_at_every_moment, 16) {
    play((uint64_t)_i, 400, false);
}

LOOP_TEST(a_failed_allocation_changes_nothing, 6) {
    play(100 + (uint64_t)_i, 150, true);
}

static void put_circle(void) {
    Part part = {PART_CIRCLE, .circle.radius = 4};
    ShapeEntry entry = {1, shape_new(&part, 1, budget, &work)};
    OK(entry.shape && world_put_shapes(world, &entry, 1, &work));
    shape_release(entry.shape);
}

// Circles in rows of 100, `pitch` apart.
static bool put_grid(uint32_t first_id, uint32_t count, double pitch, bool fixed) {
    BodySpec *specs = calloc(count, sizeof *specs);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 100;
        Pose pose = {{i % 100 * pitch, row * pitch}, .scale = 1};
        specs[i] = (BodySpec){first_id + i, 1, .pose = pose, .has_pose = true, .fixed = fixed};
    }
    bool put = world_put_bodies(world, specs, count, &work);
    free(specs);
    return put;
}

#define MOVERS 3000

// Every body of the first MOVERS goes to a place that the tick decides.
static Stepped tick(uint32_t number, const ContactOptions *options) {
    static uint32_t ids[MOVERS];
    static double x[MOVERS];
    static double y[MOVERS];
    for (uint32_t i = 0; i < MOVERS; i++) {
        ids[i] = i + 1;
        x[i] = (i * 7 + number % 16 * (i % 5)) % 1000;
        y[i] = i % 30 * 10;
    }
    end_command();
    Stepped stepped;
    if (!world_set_poses(world, &(Poses){MOVERS, ids, .x = x, .y = y}, &work) ||
        !step_prepare(world, &(Step){.contacts = options}, &stepped, &work)) {
        ck_abort_msg("%s", work.error.message);
    }
    step_commit(world, &stepped);
    return stepped;
}

TEST(a_steady_tick_allocates_nothing) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 2000, 11, true));
    uint32_t number = 0;
    while (number < 100) {
        tick(number++, &PUSHES);
    }
    uint64_t before = allocations;
    while (number < 600) {
        tick(number++, &PUSHES);
    }
    ck_assert_uint_eq(allocations - before, 0);
}

static size_t bytes_of_a_frame(void) {
    tick(0, NULL);
    tick(1, NULL);
    size_t before = budget_used(budget);
    tick(2, NULL);
    return budget_used(budget) - before;
}

TEST(a_frame_holds_the_movers_positions_and_nothing_of_the_scenery) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false));
    size_t alone = bytes_of_a_frame();
    ck_assert_uint_lt(alone, MOVERS * (sizeof(Vec2) + 2));
    OK(put_grid(10000, 20000, 11, true));
    ck_assert_uint_eq(bytes_of_a_frame(), alone);
}

TEST(a_copy_shares_its_source_and_outlives_it) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 20000, 11, true));
    uint32_t contacts = tick(0, &PUSHES).contacts.count;
    OK(put_grid(5000, 100, 1, false));

    Budget *own = budget_new(NULL, (Limit){SIZE_MAX, ""}, &work.error);
    World *copy = world_new_copy(world, false, own, &work.error);
    OK(copy);
    ck_assert_uint_lt(budget_used(own), 4096);
    OK(world_clear(world, &work));
    ck_assert_uint_eq(world_summary(copy).bodies, MOVERS + 20000);
    ck_assert_uint_eq(world_summary(copy).frames, 0);
    Stepped stepped;
    OK(step_prepare(copy, &(Step){.contacts = &PUSHES}, &stepped, &work));
    ck_assert_uint_eq(stepped.contacts.count, contacts);
    world_free(copy);
    budget_release(own);
}

static double x_of(uint32_t id) {
    Body body;
    OK(view_find(view_cache_open(cache, NULL, 0, &work), id, &body));
    return body.placed.transform.position.x;
}

TEST(poses_for_whole_pages_are_set_in_order_or_not_at_all) {
    enum {
        BODIES = 200,
        ENTRIES = 2 * BODIES + 1
    };
    uint32_t ids[ENTRIES] = {70};
    double places[ENTRIES] = {-1};
    for (uint32_t i = 1; i < ENTRIES; i++) {
        ids[i] = (i - 1) % BODIES + 1;
        places[i] = i;
    }
    put_circle();
    OK(put_grid(1, BODIES, 10, false));
    Poses poses = {
        ENTRIES, ids, places, places, .teleported = (uint32_t[]){999}, .teleported_count = 1};
    ck_assert(!world_set_poses(world, &poses, &work));
    ck_assert_str_eq(work.error.field, "teleported[0]");
    end_command();
    for (uint32_t id = 1; id <= BODIES; id++) {
        ck_assert_double_eq(x_of(id), (id - 1) % 100 * 10);
    }
    for (uint32_t rounds = 1; rounds <= 2; rounds++) {
        OK(world_set_poses(world, &(Poses){rounds * BODIES + 1, ids, .x = places, .y = places},
                           &work));
        for (uint32_t id = 1; id <= BODIES; id++) {
            ck_assert_double_eq(x_of(id), (rounds - 1) * BODIES + id);
        }
    }
}

static double count_visit(void *context, const Body *body) {
    (void)body;
    ++*(uint32_t *)context;
    return 0;
}

TEST(a_search_stays_narrow_when_the_bodies_go_far_from_zero) {
    static uint32_t ids[MOVERS];
    static double x[MOVERS];
    put_circle();
    OK(put_grid(1, MOVERS, 10, false));
    for (int away = 0; away <= 1; away++) {
        for (uint32_t i = 0; i < MOVERS; i++) {
            ids[i] = i + 1;
            x[i] = away * 9e8 + i % 100 * 10;
        }
        OK(world_set_poses(world, &(Poses){MOVERS, ids, .x = x}, &work));
        const View *view = view_cache_open(cache, NULL, MOVERS, &work);
        uint32_t visits = 0;
        view_search(view, ALL_KINDS, box_of_point((Vec2){x[50], 100}), 0, count_visit, &visits,
                    &work);
        ck_assert_uint_eq(visits, 1);
    }
}

static uint64_t fuel_spent(void) {
    uint64_t spent = (uint64_t)(INT32_MAX - work.fuel);
    work.fuel = INT32_MAX;
    return spent;
}

static void search_at(ViewCache *searcher, Moment moment) {
    const View *view = view_cache_open(searcher, &moment, 1, &work);
    OK(view);
    uint32_t visits = 0;
    view_search(view, ALL_KINDS, box_of_point((Vec2){500, 100}), 0, count_visit, &visits, &work);
    ck_assert_uint_gt(visits, 0);
    view_cache_close(searcher);
}

TEST(one_tree_serves_every_time_between_two_frames_and_every_session) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 1, 0, false));
    OK(world_set_poses(world,
                       &(Poses){1, (uint32_t[]){10000}, .x = (double[]){500}, .y = (double[]){100}},
                       &work));
    tick(0, NULL);
    tick(1, NULL);
    for (int i = 1; i <= 20; i++) {
        search_at(cache, (Moment){.time = i / 21.0});
    }
    ViewCache *reader = view_cache_new(world, true, NULL, &work.error);
    view_cache_begin(reader);
    fuel_spent();
    search_at(reader, (Moment){.time = 0.999});
    ck_assert_uint_lt(fuel_spent(), MOVERS / 20);
    view_cache_free(reader);
}

TEST(trees_of_the_past_are_reused_as_time_goes_on_and_freed_at_rest) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false));
    Budget *trees = budget_new(NULL, (Limit){SIZE_MAX, ""}, &work.error);
    ViewCache *shooter = view_cache_new(world, false, trees, &work.error);
    size_t empty = budget_used(trees);
    size_t steady = 0;
    for (uint32_t number = 0; number < 600; number++) {
        tick(number, NULL);
        if (number > 2 && number < 200) {
            OK(view_cache_open(shooter, &(Moment){.time = number - 1.5}, 10, &work));
            view_cache_close(shooter);
            steady = number <= 20 ? budget_used(trees) : steady;
            ck_assert_uint_eq(budget_used(trees), steady);
        }
    }
    ck_assert_uint_gt(steady, empty + MOVERS * sizeof(float[4]));
    ck_assert_uint_eq(budget_used(trees), empty);
    view_cache_free(shooter);
    budget_release(trees);
}

TEST(doors_that_are_put_again_never_have_the_scenery_rebuilt) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 20000, 11, true));
    Stepped stepped;
    for (uint32_t number = 0; number < 6000; number++) {
        end_command();
        fuel_spent();
        OK(put_grid(10000, 80, 11, true) && step_prepare(world, &(Step){0}, &stepped, &work));
        step_commit(world, &stepped);
        if (number > 0 && fuel_spent() > 20000) {
            ck_abort_msg("tick %u went through every tile", number);
        }
    }
}

TEST(a_blend_over_a_rebuilding_of_the_scenery_leaves_it_static) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 60000, 10, true));
    tick(0, NULL);
    OK(put_grid(100000, 20000, 1000, true));
    tick(1, NULL);
    tick(2, NULL);
    fuel_spent();
    search_at(cache, (Moment){1, 0, 2, .has_between = true});
    ck_assert_uint_lt(fuel_spent(), 30000);
}

// Layers 32 apart share a category, so the last few are told apart only by their bodies.
TEST(a_search_for_one_layer_is_offered_little_else) {
    put_circle();
    char names[40][8];
    for (uint32_t i = 0; i < 400; i++) {
        snprintf(names[i % 40], sizeof *names, "%u", i % 40 + 1);
        OK(world_put_bodies(
            world, &(BodySpec){i + 1, 1, .layer = names[i % 40], .sensor = i >= 360}, 1, &work));
    }
    for (uint32_t layer = 1; layer <= 40; layer++) {
        const View *view = view_cache_open(cache, NULL, layer % 2, &work);
        uint32_t visits[2] = {0};
        for (int sensors = 0; sensors < 2; sensors++) {
            view_search(view, (Kinds){UINT64_C(1) << layer, true, sensors}, (Box){0}, 0,
                        count_visit, &visits[sensors], &work);
        }
        uint32_t sharers = layer <= 8 || layer > 32 ? 2 : 1;
        ck_assert(visits[0] == 9 * sharers && visits[1] == 10 * sharers);
    }
}

TEST(a_heap_of_bodies_that_ignore_each_other_costs_a_tick_little) {
    put_circle();
    OK(put_grid(1, MOVERS, 0, false));
    OK(world_set_layers(
        world, &(LayerSpec){.never = &(LayerPair){"default", "default"}, .never_count = 1}, &work));
    Stepped stepped;
    fuel_spent();
    OK(step_prepare(world, &(Step){.contacts = &PUSHES}, &stepped, &work));
    ck_assert_uint_lt(fuel_spent(), (uint64_t)MOVERS * 20);
}

TEST(a_refused_upload_gives_its_memory_back) {
    tear_down();
    open_world(1 << 20);
    put_circle();
    OK(put_grid(1, 10, 10, false));
    size_t before = budget_used(budget);
    ck_assert(!put_grid(100, 50000, 10, false));
    ck_assert_ptr_nonnull(strstr(work.error.message, "--max-world-bytes"));
    ck_assert_uint_eq(budget_used(budget), before);
}

TEST(a_heap_of_bodies_stops_soon_after_the_limit_on_results) {
    put_circle();
    OK(put_grid(1, 10000, 0, false));
    work_fini(&work);
    work.results.budget = budget_new(NULL, (Limit){1 << 20, "--max-scratch-bytes"}, &work.error);
    Stepped stepped;
    ContactOptions options = {WITHIN_OVERLAP, DETAIL_PUSH, {5000, "--max-results"}};
    ck_assert(!step_prepare(world, &(Step){.contacts = &options}, &stepped, &work));
    ck_assert_ptr_nonnull(strstr(work.error.message, "--max-results"));
    ck_assert_uint_eq(world_summary(world).frames, 0);
    budget_release(work.results.budget);
}

static void poll_too_late(Work *polled) {
    error_set(&polled->error, ERROR_TIMEOUT, "too late");
}

TEST(measuring_a_shape_of_many_pieces_meets_the_deadline) {
    static const Scheduler LATE = {poll_too_late, NULL};
    static Vec2 zigzag[4096];
    for (uint32_t i = 0; i < COUNT_OF(zigzag); i++) {
        zigzag[i] = (Vec2){i, i % 2};
    }
    Part part = {.kind = PART_POLYLINE, .outline = {zigzag, COUNT_OF(zigzag)}};
    Placed placed = {shape_for_command(&part, 1, &work), transform_at(VEC_ZERO)};
    OK(placed.shape);
    ck_assert(vec_equal(placed_tight_box(&placed, &work).max, (Vec2){4095, 1}));

    Work late = {.scheduler = &LATE, .fuel = 1000};
    placed_tight_box(&placed, &late);
    ck_assert_int_eq(late.error.code, ERROR_TIMEOUT);
}

static void poll_nothing(Work *polled) {
    (void)polled;
}

static void split_backwards(Work *parent, uint32_t chunks, ChunkFunction *function, void *context) {
    Work child = {.parent = parent, .simd = parent->simd};
    while (chunks-- > 0) {
        function(context, chunks, &child);
    }
    parent->error = child.error;
    work_fini(&child);
}

TEST(contacts_are_the_same_bytes_however_they_are_found) {
    static const Scheduler BACKWARDS = {poll_nothing, split_backwards};
    put_circle();
    OK(put_grid(1, 9000, 7, false) && put_grid(10000, 3000, 11, true));
    Contacts found[2];
    for (int i = 0; i < 2; i++) {
        const View *view = view_cache_open(cache, NULL, SEARCH_EVERYWHERE, &work);
        OK(view && query_contacts(view, &(Filter){0}, &PUSHES, &found[i], &work));
        work.scheduler = &BACKWARDS;
        work.simd = false;
    }
    size_t count = found[0].count;
    ck_assert(count > 9000 && found[1].count == count);
    ck_assert_mem_eq(found[0].a, found[1].a, count * sizeof(uint32_t));
    ck_assert_mem_eq(found[0].b, found[1].b, count * sizeof(uint32_t));
    ck_assert_mem_eq(found[0].push_x, found[1].push_x, count * sizeof(double));
    ck_assert_mem_eq(found[0].push_y, found[1].push_y, count * sizeof(double));
}

TEST(the_list_of_changes_has_the_changed_and_not_the_scenery) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && put_grid(10000, 2000, 11, true));
    tick(0, NULL);
    OK(world_set_position(world, 10007, (Vec2){1, 2}, &work));
    OK(world_remove_bodies(world, (uint32_t[]){5}, 1, &work) && put_grid(7000, 1, 0, false));
    const View *before = view_cache_open(cache, &(Moment){0}, 0, &work);
    IdList list;
    OK(view_list_bodies(view_cache_open(cache, NULL, 0, &work), before, &list, &work));
    ck_assert_uint_eq(list.count, 3);
    ck_assert_uint_eq(list.ids[0], 5);
    ck_assert_uint_eq(list.ids[1], 7000);
    ck_assert_uint_eq(list.ids[2], 10007);
}

static ErrorCode outcome(ViewCache *asker, Moment moment, double *time) {
    error_clear(&work.error);
    const View *view = view_cache_open(asker, &moment, 0, &work);
    *time = view ? view_time(view) : NAN;
    view_cache_close(asker);
    return work.error.code;
}

static void step_to(double time) {
    Stepped stepped;
    OK(step_prepare(world, &(Step){.has_time = true, .time = time}, &stepped, &work));
    step_commit(world, &stepped);
}

TEST(a_moment_outside_the_history_is_refused_or_clamped) {
    double time;
    ck_assert(outcome(cache, (Moment){.clamp = true}, &time) == ERROR_OUT_OF_HISTORY);
    end_command();
    step_to(10);
    step_to(20);
    step_to(30);
    static const struct {
        Moment moment;
        ErrorCode code;
        double time;
    } CASES[] = {
        {{.time = 9}, ERROR_OUT_OF_HISTORY, 0},
        {{.time = 31}, ERROR_OUT_OF_HISTORY, 0},
        {{.time = 9, .clamp = true}, ERROR_NONE, 10},
        {{.time = 31, .clamp = true}, ERROR_NONE, 30},
        {{20, 20, 20, true, false}, ERROR_NONE, 20},
        {{15, 0, 20, true, false}, ERROR_OUT_OF_HISTORY, 0},
        {{15, 0, 20, true, true}, ERROR_NONE, 15},
        {{15, 11, 20, true, false}, ERROR_INVALID, 0},
        {{25, 10, 20, true, true}, ERROR_INVALID, 0},
        {{15, 20, 10, true, false}, ERROR_INVALID, 0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        ck_assert_int_eq(outcome(cache, CASES[i].moment, &time), CASES[i].code);
        ck_assert(CASES[i].code != ERROR_NONE || time == CASES[i].time);
    }
}

TEST(times_may_be_as_far_apart_as_doubles_go) {
    put_circle();
    OK(put_grid(1, 1, 0, false));
    step_to(-1.5e308);
    OK(world_set_position(world, 1, (Vec2){8, 0}, &work));
    step_to(1.5e308);
    Body body;
    OK(view_find(view_cache_open(cache, &(Moment){.time = 0}, 0, &work), 1, &body));
    ck_assert_double_eq(body.placed.transform.position.x, 4);
    Stepped stepped;
    ck_assert(!step_prepare(world, &(Step){0}, &stepped, &work));
    ck_assert_int_eq(work.error.code, ERROR_CONFLICT);
}

TEST(a_reader_keeps_its_present_through_a_request) {
    ViewCache *reader = view_cache_new(world, true, NULL, &work.error);
    put_circle();
    OK(put_grid(1, 5, 10, false));
    view_cache_begin(reader);
    ck_assert_uint_eq(view_cache_summary(reader).bodies, 0);
    step_to(1);
    view_cache_begin(reader);
    step_to(2);
    double time;
    ck_assert(outcome(reader, (Moment){.time = 2, .clamp = true}, &time) == ERROR_NONE &&
              time == 1);
    OK(world_clear(world, &work));
    step_to(7);
    ck_assert(outcome(reader, (Moment){.time = 7, .clamp = true}, &time) == ERROR_NONE &&
              time == 1);
    ck_assert_uint_eq(view_cache_summary(reader).bodies, 5);
    view_cache_free(reader);
}

TEST(the_last_layer_is_refused_with_the_rest_of_its_command) {
    char names[MAX_LAYERS][8];
    BodySpec specs[MAX_LAYERS];
    for (uint32_t i = 0; i < MAX_LAYERS; i++) {
        (void)snprintf(names[i], sizeof names[i], "l%u", i);
        specs[i] = (BodySpec){.id = i + 1, .shape_id = 1, .layer = names[i]};
    }
    put_circle();
    ck_assert(!world_put_bodies(world, specs, MAX_LAYERS, &work));
    ck_assert_int_eq(work.error.code, ERROR_LIMIT);
    ck_assert_str_eq(work.error.field, "bodies[63].layer");
    ck_assert_uint_eq(view_cache_rules(cache)->layer_count, 1);
    end_command();
    OK(world_put_bodies(world, specs, MAX_LAYERS - 1, &work));
    ck_assert_uint_eq(view_cache_rules(cache)->layer_count, MAX_LAYERS);
}

typedef struct ReaderThread {
    pthread_t thread;
    atomic_bool stop;
    atomic_uint frames_read;
    bool saw_torn_frame;
} ReaderThread;

static void *read_frames(void *context) {
    ReaderThread *reader = context;
    Work own = {0};
    ViewCache *looker = view_cache_new(world, true, NULL, &own.error);
    while (!reader->stop) {
        view_cache_begin(looker);
        Moment moment = {.time = view_cache_summary(looker).newest_time - 1, .clamp = true};
        const View *view = view_cache_open(looker, &moment, 1, &own);
        uint32_t number = view ? (uint32_t)view_time(view) : 0;
        for (uint32_t i = 0; i < MOVERS; i += 37) {
            Body body;
            reader->saw_torn_frame |=
                !view || !view_find(view, i + 1, &body) ||
                body.placed.transform.position.x != (i * 7 + number % 16 * (i % 5)) % 1000;
        }
        world_free(world_new_copy(world, true, NULL, &own.error));
        view_cache_end(looker);
        arena_reset(&own.results, SIZE_MAX);
        reader->frames_read++;
    }
    view_cache_free(looker);
    work_fini(&own);
    return NULL;
}

TEST(readers_see_whole_frames_while_the_writer_ticks) {
    put_circle();
    OK(put_grid(1, MOVERS, 10, false) && world_configure(world, 2, 0, &work));
    tick(0, NULL);
    ReaderThread readers[2] = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        ck_assert_int_eq(pthread_create(&readers[i].thread, NULL, read_frames, &readers[i]), 0);
    }
    for (uint32_t n = 1; n < 300 || MIN(readers[0].frames_read, readers[1].frames_read) < 100;
         n++) {
        tick(n, NULL);
        OK(put_grid(5000 + n % 50, 1, 0, n % 2) &&
           world_remove_bodies(world, (uint32_t[]){5000 + n % 47}, 1, &work) &&
           world_configure(world, 2 + n % 2, 0, &work));
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        readers[i].stop = true;
        pthread_join(readers[i].thread, NULL);
        ck_assert(!readers[i].saw_torn_frame);
    }
}

FIXTURE(set_up, tear_down)
