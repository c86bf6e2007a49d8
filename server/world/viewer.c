#include "world/viewer.h"

#include "world/world_private.h"

// Trees of past moments that a session keeps. A command uses two at most.
#define KEPT_TREES 4

// About this many scans of the loose bodies cost as much as a good tree of them.
#define SEARCHES_TO_REPAY 32

// The loose bodies at one moment. It retains no frame, so an idle session keeps none alive.
typedef struct KeptTree {
    Tree tree;
    uint64_t earlier; // a frame's serial
    uint64_t later;
    double blend;
    uint64_t searches; // 0 if the tree is of no use
    uint64_t last_use;
} KeptTree;

typedef struct OpenView OpenView;

struct OpenView {
    View view;
    Interval interval; // its frames are retained
    OpenView *next;
};

struct Viewer {
    World *world;
    Budget *budget;
    bool is_reader;
    Frame *present;     // a reader's, or NULL
    const Rules *rules; // likewise
    OpenView *open;
    KeptTree *trees; // KEPT_TREES of them, once one has been needed
    uint64_t uses;
};

static const State EMPTY_STATE;
static const Tree EMPTY_TREE;

Viewer *viewer_new(World *world, bool is_reader, Budget *budget, Error *error) {
    Viewer *viewer = memory_new(budget, sizeof *viewer, error);
    if (viewer) {
        *viewer = (Viewer){.world = world, .budget = budget, .is_reader = is_reader};
    }
    return viewer;
}

void viewer_drop_trees(Viewer *viewer) {
    for (uint32_t i = 0; viewer->trees && i < KEPT_TREES; i++) {
        tree_fini(&viewer->trees[i].tree);
    }
    memory_free(viewer->trees);
    viewer->trees = NULL;
}

void viewer_free(Viewer *viewer) {
    if (viewer) {
        viewer_end(viewer);
        viewer_drop_trees(viewer);
        memory_free(viewer);
    }
}

void viewer_begin(Viewer *viewer) {
    viewer_end(viewer);
    if (viewer->is_reader) {
        Shared *shared = &viewer->world->shared;
        pthread_mutex_lock(&shared->lock);
        viewer->present = frame_retain(history_newest(&shared->history));
        viewer->rules = rules_retain(shared->rules);
        pthread_mutex_unlock(&shared->lock);
    }
}

void viewer_end(Viewer *viewer) {
    viewer_close(viewer);
    frame_release(viewer->present, NULL);
    rules_release(viewer->rules);
    viewer->present = NULL;
    viewer->rules = NULL;
}

void viewer_close(Viewer *viewer) {
    for (; viewer->open; viewer->open = viewer->open->next) {
        frame_release(viewer->open->interval.earlier, NULL);
        frame_release(viewer->open->interval.later, NULL);
    }
}

const Rules *viewer_rules(const Viewer *viewer) {
    return viewer->is_reader ? viewer->rules : viewer->world->shared.rules;
}

static const State *present_state(const Viewer *viewer) {
    if (!viewer->is_reader) {
        return &viewer->world->state;
    }
    return viewer->present ? &viewer->present->state : &EMPTY_STATE;
}

// The frames that the viewer may see, until it unlocks them.
static History lock_history(const Viewer *viewer) {
    Shared *shared = &viewer->world->shared;
    pthread_mutex_lock(&shared->lock);
    return viewer->is_reader ? history_until(&shared->history, &viewer->present) : shared->history;
}

static void unlock_history(const Viewer *viewer) {
    pthread_mutex_unlock(&viewer->world->shared.lock);
}

WorldSummary viewer_summary(const Viewer *viewer) {
    History history = lock_history(viewer);
    WorldSummary summary = history_summary(&history);
    summary.history_frames = viewer->world->shared.history.capacity;
    unlock_history(viewer);
    summary.bodies = state_body_count(present_state(viewer));
    summary.shapes = present_state(viewer)->shapes.count;
    return summary;
}

static void open_interval(Viewer *viewer, OpenView *open, Interval interval) {
    const Frame *earlier = frame_retain(interval.earlier);
    const Frame *later = frame_retain(interval.later);
    View view = view_of_state(&earlier->state, viewer_rules(viewer));
    view.now = view.state == present_state(viewer) ? NULL : present_state(viewer);
    view.time = interval.time;
    if (later) {
        view.later = &later->state;
        view.blend = interval.blend;
        // A body may have moved and settled again in the frames between, and be loose in neither.
        if (later->serial > earlier->serial + 1 && later->state.scenery != earlier->state.scenery) {
            view.settled = NULL;
        }
    }
    *open = (OpenView){view, interval, viewer->open};
    viewer->open = open;
}

