// The bodies that a query sees: the present, a recorded frame, or a blend of two frames.
//
// Queries know a world by this alone, so the past needs no code of its own. A view is valid until
// its world next changes, and any number of threads may read it at once.
#pragma once

#include "base/list.h"
#include "shape/shape.h"
#include "world/rules.h"

typedef struct View View;

// The bodies that a query saw. If it had no Moment, `seen` is `present`.
typedef struct ViewPair {
    const View *present;
    const View *seen;
} ViewPair;

// A body as a view shows it.
typedef struct Body {
    Placed placed;
    Vec2 one_way; // zero unless it is a one-way platform
    uint32_t id;
    uint32_t group;
    uint8_t layer;
    bool fixed;
    bool sensor;
    bool continuous;
    bool removed; // in the past: it has been removed since
} Body;

// The time used, after any clamping, if it was opened at a moment or as a frame; else 0.
double view_time(const View *view);

const Rules *view_rules(const View *view);

// For a frame: whether the rules have stayed as they were when it was recorded.
bool view_has_its_own_rules(const View *view);

double view_tolerance(const View *view);

// The layers that `layer` collides with, a bit each.
uint64_t view_layers_met(const View *view, uint8_t layer);

MUST_USE bool view_find(const View *view, uint32_t id, Body *body);

// Which bodies a search wants. It may be offered others too.
typedef struct Kinds {
    uint64_t layers; // a bit each
    bool solids;
    bool sensors;
} Kinds;

#define ALL_KINDS ((Kinds){UINT64_MAX, true, true})

// A search offers its visitor, once each, at least the bodies whose boxes qualify, and never one
// with an empty shape. The order is unspecified, though nearer ones tend to come first. `body`
// lasts for the call. The visitor returns the limit for the rest of the search; a negative one
// ends it, as does a failure of the work. A visitor may take scratch memory and keep it.
typedef double BodyVisitor(void *context, const Body *body);

// Bodies whose boxes are at most `limit` from `box`. The limit may be infinite.
void view_search(const View *view, Kinds kinds, Box box, double limit, BodyVisitor *visit,
                 void *context, Work *work);

// Bodies whose boxes `box` meets as it moves by `delta`, up to the fraction `limit` of it.
void view_trace(const View *view, Kinds kinds, Box box, Vec2 delta, double limit,
                BodyVisitor *visit, void *context, Work *work);

typedef struct BoxCast {
    Box box;
    Vec2 delta;
    double limit;
    void *context; // for the visitor
} BoxCast;

#define MOST_TOGETHER 16

// The same for several boxes. They take turns, so that the memory which one
// waits for comes while the others work.
void view_trace_together(const View *view, Kinds kinds, const BoxCast *casts, uint32_t count,
                         BodyVisitor *visit, Work *work);

// All that is known of a body. Its pointers last as long as the view.
typedef struct BodyDetails {
    Body body;
    Pose pose;
    uint32_t shape_id; // 0 if the shape is its own
    bool edited;       // its shape is the work of EditMask
    const char *layer;
    const char *label; // "" if it has none
    uint64_t birth;    // the same in two views of a world only for the same body
    uint32_t jumps;    // differs between two views of a body if it teleported in between
} BodyDetails;

MUST_USE bool view_find_details(const View *view, uint32_t id, BodyDetails *details);

typedef struct Shift {
    Vec2 from;
    Pose to;
    uint8_t layer;
} Shift;

// Whether the body is in both views, and has at most another position in them: what most changes
// are, and far quicker to tell than by its details. Neither view may be a blend.
MUST_USE bool view_find_shifted(const View *view, const View *since, uint32_t id, Shift *shift);

// An uploaded shape, or NULL.
const Shape *view_find_shape(const View *view, uint32_t id);

// Ascending, in the work's results.
typedef struct IdList {
    uint32_t *ids;
    uint32_t count;
} IdList;

typedef LIST_OF(uint32_t) Ids;

// Each of them once, but for 0.
MUST_USE bool ids_sort(const Ids *ids, IdList *list, Work *work);

// Its index, or the list's count if it is not there.
uint32_t ids_find(IdList list, uint32_t id);

// With `since` NULL, every id in the view. Otherwise at least those that were put, changed or
// removed between that view and this one, and few others; neither may be a blend.
MUST_USE bool view_list_bodies(const View *view, const View *since, IdList *list, Work *work);
MUST_USE bool view_list_shapes(const View *view, const View *since, IdList *list, Work *work);

// Sets `used` for each of `shapes` that a body of `layers` has. It looks at bodies until it has
// found all those that are not set already.
MUST_USE bool view_find_used_shapes(const View *view, uint64_t layers, IdList shapes, bool *used,
                                    Work *work);
