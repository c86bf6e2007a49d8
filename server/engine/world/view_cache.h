// Opens views of one world for one client, and keeps their frames and trees alive.
//
// The writer's present is the world as it stands. A reader's is the frame that was newest when its
// request began; it sees no later one, and may run on any thread beside the writer. One thread at
// a time uses a cache.
//
//     view_cache_begin(cache);                            // a request, and again after AwaitFrame
//     view = view_cache_open(cache, moment, 1, work);     // a command
//     view_cache_close(cache);                            // before the work's arenas are rewound
//     view_cache_end(cache);
#pragma once

#include "world/timeline.h"
#include "world/world.h"

typedef struct ViewCache ViewCache;

// As the protocol's Moment.
typedef struct Moment {
    double time;
    double first; // of `between`
    double last;
    bool has_between;
    bool clamp;
} Moment;

// The trees that it builds over past moments, which the world keeps for all its sessions, are
// charged to `budget`. That should not be the world's, or a reader could use up the writer's
// memory.
MUST_USE ViewCache *view_cache_new(World *world, bool is_reader, Budget *budget, Error *error);
void view_cache_free(ViewCache *cache);

// Frees those of the world's trees of past moments that no view is using.
void view_cache_drop_trees(ViewCache *cache);

// Between these a reader holds its present and the rules. A second `begin` takes newer ones.
void view_cache_begin(ViewCache *cache);
void view_cache_end(ViewCache *cache);

// Valid until the world's next change, or for a reader until `begin` or `end`.
const Rules *view_cache_rules(const ViewCache *cache);

// Of the world up to the cache's present.
WorldSummary view_cache_summary(const ViewCache *cache);

// For `searches`: one for every body, as FindContacts and Draw make.
#define SEARCH_EVERYWHERE UINT32_MAX

// The world at `moment`, or the present if that is NULL. Fails with OUT_OF_HISTORY or INVALID, at
// "time" or "between".
//
// `searches` is about how often the caller will search the view (1 for most queries, the number of
// rays for Raycasts), and decides how good a tree is worth building. With 0 none is built.
MUST_USE const View *view_cache_open(ViewCache *cache, const Moment *moment, uint32_t searches,
                                     Work *work);

// Views that are not for searching.
typedef struct Frames {
    const View *base;   // or NULL
    const View **views; // later than the base, oldest first
    uint32_t count;
} Frames;

// The base is the frame whose time is `*since`, if that is given and there is one. Of the other
// frames up to the present, it opens `all`, or only the newest.
MUST_USE bool view_cache_open_frames(ViewCache *cache, const double *since, bool all,
                                     Frames *frames, Work *work);

// The world from one moment until another that is not earlier. Neither has `between`. Fails with
// OUT_OF_HISTORY, at "at.time" or "until.time".
MUST_USE const Timeline *view_cache_open_timeline(ViewCache *cache, const Moment *at,
                                                  const Moment *until, Work *work);

// Ends every view that is open. Harmless if there is none.
void view_cache_close(ViewCache *cache);
