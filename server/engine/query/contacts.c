// The narrowphase over the broadphase's pairs. Chunks run in parallel, each into its own blocks,
// and one sort orders them, so the answer depends neither on the trees nor on the threads.
#include "query/contacts.h"

#include "base/radix.h"
#include "query/ration.h"

#define BLOCK_SIZE 128
#define CONTACTS_PER_CHUNK 4096

// A pair's points are prefetched this many pairs before it is tested.
#define PAIRS_AHEAD 3

typedef struct Found {
    Vec2 push;
    uint32_t a;
    uint32_t b;
    uint8_t flags;
} Found;

typedef struct ContactBlock ContactBlock;

struct ContactBlock {
    ContactBlock *next;
    uint32_t count;
    Found found[BLOCK_SIZE];
    ContactGeometry geometry[]; // as many, with DETAIL_FULL
};

typedef struct NarrowphaseJob {
    const Candidates *candidates;
    ContactOptions options;
    double tolerance;
    ContactBlock **blocks; // a list for each chunk
    atomic_size_t filled;  // contacts in the blocks that are full, so that a flood stops early
    uint32_t steps_each;   // what one search for a push may take
    uint64_t budget;       // and all of them; past it, the job is given up
    _Atomic uint64_t spent;
} NarrowphaseJob;

typedef struct ContactChunk {
    NarrowphaseJob *job;
    ContactBlock *blocks; // the one being filled is first
} ContactChunk;

static bool is_overspent(const NarrowphaseJob *job) {
    return atomic_load_explicit(&job->spent, memory_order_relaxed) > job->budget;
}

// `geometry` is NULL unless it is wanted, here and below.
static bool test_discrete(NarrowphaseJob *job, const Candidate *pair, Found *found,
                          ContactGeometry *geometry, Work *work) {
    const Placed *a = &pair->a;
    const Placed *b = &pair->b;
    if (job->options.detail == DETAIL_PAIRS) {
        return pair_meets(a, b, job->options.within, job->tolerance, work);
    }
    Separation separation;
    if (!pair_separation_for(job->steps_each, a, b, job->options.within, job->tolerance,
                             &separation, geometry ? &geometry->site : NULL, work)) {
        return false;
    }
    if (separation.steps > 0) {
        atomic_fetch_add_explicit(&job->spent, separation.steps, memory_order_relaxed);
    }
    found->push = vec_scale(separation.normal, separation.depth);
    found->flags |= separation.approximate ? CONTACT_APPROXIMATE : 0;
    if (geometry) {
        geometry->normal = separation.normal;
        geometry->depth = separation.depth;
        geometry->distance = separation.distance;
        geometry->fraction = 0;
    }
    return true;
}

// Whether they were apart at the start of the tick, and met during it.
static bool test_continuous(const NarrowphaseJob *job, const Candidate *pair, Found *found,
                            ContactGeometry *geometry, Work *work) {
    Placed a = pair->a;
    Placed b = pair->b;
    Vec2 travel_b = vec_sub(b.transform.position, pair->start_b);
    Vec2 closing = vec_sub(vec_sub(a.transform.position, pair->start_a), travel_b);
    a.transform.position = pair->start_a;
    b.transform.position = pair->start_b;
    Impact impact;
    if (vec_is_zero(closing) ||
        !pair_cast(&a, closing, &b, job->tolerance, &impact, geometry ? &geometry->site : NULL,
                   work) ||
        impact.inside) {
        return false;
    }
    if (job->options.detail == DETAIL_PAIRS) {
        return true;
    }
    found->flags |= CONTACT_SWEPT;
    found->push = vec_scale(closing, impact.fraction - 1);
    if (pair_meets(&a, &b, 0, job->tolerance, work)) {
        found->push = vec_scale(impact.normal, vec_dot(found->push, impact.normal));
    }
    if (geometry) {
        geometry->normal = impact.normal;
        geometry->depth = vec_length(found->push);
        geometry->distance = 0;
        geometry->fraction = impact.fraction;
        geometry->site.point = vec_advance(geometry->site.point, travel_b, impact.fraction);
    }
    return true;
}

