// The peers agree with one another, and the comparison notices an engine that does not.
#include <math.h>

#include "peers/peers.h"
#include "support/test.h"

static Engine *(*const CHIPMUNKS[])(const BenchScene *, PeerUse) = {chipmunk_with_tree_new,
                                                                    chipmunk_with_hash_new};

#define assert_same(difference)                                                                    \
    do {                                                                                           \
        const char *found = difference;                                                            \
        ck_assert_msg(!found, "%s", found);                                                        \
    } while (0)

static BenchTouch *deep_touch(Engine *engine) {
    BenchTouch *touch = engine->touches;
    while (hypot(touch->push_x, touch->push_y) < 2) {
        touch++;
    }
    return touch;
}

LOOP_TEST(peers_find_the_same_pairs_and_a_lost_one_is_noticed, 2) {
    BenchScene scenes[] = {scene_swarm(600), scene_mixed(600), scene_crowd(600),
                           scene_level(100, 2000, 8)};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        Engine *box2d = box2d_new(&scenes[i], FOR_TICKS);
        Engine *chipmunk = CHIPMUNKS[_i](&scenes[i], FOR_TICKS);
        for (int tick = 0; tick < 40; tick++) {
            engine_tick(box2d);
            engine_tick(chipmunk);
            assert_same(engines_differ_in_touches(box2d, chipmunk));
        }
        *deep_touch(box2d) = box2d->touches[box2d->touch_count - 1];
        box2d->touch_count--;
        ck_assert_ptr_nonnull(engines_differ_in_touches(box2d, chipmunk));
        ck_assert_ptr_nonnull(engines_differ_in_touches(chipmunk, box2d));
        engine_free(box2d);
        engine_free(chipmunk);
        scene_fini(&scenes[i]);
    }
}

// A cast that only grazes may be called a miss, so not every lost hit is noticed; most must be.
static void assert_wrong_strikes_are_noticed(Engine *engine, Engine *other) {
    int tried = 0;
    int lost = 0;
    for (RayAnswer *answer = engine->answers; tried < 20; answer++) {
        RayAnswer right = *answer;
        if (right.actor != NO_ACTOR && right.fraction > 0.2) {
            answer->fraction /= 2;
            ck_assert_ptr_nonnull(engines_differ_in_answers(engine, other));
            *answer = (RayAnswer){.actor = NO_ACTOR, .fraction = 1};
            lost += engines_differ_in_answers(engine, other) != NULL;
            *answer = right;
            tried++;
        }
    }
    ck_assert_int_ge(lost, 16);
}

LOOP_TEST(peers_find_the_same_hits_and_a_wrong_one_is_noticed, 2) {
    BenchScene scene = scene_swarm(1000);
    for (int radius = 0; radius <= 3; radius += 3) {
        Casts casts = casts_across(scene.side, 3000, 200, radius);
        Engine *engines[] = {box2d_new(&scene, FOR_CASTS), CHIPMUNKS[_i](&scene, FOR_CASTS)};
        for (int i = 0; i < 2; i++) {
            engine_aim(engines[i], &casts);
            engine_cast_after_tick(engines[i]);
        }
        assert_same(engines_differ_in_answers(engines[0], engines[1]));
        assert_wrong_strikes_are_noticed(engines[0], engines[1]);
        engine_free(engines[0]);
        engine_free(engines[1]);
        casts_fini(&casts);
    }
    scene_fini(&scene);
}
