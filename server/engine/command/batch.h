// One Request on its way to a Response: each command is decoded, run and answered before the next
// is looked at. The host drives it, and so decides in which world each command runs:
//
//     batch_begin(batch, request, encoding, out, work);
//     while (batch_has_next(batch)) {
//         Call call;
//         const PbCommand *command = batch_next(batch, &call, work);
//         ... run it, unless it is NULL ...
//         batch_answer(batch, work);
//         work_reset(work, keep);
//     }
//     batch_finish(batch, out, work);
//     batch_end(batch);
//
// Between two commands nothing lies in the work's arenas, so a request can wait there with no more
// than its remaining bytes and its reply so far.
#pragma once

#include "codec/request.h"
#include "command/command.h"

typedef struct Batch {
    const Limits *limits;
    RequestReader reader;  // at the command in hand
    RequestReader decoded; // past it, if it could be decoded
    uint32_t number;       // of that command, if so
    Reply reply;
    Buffer request;    // its bytes, if it came as JSON or has been held
    Buffer held_reply; // the reply so far, once it has been held
    bool is_held;
    bool skipping;          // a change has failed
    size_t after_last_draw; // how many commands follow the last Draw; all of them if it has none
    Overlays overlays;
} Batch;

// One batch serves request after request. What it holds is charged to `budget`.
void batch_init(Batch *batch, const Limits *limits, Budget *budget);

// Starts a Response at the end of `out`. False if the request as a whole is refused; its id is
// then in `reader`, and nothing was appended.
MUST_USE bool batch_begin(Batch *batch, Bytes request, Encoding encoding, Buffer *out, Work *work);

static inline bool batch_has_next(const Batch *batch) {
    return batch->reply.owed > 0;
}

// Decodes the command in hand, and sets all of `call` but what is the host's. NULL if the command
// has failed already.
MUST_USE const PbCommand *batch_next(Batch *batch, Call *call, Work *work);

// The encoded size of the command that batch_next has just given.
size_t batch_command_size(const Batch *batch);

// Keeps the command's result, or if the work has failed puts the error in its place, and moves on.
// Returns the command's number.
uint32_t batch_answer(Batch *batch, Work *work);

// For a command that must wait: copies the rest of the request and the reply so far out of the
// caller's memory. batch_next then gives that command again.
MUST_USE bool batch_hold(Batch *batch, Error *error);

// Leaves the whole Response at the end of `out`. Fails only if it was held and cannot be moved.
MUST_USE bool batch_finish(Batch *batch, Buffer *out, Work *work);

// Frees what the request holds, however far it has come.
void batch_end(Batch *batch);
