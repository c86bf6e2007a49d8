// The world's side of a Step: recording a frame, and remembering the pairs that were reported.
//
// What may fail comes first and changes nothing that a client can see.
#pragma once

#include "world/view.h"
#include "world/world.h"

// The pairs of the last Step that asked for contacts.
typedef struct Report {
    uint64_t *pairs; // a << 32 | b, ascending
    uint32_t count;
    uint32_t capacity;
    uint64_t births; // a body with a lesser birth was there then
    bool may_swap;   // some body's `fixed` has changed since, so its pairs may now be (b, a)
} Report;

// The present, as view_cache_open gives it to the writer.
MUST_USE const View *world_present(World *world, uint32_t searches, Work *work);

const Report *world_report(const World *world);

// False if there is no frame.
MUST_USE bool world_newest_time(const World *world, double *time);

MUST_USE bool world_prepare_frame(World *world, Work *work);
MUST_USE bool world_prepare_report(World *world, uint32_t count, Work *work);

void world_record_frame(World *world, double time);
void world_record_report(World *world, const uint32_t *a, const uint32_t *b, uint32_t count);
