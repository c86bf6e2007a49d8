// States of a world that its writer sets aside, to compare or to write out later.
//
// A snapshot is a Frame, whether or not a Step recorded it. It never changes, so any thread may
// view it, and may release it with frame_release.
#pragma once

#include "world/history.h"

// The present. It has no time.
MUST_USE Frame *snapshot_take(World *world, Error *error);

// Retains the newest frames, at most `most` of them and oldest first. Returns how many.
uint32_t snapshot_retain_frames(World *world, Frame **frames, uint32_t most);

// Lets the world's next tick reuse the memory. It accepts NULL for the frame.
void snapshot_release(World *world, Frame *frame);

// In the work's results, and not for searching. NULL if the frame is, or on failure.
const View *snapshot_view(const Frame *frame, const Rules *rules, Work *work);
