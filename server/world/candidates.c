#include "world/candidates.h"

#include <assert.h>

#include "index/join.h"
#include "index/walk.h"
#include "world/world_private.h"

// Bodies are read this many pairs ahead of their tests, so that the waits for memory overlap.
#define BATCH 32

#define PAIRS_AHEAD 8

#define CONTINUOUS_PER_CHUNK 512

typedef struct Gatherer {
    const Candidates *candidates;
    CandidateVisitor *visit;
    void *context;
    bool second_is_settled; // the second slot of each pair comes from the scenery's tree
    uint32_t count;
    Candidate batch[BATCH];
} Gatherer;

void candidates_init(Candidates *candidates, const View *view, double margin) {
    assert(view->loose && "the view was opened for no searches");
    *candidates = (Candidates){.view = view, .margin = margin, .chunks = join_chunks(view->loose)};
}

static Vec2 start_of(const Candidates *candidates, Slot slot) {
    const State *state = candidates->view->state;
    bool has_path = state_shares_path(state, candidates->last, slot);
    return *state_position(has_path ? candidates->last : state, slot);
}

bool candidates_add_paths(Candidates *candidates, World *world, Work *work) {
    const State *state = &world->state;
    const Frame *last = history_newest(&world->shared.history);
    if (!last || state->continuous_count == 0) {
        return true;
    }
    const Tree *tree = &world->tracker.tree;
    Slot *continuous = work_keep(work, state->continuous_count, sizeof *continuous);
    ArenaMark mark = arena_mark(&work->scratch);
    TreeEntry *entries = work_take(work, tree->count, sizeof *entries);
    candidates->last = &last->state;
    for (uint32_t place = 0; place < tree->count && work_poll(work, 1); place++) {
        Slot slot = tree->items[place];
        entries[place] = (TreeEntry){row_get(tree->levels[0], place), slot};
        if (slot == NO_ITEM) {
            continue;
        }
        Bounds start =
            bounds_at(row_get(world->tracker.extents, place), start_of(candidates, slot));
        entries[place].bounds = bounds_union(entries[place].bounds, start);
        if (state_traits(state, slot)->continuous) {
            continuous[candidates->continuous_count++] = slot;
        }
    }
    bool built = work_ok(work) &&
                 tree_build(&world->paths, entries, NULL, tree->count, 0, world->budget, work);
    arena_rewind(&work->scratch, mark);
    candidates->paths = &world->paths;
    candidates->continuous = continuous;
    candidates->chunks +=
        (candidates->continuous_count + CONTINUOUS_PER_CHUNK - 1) / CONTINUOUS_PER_CHUNK;
    return built;
}

static void flush(Gatherer *gatherer, Work *work) {
    if (gatherer->count > 0 && work_poll(work, gatherer->count)) {
        gatherer->visit(gatherer->context, gatherer->batch, gatherer->count, work);
    }
    gatherer->count = 0;
}

static inline bool may_collide(const Rules *rules, const Traits *a, const Traits *b) {
    return (rules->met[a->layer] >> b->layer & 1) && !(a->fixed && b->fixed) &&
           (a->group == 0 || a->group != b->group);
}

static inline uint64_t precedence(const Traits *traits) {
    return (uint64_t)traits->fixed << 32 | traits->id;
}

// Pairs with a continuous body are found along its path, if it has one, and others where they
// stand.
static inline void offer(Gatherer *gatherer, Slot first, Slot second, bool on_paths, Work *work) {
    const Candidates *candidates = gatherer->candidates;
    const View *view = candidates->view;
    const Traits *a = state_traits(view->state, first);
    const Traits *b = state_traits(view->state, second);
    if (!may_collide(view->rules, a, b) ||
        (gatherer->second_is_settled && !view_is_settled(view, second)) ||
        (!on_paths && candidates->last && (a->continuous || b->continuous))) {
        return;
    }
    Slot swap = (first ^ second) & (0 - (uint32_t)(precedence(a) > precedence(b)));
    Candidate *candidate = &gatherer->batch[gatherer->count++];
    view_read(view, first ^ swap, &candidate->a);
    view_read(view, second ^ swap, &candidate->b);
    shape_prefetch(candidate->a.placed.shape);
    shape_prefetch(candidate->b.placed.shape);
    candidate->has_paths = on_paths;
    if (on_paths) {
        candidate->start_a = start_of(candidates, first ^ swap);
        candidate->start_b = start_of(candidates, second ^ swap);
    }
    if (gatherer->count == BATCH) {
        flush(gatherer, work);
    }
}

static void offer_pairs(void *context, const ItemPair *pairs, uint32_t count, Work *work) {
    Gatherer *gatherer = context;
    const State *state = gatherer->candidates->view->state;
    for (uint32_t i = 0; i < count + PAIRS_AHEAD; i++) {
        if (i < count) {
            state_prefetch(state, pairs[i].a);
            state_prefetch(state, pairs[i].b);
        }
        if (i >= PAIRS_AHEAD) {
            offer(gatherer, pairs[i - PAIRS_AHEAD].a, pairs[i - PAIRS_AHEAD].b, false, work);
        }
    }
    work_spend(work, count);
}

static void gather_standing(Gatherer *gatherer, uint32_t chunk, Work *work) {
    const View *view = gatherer->candidates->view;
    Join join = {view->loose, view->loose, gatherer->candidates->margin, offer_pairs, gatherer};
    gatherer->second_is_settled = false;
    join_run(&join, chunk, work);
    if (view->settled) {
        gatherer->second_is_settled = true;
        join.b = view->settled;
        join_run(&join, chunk, work);
    }
}

// Wherever two bodies meet, this one is on its path, and the other is within its stretched box.
static void gather_along_path(Gatherer *gatherer, Slot slot, Work *work) {
    const Candidates *candidates = gatherer->candidates;
    const View *view = candidates->view;
    Placed placed;
    view_place(view, slot, &placed);
    Vec2 end = placed.transform.position;
    placed.transform.position = start_of(candidates, slot);
    Walk walk;
    walk_init_along(&walk, box_grow(placed_box(&placed), candidates->margin),
                    vec_sub(end, placed.transform.position), work);
    const Tree *trees[] = {candidates->paths, view->settled};
    for (uint32_t i = 0; i < COUNT_OF(trees); i++) {
        gatherer->second_is_settled = trees[i] == view->settled;
        walk_start(&walk, trees[i]);
        for (Slot other; (other = walk_next(&walk, 1)) != NO_ITEM && work_poll(work, 2);) {
            // Two continuous bodies find each other, and one finds itself.
            if (other > slot || !state_traits(view->state, other)->continuous) {
                offer(gatherer, slot, other, true, work);
            }
        }
    }
    work_spend(work, walk.entered);
}

void candidates_visit(const Candidates *candidates, uint32_t chunk, CandidateVisitor *visit,
                      void *context, Work *work) {
    Gatherer gatherer;
    gatherer.candidates = candidates;
    gatherer.visit = visit;
    gatherer.context = context;
    gatherer.count = 0;
    uint32_t standing = join_chunks(candidates->view->loose);
    if (chunk < standing) {
        gather_standing(&gatherer, chunk, work);
    } else {
        uint32_t first = (chunk - standing) * CONTINUOUS_PER_CHUNK;
        uint32_t end = MIN(first + CONTINUOUS_PER_CHUNK, candidates->continuous_count);
        for (uint32_t i = first; i < end && work_ok(work); i++) {
            gather_along_path(&gatherer, candidates->continuous[i], work);
        }
    }
    flush(&gatherer, work);
}
