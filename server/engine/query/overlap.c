#include "query/overlap.h"

#include "base/heap.h"
#include "base/sort.h"
#include "query/selection.h"

static uint8_t flags_of(const Probe *probe, bool sensor, bool removed) {
    return (probe->sensor || sensor ? CONTACT_SENSOR : 0) |
           (probe->removed || removed ? CONTACT_REMOVED : 0);
}

static uint32_t id_of(const Probe *probe) {
    return probe->is_body ? probe->asker.id : 0;
}

// Fills in the geometry of contact `index`, in as much detail as `contacts` has room for.
static bool measure(Contacts *contacts, uint32_t index, const Placed *a, const Placed *b,
                    double within, double tolerance, Work *work) {
    if (!contacts->push_x) {
        return pair_meets(a, b, within, tolerance, work);
    }
    Separation separation = {0};
    Site site = {0};
    bool meets = pair_separation(a, b, within, tolerance, &separation,
                                 contacts->geometry ? &site : NULL, work);
    contacts->push_x[index] = separation.normal.x * separation.depth;
    contacts->push_y[index] = separation.normal.y * separation.depth;
    contacts->flags[index] |= separation.approximate ? CONTACT_APPROXIMATE : 0;
    if (contacts->geometry) {
        contacts->geometry[index] =
            (ContactGeometry){separation.normal, separation.depth, separation.distance, 0, site};
    }
    return meets;
}

bool query_pair(const Probe *a, const Probe *b, double tolerance, Contacts *contact, Work *work) {
    if (!contacts_init(contact, 1, DETAIL_FULL, work)) {
        return false;
    }
    contact->a[0] = id_of(a);
    contact->b[0] = id_of(b);
    contact->flags[0] = flags_of(a, b->sensor, b->removed);
    if (!measure(contact, 0, &a->placed, &b->placed, INFINITY, tolerance, work)) {
        contact->flags[0] = 0;
    }
    return work_ok(work);
}

// The contacts of the probe with those of the bodies that are within reach, in their order.
static bool list_contacts(const Probe *probe, const Bodies *bodies, const ContactOptions *options,
                          double tolerance, Contacts *contacts, Work *work) {
    uint32_t room = bodies->count <= options->max_results.most
                        ? bodies->count
                        : (uint32_t)options->max_results.most + 1;
    if (!contacts_init(contacts, room, options->detail, work)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < bodies->count && count < room && work_poll(work, 10); i++) {
        const Body *body = &bodies->items[i];
        contacts->a[count] = id_of(probe);
        contacts->b[count] = body->id;
        contacts->flags[count] = flags_of(probe, body->sensor, body->removed);
        count += measure(contacts, count, &probe->placed, &body->placed, options->within, tolerance,
                         work);
    }
    contacts->count = count;
    return work_ok(work) && results_fit(count, options->max_results, work);
}

static Selection still_selection(const View *view, const Filter *filter, const Probe *probe) {
    Selection selection = selection_of(view, filter, probe);
    selection.one_way = true;
    return selection;
}

bool query_overlap(const View *view, const Probe *probe, const Filter *filter,
                   const ContactOptions *options, Contacts *contacts, Work *work) {
    Selection selection = still_selection(view, filter, probe);
    Bodies bodies = {0};
    return selection_near(&selection, &probe->placed, MAX(options->within, 0), &bodies, work) &&
           list_contacts(probe, &bodies, options, selection.tolerance, contacts, work);
}

typedef struct Neighbour {
    double distance;
    Body body;
} Neighbour;

typedef struct Neighbourhood {
    Selection selection;
    const Placed *placed;
    uint32_t wanted;
    double reach;   // the furthest that a body may be and still be wanted
    double margin;  // added for boxes
    Heap distances; // the least `wanted` so far, negated so that the greatest comes out first
    LIST_OF(Neighbour) found;
    Work *work;
} Neighbourhood;

static double consider(void *context, const Body *body) {
    Neighbourhood *near = context;
    Work *work = near->work;
    double tolerance = near->selection.tolerance;
    Separation separation = {0};
    // Bodies that touch or overlap tie at 0, and need no push until they are chosen.
    if (selection_admits(&near->selection, body) &&
        (pair_meets(near->placed, &body->placed, 0, tolerance, work) ||
         pair_separation(near->placed, &body->placed, near->reach, tolerance, &separation, NULL,
                         work))) {
        if (!LIST_ADD_SCRATCH(&near->found, work, (Neighbour){separation.distance, *body}) ||
            !heap_push(&near->distances, -separation.distance, 0, work)) {
            return -1;
        }
        if (near->distances.count > near->wanted) {
            heap_pop(&near->distances);
        }
        if (near->distances.count == near->wanted) {
            near->reach = MIN(near->reach, -near->distances.items[0].key);
        }
    }
    return near->reach + near->margin;
}

static int compare_neighbours(const void *left, const void *right) {
    const Neighbour *a = left;
    const Neighbour *b = right;
    return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                      : COMPARE(a->body.id, b->body.id);
}

bool query_nearest(const View *view, const Probe *probe, const Filter *filter,
                   const Nearest *nearest, Contacts *contacts, Work *work) {
    Neighbourhood near = {
        .selection = still_selection(view, filter, probe),
        .placed = &probe->placed,
        .wanted = nearest->count,
        .reach = nearest->max_distance,
        .work = work,
    };
    Box box = placed_box(&probe->placed);
    if (!box_is_empty(box)) {
        near.margin = selection_margin(&near.selection, box);
        view_search(view, selection_kinds(&near.selection), box, near.reach + near.margin, consider,
                    &near, work);
    }
    Bodies bodies = {.count = MIN(near.found.count, nearest->count)};
    bodies.items = scratch_alloc(work, bodies.count, sizeof *bodies.items);
    if (!sort(near.found.items, near.found.count, sizeof(Neighbour), compare_neighbours, work) ||
        !bodies.items) {
        return false;
    }
    for (uint32_t i = 0; i < bodies.count; i++) {
        bodies.items[i] = near.found.items[i].body;
    }
    ContactOptions options = {nearest->max_distance, DETAIL_FULL, nearest->max_results};
    return list_contacts(probe, &bodies, &options, near.selection.tolerance, contacts, work);
}
