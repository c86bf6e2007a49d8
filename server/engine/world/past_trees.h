// Trees of a world's dynamic bodies in its past, which all of its sessions share.
//
// A tree holds each body all the way from one frame to another, so it serves every time between
// them, and every player's own lag. It is built once searches of those frames have cost as much
// without one, and its memory is reused when they have passed out of use. It retains no frame.
#pragma once

#include "base/platform.h"
#include "world/history.h"
#include "world/view_private.h"

// About this many scans of the dynamic bodies cost as much as a tree of them.
#define SEARCHES_TO_REPAY 8

#define MOST_PAST_TREES 64

typedef struct PastTree PastTree;

typedef struct PastTrees {
    Mutex lock;      // nobody allocates, frees or builds while holding it
    PastTree *first; // the one that was asked for last
} PastTrees;

typedef struct PastSearch {
    Interval interval;
    uint32_t searches;
    uint64_t now; // the serial of the newest frame
    Budget *budget;
} PastSearch;

// Gives `view`, which shows that interval, a tree if there is one or it is worth building. The
// result is NULL, or must be released. Lack of memory for a tree is no failure.
MUST_USE PastTree *past_trees_lend(PastTrees *trees, const PastSearch *search, View *view,
                                   Work *work);

// `tree` may be NULL.
void past_trees_release(PastTrees *trees, PastTree *tree);

// Frees those that are not lent, nor were asked for shortly before the frame whose serial is `now`.
void past_trees_trim(PastTrees *trees, uint64_t now);
