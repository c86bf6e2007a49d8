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
    Ground ground;
} RayBatch;

static void store_hit(const PackedHits *hits, uint32_t index, const Hit *hit) {
    hits->body[index] = hit->body;
    hits->fraction[index] = hit->fraction;
    hits->normal_x[index] = hit->normal.x;
    hits->normal_y[index] = hit->normal.y;
    hits->part[index] = hit->feature.part;
    hits->flags[index] = hit->flags;
}

static void cast_chunk(void *context, uint32_t chunk, Work *work) {
    const RayBatch *batch = context;
    const Rays *rays = batch->rays;
    uint32_t first = chunk * RAYS_PER_CHUNK;
    uint32_t end = first + MIN(RAYS_PER_CHUNK, rays->count - first);
    for (; first < end && work_poll(work, 4 * MOST_TOGETHER); first += MOST_TOGETHER) {
        uint32_t count = MIN(end - first, MOST_TOGETHER);
        GridRay group[MOST_TOGETHER];
        for (uint32_t i = 0, ray = first; i < count; i++, ray++) {
            Vec2 start = {rays->start_x[ray], rays->start_y[ray]};
            group[i].start = vec_add(rays->origin, start);
            group[i].delta = vec_sub((Vec2){rays->end_x[ray], rays->end_y[ray]}, start);
        }
        Hit hits[MOST_TOGETHER];
        trace_first_together(&batch->trace, &batch->ground, group, count, hits, work);
        for (uint32_t i = 0; i < count; i++) {
            store_hit(batch->hits, first + i, &hits[i]);
        }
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
    Placed placed = {shape_round(rays->radius, work), transform_at(VEC_ZERO)};
    RayBatch batch = {
        rays,
        {.selection = &selection,
         .placed = placed,
         .skip_inside = rays->skip_inside,
         .brief = true},
        .hits = hits,
    };
    if (rays->radius == 0 && rays->count >= MOST_TOGETHER) {
        batch.ground = ground_find(&selection, work);
    }
    uint32_t chunks = rays->count / RAYS_PER_CHUNK + (rays->count % RAYS_PER_CHUNK != 0);
    return work_ok(work) && work_split(work, chunks, cast_chunk, &batch);
}
