#include "query/selection.h"

#include "base/sort.h"

Selection selection_of(const View *view, const Filter *filter, const Probe *probe) {
    uint64_t usual = probe->is_body ? view_layers_met(view, probe->layer) : UINT64_MAX;
    return (Selection){
        .view = view,
        .filter = filter,
        .tolerance = view_tolerance(view),
        .layers = filter->layers != 0 ? filter->layers : usual,
        .askers = {probe->asker},
        .solids = true,
        .sensors = filter->sensors,
        .one_way = filter->one_way,
    };
}

typedef struct BodySearch {
    const Selection *selection;
    double reach;
    Bodies *bodies;
    Work *work;
} BodySearch;

static double gather(void *context, const Body *body) {
    const BodySearch *search = context;
    bool failed = selection_admits(search->selection, body) &&
                  !LIST_ADD_SCRATCH(search->bodies, search->work, *body);
    return failed ? -1 : search->reach;
}

static int compare_ids(const void *left, const void *right) {
    return COMPARE(((const Body *)left)->id, ((const Body *)right)->id);
}

bool bodies_sort(Bodies *bodies, Work *work) {
    return sort(bodies->items, bodies->count, sizeof *bodies->items, compare_ids, work);
}

bool selection_near(const Selection *selection, const Placed *placed, double reach, Bodies *bodies,
                    Work *work) {
    bodies->count = 0;
    Box box = placed_box(placed);
    if (!box_is_empty(box)) {
        BodySearch search = {selection, reach + selection_margin(selection, box), bodies, work};
        view_search(selection->view, selection_kinds(selection), box, search.reach, gather, &search,
                    work);
    }
    return bodies_sort(bodies, work);
}
