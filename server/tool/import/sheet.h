// Aseprite's, TexturePacker's and Phaser's JSON. The nth frame becomes shape n.
#pragma once

#include "import/builder.h"

bool sheet_is_meant(const Document *document);

MUST_USE bool sheet_import(SceneBuilder *builder, const DocNode *node);
