#include "world/snapshot.h"

#include "world/world_private.h"

Frame *snapshot_take(World *world, Error *error) {
    Frame *frame = block_pool_take(&world->pool, sizeof *frame, error);
    if (frame) {
        *frame = (Frame){.state = state_retain(&world->state), .references = 1};
    }
    return frame;
}

uint32_t snapshot_retain_frames(World *world, Frame **frames, uint32_t most) {
    const History *history = &world->shared.history;
    mutex_lock(&world->shared.lock);
    uint32_t count = MIN(most, history->count);
    for (uint32_t i = 0; i < count; i++) {
        frames[i] = frame_retain(history_at(history, history->count - count + i));
    }
    mutex_unlock(&world->shared.lock);
    return count;
}

void snapshot_release(World *world, Frame *frame) {
    frame_release(frame, &world->pool);
}

const View *snapshot_view(const Frame *frame, const Rules *rules, Work *work) {
    View *view = frame ? result_alloc(work, 1, sizeof *view) : NULL;
    if (view) {
        *view = view_of_state(&frame->state, rules);
        view->time = frame->time;
    }
    return view;
}
