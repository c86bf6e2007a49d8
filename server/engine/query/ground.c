#include "query/ground.h"

#include "pair/grid_ray.h"

// Fixed bodies are offered first, and a level that is a mask has few others.
#define GROUND_CANDIDATES 16

typedef struct GroundSearch {
    const Selection *selection;
    Ground *ground;
    uint32_t offered;
    uint32_t admitted;
} GroundSearch;

static double consider_ground(void *context, const Body *body) {
    GroundSearch *search = context;
    Body *best = &search->ground->body;
    if (selection_admits(search->selection, body)) {
        search->admitted++;
        if (grid_suits_rays(&body->placed) && vec_is_zero(body->one_way) &&
            (best->id == 0 || body->placed.shape->reach > best->placed.shape->reach)) {
            *best = *body;
        }
    }
    return ++search->offered < GROUND_CANDIDATES ? INFINITY : -1;
}

Ground ground_find(const Selection *selection, Work *work) {
    Ground ground = {.is_alone = false};
    GroundSearch search = {selection, &ground, 0, 0};
    view_search(selection->view, selection_kinds(selection), (Box){0}, INFINITY, consider_ground,
                &search, work);
    ground.is_alone = search.admitted == 1 && search.offered < GROUND_CANDIDATES;
    return ground;
}
