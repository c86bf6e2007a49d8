#include "world/candidates.h"

#include <assert.h>

#include "index/kinetic.h"
#include "index/walk.h"
#include "world/world_private.h"

// Prefetching is staged, so that cache misses overlap: a pair's records this many pairs before they
// are read, and their shapes up to a batch before they are tested.
#define PAIRS_AHEAD 8
#define BATCH 32

#define CONTINUOUS_PER_CHUNK 512

typedef struct PairBatch {
    const Candidates *candidates;
    CandidateVisitor *visit;
    void *context;
    bool second_is_static; // the second slot of each pair comes from the static tree
    uint32_t count;
    Candidate pairs[BATCH];
} PairBatch;

void candidates_init(Candidates *candidates, const View *view, double margin) {
    assert(view->dynamic_tree && "the view was not opened to be searched everywhere");
    *candidates = (Candidates){.view = view,
                               .margin = margin,
                               .movers = state_body_count(view->state) - view->state->fixed_count,
                               .chunks = join_chunks(view->dynamic_tree),
                               .newborn = UINT64_MAX};
}

static Vec2 start_of(const Candidates *candidates, Slot slot) {
    const State *state = candidates->view->state;
    bool has_path = state_shares_path(state, candidates->last, slot);
    return *state_position(has_path ? candidates->last : state, slot);
}

bool candidates_prepare_step(Candidates *candidates, World *world, Work *work) {
    const State *state = &world->state;
    const Frame *last = history_newest(&world->shared.history);
    candidates->newborn = world->report.births;
    if (!last || state->continuous_count == 0) {
        return true;
    }
    const Tree *tree = &world->dynamic.tree;
    uint32_t *continuous = result_alloc(work, state->continuous_count, sizeof *continuous);
    ArenaMark mark = arena_mark(&work->scratch);
    TreeEntry *entries = scratch_alloc(work, tree->count, sizeof *entries);
    candidates->last = &last->state;
    for (uint32_t place = 0; place < tree->count && work_poll(work, 1); place++) {
        entries[place] = tree_get(tree, place);
        Slot slot = entries[place].item;
        if (slot == NO_ITEM) {
            continue;
        }
        entries[place].bounds =
            bounds_at(row_get(world->dynamic.extents, place), start_of(candidates, slot), tree);
        if (state_props(state, slot)->continuous) {
            continuous[candidates->continuous_count++] = place;
        }
    }
    world->starts.origin = tree->origin;
    bool built = work_ok(work) &&
                 tree_reserve(&world->starts, tree->capacity, world->budget, &work->error) &&
                 tree_build(&world->starts, entries, NULL, tree->count, work);
    arena_rewind(&work->scratch, mark);
    candidates->starts = &world->starts;
    candidates->continuous = continuous;
    candidates->chunks +=
        (candidates->continuous_count + CONTINUOUS_PER_CHUNK - 1) / CONTINUOUS_PER_CHUNK;
    return built;
}

static void flush(PairBatch *batch, Work *work) {
    if (batch->count > 0 && work_poll(work, batch->count)) {
        batch->visit(batch->context, batch->pairs, batch->count, work);
    }
    batch->count = 0;
}

static inline bool may_collide(const Rules *rules, const BodyProps *a, const BodyProps *b) {
    return (rules->met[a->layer] >> b->layer & 1) && !(a->fixed && b->fixed) &&
           (a->group == 0 || a->group != b->group);
}

NEVER_INLINE static bool passes_filter(const Candidates *candidates, Slot first, Slot second) {
    Body a;
    Body b;
    view_read(candidates->view, first, &a);
    view_read(candidates->view, second, &b);
    return candidates->admits(candidates->admits_context, &a, &b);
}

static inline uint64_t precedence(const BodyProps *props) {
    return (uint64_t)props->fixed << 32 | props->id;
}

// Returns the candidate, with no paths, if it makes one. There must be room in the batch.
static ALWAYS_INLINE Candidate *offer(PairBatch *batch, const BodyRecord pair[2]) {
    const Candidates *candidates = batch->candidates;
    const View *view = candidates->view;
    const BodyProps *first = pair[0].props;
    const BodyProps *second = pair[1].props;
    if (!may_collide(view->rules, first, second) ||
        (batch->second_is_static && !view_is_static(view, pair[1].slot)) ||
        (candidates->admits && !passes_filter(candidates, pair[0].slot, pair[1].slot))) {
        return NULL;
    }
    Candidate *candidate = &batch->pairs[batch->count++];
    candidate->sensor = first->sensor | second->sensor;
    candidate->newborn =
        MAX((uint64_t)first->birth, (uint64_t)second->birth) >= candidates->newborn;
    candidate->removed = view_is_removed(view, pair[0].slot) || view_is_removed(view, pair[1].slot);
    candidate->has_paths = false;
    bool swap = precedence(first) > precedence(second);
    const BodyRecord *a = &pair[swap];
    const BodyRecord *b = &pair[!swap];
    candidate->id_a = a->props->id;
    candidate->id_b = b->props->id;
    record_place(a, view, &candidate->a);
    record_place(b, view, &candidate->b);
    shape_prefetch(candidate->a.shape);
    shape_prefetch(candidate->b.shape);
    return candidate;
}

