// The queries that answer with contacts.
#include "command/read_query.h"
#include "message/write_result.h"
#include "query/contacts.h"
#include "query/overlap.h"

static bool answer(Call *call, ViewPair views, const Probe *probe, const Contacts *contacts,
                   const PbContactOptions *options) {
    write_contacts(call->writer, contacts, options && options->packed, view_time(views.seen));
    if (call->overlays) {
        overlays_add_contacts(call->overlays, views, probe, contacts);
    }
    return true;
}

bool run_find_contacts(Call *call, const PbCommand *command) {
    const PbFindContacts *message = command->find_contacts;
    ContactOptions options;
    Filter filter;
    ViewPair views;
    Contacts contacts;
    return read_contact_options(call, message->options, "options", &options) &&
           read_filter(call, message->filter, &filter) &&
           read_views(call, message->at, SEARCH_EVERYWHERE, 0, &views) &&
           query_contacts(views.seen, &filter, &options, &contacts, call->work) &&
           answer(call, views, NULL, &contacts, message->options);
}

bool run_test_pair(Call *call, const PbCommand *command) {
    const PbTestPair *message = command->test_pair;
    ViewPair views;
    Probe a;
    Probe b;
    if (!read_views(call, message->at, 0, 0, &views) ||
        !read_probe(call, message->a, "a", views, &a) ||
        !read_probe(call, message->b, "b", views, &b)) {
        return false;
    }
    double area = 0;
    if (message->area && !pair_area(&a.placed, &b.placed, &area, call->work)) {
        return error_at(call->error, ERROR_INVALID, "area",
                        "needs two unrotated masks of one part each, with cells of equal size, and "
                        "neither smooth");
    }
    Contacts contact;
    if (!work_ok(call->work) ||
        !query_pair(&a, &b, view_tolerance(views.present), &contact, call->work)) {
        return false;
    }
    bool solid = !box_is_empty(a.placed.shape->box) && !box_is_empty(b.placed.shape->box);
    write_pair(call->writer, &contact, solid, area, view_time(views.seen));
    if (call->overlays) {
        overlays_add_pair(call->overlays, views, &a, &b, &contact);
    }
    return true;
}

bool run_overlap(Call *call, const PbCommand *command) {
    const PbOverlap *message = command->overlap;
    ContactOptions options;
    Filter filter;
    ViewPair views;
    Probe probe;
    Contacts contacts;
    return read_contact_options(call, message->options, "options", &options) &&
           read_filter(call, message->filter, &filter) &&
           read_views(call, message->at, 1, 0, &views) &&
           read_probe(call, message->probe, "probe", views, &probe) &&
           query_overlap(views.seen, &probe, &filter, &options, &contacts, call->work) &&
           answer(call, views, &probe, &contacts, message->options);
}

bool run_nearest(Call *call, const PbCommand *command) {
    const PbNearest *message = command->nearest;
    Nearest nearest = {
        .count = MAX(message->count, 1),
        .max_results = call->limits->results,
    };
    Filter filter;
    ViewPair views;
    Probe probe;
    Contacts contacts;
    return read_size_or(message->max_distance, INFINITY, "max_distance", &nearest.max_distance,
                        call->error) &&
           read_filter(call, message->filter, &filter) &&
           read_views(call, message->at, 1, 0, &views) &&
           read_probe(call, message->probe, "probe", views, &probe) &&
           query_nearest(views.seen, &probe, &filter, &nearest, &contacts, call->work) &&
           answer(call, views, &probe, &contacts, NULL);
}
