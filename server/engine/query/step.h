// A tick: its contacts, what began and ended, and its frame.
//
// It has two phases, so that the caller can make sure of the reply before the world changes.
#pragma once

#include "query/result.h"
#include "world/world.h"

typedef struct Step {
    bool has_time;
    double time;
    const ContactOptions *contacts; // NULL if they are not wanted
} Step;

typedef struct BodyPair {
    uint32_t a;
    uint32_t b;
} BodyPair;

typedef struct Stepped {
    double time;
    bool has_contacts;
    Contacts contacts;
    BodyPair *ended;
    uint32_t ended_count;
} Stepped;

// Changes nothing that a client can see, so a step that is not committed needs no undoing. Fails
// with CONFLICT, at "time", if time would not advance.
MUST_USE bool step_prepare(World *world, const Step *step, Stepped *stepped, Work *work);

// The world must not have changed since `stepped` was prepared.
void step_commit(World *world, const Stepped *stepped);