static ContactBlock *block_with_room(ContactChunk *chunk, Work *work) {
    NarrowphaseJob *job = chunk->job;
    if (LIKELY(chunk->blocks && chunk->blocks->count < BLOCK_SIZE)) {
        return chunk->blocks;
    }
    if (chunk->blocks && !results_fit(atomic_fetch_add(&job->filled, BLOCK_SIZE) + BLOCK_SIZE,
                                      job->options.max_results, work)) {
        return NULL;
    }
    size_t geometry = job->options.detail == DETAIL_FULL ? BLOCK_SIZE * sizeof(ContactGeometry) : 0;
    ContactBlock *block = result_alloc(work, 1, sizeof *block + geometry);
    if (block) {
        block->next = chunk->blocks;
        block->count = 0;
        chunk->blocks = block;
    }
    return block;
}

static void test_candidates(void *context, const Candidate *candidates, uint32_t count,
                            Work *work) {
    ContactChunk *chunk = context;
    NarrowphaseJob *job = chunk->job;
    for (uint32_t i = 0; i < count && !is_overspent(job); i++) {
        const Candidate *pair = &candidates[i];
        if (i + PAIRS_AHEAD < count) {
            shape_prefetch_points(pair[PAIRS_AHEAD].a.shape);
            shape_prefetch_points(pair[PAIRS_AHEAD].b.shape);
        }
        ContactBlock *block = block_with_room(chunk, work);
        if (!block) {
            return;
        }
        Found *found = &block->found[block->count];
        ContactGeometry *geometry =
            job->options.detail == DETAIL_FULL ? &block->geometry[block->count] : NULL;
        found->a = pair->id_a;
        found->b = pair->id_b;
        found->flags = pair->sensor * CONTACT_SENSOR + pair->removed * CONTACT_REMOVED +
                       pair->newborn * CONTACT_BEGAN;
        block->count += (pair->has_paths && test_continuous(job, pair, found, geometry, work)) ||
                        test_discrete(job, pair, found, geometry, work);
    }
    work_spend(work, 8 * count);
}

static void run_chunk(void *context, uint32_t index, Work *work) {
    ContactChunk chunk = {.job = context};
    candidates_visit(chunk.job->candidates, index, test_candidates, &chunk, work);
    chunk.job->blocks[index] = chunk.blocks;
}

// Contact n is entry n % BLOCK_SIZE of block n / BLOCK_SIZE.
typedef struct ContactSort {
    const ContactBlock **blocks;
    Keyed *by_a; // the contacts' numbers
    uint32_t count;
    Contacts contacts;
} ContactSort;

static const Found *found_at(const ContactSort *sorted, uint32_t number) {
    return &sorted->blocks[number / BLOCK_SIZE]->found[number % BLOCK_SIZE];
}

static bool sort_by_a(ContactSort *sorted, const NarrowphaseJob *job, Work *work) {
    size_t blocks = 0;
    size_t count = 0;
    for (uint32_t chunk = 0; chunk < job->candidates->chunks; chunk++) {
        for (const ContactBlock *block = job->blocks[chunk]; block; block = block->next) {
            blocks++;
            count += block->count;
        }
    }
    if (!results_fit(count, job->options.max_results, work)) {
        return false;
    }
    *sorted = (ContactSort){.blocks = scratch_alloc(work, blocks, sizeof(ContactBlock *)),
                            .by_a = scratch_alloc(work, count, sizeof *sorted->by_a)};
    uint32_t index = 0;
    for (uint32_t chunk = 0; chunk < job->candidates->chunks && work_ok(work); chunk++) {
        for (const ContactBlock *block = job->blocks[chunk]; block; block = block->next, index++) {
            Keyed *keys = sorted->by_a + sorted->count;
            for (uint32_t i = 0; i < block->count; i++) {
                keys[i] = keyed(block->found[i].a, index * BLOCK_SIZE + i);
            }
            sorted->blocks[index] = block;
            sorted->count += block->count;
            work_spend(work, BLOCK_SIZE / 4);
        }
    }
    return radix_sort(sorted->by_a, sorted->count, work) &&
           contacts_init(&sorted->contacts, sorted->count, job->options.detail, work);
}

