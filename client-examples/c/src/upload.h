// Turns what changed in a mirror into commands.
#pragma once

#include "batch.h"
#include "tenure.h"

// Adds them to the batch, and forgets the changes. False if memory
// ran out; the changes are then kept.
bool upload_changes(Mirror *mirror, const Tenure *tenure, Batch *batch, Slab *scratch);
