// The counted budget that all of a tick's searches for pushes share.
//
// Whether the searches overspend it depends only on their sum, and so neither on their order nor on
// the threads. If they do, the contacts are found again with pushes that need no search, and then
// improved, in their sorted order, for as long as a second budget lasts.
#pragma once

#include "query/result.h"
#include "world/view.h"

// In steps, for a view with this many bodies that are not fixed.
uint64_t ration_budget(uint32_t movers);

// Searches again for the pushes of approximate contacts, for about `budget` steps in all. They are
// in order of `a`, and have pushes.
MUST_USE bool ration_pushes(const View *view, uint64_t budget, Contacts *contacts, Work *work);
