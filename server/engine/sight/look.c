// Each eye puts its blockers on one horizon, and holds each target's own horizon against that.
#include "sight/look.h"

#include "base/sort.h"
#include "sight/lane.h"
#include "sight/shadow.h"

// Enough to repay a hand-off to another thread.
#define EYES_PER_CHUNK 16

// Adds up the bearings at which a target is met, by runs that are all seen or all hidden.
typedef struct Tally {
    double least_width; // of a run that shows anything, in radians
    bool wants_angles;
    Range run;
    bool run_is_seen;
    bool is_seen;
    double angles[2]; // hidden and seen
} Tally;

static void tally_end_run(Tally *tally) {
    Range run = tally->run;
    tally->is_seen |= tally->run_is_seen && bearing_width(run) > tally->least_width;
    if (tally->wants_angles && run.low < run.high) {
        double angle = trig_between(bearing_direction(run.low), bearing_direction(run.high));
        tally->angles[tally->run_is_seen] +=
            run.high - run.low > HALF_TURN ? 2 * PI - angle : angle;
    }
}

static void tally_add(Tally *tally, Range bearings, bool seen) {
    if (bearings.low != tally->run.high || seen != tally->run_is_seen) {
        tally_end_run(tally);
        tally->run.low = bearings.low;
        tally->run_is_seen = seen;
    }
    tally->run.high = bearings.high;
}

static void tally_face(Tally *tally, const Eye *eye, const Face *face, Range bearings,
                       const Horizon *blockers) {
    uint32_t index = horizon_find(blockers, bearings.low);
    while (bearings.low < bearings.high && work_poll(eye->work, 3)) {
        Range part = horizon_clip(blockers, index, bearings);
        const Face *blocker = blockers->sectors.items[index].face;
        Lead lead = face_lead(face, blocker, part, eye->tolerance);
        tally_add(tally, (Range){part.low, lead.until}, lead.first);
        bearings.low = lead.until;
        index += lead.until == part.high;
    }
}

// The target's exposure, or 0 if it is not seen. Without `exact`, any that is seen has 1.
static double measure(const Eye *eye, const NearBody *target, const Horizon *blockers, bool exact) {
    ArenaMark mark = arena_mark(&eye->work->scratch);
    double depth = MIN(box_furthest(target->box), eye->range);
    Tally tally = {.least_width = MIN(eye->tolerance / depth, WIDEST_CRACK), .wants_angles = exact};
    Horizon own;
    bool built = shadow_of_body(&own, eye, target);
    for (uint32_t i = 0; built && i < eye->cone.count; i++) {
        for (uint32_t k = 0; k + 1 < own.sectors.count && work_poll(eye->work, 1); k++) {
            const Face *face = own.sectors.items[k].face;
            if (face != own.backdrop) {
                tally_face(&tally, eye, face, horizon_clip(&own, k, eye->cone.ranges[i]), blockers);
            }
        }
    }
    tally_end_run(&tally);
    arena_rewind(&eye->work->scratch, mark);
    if (!tally.is_seen) {
        return 0;
    }
    return exact ? tally.angles[1] / (tally.angles[0] + tally.angles[1]) : 1;
}

static bool fan_holds(const Fan *outer, Fan inner) {
    uint32_t held = 0;
    for (const Range *range = inner.ranges; range < inner.ranges + inner.count; range++) {
        for (uint32_t i = 0; i < outer->count; i++) {
            held += outer->ranges[i].low <= range->low && range->high <= outer->ranges[i].high;
        }
    }
    return held >= inner.count;
}

// Whether rays would meet the target, were nothing in their way, wherever in its box it lies.
static bool is_in_full_view(const Eye *eye, const NearBody *target) {
    Vec2 size = box_size(target->box);
    return !target->placed.shape->is_thin && vec_is_zero(target->one_way) &&
           MIN(size.x, size.y) > 2 * eye->tolerance && box_furthest(target->box) < eye->range &&
           fan_holds(&eye->cone, fan_of_box(target->box));
}

// Most targets are settled by their boxes alone.
static double exposure_of(const Eye *eye, const NearBody *target, const Horizon *blockers,
                          bool exact) {
    // Grown, so that what is flush with a blocker does not count as behind it.
    double flush = 2 * eye->tolerance;
    if (target->distance > 2 * flush) {
        if (target->distance > eye->range ||
            horizon_hides(blockers, box_grow(target->box, flush), target->distance - flush)) {
            return 0;
        }
        if (is_in_full_view(eye, target) && horizon_shows(blockers, target->box)) {
            return 1;
        }
    }
    return measure(eye, target, blockers, exact);
}

// Blockers matter only within the cone, and in front of a target.
static Interest interest_of(const Eye *eye) {
    Interest interest = interest_none(eye->range);
    for (uint32_t i = 0; i < eye->targets.count && work_poll(eye->work, 4); i++) {
        const NearBody *target = eye->targets.items[i];
        if (target->distance > eye->range) {
            continue;
        }
        Fan fan = target->distance > eye->tolerance ? fan_of_box(target->box) : FAN_ALL_ROUND;
        double depth = MIN(box_furthest(target->box), eye->range) + eye->tolerance;
        interest_add(&interest, &fan, &eye->cone, depth);
    }
    return interest;
}

