// SetPoses: the change that every tick makes, to every body that moves.
//
// Clients tend to list bodies in the order that they put them, which is the order of their slots.
// So the ids are first matched to runs of neighbouring slots, with few look-ups in the map,
// and the rest is done a run at a time.
#include "world/world_private.h"

#define RUNS_PER_CHUNK 256

// Consecutive entries of the command, for consecutive dynamic bodies of one page; or one entry, for
// a static body, which stays static unless the entry changes it.
typedef struct Run {
    uint32_t first; // entry
    Slot slot;
    uint8_t count;
    bool is_dynamic;
    bool is_blank; // it has a page of positions to itself, which is filled rather than copied first
} Run;

typedef struct Runs {
    Run *items;
    uint32_t count;
} Runs;

typedef struct FillJob {
    const State *state;
    const Poses *poses;
    const Runs *runs;
} FillJob;

static bool holds(const State *state, Slot slot, uint32_t id) {
    return id != 0 && slot_index(slot) < state->banks[slot_bank(slot)].length &&
           state_props(state, slot)->id == id;
}

// Of at most `most` entries.
static Run run_from(const State *state, Slot slot, const Poses *poses, uint32_t entry,
                    uint32_t most) {
    uint64_t others = ~(*state_dynamic_word(state, slot) >> slot % PAGE_ITEMS);
    uint32_t dynamic = others ? (uint32_t)__builtin_ctzll(others) : PAGE_ITEMS;
    size_t end = MIN(dynamic, most);
    const BodyProps *props = state_props(state, slot);
    const uint32_t *ids = poses->ids + entry;
    size_t count = 1;
    while (count < end && props[count].id == ids[count]) {
        count++;
    }
    return (Run){entry, slot, (uint8_t)count, dynamic > 0, false};
}

// While the ids come in the order of their slots, it looks in the next slot rather than the map.
// While they do not, that would only be one more wait for memory.
static bool find_runs(const State *state, const Poses *poses, Runs *runs, Work *work) {
    *runs = (Runs){.items = scratch_alloc(work, poses->count, sizeof *runs->items)};
    Slot next = 0;
    bool in_order = true;
    for (uint32_t i = 0; i < poses->count && work_poll(work, 4);) {
        uint32_t id = poses->ids[i];
        Slot slot = in_order && holds(state, next, id) ? next : state_find(state, id);
        if (slot == NO_SLOT) {
            no_such_body(id, &work->error);
            return error_within(&work->error, "ids[%u]", i);
        }
        Run run = run_from(state, slot, poses, i, in_order || slot == next ? poses->count - i : 1);
        runs->items[runs->count++] = run;
        in_order = slot == next || run.count > 1;
        next = slot + run.count;
        i += run.count;
    }
    return work_ok(work);
}

static Vec2 position_given(const Poses *poses, size_t entry, Vec2 old) {
    return (Vec2){poses->x ? poses->x[entry] : old.x, poses->y ? poses->y[entry] : old.y};
}

static bool writes_positions(const State *state, const Poses *poses, const Run *run) {
    if (run->is_dynamic) {
        return poses->x || poses->y;
    }
    Vec2 old = *state_position(state, run->slot);
    return !vec_equal(old, position_given(poses, run->first, old));
}

static uint32_t flips_given(const OrientedShape *oriented, const Poses *poses, uint32_t entry) {
    return poses->flip_x ? (oriented->flips & FLIP_Y) | (poses->flip_x[entry] ? FLIP_X : 0)
                         : oriented->flips;
}

static bool changes_shape(const OrientedShape *oriented, const Poses *poses, uint32_t entry) {
    return poses->shape && (poses->shape[entry] != oriented->shape_id || oriented->shape_id == 0);
}

static bool changes_oriented(const OrientedShape *oriented, const Poses *poses, uint32_t entry) {
    return (poses->angle && poses->angle[entry] != oriented->angle) ||
           flips_given(oriented, poses, entry) != oriented->flips ||
           changes_shape(oriented, poses, entry);
}

static bool sets_oriented(const Poses *poses) {
    return poses->angle || poses->shape || poses->flip_x;
}

static bool prepare_positions(World *world, const Poses *poses, Run *run, bool may_blank,
                              Work *work) {
    if (may_blank && run->count == PAGE_ITEMS) {
        Column **column = &world->state.banks[slot_bank(run->slot)].columns[COLUMN_POSITIONS];
        return column_own_blank(column, slot_index(run->slot), &run->is_blank, &world->pool,
                                &work->error);
    }
    return !writes_positions(&world->state, poses, run) ||
           (world_own(world, run->slot, COLUMN_POSITIONS, work) &&
            world_own_dynamic(world, run->slot, work));
}

static void write_positions(const State *state, const Poses *poses, const Run *run) {
    Vec2 *restrict positions = state_position(state, run->slot);
    const double *x = poses->x;
    const double *y = poses->y;
    size_t first = run->first;
    size_t count = run->count;
    for (size_t i = 0; i < count; i++) {
        positions[i] = (Vec2){x ? x[first + i] : positions[i].x, y ? y[first + i] : positions[i].y};
    }
}

static void fill_chunk(void *context, uint32_t chunk, Work *work) {
    const FillJob *job = context;
    uint32_t end = MIN((chunk + 1) * RUNS_PER_CHUNK, job->runs->count);
    for (uint32_t r = chunk * RUNS_PER_CHUNK; r < end && work_poll(work, 8); r++) {
        if (job->runs->items[r].is_blank) {
            write_positions(job->state, job->poses, &job->runs->items[r]);
        }
    }
}

