// An LDtk project: which levels to take, and where each lies.
#pragma once

#include "import/builder.h"

bool ldtk_is_meant(const Document *document);

MUST_USE bool ldtk_import(SceneBuilder *builder, const DocNode *root);