typedef struct Sighting {
    uint32_t eye;
    uint32_t target;
    double distance;
    double exposure;
    uint8_t flags;
} Sighting;

typedef LIST_OF(Sighting) SightingList;

typedef struct LookJob {
    ViewPair views;
    const Eyes *eyes;
    SightingList *lists; // one for each chunk
    atomic_uint total;
} LookJob;

bool eyes_gaze(const Eyes *eyes, uint32_t index, const View *present, Gaze *gaze) {
    Body body = {0};
    if (eyes->bodies && !view_find(present, eyes->bodies[index], &body)) {
        return false;
    }
    Vec2 offset = {eyes->x ? eyes->x[index] : 0, eyes->y ? eyes->y[index] : 0};
    *gaze = (Gaze){vec_add(body.placed.transform.position, offset),
                   eyes->facing ? eyes->facing[index] : 0, eyes->half_angle, eyes->range, body.id};
    return true;
}

static void look_from(const LookJob *job, uint32_t index, SightingList *list, Work *work) {
    const Eyes *eyes = job->eyes;
    double reach = eyes->range + 2 * eyes->margin;
    Gaze gaze;
    Eye eye;
    if (!eyes_gaze(eyes, index, job->views.present, &gaze) ||
        !eye_init(&eye, job->views.seen, &gaze, &eyes->targets, &eyes->blockers, reach, work) ||
        eye.targets.count == 0) {
        return;
    }
    Interest interest = interest_of(&eye);
    Occluders occluders;
    occluders.count = 0;
    eye.occluders = eyes->margin > 0 ? &occluders : NULL;
    Horizon blockers;
    if (!horizon_init(&blockers, INFINITY, &interest, eye.rounding, work) ||
        !shadow_add_blockers(&blockers, &eye)) {
        return;
    }
    for (uint32_t i = 0; i < eye.targets.count && work_poll(work, 8); i++) {
        const NearBody *target = eye.targets.items[i];
        double exposure = exposure_of(&eye, target, &blockers, eyes->exposure);
        if (exposure == 0 && (eyes->margin == 0 || !lane_is_open(&eye, target, eyes->margin))) {
            continue;
        }
        uint8_t flags =
            (exposure == 0 ? SIGHTING_BY_MARGIN : 0) | (target->removed ? SIGHTING_REMOVED : 0);
        Sighting sighting = {index, target->id, eye_distance(&eye, target), exposure, flags};
        if ((exposure > 0 || sighting.distance <= reach) && !LIST_ADD(list, work, sighting)) {
            return;
        }
    }
}

static int compare_targets(const void *left, const void *right) {
    return COMPARE(((const Sighting *)left)->target, ((const Sighting *)right)->target);
}

static void look_chunk(void *context, uint32_t chunk, Work *work) {
    LookJob *job = context;
    Limit limit = job->eyes->max_results;
    SightingList list = {0};
    uint32_t first = chunk * EYES_PER_CHUNK;
    uint32_t end = first + MIN(EYES_PER_CHUNK, job->eyes->count - first);
    for (uint32_t i = first; i < end && work_poll(work, 20); i++) {
        ArenaMark mark = arena_mark(&work->scratch);
        uint32_t before = list.count;
        look_from(job, i, &list, work);
        arena_rewind(&work->scratch, mark);
        uint32_t found = list.count - before;
        if (!results_fit((size_t)atomic_fetch_add(&job->total, found) + found, limit, work) ||
            (found > 1 &&
             !sort(list.items + before, found, sizeof(Sighting), compare_targets, work))) {
            return;
        }
    }
    job->lists[chunk] = list;
}

bool query_look(ViewPair views, const Eyes *eyes, Sightings *sightings, Work *work) {
    uint32_t chunks = eyes->count / EYES_PER_CHUNK + (eyes->count % EYES_PER_CHUNK != 0);
    LookJob job = {views, eyes, result_alloc(work, chunks, sizeof *job.lists), 0};
    if (!job.lists || !work_split(work, chunks, look_chunk, &job)) {
        return false;
    }
    uint32_t count = job.total;
    *sightings = (Sightings){
        .eye = result_alloc(work, count, sizeof *sightings->eye),
        .target = result_alloc(work, count, sizeof *sightings->target),
        .distance = result_alloc(work, count, sizeof *sightings->distance),
        .exposure = eyes->exposure ? result_alloc(work, count, sizeof *sightings->exposure) : NULL,
        .flags = result_alloc(work, count, sizeof *sightings->flags),
    };
    for (uint32_t chunk = 0; chunk < chunks && work_poll(work, job.lists[chunk].count); chunk++) {
        for (uint32_t i = 0; i < job.lists[chunk].count; i++) {
            const Sighting *sighting = &job.lists[chunk].items[i];
            uint32_t at = sightings->count++;
            sightings->eye[at] = sighting->eye;
            sightings->target[at] = sighting->target;
            sightings->distance[at] = sighting->distance;
            sightings->flags[at] = sighting->flags;
            if (sightings->exposure) {
                sightings->exposure[at] = sighting->exposure;
            }
        }
    }
    return work_ok(work);
}
