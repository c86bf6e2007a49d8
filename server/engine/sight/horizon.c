#include "sight/horizon.h"

#include <string.h>

// Room for the walls of a few rooms, so that the list seldom grows.
#define FIRST_SECTORS 128
#define WEDGES 64
// Moving this many sectors costs a step of work.
#define SECTORS_PER_STEP 16

static uint32_t wedge_of(double bearing) {
    int32_t wedge = (int32_t)((bearing + HALF_TURN) * (WEDGES / (2 * HALF_TURN)));
    return (uint32_t)MIN(wedge, WEDGES - 1);
}

static uint64_t wedges_of(Range bearings) {
    return UINT64_MAX << wedge_of(bearings.low) &
           UINT64_MAX >> (WEDGES - 1 - wedge_of(bearings.high));
}

static uint64_t fan_wedges(const Fan *fan) {
    uint64_t wedges = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        wedges |= wedges_of(fan->ranges[i]);
    }
    return wedges;
}

static uint32_t band_of(const Interest *interest, double depth) {
    double band = depth * interest->bands_per_unit;
    return (uint32_t)MIN(band, BANDS);
}

void interest_add(Interest *interest, const Fan *fan, const Fan *cone, double depth) {
    uint64_t wedges = fan_wedges(fan) & fan_wedges(cone);
    uint32_t last = band_of(interest, depth);
    for (uint32_t band = 0; band <= last; band++) {
        interest->wedges[band] |= wedges;
    }
}

static const Face *keep(const Face *face, Work *work) {
    Face *kept = scratch_alloc(work, 1, sizeof *kept);
    if (kept) {
        *kept = *face;
    }
    return kept;
}

bool horizon_init(Horizon *horizon, double depth, const Interest *interest, double rounding,
                  Work *work) {
    Face ring = face_ring(depth);
    Sector *sectors = scratch_alloc(work, FIRST_SECTORS, sizeof *sectors);
    *horizon = (Horizon){{sectors, 2, FIRST_SECTORS}, keep(&ring, work), interest, rounding, work};
    if (!sectors || !horizon->backdrop) {
        return false;
    }
    sectors[0] = (Sector){-HALF_TURN, horizon->backdrop};
    sectors[1] = (Sector){HALF_TURN, NULL};
    return true;
}

// A binary search with no branch to mispredict.
uint32_t horizon_find(const Horizon *horizon, double bearing) {
    const Sector *sectors = horizon->sectors.items;
    uint32_t index = 0;
    for (uint32_t count = horizon->sectors.count - 1; count > 1; count -= count / 2) {
        index += sectors[index + count / 2].start <= bearing ? count / 2 : 0;
    }
    return index;
}

// Gives the face a range that starts in sector `first`. Returns the sector that follows it.
static uint32_t paint(Horizon *horizon, uint32_t first, Range bearings, const Face *face) {
    uint32_t count = horizon->sectors.count;
    if (count + 2 > horizon->sectors.capacity &&
        !list_grow(&horizon->sectors.items, &horizon->sectors.capacity, sizeof(Sector),
                   scratch_alloc, horizon->work)) {
        return first;
    }
    Sector *sectors = horizon->sectors.items;
    uint32_t rest = first;
    while (rest + 1 < count && sectors[rest + 1].start <= bearings.high) {
        rest++;
    }
    uint32_t index = first + (sectors[first].start < bearings.low);
    memmove(&sectors[index + 1], &sectors[rest], (count - rest) * sizeof *sectors);
    sectors[index] = (Sector){bearings.low, face};
    sectors[index + 1].start = bearings.high;
    horizon->sectors.count = index + 1 + count - rest;
    work_spend(horizon->work, 1 + (count - rest) / SECTORS_PER_STEP);
    return index + 1;
}

static void add_range(Horizon *horizon, const Face *face, Range bearings) {
    double flush = horizon->rounding + face->far * ROUNDING;
    const Face *kept = NULL;
    uint32_t index = horizon_find(horizon, bearings.low);
    // The new face has been in front from `won`, in sector `first`, up to `bearings.low`.
    double won = bearings.low;
    uint32_t first = index;
    while (bearings.low < bearings.high && work_poll(horizon->work, 2)) {
        Range part = horizon_clip(horizon, index, bearings);
        Lead lead = face_lead(horizon->sectors.items[index].face, face, part, flush);
        Range run = {won, lead.first ? bearings.low : lead.until};
        if (run.low < run.high && (lead.first || lead.until == bearings.high)) {
            kept = kept ? kept : keep(face, horizon->work);
            index = kept ? paint(horizon, first, run, kept) : index;
        }
        bearings.low = lead.until;
        index += lead.until == part.high;
        if (lead.first) {
            won = lead.until;
            first = index;
        }
    }
}

