#include "step_log.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define PACKED_BEGAN 2 // in PackedContacts.flags

// For a game that has stopped asking for contacts.
#define MAX_REMOVED_BYTES ((size_t)1 << 18)

typedef struct KnownPair {
    CollideBodyPair pair;
    bool is_broken; // by the removal of one of its bodies, which may have come back
    bool lasts;
} KnownPair;

void step_log_fini(StepLog *steps) {
    vector_fini(&steps->a);
    vector_fini(&steps->b);
    vector_fini(&steps->removed);
    slab_fini(&steps->events);
}

static double repeat_time(const StepLog *steps) {
    return nextafter(steps->frame_time, INFINITY);
}

double step_log_count(StepLog *steps, bool is_given, double *time) {
    if (!is_given) {
        *time = steps->has_counted ? steps->counted + 1 : 0;
    }
    bool repeats = steps->may_repeat && steps->has_counted && *time == steps->time;
    // The server will refuse any other.
    if (isfinite(*time) && (!steps->has_counted || *time > steps->counted)) {
        steps->has_counted = true;
        steps->counted = *time;
    }
    return repeats ? repeat_time(steps) : *time;
}

void step_log_forget_frames(StepLog *steps) {
    steps->has_frame = steps->may_repeat = steps->missed_events = false;
    steps->a.size = steps->b.size = 0;
}

void step_log_rewind(StepLog *steps) {
    steps->has_counted = steps->has_time;
    steps->counted = steps->time;
}

void step_log_resume(StepLog *steps, bool has_frame, double newest_time) {
    if (has_frame && !(steps->has_frame && newest_time == steps->frame_time)) {
        bool was_repeat = steps->may_repeat && newest_time == repeat_time(steps);
        steps->time = was_repeat ? steps->time : newest_time;
        steps->frame_time = newest_time;
        steps->has_time = steps->has_frame = true;
        steps->may_repeat = steps->missed_events = true;
    }
    step_log_rewind(steps);
}

void step_log_note_removals(StepLog *steps, const uint32_t *ids, size_t count) {
    if (steps->a.size > 0 && !steps->has_lost_track) {
        steps->has_lost_track = steps->removed.size > MAX_REMOVED_BYTES ||
                                !vector_append(&steps->removed, ids, count * sizeof *ids);
    }
}

static int compare_ids(const void *left, const void *right) {
    uint32_t l = *(const uint32_t *)left;
    uint32_t r = *(const uint32_t *)right;
    return (l > r) - (l < r);
}

// `removed` must have been sorted.
static bool was_removed(const StepLog *steps, uint32_t id) {
    size_t count = steps->removed.size / sizeof id;
    return steps->has_lost_track ||
           (count > 0 && bsearch(&id, steps->removed.data, count, sizeof id, compare_ids));
}

// A pair changes its order when one of its bodies becomes fixed, and is still the same pair.
static int compare_unordered(const void *left, const void *right) {
    const CollideBodyPair *l = left;
    const CollideBodyPair *r = right;
    uint64_t first = (uint64_t)MIN(l->a, l->b) << 32 | MAX(l->a, l->b);
    uint64_t second = (uint64_t)MIN(r->a, r->b) << 32 | MAX(r->a, r->b);
    return (first > second) - (first < second);
}

static int compare_ended(const void *left, const void *right) {
    const CollideBodyPair *l = *(CollideBodyPair *const *)left;
    const CollideBodyPair *r = *(CollideBodyPair *const *)right;
    return l->a != r->a ? (l->a > r->a) - (l->a < r->a) : (l->b > r->b) - (l->b < r->b);
}

static KnownPair *find_pair(KnownPair *known, size_t count, uint32_t a, uint32_t b) {
    KnownPair key = {.pair = {.a = a, .b = b}};
    return bsearch(&key, known, count, sizeof key, compare_unordered);
}

// For a pair that is in contact now.
static bool note_lasting(KnownPair *pair) {
    return pair && (pair->lasts = !pair->is_broken);
}

// Makes `began` and `ended` compare with the last step that was answered.
static bool restate_events(StepLog *steps, CollideStepped *stepped) {
    size_t count = steps->a.size / sizeof(uint32_t);
    slab_reset(&steps->events);
    KnownPair *known = slab_take(&steps->events, count * sizeof *known);
    CollideBodyPair **ended = slab_take(&steps->events, count * sizeof(CollideBodyPair *));
    if (!known || !ended) {
        return false;
    }
    if (steps->removed.size > 0) {
        qsort(steps->removed.data, steps->removed.size / sizeof(uint32_t), sizeof(uint32_t),
              compare_ids);
    }
    for (size_t i = 0; i < count; i++) {
        known[i] = (KnownPair){.pair = COLLIDE__V1__BODY_PAIR__INIT};
        known[i].pair.a = ((uint32_t *)steps->a.data)[i];
        known[i].pair.b = ((uint32_t *)steps->b.data)[i];
        known[i].is_broken =
            was_removed(steps, known[i].pair.a) || was_removed(steps, known[i].pair.b);
    }
    qsort(known, count, sizeof *known, compare_unordered);

    for (size_t i = 0; i < stepped->contacts->n_contacts; i++) {
        CollideContact *contact = stepped->contacts->contacts[i];
        contact->began = !note_lasting(find_pair(known, count, contact->a, contact->b));
    }
    CollidePackedContacts *packed = stepped->contacts->packed;
    for (size_t i = 0; packed && i < MIN(MIN(packed->n_a, packed->n_b), packed->flags.len); i++) {
        bool lasts = note_lasting(find_pair(known, count, packed->a[i], packed->b[i]));
        uint8_t *flags = &packed->flags.data[i];
        *flags = (uint8_t)(lasts ? *flags & ~PACKED_BEGAN : *flags | PACKED_BEGAN);
    }
    stepped->ended = ended;
    stepped->n_ended = 0;
    for (size_t i = 0; i < count; i++) {
        if (!known[i].lasts) {
            ended[stepped->n_ended++] = &known[i].pair;
        }
    }
    qsort(ended, stepped->n_ended, sizeof(CollideBodyPair *), compare_ended);
    return true;
}

static bool remember_pairs(StepLog *steps, const CollideContacts *contacts) {
    const CollidePackedContacts *packed = contacts->packed;
    size_t count = packed ? MIN(packed->n_a, packed->n_b) : contacts->n_contacts;
    size_t size = count * sizeof(uint32_t);
    steps->a.size = steps->b.size = 0;
    uint32_t *a = vector_reserve(&steps->a, size);
    uint32_t *b = vector_reserve(&steps->b, size);
    if (!a || !b) {
        return false;
    }
    if (packed) {
        return vector_append(&steps->a, packed->a, size) &&
               vector_append(&steps->b, packed->b, size);
    }
    for (size_t i = 0; i < count; i++) {
        a[i] = contacts->contacts[i]->a;
        b[i] = contacts->contacts[i]->b;
    }
    steps->a.size = steps->b.size = size;
    return true;
}

bool step_log_take_answer(StepLog *steps, double time, CollideStepped *stepped) {
    steps->has_time = steps->has_frame = true;
    steps->frame_time = stepped->time;
    steps->time = stepped->time = time == stepped->time ? stepped->time : time;
    steps->may_repeat = false;
    if (!stepped->contacts || !steps->keeps_pairs) {
        return true;
    }
    if (steps->missed_events && !restate_events(steps, stepped)) {
        return false;
    }
    steps->missed_events = steps->has_lost_track = false;
    steps->removed.size = 0;
    return remember_pairs(steps, stepped->contacts);
}
