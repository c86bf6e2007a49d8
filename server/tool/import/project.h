// The defaults of Tiled's classes, which are kept in the .tiled-project and not in its maps.
#pragma once

#include "import/properties.h"

// What a class may be used as.
typedef enum ClassUse {
    USED_AS_OBJECT = 1,
    USED_AS_TILE = 2,
    USED_AS_LAYER = 4
} ClassUse;

// Reads the project when a class first needs it: --project, or else the nearest one in or above
// the map's folder.
Properties project_defaults(Importer *importer, const char *class, ClassUse use);
