// Walks over what differs between two states of one world, skipping the pages that they share.
//
// A walk also ends if the work fails.
#pragma once

#include "world/state.h"

// Advances `slot`, from NO_SLOT at first, to the next in use in `state` whose items are not the
// same in `other`. It may be vacant. False at the end. An edit alone changes no item.
MUST_USE bool state_next_change(const State *state, const State *other, Slot *slot, Work *work);

// For maps of ShapeEntry: the next id of `map` that has another shape in `other`, or none. `index`
// is 0 at first. 0 at the end.
uint32_t shapes_next_change(const IdMap *map, const IdMap *other, uint32_t *index, Work *work);

// Whether that slot of `state` holds the same body in both, changed at most in its position.
bool state_differs_only_in_position(const State *state, const State *other, Slot slot);