void horizon_add(Horizon *horizon, const Face *face, Fan fan) {
    for (uint32_t i = 0; i < fan.count; i++) {
        add_range(horizon, face, fan.ranges[i]);
    }
}

static uint32_t next_round(const Horizon *horizon, uint32_t index) {
    return index + 2 == horizon->sectors.count ? 0 : index + 1;
}

static Range bearings_of(const Sector *sector) {
    return (Range){sector[0].start, sector[1].start};
}

static double depth_at(const Sector *sector, double bearing) {
    return face_depth(sector->face, bearing_direction(bearing));
}

// Brings the sectors between two others forward to that depth.
static void seal_between(Horizon *horizon, uint32_t before, uint32_t after, double depth) {
    for (uint32_t i = next_round(horizon, before); i != after && work_poll(horizon->work, 2);
         i = next_round(horizon, i)) {
        Sector *sector = &horizon->sectors.items[i];
        if (depth_at(sector, bearing_middle(bearings_of(sector))) > depth) {
            Face seal = face_ring(depth);
            seal.kind = FACE_SEAL;
            const Face *kept = keep(&seal, horizon->work);
            sector->face = kept ? kept : sector->face;
        }
    }
}

// Seals the cracks that start where a sector ends. A crack is measured at its further side.
static void seal_after(Horizon *horizon, uint32_t before, double tolerance) {
    const Sector *sectors = horizon->sectors.items;
    double lip = depth_at(&sectors[before], sectors[before + 1].start);
    double width = 0;
    for (uint32_t i = next_round(horizon, before); work_poll(horizon->work, 2);) {
        width += bearing_width(bearings_of(&sectors[i]));
        i = next_round(horizon, i);
        if (i == before || width > WIDEST_CRACK || width * lip > 2 * tolerance) {
            return;
        }
        // Between two solids that the eye touches, only the angle can be measured.
        double depth = MAX(lip, depth_at(&sectors[i], sectors[i].start));
        if (depth > 0 ? width * depth <= 2 * tolerance : width <= PARALLEL) {
            seal_between(horizon, before, i, depth);
        }
    }
}

void horizon_seal(Horizon *horizon, double tolerance) {
    const Sector *sectors = horizon->sectors.items;
    for (uint32_t i = 0; i + 1 < horizon->sectors.count && work_poll(horizon->work, 1); i++) {
        Range next = bearings_of(&sectors[next_round(horizon, i)]);
        if ((next.high - next.low) * sectors[i].face->near <= 2 * tolerance) {
            seal_after(horizon, i, tolerance);
        }
    }
}

static bool is_behind(const Face *face, Box box, double distance) {
    double nearest = -box_support(box, vec_negate(face->normal));
    return (distance >= face->far) | ((face->kind == FACE_EDGE) & (nearest >= face->height));
}

bool horizon_hides(const Horizon *horizon, Box box, double distance) {
    const Sector *sectors = horizon->sectors.items;
    const Interest *interest = horizon->interest;
    uint64_t wanted = interest ? interest->wedges[band_of(interest, distance)] : UINT64_MAX;
    if (!wanted) {
        return true;
    }
    Fan fan = fan_of_box(box);
    for (const Range *range = fan.ranges; range < fan.ranges + fan.count; range++) {
        if (!(wanted & wedges_of(*range))) {
            continue;
        }
        uint32_t first = horizon_find(horizon, range->low);
        uint32_t i = first;
        while (sectors[i].start < range->high &&
               (is_behind(sectors[i].face, box, distance) ||
                !(wanted & wedges_of(horizon_clip(horizon, i, *range))))) {
            i++;
        }
        work_spend(horizon->work, i - first);
        if (sectors[i].start < range->high) {
            return false;
        }
    }
    return true;
}

bool horizon_shows(const Horizon *horizon, Box box) {
    const Sector *sectors = horizon->sectors.items;
    double furthest = box_furthest(box);
    Fan fan = fan_of_box(box);
    for (const Range *range = fan.ranges; range < fan.ranges + fan.count; range++) {
        for (uint32_t i = horizon_find(horizon, range->low); sectors[i].start < range->high; i++) {
            const Face *face = sectors[i].face;
            if (furthest > face->near &&
                (face->kind != FACE_EDGE || box_support(box, face->normal) > face->height)) {
                return false;
            }
            work_spend(horizon->work, 1);
        }
    }
    return true;
}
