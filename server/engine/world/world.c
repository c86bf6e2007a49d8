// A world's life, and the changes that touch no body.
#include "base/platform.h"
#include "world/world_private.h"

// Takes the caller's reference to `rules`, which may be NULL if making them failed.
static World *create(const WorldLimits *limits, const Rules *rules, uint32_t history_frames,
                     Budget *budget, Error *error) {
    World *world = rules ? memory_new_zeroed(budget, sizeof *world, error) : NULL;
    if (!world) {
        rules_release(rules);
        return NULL;
    }
    mutex_init(&world->shared.lock);
    mutex_init(&world->shared.past_trees.lock);
    world->shared.rules = rules;
    world->limits = *limits;
    world->budget = budget;
    world->pool.budget = budget;
    uint32_t frames = (uint32_t)MIN(history_frames, MAX(limits->history_frames.most, 1));
    uint64_t epoch = entropy_start_series(world);
    if (!history_init(&world->shared.history, epoch, frames, budget, error)) {
        world_free(world);
        return NULL;
    }
    return world;
}

World *world_new(const WorldLimits *limits, Budget *budget, Error *error) {
    return create(limits, rules_new(DEFAULT_TOLERANCE, budget, error), DEFAULT_HISTORY_FRAMES,
                  budget, error);
}

// Gives an empty history as many of the newest frames of `from` as it has room for.
static void share_frames(History *history, const History *from) {
    for (uint32_t i = from->count - MIN(from->count, history->capacity); i < from->count; i++) {
        history->ring[history->count++] = frame_retain(history_at(from, i));
    }
}

World *world_new_copy(World *source, bool with_history, Budget *budget, Error *error) {
    uint32_t frames = with_history ? world_summary(source).history_frames : DEFAULT_HISTORY_FRAMES;
    World *world = create(&source->limits, world_retain_rules(source), frames, budget, error);
    if (!world) {
        return NULL;
    }
    // The rules are taken anew with the frames, whose layers they must have.
    mutex_lock(&source->shared.lock);
    Frame *newest = frame_retain(history_newest(&source->shared.history));
    const Rules *rules = rules_retain(source->shared.rules);
    if (with_history) {
        share_frames(&world->shared.history, &source->shared.history);
    }
    mutex_unlock(&source->shared.lock);

    world_publish_rules(world, rules);
    if (newest) {
        world->state = state_retain(&newest->state);
        world->frames_recorded = with_history ? newest->serial : 0;
        world_publish_counts(world);
    }
    frame_release(newest, NULL);
    return world;
}

void savepoint_free(Savepoint *savepoint, BlockPool *pool) {
    if (savepoint) {
        state_release(&savepoint->state, pool);
        frame_release(savepoint->newest, pool);
        rules_release(savepoint->rules);
        memory_free(savepoint);
    }
}

// Everything but the rules and the history.
static void empty(World *world) {
    savepoint_free(world->savepoint, NULL);
    world->savepoint = NULL;
    state_release(&world->state, NULL);
    dynamic_tree_fini(&world->dynamic);
    tree_fini(&world->starts);
    past_trees_trim(&world->shared.past_trees, UINT64_MAX);
    block_pool_fini(&world->pool);
    memory_free(world->report.pairs);
    world->report = (Report){0};
    world->static_churn = 0;
    world->stale_cost = 0;
}

void world_free(World *world) {
    if (world) {
        empty(world);
        history_fini(&world->shared.history);
        rules_release(world->shared.rules);
        memory_free(world->next_frame);
        mutex_fini(&world->shared.lock);
        mutex_fini(&world->shared.past_trees.lock);
        memory_free(world);
    }
}

Budget *world_budget(const World *world) {
    return world->budget;
}

WorldSummary world_summary(World *world) {
    Published *shared = &world->shared;
    mutex_lock(&shared->lock);
    WorldSummary summary = history_summary(&shared->history);
    summary.bodies = shared->body_count;
    summary.shapes = shared->shape_count;
    mutex_unlock(&shared->lock);
    return summary;
}

const Rules *world_retain_rules(World *world) {
    mutex_lock(&world->shared.lock);
    const Rules *rules = rules_retain(world->shared.rules);
    mutex_unlock(&world->shared.lock);
    return rules;
}

