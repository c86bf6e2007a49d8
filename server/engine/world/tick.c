#include "world/tick.h"

#include <string.h>

#include "world/world_private.h"

// Spare blocks and trees that this many ticks have not needed are freed.
#define TICKS_PER_TRIM 256

// The most that a tick copies for a mover: an item of each column, and its entry by id.
#define TICK_BYTES_PER_MOVER 128

// A history leaves free this share of its world's size, for new bodies and shapes. It exceeds what
// a budget's headroom asks for, so frames go before an upload is refused.
#define GROWTH_SHARE (HEADROOM_SHARE / 2)

const View *world_present(World *world, uint32_t searches, Work *work) {
    if (searches > 0 && !world_update_static_tree(world, work)) {
        return NULL;
    }
    View plain = world_plain_view(world);
    if (searches > 0 &&
        !dynamic_tree_update(&world->dynamic, &plain, searches, world->budget, work)) {
        return NULL;
    }
    // A view that was opened earlier in this command is this one, and may still be searched.
    const DynamicTree *dynamic = &world->dynamic;
    bool is_current = dynamic->is_valid && !dynamic->all_moved && dynamic->dirty_count == 0;
    world->present = plain;
    world->present.dynamic_tree = is_current ? &dynamic->tree : NULL;
    return &world->present;
}

const Report *world_report(const World *world) {
    return &world->report;
}

bool world_newest_time(const World *world, double *time) {
    const Frame *newest = history_newest(&world->shared.history);
    *time = newest ? newest->time : 0;
    return newest != NULL;
}

bool world_prepare_frame(World *world, Work *work) {
    if (!world->next_frame) {
        world->next_frame = block_pool_take(&world->pool, sizeof(Frame), &work->error);
    }
    return world->next_frame && world_update_static_tree(world, work);
}

bool world_prepare_report(World *world, uint32_t count, Work *work) {
    Report *report = &world->report;
    if (count <= report->capacity) {
        return true;
    }
    uint32_t capacity = count + MIN(count / 2 + PAGE_ITEMS, UINT32_MAX - count);
    uint64_t *pairs = memory_new(world->budget, array_size(capacity, sizeof *pairs), &work->error);
    if (!pairs) {
        return false;
    }
    if (report->count > 0) {
        memcpy(pairs, report->pairs, report->count * sizeof *pairs);
    }
    memory_free(report->pairs);
    report->pairs = pairs;
    report->capacity = capacity;
    return true;
}

// For a frame that has just left the history, or NULL. What a reader or a copy keeps of it no
// longer counts towards the world's limit, or they could squeeze out its other frames.
static void let_go(World *world, Frame *frame, BlockPool *pool) {
    if (frame && !references_are_one(&frame->references) && frame->budget == world->budget &&
        frame->excused == 0) {
        frame->excused = frame_weigh_own(frame, history_at(&world->shared.history, 0));
        budget_excuse(world->budget, (ptrdiff_t)frame->excused);
    }
    frame_release(frame, pool);
}

void world_record_frame(World *world, double time) {
    const State *state = &world->state;
    Frame *frame = world->next_frame;
    world->next_frame = NULL;
    frame->state = state_retain(state);
    frame->time = time;
    frame->serial = ++world->frames_recorded;
    frame->rules_revision = world->shared.rules->revision;
    frame->budget = world->budget;
    frame->excused = 0;
    atomic_init(&frame->references, 1);

    mutex_lock(&world->shared.lock);
    Frame *dropped = history_push(&world->shared.history, frame);
    mutex_unlock(&world->shared.lock);

    if (frame->serial % TICKS_PER_TRIM == 0) {
        block_pool_trim(&world->pool);
        past_trees_trim(&world->shared.past_trees, frame->serial - TICKS_PER_TRIM / 2);
    }
    let_go(world, dropped, &world->pool);
    world_charge_stale_tree(world);
}

uint32_t world_trim_history(World *world, int64_t room, uint32_t least) {
    History *history = &world->shared.history;
    int64_t size = (int64_t)budget_counted(world->budget);
    int64_t tick = (int64_t)world->state.banks[BANK_MOVERS].length * TICK_BYTES_PER_MOVER;
    int64_t wanted = tick + size / GROWTH_SHARE;
    if (room >= wanted || history->count <= least) {
        return 0;
    }
    block_pool_fini(&world->pool);
    uint32_t count = history->count;
    while (history->count > least) {
        int64_t left = room + size - (int64_t)budget_counted(world->budget);
        if (left < wanted && budget_reclaim(world->budget)) {
            continue;
        }
        if (left >= wanted) {
            break;
        }
        mutex_lock(&world->shared.lock);
        Frame *oldest = history_pop(history);
        mutex_unlock(&world->shared.lock);
        let_go(world, oldest, NULL);
    }
    return count - history->count;
}

void world_record_report(World *world, const uint32_t *a, const uint32_t *b, uint32_t count) {
    Report *report = &world->report;
    for (uint32_t i = 0; i < count; i++) {
        report->pairs[i] = (uint64_t)a[i] << 32 | b[i];
    }
    report->count = count;
    report->births = world->state.births;
    report->may_swap = false;
}
