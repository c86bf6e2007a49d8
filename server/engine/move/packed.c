#include "move/packed.h"

bool packed_moved_init(PackedMoved *packed, uint32_t capacity, Work *work) {
    *packed = (PackedMoved){
        .x = scratch_alloc(work, capacity, sizeof(double)),
        .y = scratch_alloc(work, capacity, sizeof(double)),
        .velocity_x = scratch_alloc(work, capacity, sizeof(double)),
        .velocity_y = scratch_alloc(work, capacity, sizeof(double)),
        .floor = scratch_alloc(work, capacity, sizeof(uint32_t)),
        .flags = scratch_alloc(work, capacity, 1),
    };
    return work_ok(work);
}

static uint8_t flags_of(const Moved *moved) {
    return (moved->hit_wall ? MOVED_HIT_WALL : 0) | (moved->hit_ceiling ? MOVED_HIT_CEILING : 0) |
           (moved->stuck ? MOVED_STUCK : 0) | (moved->approximate ? MOVED_APPROXIMATE : 0);
}

bool packed_moved_add(PackedMoved *packed, uint32_t id, const Moved *moved, Work *work) {
    static const Moved NOTHING;
    uint32_t i = packed->count++;
    packed->flags[i] = moved ? flags_of(moved) : MOVED_NO_BODY;
    moved = moved ? moved : &NOTHING;
    packed->x[i] = moved->position.x;
    packed->y[i] = moved->position.y;
    packed->velocity_x[i] = moved->velocity.x;
    packed->velocity_y[i] = moved->velocity.y;
    packed->floor[i] = moved->floor;
    for (uint32_t k = 0; k < moved->sensors.count; k++) {
        if (!LIST_ADD_SCRATCH(&packed->sensors, work,
                              (SensorCrossing){id, moved->sensors.ids[k]})) {
            return false;
        }
    }
    return true;
}
