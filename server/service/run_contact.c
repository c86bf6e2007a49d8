// The queries that answer with contacts.
#include "query/contacts.h"
#include "query/overlap.h"
#include "service/read_query.h"
#include "service/write_result.h"

static bool answer(Call *call, Sight sight, const Probe *probe, const Contacts *contacts,
                   const PbContactOptions *options) {
    write_contacts(call->writer, contacts, options && options->packed, view_time(sight.seen));
    if (call->overlays) {
        overlays_add_contacts(call->overlays, sight, probe, contacts);
    }
    return true;
}

bool run_find_contacts(Call *call, const PbCommand *command) {
    const PbFindContacts *message = command->find_contacts;
    ContactOptions options;
    Filter filter;
    Sight sight;
    Contacts contacts;
    return read_contact_options(call, message->options, "options", &options) &&
           read_filter(call, message->filter, &filter) &&
           read_sight(call, message->at, SEARCH_EVERYWHERE, 0, &sight) &&
           query_contacts(sight.seen, &filter, &options, &contacts, call->work) &&
           answer(call, sight, NULL, &contacts, message->options);
}

bool run_test_pair(Call *call, const PbCommand *command) {
    const PbTestPair *message = command->test_pair;
    Sight sight;
    Probe a;
    Probe b;
    if (!read_sight(call, NULL, 0, 0, &sight) || !read_probe(call, message->a, "a", sight, &a) ||
        !read_probe(call, message->b, "b", sight, &b)) {
        return false;
    }
    double area = 0;
    if (message->area && !pair_area(&a.placed, &b.placed, &area, call->work)) {
        return error_at(call->error, ERROR_INVALID, "area",
                        "needs two unrotated masks of one part each, with cells of equal size");
    }
    Contacts contact;
    if (!work_ok(call->work) ||
        !query_pair(&a, &b, view_tolerance(sight.present), &contact, call->work)) {
        return false;
    }
    bool solid = !box_is_empty(a.placed.shape->box) && !box_is_empty(b.placed.shape->box);
    write_pair(call->writer, &contact, solid, area);
    if (call->overlays) {
        overlays_add_pair(call->overlays, &a, &b, &contact);
    }
    return true;
}

bool run_overlap(Call *call, const PbCommand *command) {
    const PbOverlap *message = command->overlap;
    ContactOptions options;
    Filter filter;
    Sight sight;
    Probe probe;
    Contacts contacts;
    return read_contact_options(call, message->options, "options", &options) &&
           read_filter(call, message->filter, &filter) &&
           read_sight(call, message->at, 1, 0, &sight) &&
           read_probe(call, message->probe, "probe", sight, &probe) &&
           query_overlap(sight.seen, &probe, &filter, &options, &contacts, call->work) &&
           answer(call, sight, &probe, &contacts, message->options);
}

bool run_nearest(Call *call, const PbCommand *command) {
    const PbNearest *message = command->nearest;
    Nearest nearest = {
        .count = MAX(message->count, 1),
        .max_results = limit_narrow(call->limits->results),
    };
    Filter filter;
    Sight sight;
    Probe probe;
    Contacts contacts;
    return read_size_or(message->max_distance, INFINITY, "max_distance", &nearest.max_distance,
                        call->error) &&
           read_filter(call, message->filter, &filter) &&
           read_sight(call, message->at, 1, 0, &sight) &&
           read_probe(call, message->probe, "probe", sight, &probe) &&
           query_nearest(sight.seen, &probe, &filter, &nearest, &contacts, call->work) &&
           answer(call, sight, &probe, &contacts, NULL);
}
