// Puts bodies on a horizon: the faces at which rays from the eye would stop.
#pragma once

#include "sight/eye.h"
#include "sight/horizon.h"

// A target as if it were alone, up to the eye's range. One that holds the eye is met from any side.
MUST_USE bool shadow_of_body(Horizon *horizon, const Eye *eye, const NearBody *body);

// Adds all the eye's blockers, and seals the cracks between them.
MUST_USE bool shadow_add_blockers(Horizon *horizon, const Eye *eye);