static void offer_discrete(void *context, const ItemPair *pairs, uint32_t count, Work *work) {
    PairBatch *batch = context;
    const View *view = batch->candidates->view;
    bool has_paths = batch->candidates->last != NULL;
    BodyRecord ahead[PAIRS_AHEAD][2];
    for (uint32_t i = 0; i < count + PAIRS_AHEAD; i++) {
        BodyRecord *pair = ahead[i % PAIRS_AHEAD];
        // A continuous body finds its own pairs, along its path.
        if (i >= PAIRS_AHEAD &&
            !(has_paths && (pair[0].props->continuous || pair[1].props->continuous)) &&
            offer(batch, pair) && batch->count == BATCH) {
            flush(batch, work);
        }
        if (i < count) {
            pair[0] = view_fetch_record(view, pairs[i].a);
            pair[1] = view_fetch_record(view, pairs[i].b);
        }
    }
    work_spend(work, count);
}

static void offer_swept(PairBatch *batch, Slot first, Slot second, Work *work) {
    const Candidates *candidates = batch->candidates;
    BodyRecord pair[] = {view_record(candidates->view, first),
                         view_record(candidates->view, second)};
    Candidate *candidate = offer(batch, pair);
    if (candidate) {
        bool swapped = candidate->id_a != pair[0].props->id;
        candidate->has_paths = true;
        candidate->start_a = start_of(candidates, swapped ? second : first);
        candidate->start_b = start_of(candidates, swapped ? first : second);
    }
    if (batch->count == BATCH) {
        flush(batch, work);
    }
}

// Fills in those of the dynamic tree's categories. False if they all may pair with each other.
static bool find_partners(const View *view, Categories partners[CATEGORY_COUNT]) {
    Categories present = tree_all_contents(view->dynamic_tree);
    bool is_choosy = false;
    for (Categories left = present; left; left &= left - 1) {
        uint32_t category = (uint32_t)__builtin_ctzll(left);
        uint64_t layers = 0;
        for (uint32_t layer = category % CATEGORY_LAYERS; layer < view->rules->layer_count;
             layer += CATEGORY_LAYERS) {
            layers |= view->rules->met[layer];
        }
        partners[category] = categories_of(view, (Kinds){layers, true, true});
        is_choosy |= (present & ~partners[category]) != 0;
    }
    return is_choosy;
}

static void gather_discrete(PairBatch *batch, uint32_t chunk, Work *work) {
    const View *view = batch->candidates->view;
    Categories partners[CATEGORY_COUNT];
    Join join = {view->dynamic_tree, batch->candidates->margin, offer_discrete, batch,
                 find_partners(view, partners) ? partners : NULL};
    batch->second_is_static = false;
    join_within(&join, chunk, work);
    batch->second_is_static = true;
    join_between(&join, view->static_tree, chunk, work);
}

// Two continuous bodies find each other, and one finds itself.
static void offer_moving(void *context, const ItemPair *pairs, uint32_t count, Work *work) {
    PairBatch *batch = context;
    for (const ItemPair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->b > pair->a ||
            !state_props(batch->candidates->view->state, pair->b)->continuous) {
            offer_swept(batch, pair->a, pair->b, work);
        }
    }
}

// Follows a continuous body's box along its path, among the other movers and the static tree.
static void gather_along_path(PairBatch *batch, uint32_t place, Work *work) {
    const Candidates *candidates = batch->candidates;
    const View *view = candidates->view;
    Slot slot = view->dynamic_tree->items[place];
    uint64_t layers = view_layers_met(view, state_props(view->state, slot)->layer);
    Categories wanted = categories_of(view, (Kinds){layers, true, true});
    batch->second_is_static = false;
    join_moving(&(Join){view->dynamic_tree, candidates->margin, offer_moving, batch, NULL},
                candidates->starts, place, wanted, work);

    Placed placed;
    view_place(view, slot, &placed);
    Vec2 end = placed.transform.position;
    placed.transform.position = start_of(candidates, slot);
    TreeWalk walk;
    walk_init_along(&walk, box_grow(placed_box(&placed), candidates->margin),
                    vec_sub(end, placed.transform.position), wanted, work);
    batch->second_is_static = true;
    if (walk_start(&walk, view->static_tree)) {
        for (Slot other; (other = walk_next(&walk, 1)) != NO_ITEM && work_poll(work, 2);) {
            offer_swept(batch, slot, other, work);
        }
    }
    work_spend(work, walk.entered);
}

void candidates_visit(const Candidates *candidates, uint32_t chunk, CandidateVisitor *visit,
                      void *context, Work *work) {
    PairBatch batch;
    batch.candidates = candidates;
    batch.visit = visit;
    batch.context = context;
    batch.count = 0;
    uint32_t discrete = join_chunks(candidates->view->dynamic_tree);
    if (chunk < discrete) {
        gather_discrete(&batch, chunk, work);
    } else {
        uint32_t first = (chunk - discrete) * CONTINUOUS_PER_CHUNK;
        uint32_t end = MIN(first + CONTINUOUS_PER_CHUNK, candidates->continuous_count);
        for (uint32_t i = first; i < end && work_ok(work); i++) {
            gather_along_path(&batch, candidates->continuous[i], work);
        }
    }
    flush(&batch, work);
}