// The first place from `place` on where the contacts of one `a` begin.
static uint32_t next_group(const ContactSort *sorted, uint32_t place) {
    const Keyed *keys = sorted->by_a;
    while (place > 0 && place < sorted->count &&
           keyed_key(keys[place]) == keyed_key(keys[place - 1])) {
        place++;
    }
    return MIN(place, sorted->count);
}

static void copy_out(const ContactSort *sorted, const Keyed *numbers, uint32_t first,
                     uint32_t end) {
    Contacts out = sorted->contacts;
    for (uint32_t place = first; place < end; place++) {
        uint32_t number = keyed_value(numbers[place - first]);
        const Found *found = found_at(sorted, number);
        out.a[place] = found->a;
        out.b[place] = found->b;
        out.flags[place] = found->flags;
        if (out.push_x) {
            out.push_x[place] = found->push.x;
            out.push_y[place] = found->push.y;
        }
        if (out.geometry) {
            out.geometry[place] =
                sorted->blocks[number / BLOCK_SIZE]->geometry[number % BLOCK_SIZE];
        }
    }
}

// Puts the contacts of each `a` in order of b, and all of them in their places.
static void deliver_chunk(void *context, uint32_t chunk, Work *work) {
    const ContactSort *sorted = context;
    uint32_t first = next_group(sorted, chunk * CONTACTS_PER_CHUNK);
    uint32_t end = next_group(sorted, (chunk + 1) * CONTACTS_PER_CHUNK);
    ArenaMark mark = arena_mark(&work->scratch);
    Keyed *by_b = scratch_alloc(work, end - first, sizeof *by_b);
    if (!work_poll(work, MIN(sorted->count, CONTACTS_PER_CHUNK))) {
        return;
    }
    for (uint32_t place = first; place < end; place++) {
        uint32_t number = keyed_value(sorted->by_a[place]);
        by_b[place - first] = keyed(found_at(sorted, number)->b, number);
    }
    for (uint32_t group = first, next; group < end; group = next) {
        next = next_group(sorted, group + 1);
        if (next - group > 1 && !radix_sort(by_b + (group - first), next - group, work)) {
            return;
        }
    }
    copy_out(sorted, by_b, first, end);
    arena_rewind(&work->scratch, mark);
}

double contacts_margin(const View *view, const ContactOptions *options) {
    return options->within >= 0 ? options->within + view_tolerance(view) : 0;
}

bool contacts_among(const Candidates *candidates, const ContactOptions *options, Contacts *contacts,
                    Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    NarrowphaseJob job = {.candidates = candidates,
                          .options = *options,
                          .tolerance = view_tolerance(candidates->view),
                          .steps_each = PUSH_STEPS,
                          .budget = ration_budget(candidates->movers),
                          .blocks =
                              scratch_alloc(work, candidates->chunks, sizeof(ContactBlock *))};
    ContactSort sorted = {0};
    bool found = work_split(work, candidates->chunks, run_chunk, &job);
    bool is_rationed = found && is_overspent(&job);
    if (is_rationed) {
        job.steps_each = 0;
        job.spent = 0;
        job.filled = 0;
        found = work_split(work, candidates->chunks, run_chunk, &job);
    }
    found =
        found && sort_by_a(&sorted, &job, work) &&
        work_split(work, sorted.count / CONTACTS_PER_CHUNK + 1, deliver_chunk, &sorted) &&
        (!is_rationed || ration_pushes(candidates->view, job.budget / 2, &sorted.contacts, work));
    *contacts = sorted.contacts;
    arena_rewind(&work->scratch, mark);
    return found;
}

static bool admits(const void *context, const Body *a, const Body *b) {
    const Filter *filter = context;
    uint64_t layers = UINT64_C(1) << a->layer | UINT64_C(1) << b->layer;
    return (filter->layers == 0 || (filter->layers & layers)) && !filter_ignores(filter, a) &&
           !filter_ignores(filter, b);
}

bool query_contacts(const View *view, const Filter *filter, const ContactOptions *options,
                    Contacts *contacts, Work *work) {
    Candidates candidates;
    candidates_init(&candidates, view, contacts_margin(view, options));
    candidates.admits = admits;
    candidates.admits_context = filter;
    return contacts_among(&candidates, options, contacts, work);
}
