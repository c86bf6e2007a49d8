// Gives a scene's shapes and bodies their ids.
#pragma once

#include "import/builder.h"

// Applies --first-id, keeps clear of earlier imports, and numbers the bodies that have no id.
MUST_USE bool ids_assign(SceneBuilder *builder);
