// Orders boxes so that each node of a tree over them is compact.
#pragma once

#include "index/tree.h"

// The entries' indices, in scratch memory, or NULL on failure. No entry may be empty.
MUST_USE uint32_t *tree_order(const TreeEntry *entries, uint32_t count, Work *work);
