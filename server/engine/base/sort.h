// Merge sort. It calls no malloc, is never quadratic, and can be interrupted; qsort promises none.
#pragma once

#include "base/work.h"

typedef int Comparison(const void *a, const void *b);

// Stable. Leaves the scratch arena as it found it.
MUST_USE bool sort(void *items, size_t count, size_t size, Comparison *compare, Work *work);

// Ascending.
MUST_USE bool sort_ids(uint32_t *ids, size_t count, Work *work);
