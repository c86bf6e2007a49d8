#include "query/ration.h"

#include <string.h>

#include "base/radix.h"

#define TICK_STEPS (UINT64_C(2) * PUSH_STEPS)
#define STEPS_PER_MOVER 1024

// What a search costs before it begins. One with less to spend is not worth making.
#define SETUP_STEPS 256

// A body with one contact gets this many times the ration of one in a pile, and one more.
#define LONER_WEIGHT 64

// The contacts of one `a`.
typedef struct ContactRun {
    uint32_t first;
    uint32_t end;
    uint32_t approximate;
} ContactRun;

uint64_t ration_budget(uint32_t movers) {
    return TICK_STEPS + (uint64_t)movers * STEPS_PER_MOVER;
}

// Moves on to the next that has an approximate contact. False if there is none.
static bool next_run(const Contacts *contacts, ContactRun *run, Work *work) {
    while (run->end < contacts->count) {
        *run = (ContactRun){run->end, run->end, 0};
        for (; run->end < contacts->count && contacts->a[run->end] == contacts->a[run->first];
             run->end++) {
            run->approximate += (contacts->flags[run->end] & CONTACT_APPROXIMATE) != 0;
        }
        if (!work_poll(work, run->end - run->first) || run->approximate > 0) {
            return work_ok(work);
        }
    }
    return false;
}

static uint64_t weight_of(ContactRun run) {
    return 1 + LONER_WEIGHT / MAX(run.approximate, 1);
}

static double push_length(const Contacts *contacts, uint32_t i) {
    return vec_length((Vec2){contacts->push_x[i], contacts->push_y[i]});
}

// The longest push first, since it may be the most wrong: it leads out of a whole terrain's box.
static Keyed *rank_contacts(const Contacts *contacts, ContactRun run, Work *work) {
    Keyed *ranked = scratch_alloc(work, run.approximate, sizeof *ranked);
    for (uint32_t i = run.first, count = 0; ranked && i < run.end; i++) {
        if (contacts->flags[i] & CONTACT_APPROXIMATE) {
            float length = (float)push_length(contacts, i);
            uint32_t bits;
            memcpy(&bits, &length, sizeof bits);
            ranked[count++] = keyed(~bits, i);
        }
    }
    return ranked && radix_sort(ranked, run.approximate, work) ? ranked : NULL;
}

// Returns the steps that it took.
static uint64_t improve(const View *view, Contacts *contacts, uint32_t i, uint32_t most_steps,
                        Work *work) {
    Body a;
    Body b;
    Separation separation;
    Site site;
    if (!view_find(view, contacts->a[i], &a) || !view_find(view, contacts->b[i], &b) ||
        !pair_separation_for(most_steps, &a.placed, &b.placed, WITHIN_OVERLAP, view_tolerance(view),
                             &separation, contacts->geometry ? &site : NULL, work)) {
        return SETUP_STEPS;
    }
    contacts->push_x[i] = separation.normal.x * separation.depth;
    contacts->push_y[i] = separation.normal.y * separation.depth;
    contacts->flags[i] &= separation.approximate ? UINT8_MAX : ~CONTACT_APPROXIMATE;
    if (contacts->geometry) {
        contacts->geometry[i] =
            (ContactGeometry){.normal = separation.normal, .depth = separation.depth, .site = site};
    }
    return SETUP_STEPS + separation.steps;
}

static void improve_run(const View *view, Contacts *contacts, ContactRun run, uint64_t ration,
                        Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    const Keyed *ranked = rank_contacts(contacts, run, work);
    for (uint32_t n = 0; n < run.approximate && ration >= SETUP_STEPS && work_ok(work); n++) {
        uint64_t steps = improve(view, contacts, keyed_value(ranked[n]),
                                 (uint32_t)MIN(ration, PUSH_STEPS), work);
        ration -= MIN(ration, steps);
    }
    arena_rewind(&work->scratch, mark);
}

bool ration_pushes(const View *view, uint64_t budget, Contacts *contacts, Work *work) {
    uint64_t weights = 0;
    for (ContactRun run = {0}; next_run(contacts, &run, work);) {
        weights += weight_of(run);
    }
    for (ContactRun run = {0}; weights > 0 && next_run(contacts, &run, work);) {
        improve_run(view, contacts, run, budget * weight_of(run) / weights, work);
    }
    return work_ok(work);
}
