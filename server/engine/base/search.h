// Binary search.
#pragma once

#include <stdint.h>

// Sets the uint32_t `index` to the number of entries, among `count`, for which the expression
// `precedes` holds. Those must all come first:
//
//     LOWER_BOUND(i, count, ids[i] < id);
#define LOWER_BOUND(index, count, precedes)                                                        \
    for (uint32_t low_ = 0, high_ = (uint32_t)(count);                                             \
         (index) = low_ + (high_ - low_) / 2, low_ < high_;                                        \
         (precedes) ? (low_ = (index) + 1) : (high_ = (index)))                                    \
    ((void)0)
