#include "world/view_cache.h"

#include "world/timeline_private.h"
#include "world/world_private.h"

// A command that searches a blend more often than this, and than it has dynamic bodies, gets a tree
// of that very moment, whose boxes are tighter than those of a shared one.
#define MANY_SEARCHES 256

typedef struct OpenView OpenView;

struct OpenView {
    View view;
    Interval interval; // its frames are retained
    PastTree *tree;    // or NULL
    OpenView *next;
};

struct ViewCache {
    World *world;
    Budget *budget;
    bool is_reader;
    Frame *present;     // a reader's, or NULL
    const Rules *rules; // likewise
    uint64_t epoch;     // likewise
    OpenView *open;
};

static const State EMPTY_STATE;
static const Tree EMPTY_TREE;

ViewCache *view_cache_new(World *world, bool is_reader, Budget *budget, Error *error) {
    // Not charged: trees may have used the budget up, and a client can do without those.
    ViewCache *cache = memory_new(NULL, sizeof *cache, error);
    if (cache) {
        *cache = (ViewCache){.world = world, .budget = budget, .is_reader = is_reader};
    }
    return cache;
}

void view_cache_drop_trees(ViewCache *cache) {
    past_trees_trim(&cache->world->shared.past_trees, UINT64_MAX);
}

void view_cache_free(ViewCache *cache) {
    if (cache) {
        view_cache_end(cache);
        memory_free(cache);
    }
}

void view_cache_begin(ViewCache *cache) {
    view_cache_end(cache);
    if (cache->is_reader) {
        Published *shared = &cache->world->shared;
        mutex_lock(&shared->lock);
        cache->present = frame_retain(history_newest(&shared->history));
        cache->rules = rules_retain(shared->rules);
        cache->epoch = shared->history.epoch;
        mutex_unlock(&shared->lock);
    }
}

void view_cache_end(ViewCache *cache) {
    view_cache_close(cache);
    frame_release(cache->present, NULL);
    rules_release(cache->rules);
    cache->present = NULL;
    cache->rules = NULL;
}

void view_cache_close(ViewCache *cache) {
    for (; cache->open; cache->open = cache->open->next) {
        past_trees_release(&cache->world->shared.past_trees, cache->open->tree);
        frame_release(cache->open->interval.earlier, NULL);
        frame_release(cache->open->interval.later, NULL);
    }
}

const Rules *view_cache_rules(const ViewCache *cache) {
    return cache->is_reader ? cache->rules : cache->world->shared.rules;
}

static const State *present_state(const ViewCache *cache) {
    if (!cache->is_reader) {
        return &cache->world->state;
    }
    return cache->present ? &cache->present->state : &EMPTY_STATE;
}

// The frames that the cache may see, until it unlocks them.
static History lock_history(const ViewCache *cache) {
    Published *shared = &cache->world->shared;
    mutex_lock(&shared->lock);
    return cache->is_reader ? history_until(&shared->history, &cache->present) : shared->history;
}

static void unlock_history(const ViewCache *cache) {
    mutex_unlock(&cache->world->shared.lock);
}

WorldSummary view_cache_summary(const ViewCache *cache) {
    History history = lock_history(cache);
    WorldSummary summary = history_summary(&history);
    summary.history_frames = cache->world->shared.history.capacity;
    unlock_history(cache);
    summary.epoch = cache->is_reader ? cache->epoch : summary.epoch;
    summary.bodies = state_body_count(present_state(cache));
    summary.shapes = present_state(cache)->shapes.count;
    return summary;
}

static void open_interval(ViewCache *cache, OpenView *open, Interval interval) {
    const Frame *earlier = frame_retain(interval.earlier);
    const Frame *later = frame_retain(interval.later);
    View view = view_of_state(&earlier->state, view_cache_rules(cache));
    view.now = view.state == present_state(cache) ? NULL : present_state(cache);
    view.time = interval.time;
    view.rules_revision = earlier->rules_revision;
    if (later) {
        view.later = &later->state;
        view.blend = interval.blend;
        view.skips_frames = later->serial > earlier->serial + 1 &&
                            later->state.static_tree != earlier->state.static_tree;
    }
    *open = (OpenView){view, interval, NULL, cache->open};
    cache->open = open;
}

static bool borrow_tree(ViewCache *cache, OpenView *open, uint32_t searches, Work *work) {
    uint64_t now = cache->is_reader ? cache->present->serial : cache->world->frames_recorded;
    PastSearch search = {open->interval, searches, now, cache->budget};
    open->tree = past_trees_lend(&cache->world->shared.past_trees, &search, &open->view, work);
    return work_ok(work);
}

static bool build_own_tree(View *view, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    uint32_t count;
    const Slot *slots = view_list_dynamic(view, &count, work);
    Tree *tree = slots ? result_alloc(work, 1, sizeof *tree) : NULL;
    bool built = tree && tree_reserve_for_command(tree, count, work) &&
                 view_build_tree(view, slots, count, false, tree, work);
    arena_rewind(&work->scratch, mark);
    view->dynamic_tree = built ? tree : NULL;
    return built;
}

static bool give_tree(ViewCache *cache, OpenView *open, uint32_t searches, Work *work) {
    View *view = &open->view;
    bool is_dense = view->later && searches > MAX(view->state->dynamic_count, MANY_SEARCHES);
    return (is_dense || borrow_tree(cache, open, searches, work)) &&
           (view->dynamic_tree || searches < SEARCHES_TO_REPAY || build_own_tree(view, work));
}

