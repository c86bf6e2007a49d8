// A session's way of looking at one world: it opens views, and keeps what they need alive.
//
// The writer's present is the world as it stands. A reader's is the frame that was newest when its
// request began; it sees no later one, and may run on any thread beside the writer. One thread at
// a time uses a viewer.
//
//     viewer_begin(viewer);                            // a request, and again after AwaitFrame
//     view = viewer_open(viewer, moment, 1, work);     // a command
//     viewer_close(viewer);                            // before the work's arenas are rewound
//     viewer_end(viewer);
#pragma once

#include "world/view.h"
#include "world/world.h"

typedef struct Viewer Viewer;

// As the protocol's Moment.
typedef struct Moment {
    double time;
    double first; // of `between`
    double last;
    bool has_between;
    bool clamp;
} Moment;

// The trees that it builds over past moments, and keeps for the next queries, are charged to
// `budget`. That should not be the world's, or a reader could use up the writer's memory.
MUST_USE Viewer *viewer_new(World *world, bool is_reader, Budget *budget, Error *error);
void viewer_free(Viewer *viewer);

// Frees the trees that it has kept. No view may be open.
void viewer_drop_trees(Viewer *viewer);

// Between these a reader holds its present and the rules. A second `begin` takes newer ones.
void viewer_begin(Viewer *viewer);
void viewer_end(Viewer *viewer);

// Valid until the world's next change, or for a reader until `begin` or `end`.
const Rules *viewer_rules(const Viewer *viewer);

// Of the world up to the viewer's present.
WorldSummary viewer_summary(const Viewer *viewer);

// For `searches`: one for every body, as FindContacts and Draw make.
#define SEARCH_EVERYWHERE UINT32_MAX

// The world at `moment`, or the present if that is NULL. Fails with OUT_OF_HISTORY or INVALID, at
// "time" or "between".
//
// `searches` is about how often the caller will search the view (1 for most queries, the number of
// rays for Raycasts), and decides how good a tree is worth building. With 0 none is built, and the
// view may only be asked for bodies by id. A command may open two views that it searches.
MUST_USE const View *viewer_open(Viewer *viewer, const Moment *moment, uint32_t searches,
                                 Work *work);

// A view of every frame up to the present, oldest first, not for searching. NULL on failure.
MUST_USE const View **viewer_open_frames(Viewer *viewer, uint32_t *count, Work *work);

// Ends every view that is open. Harmless if there is none.
void viewer_close(Viewer *viewer);
