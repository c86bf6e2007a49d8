// Sorts boxes along a Hilbert curve, so that neighbours in the array are neighbours in the plane.
#pragma once

#include "index/tree.h"

// The entries' indices, in scratch memory, or NULL on failure. No entry may be empty.
MUST_USE uint32_t *hilbert_order(const TreeEntry *entries, uint32_t count, Work *work);
