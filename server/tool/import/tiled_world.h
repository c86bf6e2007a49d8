// A Tiled .world file: maps, each at its place, by name or by a pattern of names.
#pragma once

#include "import/builder.h"

bool tiled_world_is_meant(const Document *document);

MUST_USE bool tiled_world_import(SceneBuilder *builder, const DocNode *root);
