// The place where a level's player starts.
#pragma once

#include "import/builder.h"

// Whether a thing of this name is the start, which is only so until one has been found.
bool start_is_named(const Importer *importer, const char *name);

// Warns if its middle lies inside a wall. Call it before builder_finish renumbers the shapes.
void start_check(const SceneBuilder *builder);