// The tree of that moment, or else the one that was used longest ago, with no searches yet.
static KeptTree *find_tree(Viewer *viewer, const Interval *interval) {
    uint64_t later = interval->later ? interval->later->serial : 0;
    KeptTree *stalest = &viewer->trees[0];
    for (KeptTree *kept = viewer->trees; kept < viewer->trees + KEPT_TREES; kept++) {
        if (kept->searches > 0 && kept->earlier == interval->earlier->serial &&
            kept->later == later && kept->blend == interval->blend) {
            return kept;
        }
        stalest = kept->last_use < stalest->last_use ? kept : stalest;
    }
    stalest->earlier = interval->earlier->serial;
    stalest->later = later;
    stalest->blend = interval->blend;
    stalest->searches = 0;
    return stalest;
}

static bool build_tree(const View *view, bool is_good, Tree *tree, Budget *budget, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    uint32_t count;
    const Slot *slots = view_list_loose(view, &count, work);
    bool built = slots && (is_good ? view_build_tree(view, slots, count, tree, budget, work)
                                   : view_build_rough_tree(view, slots, count, tree, budget, work));
    arena_rewind(&work->scratch, mark);
    return built;
}

static bool give_tree(Viewer *viewer, OpenView *open, uint32_t searches, Work *work) {
    if (!viewer->trees) {
        viewer->trees =
            memory_new_zeroed(viewer->budget, KEPT_TREES * sizeof(KeptTree), &work->error);
        if (!viewer->trees) {
            return false;
        }
    }
    KeptTree *kept = find_tree(viewer, &open->interval);
    uint64_t total = kept->searches + searches;
    bool was_good = kept->searches >= SEARCHES_TO_REPAY;
    bool is_good = total >= SEARCHES_TO_REPAY;
    if (kept->searches == 0 || is_good != was_good) {
        kept->searches = 0;
        if (!build_tree(&open->view, is_good, &kept->tree, viewer->budget, work)) {
            return false;
        }
    }
    kept->searches = total;
    kept->last_use = ++viewer->uses;
    open->view.loose = &kept->tree;
    return true;
}

static bool open_moment(Viewer *viewer, OpenView *open, const Moment *moment, Error *error) {
    History history = lock_history(viewer);
    Interval interval;
    bool found = history_find(&history, moment, &interval, error);
    if (found) {
        open_interval(viewer, open, interval);
    }
    unlock_history(viewer);
    return found;
}

const View *viewer_open(Viewer *viewer, const Moment *moment, uint32_t searches, Work *work) {
    if (!moment && !viewer->is_reader) {
        return world_present(viewer->world, searches, work);
    }
    OpenView *open = work_keep(work, 1, sizeof *open);
    if (!open) {
        return NULL;
    }
    if (moment) {
        if (!open_moment(viewer, open, moment, &work->error)) {
            return NULL;
        }
    } else if (viewer->present) {
        open_interval(viewer, open, (Interval){.earlier = viewer->present});
    } else {
        open->view = view_of_state(&EMPTY_STATE, viewer->rules);
        open->view.loose = &EMPTY_TREE;
        return &open->view;
    }
    return searches == 0 || give_tree(viewer, open, searches, work) ? &open->view : NULL;
}

const View **viewer_open_frames(Viewer *viewer, uint32_t *count, Work *work) {
    // A reader's frames only ever become fewer, and the writer's stay as they are.
    uint32_t most = viewer_summary(viewer).frames;
    OpenView *open = work_keep(work, most, sizeof *open);
    const View **views = work_keep(work, most, sizeof(View *));
    if (!work_ok(work)) {
        return NULL;
    }
    History history = lock_history(viewer);
    for (uint32_t i = 0; i < history.count; i++) {
        Frame *frame = history_at(&history, i);
        open_interval(viewer, &open[i], (Interval){.earlier = frame, .time = frame->time});
        views[i] = &open[i].view;
    }
    unlock_history(viewer);
    *count = history.count;
    return views;
}
