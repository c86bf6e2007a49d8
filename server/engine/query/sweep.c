#include "query/sweep.h"

#include "query/trace.h"

// Enough to repay a hand-off to another thread.
#define RAYS_PER_CHUNK 256

static bool find_hits(const Trace *trace, const Sweep *sweep, Hits *hits, Work *work) {
    if (sweep->max_hits == 1) {
        Hit hit;
        return trace_first(trace, &hit, work) ? LIST_ADD(hits, work, hit) : work_ok(work);
    }
    if (!trace_all(trace, hits, work)) {
        return false;
    }
    hits->count = MIN(hits->count, sweep->max_hits);
    return results_fit(hits->count, sweep->max_results, work);
}

bool query_sweep(const View *view, const Probe *probe, const Filter *filter, const Sweep *sweep,
                 Hits *hits, Work *work) {
    Selection selection = selection_of(view, filter, probe);
    selection.timeline = sweep->timeline;
    Trace trace = {&selection,
                   probe->placed,
                   sweep->delta,
                   sweep->turn,
                   .skip_inside = sweep->skip_inside,
                   .pierce = sweep->pierce};
    *hits = (Hits){0};
    if (!find_hits(&trace, sweep, hits, work)) {
        return false;
    }
    for (uint32_t i = 0; sweep->timeline && i < hits->count && work_poll(work, 2); i++) {
        hits->items[i].time = timeline_time(sweep->timeline, hits->items[i].fraction);
    }
    return work_ok(work);
}

typedef struct RayBatch {
    const Rays *rays;
    Trace trace;
    const PackedHits *hits;
} RayBatch;

static void cast_chunk(void *context, uint32_t chunk, Work *work) {
    const RayBatch *batch = context;
    const Rays *rays = batch->rays;
    const PackedHits *hits = batch->hits;
    Trace trace = batch->trace;
    uint32_t first = chunk * RAYS_PER_CHUNK;
    uint32_t end = first + MIN(RAYS_PER_CHUNK, rays->count - first);
    for (uint32_t i = first; i < end && work_poll(work, 10); i++) {
        Vec2 start = {rays->start_x[i], rays->start_y[i]};
        trace.placed.transform.position = vec_add(rays->origin, start);
        trace.delta = vec_sub((Vec2){rays->end_x[i], rays->end_y[i]}, start);
        Hit hit;
        if (!trace_first(&trace, &hit, work)) {
            hit = (Hit){.fraction = 1};
        }
        hits->body[i] = hit.body;
        hits->fraction[i] = hit.fraction;
        hits->normal_x[i] = hit.normal.x;
        hits->normal_y[i] = hit.normal.y;
        hits->part[i] = hit.feature.part;
        hits->flags[i] = hit.flags;
    }
}

bool query_rays(const View *view, const Rays *rays, const Filter *filter, PackedHits *hits,
                Work *work) {
    *hits = (PackedHits){
        .body = result_alloc(work, rays->count, sizeof *hits->body),
        .fraction = result_alloc(work, rays->count, sizeof *hits->fraction),
        .normal_x = result_alloc(work, rays->count, sizeof *hits->normal_x),
        .normal_y = result_alloc(work, rays->count, sizeof *hits->normal_y),
        .part = result_alloc(work, rays->count, sizeof *hits->part),
        .flags = result_alloc(work, rays->count, sizeof *hits->flags),
    };
    Selection selection = selection_of(view, filter, &(Probe){.asker = rays->asker});
    Placed placed = {shape_round(rays->radius, work), transform_at(rays->origin)};
    RayBatch batch = {
        rays,
        {.selection = &selection,
         .placed = placed,
         .skip_inside = rays->skip_inside,
         .brief = true},
        hits,
    };
    uint32_t chunks = rays->count / RAYS_PER_CHUNK + (rays->count % RAYS_PER_CHUNK != 0);
    return work_ok(work) && work_split(work, chunks, cast_chunk, &batch);
}
