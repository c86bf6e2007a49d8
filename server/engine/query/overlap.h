// Questions about a probe that stands still.
#pragma once

#include "query/filter.h"
#include "query/result.h"

// One contact, with DETAIL_FULL. They overlap if its depth is positive.
MUST_USE bool query_pair(const Probe *a, const Probe *b, double tolerance, Contacts *contact,
                         Work *work);

// By id.
MUST_USE bool query_overlap(const View *view, const Probe *probe, const Filter *filter,
                            const ContactOptions *options, Contacts *contacts, Work *work);

typedef struct Nearest {
    uint32_t count;      // at least 1
    double max_distance; // may be infinite
    Limit max_results;
} Nearest;

// By distance, then id, with DETAIL_FULL.
MUST_USE bool query_nearest(const View *view, const Probe *probe, const Filter *filter,
                            const Nearest *nearest, Contacts *contacts, Work *work);
