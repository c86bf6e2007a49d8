// Rays through the whole match's level, beside the grid walk that a game would write for itself.
#include <math.h>
#include <stdlib.h>

#include "rooms.h"
#include "rows/rows.h"

typedef struct TileRays {
    Link *link;
    bool solid[ROOMS_TILES][ROOMS_TILES];
    Casts casts;
    double *walked; // each ray's fraction
    const double *ours;
} TileRays;

// Amanatides and Woo's. It gives no normal, and takes no care at corners.
static double walk_grid(const TileRays *rays, double x, double y, double dx, double dy) {
    int i = (int)x;
    int j = (int)y;
    double period_x = 1 / fabs(dx);
    double period_y = 1 / fabs(dy);
    double next_x = (dx < 0 ? x - i : i + 1 - x) * period_x;
    double next_y = (dy < 0 ? y - j : j + 1 - y) * period_y;
    for (double time = 0; time < 1 && (unsigned)i < ROOMS_TILES && (unsigned)j < ROOMS_TILES;) {
        if (rays->solid[j][i]) {
            return time;
        }
        if (next_x < next_y) {
            time = next_x;
            next_x += period_x;
            i += dx < 0 ? -1 : 1;
        } else {
            time = next_y;
            next_y += period_y;
            j += dy < 0 ? -1 : 1;
        }
    }
    return 1;
}

static double walk_all(void *context) {
    TileRays *rays = context;
    const Casts *casts = &rays->casts;
    double start = lap_clock(0);
    for (uint32_t i = 0; i < casts->count; i++) {
        double x = casts->start_x[i] / ROOMS_TILE;
        double y = casts->start_y[i] / ROOMS_TILE;
        rays->walked[i] = walk_grid(rays, x, y, casts->end_x[i] / ROOMS_TILE - x,
                                    casts->end_y[i] / ROOMS_TILE - y);
    }
    return lap_clock(0) - start;
}

static double cast_all(void *context) {
    TileRays *rays = context;
    add_casts(rays->link, &rays->casts)->skip_inside = false;
    BenchReply reply = link_call(rays->link);
    rays->ours = reply.results[0]->packed_hits->fraction;
    return reply.seconds;
}

void bench_tiles(void) {
    Rooms rooms;
    rooms_init(&rooms);
    uint32_t count = scaled(10000);
    TileRays rays = {link_new(NULL),
                     .casts = casts_across(ROOMS_TILES * ROOMS_TILE, 4 * count, 600, 0),
                     allocate(count, sizeof(double))};
    for (uint32_t k = 0; k < ROOMS_TILES * ROOMS_TILES; k++) {
        rays.solid[k / ROOMS_TILES][k % ROOMS_TILES] = rooms.bits[k / 8] & 0x80 >> k % 8;
    }
    // Only those that start in the open.
    Casts *casts = &rays.casts;
    casts->count = 0;
    for (uint32_t i = 0; i < 4 * count && casts->count < count; i++) {
        uint32_t at = casts->count;
        casts->start_x[at] = casts->start_x[i];
        casts->start_y[at] = casts->start_y[i];
        casts->end_x[at] = casts->end_x[i];
        casts->end_y[at] = casts->end_y[i];
        casts->count +=
            !rays.solid[(int)casts->start_y[i] / ROOMS_TILE][(int)casts->start_x[i] / ROOMS_TILE];
    }
    rooms_add_level(&rooms, rays.link);
    link_call(rays.link);
    walk_all(&rays);
    cast_all(&rays);
    for (uint32_t i = 0; i < casts->count; i++) {
        if (fabs(rays.ours[i] - rays.walked[i]) > 1e-9) {
            die("ray %u ends at %g, and at %g in the grid walk", i, rays.ours[i], rays.walked[i]);
        }
    }
    report_race("tiles/rays", "a plain grid walk",
                (Rival){cast_all, &rays, "no wire", casts->count, 0},
                (Rival){walk_all, &rays, "grid walk", casts->count, 0}, BOUND_AT_MOST, 4);
    link_free(rays.link);
    casts_fini(casts);
    free(rays.walked);
}
