#include "message/frame_wait.h"

#include "message/read_value.h"

#define USUAL_AWAIT_SECONDS 5

bool read_frame_wait(const PbAwaitFrame *message, FrameWait *wait, Error *error) {
    *wait = (FrameWait){.has_after = message->when_case == COLLIDE__V1__AWAIT_FRAME__WHEN_AFTER};
    return (!wait->has_after || read_time(message->after, "after", &wait->after, error)) &&
           read_size_or(message->timeout_seconds, USUAL_AWAIT_SECONDS, "timeout_seconds",
                        &wait->seconds, error);
}

bool frame_wait_is_over(const FrameWait *wait, WorldSummary world, uint64_t awaited) {
    return world.frames > 0 &&
           (wait->has_after ? world.newest_time > wait->after : world.newest_serial != awaited);
}
