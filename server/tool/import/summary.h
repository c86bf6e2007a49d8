// Counts what became of the things in each layer, and tells the user.
#pragma once

#include "import/affine.h"
#include "import/cells.h"
#include "import/properties.h"

typedef enum LayerContent {
    CONTENT_TILES,
    CONTENT_CELLS, // of an IntGrid
    CONTENT_OBJECTS,
    CONTENT_ENTITIES,
    CONTENT_PICTURE, // nothing that could be solid
} LayerContent;

typedef enum Fate {
    FATE_SOLID,
    FATE_ONE_WAY,
    FATE_SENSOR,
    FATE_ONE_WAY_SENSOR,
    FATE_UNCHOSEN, // nothing said that it is solid, or it has no area
    FATE_SKIPPED,  // on purpose
    FATES,
} Fate;

// The things of one class in one layer.
typedef struct ClassTally {
    const char *name; // empty for those with none, and for those past the limit
    uint64_t counts[FATES];
    uint32_t cell_code; // of its cells that are in no mask: not 0, and with no flag set
    bool is_vast;       // one of its objects is solid, and covers nearly all of its map
} ClassTally;

// One level's cells of a layer, as their codes.
typedef struct TalliedGrid {
    Chunks chunks;
    Affine placement; // from columns and rows to the scene
} TalliedGrid;

// The layers of one name, in all of a file's levels.
struct LayerTally {
    const char *name;
    LayerContent content;
    LIST_OF(ClassTally *) classes;
    LIST_OF(TalliedGrid) grids;
};

// What covers this share of a level is a floor seen from above, a backdrop or a room.
#define NEARLY_ALL 0.8

// These two return NULL only on failure.
MUST_USE LayerTally *summary_layer(Importer *importer, const char *name, LayerContent content);
MUST_USE ClassTally *summary_class(Importer *importer, LayerTally *layer, const char *name);

// Counts one thing of that class.
MUST_USE bool summary_count(Importer *importer, LayerTally *layer, const char *name, Fate fate);

// The class of the layer's cell at that point, if there is one that is in no mask.
const ClassTally *summary_class_at(const LayerTally *layer, Vec2 point);

// Whether that many cells are nearly all that the layer has room for.
bool summary_fills(const LayerTally *layer, uint64_t cells);

// `flag_sets` has bit f set if the thing made a body whose flags are f.
Fate summary_fate(Properties properties, unsigned flag_sets);

uint64_t summary_total(const LayerTally *layer, Fate fate);

// Appends a line, which is NULL after a failure.
void summary_add_line(Importer *importer, const char *line);

void summary_write(Importer *importer);
