// The pairs of items whose boxes meet: within one tree, or between two.
#pragma once

#include "index/tree.h"

typedef struct ItemPair {
    uint32_t a;
    uint32_t b;
} ItemPair;

// Takes a batch. It stops the join by failing the work.
typedef void PairSink(void *context, const ItemPair *pairs, uint32_t count, Work *work);

typedef struct Join {
    const Tree *a;
    const Tree *b; // `a` again for the pairs within it, each of which is given once
    double margin; // boxes this far apart still meet
    PairSink *sink;
    void *context;
} Join;

// A join is cut into chunks by its first tree alone. They may run side by side.
uint32_t join_chunks(const Tree *a);
void join_run(const Join *join, uint32_t chunk, Work *work);
