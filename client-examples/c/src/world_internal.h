// A world gathers one batch while the server works on the one before.
#pragma once

#include "batch.h"
#include "tenure.h"

struct CollideWorld {
    CollideClient *client;
    Tenure tenure;
    Mirror mirror;
    Slab scratch;
    bool has_stepped;
    double last_time;

    // The next sync.
    Batch gathering;
    CollideTicket last_ticket;
    CollideError fault; // the first mistake, which will fail it unsent

    // The sync in progress, or else the last one.
    Batch sent;
    bool in_progress;
    size_t settled;  // how many of its commands are over
    size_t sent_end; // and how many have gone out
    CollideTicket first_ticket;
    CollideTicket end_ticket;
    Vector answers; // of const CollideResult *, from the first ticket on
    CollideError outcome;

    bool reconnected; // since the last sync that succeeded
    bool history_lost;
};

// Keeps the error for the next sync, unless it already has one.
void world_note_fault(CollideWorld *world, const CollideError *error);

// Adds the changes so far to the next sync, so that what follows sees them. False if that sync is
// bound to fail.
bool world_gather_changes(CollideWorld *world);

// Adds a step or a query to the next sync. `message` is the command's member of that kind.
CollideTicket world_ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                        const void *message);
