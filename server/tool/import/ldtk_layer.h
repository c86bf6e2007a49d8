// The layers of an LDtk level. Nothing in them is a body until a flag or a field says so.
#pragma once

#include "import/builder.h"

typedef struct LdtkProject {
    SceneBuilder *builder;
    LIST_OF(struct LdtkDefinition) layers;
    const DocNode *entities; // their definitions
} LdtkProject;

MUST_USE bool ldtk_read_definitions(LdtkProject *project, const DocNode *definitions);

// `corner` is its level's.
MUST_USE bool ldtk_layer_import(LdtkProject *project, const DocNode *node, Vec2 corner);
