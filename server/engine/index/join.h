// Spatial joins: the pairs of items whose boxes meet, within one BVH or between two.
#pragma once

#include "index/tree.h"

typedef struct ItemPair {
    uint32_t a;
    uint32_t b;
} ItemPair;

// Takes a batch. It stops the join by failing the work.
typedef void PairSink(void *context, const ItemPair *pairs, uint32_t count, Work *work);

typedef struct Join {
    const Tree *tree;
    double margin; // boxes this far apart still meet
    PairSink *sink;
    void *context;
    // If set: for each category, at least those that it may pair with. join_within then skips most
    // of the other pairs, such as those of a stream of bullets that pass through each other.
    const Categories *partners;
} Join;

// A join is cut into chunks by its tree alone. They may run side by side.
uint32_t join_chunks(const Tree *tree);

// Gives each pair once.
void join_within(const Join *join, uint32_t chunk, Work *work);

// Each pair's `b` is an item of `other`.
void join_between(const Join *join, const Tree *other, uint32_t chunk, Work *work);
