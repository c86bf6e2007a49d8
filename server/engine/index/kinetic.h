// Searches a BVH whose items move evenly from one box to another, as the query does.
//
// A tree of their swept boxes would pair every bullet of a volley with all those whose paths it
// crosses at any time. Here the nodes move too, as in a time-parameterised R-tree, so only what is
// in the same place at the same time is found.
#pragma once

#include "index/join.h"

// Gives (the item at `place`, the other) for each wanted item that it meets on the way, itself
// included. `start` has the items of the join's tree at the same places, and as much room.
void join_moving(const Join *join, const Tree *start, uint32_t place, Categories wanted,
                 Work *work);