static bool prepare_oriented(World *world, Slot slot, const Poses *poses, uint32_t entry,
                             Work *work) {
    const OrientedShape *oriented = state_oriented(&world->state, slot);
    if (!changes_oriented(oriented, poses, entry)) {
        return true;
    }
    if (changes_shape(oriented, poses, entry)) {
        if (!state_find_shape(&world->state, poses->shape[entry])) {
            no_such_shape(poses->shape[entry], &work->error);
            return error_within(&work->error, "shape[%u]", entry);
        }
        if (oriented->shape_id == 0 && !(world_own(world, slot, COLUMN_EXTRAS, work) &&
                                         world_own_edited(world, poses->ids[entry], work))) {
            return false;
        }
    }
    return world_own(world, slot, COLUMN_ORIENTED_SHAPES, work) &&
           world_own_dynamic(world, slot, work);
}

static bool prepare_runs(World *world, const Poses *poses, const Runs *runs, bool may_blank,
                         Work *work) {
    for (uint32_t r = 0; r < runs->count && work_poll(work, runs->items[r].count); r++) {
        Run *run = &runs->items[r];
        if (!prepare_positions(world, poses, run, may_blank, work)) {
            return false;
        }
        for (uint32_t i = 0; sets_oriented(poses) && i < run->count; i++) {
            if (!prepare_oriented(world, run->slot + i, poses, run->first + i, work)) {
                return false;
            }
        }
    }
    FillJob job = {&world->state, poses, runs};
    return work_split(work, may_blank ? runs->count / RUNS_PER_CHUNK + 1 : 0, fill_chunk, &job);
}

static Slot *prepare_teleports(World *world, const Poses *poses, Work *work) {
    Slot *slots = scratch_alloc(work, poses->teleported_count, sizeof *slots);
    for (uint32_t i = 0; i < poses->teleported_count && work_poll(work, 2); i++) {
        slots[i] = state_find(&world->state, poses->teleported[i]);
        if (slots[i] == NO_SLOT) {
            no_such_body(poses->teleported[i], &work->error);
            error_within(&work->error, "teleported[%u]", i);
            return NULL;
        }
        if (!world_own(world, slots[i], COLUMN_ORIENTED_SHAPES, work)) {
            return NULL;
        }
    }
    return work_ok(work) ? slots : NULL;
}

static void commit_positions(World *world, const Poses *poses, const Run *run, bool in_bulk) {
    if (!run->is_blank) {
        write_positions(&world->state, poses, run);
    }
    for (uint32_t i = 0; !(run->is_dynamic && in_bulk) && i < run->count; i++) {
        world_mark_dirty(world, run->slot + i);
    }
}

static void commit_oriented(World *world, Slot slot, const Poses *poses, uint32_t entry) {
    State *state = &world->state;
    OrientedShape *oriented = state_oriented(state, slot);
    if (!changes_oriented(oriented, poses, entry)) {
        return;
    }
    if (changes_shape(oriented, poses, entry)) {
        if (oriented->shape_id == 0) {
            world_forget_edited(world, poses->ids[entry]);
            shape_release(oriented->shape);
            state_extras(state, slot)->own_shape = NULL;
        }
        oriented->shape_id = poses->shape[entry];
        oriented->shape = state_find_shape(state, oriented->shape_id);
    }
    if (poses->angle && poses->angle[entry] != oriented->angle) {
        oriented->angle = poses->angle[entry];
        oriented->rotation = trig_rotation(oriented->angle);
    }
    oriented->flips = flips_given(oriented, poses, entry);
    world_mark_dirty(world, slot);
}

static void commit_runs(World *world, const Poses *poses, const Runs *runs, Work *work) {
    bool in_bulk =
        (poses->x || poses->y) && dynamic_tree_prefers_bulk(&world->dynamic, poses->count);
    world->dynamic.all_moved |= in_bulk;
    for (uint32_t r = 0; r < runs->count; r++) {
        const Run *run = &runs->items[r];
        if (writes_positions(&world->state, poses, run)) {
            commit_positions(world, poses, run, in_bulk);
        }
        for (uint32_t i = 0; sets_oriented(poses) && i < run->count; i++) {
            commit_oriented(world, run->slot + i, poses, run->first + i);
        }
        work_yield(work, run->count);
    }
}

bool world_set_poses(World *world, const Poses *poses, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Runs runs;
    const Slot *teleported = NULL;
    Checkpoint checkpoint;
    checkpoint_init(&checkpoint, world, poses->count);
    bool may_blank = checkpoint.is_taken && poses->x && poses->y;
    if (find_runs(&world->state, poses, &runs, work) &&
        prepare_runs(world, poses, &runs, may_blank, work)) {
        teleported = prepare_teleports(world, poses, work);
    }
    if (teleported) {
        commit_runs(world, poses, &runs, work);
        for (uint32_t i = 0; i < poses->teleported_count; i++) {
            state_oriented(&world->state, teleported[i])->jumps++;
        }
    } else {
        checkpoint_restore(&checkpoint, world);
    }
    checkpoint_fini(&checkpoint, &world->pool);
    arena_rewind(&work->scratch, mark);
    return teleported != NULL;
}

bool world_set_position(World *world, uint32_t id, Vec2 position, Work *work) {
    Poses poses = {.count = 1, .ids = &id, .x = &position.x, .y = &position.y};
    return world_set_poses(world, &poses, work);
}

void world_restore_position(World *world, uint32_t id, Vec2 position) {
    Slot slot = state_find(&world->state, id);
    // If it has moved, that made its pages the present's own.
    if (!vec_equal(*state_position(&world->state, slot), position)) {
        *state_position(&world->state, slot) = position;
        world_mark_dirty(world, slot);
    }
}
