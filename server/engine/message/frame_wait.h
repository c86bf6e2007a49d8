// What an AwaitFrame waits for. The waiting is the host's.
#pragma once

#include "message/protocol.h"
#include "world/world.h"

typedef struct FrameWait {
    bool has_after;
    double after;
    double seconds;
} FrameWait;

MUST_USE bool read_frame_wait(const PbAwaitFrame *message, FrameWait *wait, Error *error);

// `awaited` is the serial of the frame that ended the same session's last wait.
bool frame_wait_is_over(const FrameWait *wait, WorldSummary world, uint64_t awaited);
