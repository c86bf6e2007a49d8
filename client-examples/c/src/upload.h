// Turns what changed in a mirror into commands.
#pragma once

#include "batch.h"

// Adds them to the batch, and forgets the changes. `open` is the session's Open. False if memory
// ran out; the changes are then kept.
bool upload_changes(Mirror *mirror, const Collide__V1__Open *open, Batch *batch, Slab *scratch);
