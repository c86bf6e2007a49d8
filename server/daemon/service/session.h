// How a session comes into a world, and leaves it.
#pragma once

#include "service/state.h"

// As the protocol's Open. Empty names mean a private world, and no copy.
typedef struct OpenOptions {
    const char *world;
    const char *copy_of;
    bool read_only;
    bool take_over;
    uint64_t lease;
    bool with_history;
    const Rights *rights;
} OpenOptions;

// The caller has passed rights_check_open, and the rights become the session's. With `reply`, the
// result in hand becomes the Info that says so. If it fails, or must wait to become the writer, the
// session stays where it was.
MUST_USE Outcome session_enter(Session *session, const OpenOptions *open, Reply *reply, Work *work);

// Runs any command, in the session's world. This fills in the call's world and cache.
MUST_USE Outcome session_run(Session *session, Call *call, const PbCommand *command);

// Its next command will find it in a new private world.
void session_leave(Session *session);

// Leaves any queue: for the writer's place, for a frame, or for the last writer's command to end.
void session_stop_waiting(Session *session);

void confinement_init(Confinement *confinement, const char *world);

// Whether the command in hand, which may wait for `seconds` in all, has time left. If so, it may
// answer OUTCOME_WAIT: the request then parks, and the command is run again from its start.
bool exchange_may_wait(Exchange *exchange, double seconds);

// Frees what the exchange holds, and takes a one-shot out of its world.
void session_end_exchange(Session *session);

// Lets go of the frame, and of trees if memory is short: an idle or parked session must hold
// little.
void session_end_viewing(Session *session);