void world_publish_rules(World *world, const Rules *rules) {
    const Rules *old = world->shared.rules;
    mutex_lock(&world->shared.lock);
    world->shared.rules = rules;
    mutex_unlock(&world->shared.lock);
    rules_release(old);
}

void world_publish_counts(World *world) {
    mutex_lock(&world->shared.lock);
    world->shared.body_count = state_body_count(&world->state);
    world->shared.shape_count = world->state.shapes.count;
    mutex_unlock(&world->shared.lock);
}

// Both at once, so that no reader pairs a frame with rules that lack its layers. Takes both.
static void publish_history(World *world, History history, const Rules *rules) {
    History old_history = world->shared.history;
    const Rules *old_rules = world->shared.rules;
    mutex_lock(&world->shared.lock);
    world->shared.history = history;
    world->shared.rules = rules;
    mutex_unlock(&world->shared.lock);
    history_fini(&old_history);
    rules_release(old_rules);
}

View world_plain_view(const World *world) {
    return view_of_state(&world->state, world->shared.rules);
}

bool world_set_layers(World *world, const LayerSpec *layers, Work *work) {
    Rules *draft = rules_new_draft(world->shared.rules, world->budget, &work->error);
    if (!draft || !rules_set_matrix(draft, layers, world->budget, work)) {
        rules_release(draft);
        return false;
    }
    world_publish_rules(world, draft);
    return true;
}

bool world_configure(World *world, uint32_t history_frames, double tolerance, Work *work) {
    const History *old = &world->shared.history;
    uint32_t capacity = history_frames > 0 ? history_frames : old->capacity;
    History history;
    // As for world_clear: a shorter history is a full world's way out.
    Budget *budget = capacity < old->capacity ? NULL : world->budget;
    Rules *draft = rules_new_draft(world->shared.rules, budget, &work->error);
    if (!draft || !history_init(&history, old->epoch, capacity, budget, &work->error)) {
        rules_release(draft);
        return false;
    }
    share_frames(&history, old);
    draft->tolerance = tolerance > 0 ? tolerance : draft->tolerance;
    publish_history(world, history, draft);
    return true;
}

// The little that it allocates is charged to no budget, so that a full world can still be emptied.
bool world_clear(World *world, Work *work) {
    const History *old = &world->shared.history;
    History history;
    Rules *rules = rules_new(world->shared.rules->tolerance, NULL, &work->error);
    if (!rules || !history_init(&history, old->epoch + 1, old->capacity, NULL, &work->error)) {
        rules_release(rules);
        return false;
    }
    publish_history(world, history, rules);
    empty(world);
    world_publish_counts(world);
    return true;
}

void world_abandon(World *world) {
    History none = {.epoch = world->shared.history.epoch + 1, .capacity = 1};
    publish_history(world, none, rules_retain(world->shared.rules));
    empty(world);
    world_publish_counts(world);
}

void checkpoint_init(Checkpoint *checkpoint, const World *world, uint32_t changes) {
    // The snapshot makes the change copy each column's list of pages.
    uint32_t pages = (state_body_count(&world->state) + world->state.shapes.count) / PAGE_ITEMS;
    checkpoint->is_taken = changes > PAGE_ITEMS + pages;
    if (checkpoint->is_taken) {
        checkpoint->state = state_retain(&world->state);
    }
}

void checkpoint_restore(Checkpoint *checkpoint, World *world) {
    if (checkpoint->is_taken) {
        state_release(&world->state, NULL);
        world->state = checkpoint->state;
        checkpoint->is_taken = false;
    }
}

void checkpoint_fini(Checkpoint *checkpoint, BlockPool *pool) {
    if (checkpoint->is_taken) {
        state_release(&checkpoint->state, pool);
    }
}

bool no_such_body(uint32_t id, Error *error) {
    return error_set(error, ERROR_NOT_FOUND, "there is no body %u; PutBodies makes one", id);
}

bool no_such_shape(uint32_t id, Error *error) {
    return error_set(error, ERROR_NOT_FOUND, "there is no shape %u; PutShapes makes one", id);
}
