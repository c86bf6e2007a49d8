// An object's figure, stretched or projected, as the simplest part that describes it.
#pragma once

#include "import/affine.h"
#include "import/object.h"

// Appends a part that the server will accept, or warns of why there is none. `placement` starts
// from the object's own origin: its position and rotation are the caller's to apply.
MUST_USE bool figure_add(Importer *importer, const Object *object, Affine placement,
                         const char *name, Parts *parts);
