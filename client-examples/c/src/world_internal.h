// A world gathers one batch while the server works on the one before.
#pragma once

#include "batch.h"
#include "client_internal.h"
#include "lease.h"
#include "sieve.h"
#include "step_log.h"

struct CollideWorld {
    CollideClient *client;
    Lease lease;
    Mirror mirror;
    ScratchSlab scratch;
    StepLog steps;
    bool follows; // it takes updates, whose bodies and times only the server knows

    // The next sync.
    SyncBatch gathering;
    CollideTicket last_ticket;
    CollideError fault;       // the first mistake, which will fail it unsent
    CollideError later_fault; // never read

    // The sync in progress, or else the last one.
    SyncBatch sent;
    bool in_progress;
    size_t concluded; // how many of its commands are over
    size_t sent_end;  // and how many have gone out
    CollideTicket first_ticket;
    CollideTicket end_ticket;
    Vector answers; // of const CollideResult *, from the first ticket on
    CollideError outcome;
    Sieve sieve;

    // Until the world is open again. To make one twice would respawn its body twice.
    SyncBatch lost_removals;

    bool was_reset; // since the last sync that succeeded
    bool history_lost;
};

// Where to write a mistake, so that the next sync reports the first one.
static inline CollideError *world_fault(CollideWorld *world) {
    return world->fault.code == COLLIDE_OK ? &world->fault : &world->later_fault;
}

// Adds the changes so far to the next sync, so that what follows sees them. False if that sync is
// bound to fail.
bool world_gather_changes(CollideWorld *world);

// Keeps a command of the sync in progress, which may have run, if it removes bodies.
bool world_keep_lost_removal(CollideWorld *world, size_t index, uint64_t done_at);

// For a move or an edit of the sync in progress that may have run, and that the mirror cannot undo.
void world_doubt_bodies(CollideWorld *world, const BatchCommand *command);

// Opens the world for the sync in progress, and fits that to what it finds. Never waits.
CollideStatus world_open(CollideWorld *world);

// Adds the mirror's changes to the gathering batch. False if memory ran out.
bool world_upload_changes(CollideWorld *world);

// Adds a change to the next sync as it is, with no record in the mirror.
void world_pass_on(CollideWorld *world, const CollideCommand *command);

// Adds a step or a query to the next sync. `message` is the command's member of that kind.
CollideTicket world_ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                        const void *message);
