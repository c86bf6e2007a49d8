#include "world/savepoint.h"

#include <string.h>

#include "world/changes.h"
#include "world/world_private.h"

static void copy_pairs(uint64_t *to, const uint64_t *from, uint32_t count) {
    if (count > 0) {
        memcpy(to, from, count * sizeof *to);
    }
}

bool world_set_savepoint(World *world, SavepointLabel label, Work *work) {
    // A static tree that is due would otherwise be built after it, and lost at every rollback.
    if (!world_update_static_tree(world, work)) {
        return false;
    }
    const Report *report = &world->report;
    size_t size = size_plus_array(sizeof(Savepoint), report->count, sizeof *report->pairs);
    Savepoint *savepoint = memory_new(world->budget, size, &work->error);
    if (!savepoint) {
        return false;
    }
    savepoint->label = label;
    savepoint->state = state_retain(&world->state);
    savepoint->newest = frame_retain(history_newest(&world->shared.history));
    savepoint->rules = rules_retain(world->shared.rules);
    savepoint->report = *report;
    copy_pairs(savepoint->pairs, report->pairs, report->count);
    savepoint_free(world->savepoint, &world->pool);
    world->savepoint = savepoint;
    return true;
}

bool world_find_savepoint(const World *world, SavepointLabel *label, double *newest_time) {
    const Savepoint *savepoint = world->savepoint;
    if (savepoint) {
        *label = savepoint->label;
        *newest_time = savepoint->newest ? savepoint->newest->time : 0;
    }
    return savepoint != NULL;
}

// Tells the dynamic tree what will change when the present becomes `past`.
static void mark_changes(World *world, const State *past, Work *work) {
    const State *now = &world->state;
    DynamicTree *dynamic = &world->dynamic;
    dynamic->is_valid &= now->static_tree == past->static_tree;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        dynamic->is_valid &= now->banks[bank].length == past->banks[bank].length;
    }
    for (Slot slot = NO_SLOT; dynamic->is_valid && state_next_change(now, past, &slot, work);) {
        dynamic_tree_mark_dirty(dynamic, slot);
    }
    uint32_t index = 0;
    for (uint32_t id; dynamic->is_valid &&
                      (id = shapes_next_change(&now->edited, &past->edited, &index, work)) != 0;) {
        dynamic_tree_mark_dirty(dynamic, state_find(now, id));
    }
}

// The frames and the rules go back at once, so that no reader pairs a frame with rules that lack
// its layers.
static void restore_history(World *world, const Savepoint *savepoint) {
    Published *shared = &world->shared;
    History old = shared->history;
    const Rules *old_rules = shared->rules;
    if (history_newest(&old) == savepoint->newest && old_rules == savepoint->rules) {
        return;
    }
    uint32_t kept = history_count_until(&old, savepoint->newest);
    Frame *displaced = NULL;

    mutex_lock(&shared->lock);
    shared->rules = rules_retain(savepoint->rules);
    shared->history.epoch++;
    shared->history.count = kept;
    if (kept == 0 && savepoint->newest) {
        displaced = old.ring[old.oldest];
        old.ring[old.oldest] = frame_retain(savepoint->newest);
        shared->history.count = kept = 1;
    }
    mutex_unlock(&shared->lock);

    for (uint32_t i = kept; i < old.count; i++) {
        frame_release(history_at(&old, i), &world->pool);
    }
    frame_release(displaced, &world->pool);
    rules_release(old_rules);
}

// A report's capacity only grows, so the pairs fit.
static void restore_report(Report *report, const Savepoint *savepoint) {
    report->count = savepoint->report.count;
    report->births = savepoint->report.births;
    report->may_swap = savepoint->report.may_swap;
    copy_pairs(report->pairs, savepoint->pairs, report->count);
}

bool world_roll_back(World *world, Work *work) {
    const Savepoint *savepoint = world->savepoint;
    mark_changes(world, &savepoint->state, work);
    if (!work_ok(work)) {
        return false;
    }
    state_release(&world->state, &world->pool);
    world->state = state_retain(&savepoint->state);
    restore_history(world, savepoint);
    restore_report(&world->report, savepoint);
    world_publish_counts(world);
    return true;
}