static bool open_moment(ViewCache *cache, OpenView *open, const Moment *moment, Error *error) {
    History history = lock_history(cache);
    Interval interval;
    bool found = history_find(&history, moment, &interval, error);
    if (found) {
        open_interval(cache, open, interval);
    }
    unlock_history(cache);
    return found;
}

const View *view_cache_open(ViewCache *cache, const Moment *moment, uint32_t searches, Work *work) {
    if (!moment && !cache->is_reader) {
        return world_present(cache->world, searches, work);
    }
    OpenView *open = result_alloc(work, 1, sizeof *open);
    if (!open) {
        return NULL;
    }
    if (moment) {
        if (!open_moment(cache, open, moment, &work->error)) {
            return NULL;
        }
    } else if (cache->present) {
        open_interval(cache, open, (Interval){.earlier = cache->present});
    } else {
        open->view = view_of_state(&EMPTY_STATE, cache->rules);
        open->view.dynamic_tree = &EMPTY_TREE;
        return &open->view;
    }
    return searches == 0 || give_tree(cache, open, searches, work) ? &open->view : NULL;
}

// The index of the frame that has this time, or the count if none has.
static uint32_t find_frame(const History *history, double time) {
    if (history->count == 0 || time < history_at(history, 0)->time) {
        return history->count;
    }
    uint32_t index = history_index_at(history, time);
    return history_at(history, index)->time == time ? index : history->count;
}

static const View *open_frame(ViewCache *cache, OpenView *open, Frame *frame) {
    open_interval(cache, open, (Interval){.earlier = frame, .time = frame->time});
    return &open->view;
}

bool view_cache_open_frames(ViewCache *cache, const double *since, bool all, Frames *frames,
                            Work *work) {
    // A reader's frames only ever become fewer, and the writer's stay as they are.
    uint32_t most = all ? view_cache_summary(cache).frames : 2;
    OpenView *open = result_alloc(work, most, sizeof *open);
    *frames = (Frames){.views = result_alloc(work, most, sizeof(View *))};
    if (!work_ok(work)) {
        return false;
    }
    History history = lock_history(cache);
    uint32_t first = since ? find_frame(&history, *since) : history.count;
    if (first < history.count) {
        frames->base = open_frame(cache, open++, history_at(&history, first));
    }
    first = frames->base ? first + 1 : 0;
    for (uint32_t i = all || history.count == 0 ? first : MAX(first, history.count - 1);
         i < history.count; i++) {
        frames->views[frames->count++] = open_frame(cache, open++, history_at(&history, i));
    }
    unlock_history(cache);
    return true;
}

// Where a timeline lies in the history.
typedef struct Period {
    Interval start;
    Interval end;
    uint32_t first; // the frame at or before the start
    uint32_t legs;
} Period;

static bool find_period(const History *history, const Moment *at, const Moment *until,
                        Period *period, Error *error) {
    if (!history_find(history, at, &period->start, error)) {
        return error_within(error, "at");
    }
    if (!history_find(history, until, &period->end, error)) {
        return error_within(error, "until");
    }
    period->first = history_index_at(history, period->start.time);
    period->legs = history_index_at(history, period->end.time) - period->first + 1;
    return true;
}

static void open_legs(ViewCache *cache, const History *history, const Period *period,
                      OpenView *open, Timeline *timeline) {
    double start = period->start.time;
    timeline->end = period->end.time;
    timeline->count = period->legs;
    for (uint32_t i = 0; i < period->legs; i++) {
        Frame *frame = history_at(history, period->first + i);
        bool is_last = i + 1 == period->legs;
        Frame *later = is_last ? period->end.later : history_at(history, period->first + i + 1);
        open_interval(cache, &open[i],
                      i == 0 ? (Interval){frame, later, period->start.blend, start}
                             : (Interval){frame, later, 0, frame->time});
        Range span = {i == 0 ? 0 : timeline->legs[i - 1].span.high,
                      is_last ? 1 : time_share(start, timeline->end, later->time)};
        timeline->legs[i] = (Leg){open[i].view, is_last ? period->end.blend : 1, span};
    }
}

const Timeline *view_cache_open_timeline(ViewCache *cache, const Moment *at, const Moment *until,
                                         Work *work) {
    // Room is taken between two looks, outside the lock. The second finds no more frames.
    Period period = {0};
    History history = lock_history(cache);
    bool found = find_period(&history, at, until, &period, &work->error);
    unlock_history(cache);
    OpenView *open = found ? result_alloc(work, period.legs, sizeof *open) : NULL;
    Timeline *timeline = open ? timeline_new(period.legs, work) : NULL;
    if (!timeline) {
        return NULL;
    }
    history = lock_history(cache);
    found = find_period(&history, at, until, &period, &work->error);
    if (found) {
        open_legs(cache, &history, &period, open, timeline);
    }
    unlock_history(cache);
    for (uint32_t i = 0; found && i < period.legs; i++) {
        // A long timeline would only push its own first trees out.
        found = period.legs > MOST_PAST_TREES / 2 || borrow_tree(cache, &open[i], 1, work);
        timeline->legs[i].view.dynamic_tree = open[i].view.dynamic_tree;
    }
    return found ? timeline : NULL;
}
