// Aseprite's and TexturePacker's JSON. The nth frame becomes shape n.
#pragma once

#include "import/builder.h"

MUST_USE bool sheet_import(SceneBuilder *builder, const DocNode *node);
