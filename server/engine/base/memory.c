#include "base/memory.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct Budget {
    Budget *parent;
    const char *name;
    size_t limit;
    atomic_size_t used;
    atomic_size_t excused;    // it may pass its limit by this much
    atomic_size_t references; // its owner, its children and its blocks
    Reclaim *reclaim;
    void *context;
    atomic_size_t headroom;
};

typedef struct Header {
    alignas(max_align_t) Budget *budget;
    size_t size;
} Header;

// The system has less than the outermost budget promised.
static void *out_of_memory(const Budget *budget, Error *error) {
    while (budget && budget->parent) {
        budget = budget->parent;
    }
    error_set(error, ERROR_LIMIT, "out of memory (see %s)", budget ? budget->name : NO_LIMIT.name);
    return NULL;
}

static Budget *budget_retain(Budget *budget) {
    if (budget) {
        atomic_fetch_add_explicit(&budget->references, 1, memory_order_relaxed);
    }
    return budget;
}

Budget *budget_new(Budget *parent, Limit limit, Error *error) {
    Budget *budget = malloc(sizeof *budget);
    if (!budget) {
        return out_of_memory(parent, error);
    }
    *budget = (Budget){budget_retain(parent), limit.name, (size_t)MIN(limit.most, SIZE_MAX),
                       .references = 1};
    return budget;
}

void budget_release(Budget *budget) {
    while (budget && atomic_fetch_sub(&budget->references, 1) == 1) {
        Budget *parent = budget->parent;
        free(budget);
        budget = parent;
    }
}

void budget_set_reclaim(Budget *budget, Reclaim *reclaim, void *context) {
    budget->reclaim = reclaim;
    budget->context = context;
}

bool budget_reclaim(Budget *budget) {
    return budget->reclaim && budget->reclaim(budget->context);
}

void budget_set_headroom(Budget *budget, size_t headroom) {
    if (budget) {
        atomic_store_explicit(&budget->headroom, headroom, memory_order_relaxed);
    }
}

size_t budget_used(const Budget *budget) {
    return atomic_load_explicit(&budget->used, memory_order_relaxed);
}

void budget_excuse(Budget *budget, ptrdiff_t bytes) {
    if (budget) {
        atomic_fetch_add_explicit(&budget->excused, (size_t)bytes, memory_order_relaxed);
    }
}

static size_t without_excused(const Budget *budget, size_t used) {
    size_t excused = atomic_load_explicit(&budget->excused, memory_order_relaxed);
    return used - MIN(used, excused);
}

size_t budget_counted(const Budget *budget) {
    return without_excused(budget, budget_used(budget));
}

static size_t room_at(const Budget *budget, size_t used) {
    size_t counted = without_excused(budget, used);
    return budget->limit - MIN(counted, budget->limit);
}

size_t budget_room(const Budget *budget) {
    size_t room = budget ? room_at(budget, budget_used(budget)) : SIZE_MAX;
    return MIN(room, TOO_MANY_BYTES);
}

// Refunds `first` and its parents, up to and without `end`.
static void refund(Budget *first, const Budget *end, size_t size) {
    for (Budget *budget = first; budget != end; budget = budget->parent) {
        atomic_fetch_sub_explicit(&budget->used, size, memory_order_relaxed);
    }
}

// Never charges past a limit, even briefly: that would fail another thread's small request.
static bool charge_one(Budget *budget, size_t size, size_t headroom) {
    size_t used = budget_used(budget);
    do {
        size_t room = room_at(budget, used);
        if (size > room || headroom > room - size) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + size));
    return true;
}

// What the budget must leave free in those above it, at its present size.
static size_t headroom_of(const Budget *budget) {
    size_t headroom = atomic_load_explicit(&budget->headroom, memory_order_relaxed);
    size_t used = budget_counted(budget);
    return headroom > 0 && used > SMALL_BUDGET_BYTES ? headroom + used / HEADROOM_SHARE : 0;
}

// Names the line that was met, which headroom puts below the limit.
static bool refuse(const Budget *budget, size_t headroom, Error *error) {
    if (headroom == 0) {
        return error_set(error, ERROR_LIMIT, "this needs more memory than %s allows (%zu)",
                         budget->name, budget->limit);
    }
    return error_set(
        error, ERROR_LIMIT,
        "this needs more memory than %s allows (%zu, since %zu more are kept for others)",
        budget->name, budget->limit - MIN(headroom, budget->limit), MIN(headroom, budget->limit));
}

static bool charge(Budget *first, size_t size, Error *error) {
    const Budget *helper = NULL;
    size_t headroom = 0;
    for (Budget *budget = first; budget; budget = budget->parent) {
        helper = budget->reclaim ? budget : helper;
        while (!charge_one(budget, size, headroom)) {
            if (!helper || size > budget->limit || !helper->reclaim(helper->context)) {
                refund(first, budget, size);
                return refuse(budget, headroom, error);
            }
        }
        headroom = MAX(headroom, headroom_of(budget));
    }
    return true;
}

void *memory_new(Budget *budget, size_t size, Error *error) {
    size = MIN(size, TOO_MANY_BYTES) + sizeof(Header);
    if (!charge(budget, size, error)) {
        return NULL;
    }
    Header *header = size < TOO_MANY_BYTES ? malloc(size) : NULL;
    if (!header) {
        refund(budget, NULL, size);
        return out_of_memory(budget, error);
    }
    *header = (Header){budget_retain(budget), size};
    return header + 1;
}

void *memory_new_zeroed(Budget *budget, size_t size, Error *error) {
    void *block = memory_new(budget, size, error);
    return block ? memset(block, 0, size) : NULL;
}

void memory_free(void *block) {
    if (block) {
        Header *header = (Header *)block - 1;
        refund(header->budget, NULL, header->size);
        budget_release(header->budget);
        free(header);
    }
}

size_t memory_size(const void *block) {
    return ((const Header *)block - 1)->size;
}
