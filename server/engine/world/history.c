#include "world/history.h"

#include "base/search.h"

Frame *frame_retain(Frame *frame) {
    if (frame) {
        references_add(&frame->references);
    }
    return frame;
}

void frame_release(Frame *frame, BlockPool *pool) {
    if (frame && references_drop(&frame->references)) {
        state_release(&frame->state, pool);
        budget_excuse(frame->budget, -(ptrdiff_t)frame->excused);
        block_pool_give(pool, frame, sizeof *frame);
    }
}

bool history_init(History *history, uint64_t epoch, uint32_t capacity, Budget *budget,
                  Error *error) {
    *history = (History){.epoch = epoch,
                         .ring = memory_new(budget, array_size(capacity, sizeof(Frame *)), error),
                         .capacity = capacity};
    return history->ring != NULL;
}

void history_fini(History *history) {
    for (uint32_t i = 0; i < history->count; i++) {
        frame_release(history_at(history, i), NULL);
    }
    memory_free(history->ring);
    *history = (History){0};
}

Frame *history_pop(History *history) {
    Frame *oldest = history_at(history, 0);
    history->oldest = (history->oldest + 1) % history->capacity;
    history->count--;
    return oldest;
}

Frame *history_push(History *history, Frame *frame) {
    Frame *dropped = history->count == history->capacity ? history_pop(history) : NULL;
    history->ring[(history->oldest + history->count++) % history->capacity] = frame;
    return dropped;
}

uint32_t history_count_until(const History *history, const Frame *frame) {
    uint32_t count;
    LOWER_BOUND(count, history->count,
                frame && history_at(history, count)->serial <= frame->serial);
    return count;
}

History history_until(const History *history, Frame *const *newest) {
    History part = *history;
    part.count = history_count_until(history, *newest);
    if (history_newest(&part) != *newest) {
        return (History){.ring = (Frame **)newest, .capacity = 1, .count = 1};
    }
    return part;
}

WorldSummary history_summary(const History *history) {
    WorldSummary summary = {
        .frames = history->count, .history_frames = history->capacity, .epoch = history->epoch};
    if (history->count > 0) {
        summary.oldest_time = history_at(history, 0)->time;
        summary.newest_time = history_newest(history)->time;
        summary.newest_serial = history_newest(history)->serial;
    }
    return summary;
}

static double time_at(const History *history, uint32_t index) {
    return history_at(history, index)->time;
}

static bool covers(const History *history, double time) {
    return time >= time_at(history, 0) && time <= history_newest(history)->time;
}

uint32_t history_index_at(const History *history, double time) {
    uint32_t after;
    LOWER_BOUND(after, history->count, time_at(history, after) <= time);
    return after - 1;
}

static bool out_of_history(const History *history, double time, const char *field, Error *error) {
    return error_at(
        error, ERROR_OUT_OF_HISTORY, field,
        "time %.17g is outside the history, which runs from %.17g to %.17g; set `clamp`, or "
        "keep more frames with Configure",
        time, time_at(history, 0), history_newest(history)->time);
}

// Times may be so far apart that only half of the difference is finite.
static double finite_part(double first, double last) {
    return isfinite(last - first) ? 1 : 0.5;
}

double time_share(double first, double last, double time) {
    double part = finite_part(first, last);
    return (time * part - first * part) / (last * part - first * part);
}

double time_between(double first, double last, double share) {
    double part = finite_part(first, last);
    return (first * part + (last * part - first * part) * share) / part;
}

static Interval interval_of(Frame *earlier, Frame *later, double time) {
    if (time == earlier->time || time == later->time) {
        return (Interval){.earlier = time == earlier->time ? earlier : later, .time = time};
    }
    return (Interval){earlier, later, time_share(earlier->time, later->time, time), time};
}

static Frame *find_frame(const History *history, double time, Error *error) {
    Frame *frame = history_at(history, history_index_at(history, time));
    if (frame->time != time) {
        error_set(error, ERROR_INVALID, "no frame has time %.17g; the one before it has %.17g",
                  time, frame->time);
        return NULL;
    }
    return frame;
}

static bool find_between(const History *history, const Moment *moment, double time, Interval *found,
                         Error *error) {
    Frame *first = find_frame(history, moment->first, error);
    if (!first) {
        return error_within(error, "between.first");
    }
    Frame *last = find_frame(history, moment->last, error);
    if (!last) {
        return error_within(error, "between.last");
    }
    if (time < first->time || time > last->time) {
        return error_at(error, ERROR_INVALID, "between",
                        "time %.17g is not in the span from %.17g to %.17g", time, first->time,
                        last->time);
    }
    *found = interval_of(first, last, time);
    return true;
}

bool history_find(const History *history, const Moment *moment, Interval *found, Error *error) {
    if (history->count == 0) {
        return error_at(error, ERROR_OUT_OF_HISTORY, "time",
                        "the history is empty; a Step records a frame");
    }
    if (!moment->clamp && !covers(history, moment->time)) {
        return out_of_history(history, moment->time, "time", error);
    }
    double time = clamp(moment->time, time_at(history, 0), history_newest(history)->time);
    if (moment->has_between) {
        if (covers(history, moment->first) && covers(history, moment->last)) {
            return find_between(history, moment, time, found, error);
        }
        if (!moment->clamp) {
            return covers(history, moment->first)
                       ? out_of_history(history, moment->last, "between.last", error)
                       : out_of_history(history, moment->first, "between.first", error);
        }
    }
    uint32_t index = history_index_at(history, time);
    *found = interval_of(history_at(history, index),
                         history_at(history, MIN(index + 1, history->count - 1)), time);
    return true;
}
