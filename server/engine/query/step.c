#include "query/step.h"

#include <string.h>

#include "base/search.h"
#include "query/contacts.h"
#include "world/tick.h"
#include "world/view_cache.h"

static bool find_time(const World *world, const Step *step, double *time, Error *error) {
    double newest;
    if (!world_newest_time(world, &newest)) {
        *time = step->has_time ? step->time : 0;
        return true;
    }
    *time = step->has_time ? step->time : newest + 1;
    if (*time <= newest) {
        error_set(error, ERROR_CONFLICT, "time must advance, but %.17g is not after %.17g", *time,
                  newest);
        return error_within(error, "time");
    }
    return true;
}

static uint64_t pair_key(uint32_t a, uint32_t b) {
    return (uint64_t)a << 32 | b;
}

static uint32_t find_pair(const Report *report, uint64_t key) {
    uint32_t i;
    LOWER_BOUND(i, report->count, report->pairs[i] < key);
    return i < report->count && report->pairs[i] == key ? i : report->count;
}

// A contact that is already marked has a new body, which only shares its id with one reported.
static bool is_new(const Contacts *contacts, uint32_t i) {
    return contacts->flags[i] & CONTACT_BEGAN;
}

// Both lists are in order, so one pass matches them. Which list steps on is as good as random, so
// it is computed rather than branched on.
static void match_in_order(const Report *report, const Contacts *contacts, bool *goes_on,
                           bool *was_there) {
    uint32_t i = 0;
    uint32_t old = 0;
    while (i < contacts->count && old < report->count) {
        uint64_t key = pair_key(contacts->a[i], contacts->b[i]);
        uint64_t reported = report->pairs[old];
        bool same = (key == reported) & !is_new(contacts, i);
        goes_on[old] = same;
        was_there[i] = same;
        i += key <= reported;
        old += key >= reported;
    }
}

static void match_swapped(const Report *report, const Contacts *contacts, bool *goes_on,
                          bool *was_there, Work *work) {
    for (uint32_t i = 0; i < contacts->count && work_poll(work, 4); i++) {
        uint32_t old = find_pair(report, pair_key(contacts->b[i], contacts->a[i]));
        if (old < report->count && !is_new(contacts, i)) {
            goes_on[old] = true;
            was_there[i] = true;
        }
    }
}

static bool find_events(const Report *report, Stepped *stepped, Work *work) {
    Contacts contacts = stepped->contacts;
    bool *goes_on = scratch_alloc(work, report->count, sizeof *goes_on);
    bool *was_there = scratch_alloc(work, contacts.count, sizeof *was_there);
    BodyPair *ended = result_alloc(work, report->count, sizeof *ended);
    if (!work_poll(work, contacts.count / 2)) {
        return false;
    }
    memset(goes_on, 0, report->count * sizeof *goes_on);
    memset(was_there, 0, contacts.count * sizeof *was_there);
    match_in_order(report, &contacts, goes_on, was_there);
    if (report->may_swap) {
        match_swapped(report, &contacts, goes_on, was_there, work);
    }
    for (uint32_t i = 0; i < contacts.count; i++) {
        contacts.flags[i] |= was_there[i] ? 0 : CONTACT_BEGAN;
    }
    uint32_t count = 0;
    for (uint32_t old = 0; old < report->count; old++) {
        ended[count] =
            (BodyPair){(uint32_t)(report->pairs[old] >> 32), (uint32_t)report->pairs[old]};
        count += !goes_on[old];
    }
    stepped->ended = ended;
    stepped->ended_count = count;
    return work_ok(work);
}

static bool find_contacts(World *world, const ContactOptions *options, Stepped *stepped,
                          Work *work) {
    const View *view = world_present(world, SEARCH_EVERYWHERE, work);
    if (!view) {
        return false;
    }
    const Report *report = world_report(world);
    Candidates candidates;
    candidates_init(&candidates, view, contacts_margin(view, options));
    return candidates_prepare_step(&candidates, world, work) &&
           contacts_among(&candidates, options, &stepped->contacts, work) &&
           find_events(report, stepped, work) &&
           world_prepare_report(world, stepped->contacts.count, work);
}

bool step_prepare(World *world, const Step *step, Stepped *stepped, Work *work) {
    *stepped = (Stepped){.has_contacts = step->contacts != NULL};
    ArenaMark mark = arena_mark(&work->scratch);
    bool prepared = find_time(world, step, &stepped->time, &work->error) &&
                    world_prepare_frame(world, work) &&
                    (!step->contacts || find_contacts(world, step->contacts, stepped, work));
    arena_rewind(&work->scratch, mark);
    return prepared;
}

void step_commit(World *world, const Stepped *stepped) {
    if (stepped->has_contacts) {
        const Contacts *contacts = &stepped->contacts;
        world_record_report(world, contacts->a, contacts->b, contacts->count);
    }
    world_record_frame(world, stepped->time);
}
