// A ring buffer of the frames that a world remembers, and which of them a moment lies between.
//
// Not thread-safe: the world locks it. A frame never changes, so whoever retains one may read it
// from any thread, even after the history has let it go.
#pragma once

#include "world/state.h"
#include "world/view_cache.h"

typedef struct Frame {
    State state;
    double time;
    uint64_t serial; // counts the frames that its world has ever recorded, from 1
    uint64_t rules_revision;
    Budget *budget; // of the world that recorded it
    size_t excused; // from that budget, since the history has let it go and others have not
    atomic_uint references;
} Frame;

// These accept NULL, for the frame and for the pool.
Frame *frame_retain(Frame *frame);
void frame_release(Frame *frame, BlockPool *pool);

// The bytes of its columns and its tree that the next frame does not share. Shapes are left out.
size_t frame_weigh_own(const Frame *frame, const Frame *next);

// The serials of its frames ascend, with a gap where some were rolled back.
typedef struct History {
    uint64_t epoch; // see WorldSummary
    Frame **ring;
    uint32_t capacity;
    uint32_t oldest;
    uint32_t count;
} History;

// Two frames, and how far `time` lies from the first (0) towards the second (1).
typedef struct Interval {
    Frame *earlier;
    Frame *later; // NULL at a frame's own time
    double blend;
    double time;
} Interval;

MUST_USE bool history_init(History *history, uint64_t epoch, uint32_t capacity, Budget *budget,
                           Error *error);
void history_fini(History *history);

static inline Frame *history_at(const History *history, uint32_t index) {
    return history->ring[(history->oldest + index) % history->capacity];
}

static inline Frame *history_newest(const History *history) {
    return history->count > 0 ? history_at(history, history->count - 1) : NULL;
}

// Gives the caller its reference to the oldest frame, of which there must be one.
MUST_USE Frame *history_pop(History *history);

// Takes the caller's reference. If the ring was full, returns its reference to the oldest frame.
MUST_USE Frame *history_push(History *history, Frame *frame);

// How many of its frames were recorded no later than `frame`, which may be NULL.
uint32_t history_count_until(const History *history, const Frame *frame);

// The frames up to `*newest`, or that one alone if it has left the ring. It borrows from both.
History history_until(const History *history, Frame *const *newest);

// With no bodies or shapes counted.
WorldSummary history_summary(const History *history);

// How far `time` lies from `first` (0) towards a later `last` (1), and the inverse of that.
double time_share(double first, double last, double time);
double time_between(double first, double last, double share);

// The last frame that is not after `time`, which the history must cover.
uint32_t history_index_at(const History *history, double time);

// Fails with OUT_OF_HISTORY rather than guess: a hit judged at another time is a wrong verdict.
MUST_USE bool history_find(const History *history, const Moment *moment, Interval *found,
                           Error *error);
