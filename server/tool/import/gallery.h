// Lays out the frames of a sheet, which has no bodies of its own, for a picture.
#pragma once

#include "import/builder.h"

// Puts a body for each shape, labelled with that shape's id, in rows. Call it after
// builder_finish. NULL on failure.
Collide__V1__Command *gallery_of(const SceneBuilder *builder);
