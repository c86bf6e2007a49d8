// Counts what became of the things in each layer, and tells the user.
#pragma once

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
    FATE_UNCHOSEN, // nothing said that it is solid, or it has no area
    FATE_SKIPPED,  // on purpose
    FATES,
} Fate;

// The things of one class in one layer.
typedef struct ClassTally {
    const char *name; // empty for those with none, and for those past the limit
    uint64_t counts[FATES];
    Vec2 position; // of an object or an entity: the first one's
} ClassTally;

// The layers of one name, in all of a file's levels.
struct LayerTally {
    const char *name;
    LayerContent content;
    LIST_OF(ClassTally *) classes;
};

// These two return NULL only on failure.
MUST_USE LayerTally *summary_layer(Importer *importer, const char *name, LayerContent content);
MUST_USE ClassTally *summary_class(Importer *importer, LayerTally *layer, const char *name);

// Counts an object or an entity.
MUST_USE bool summary_count(Importer *importer, LayerTally *layer, const char *name, Fate fate,
                            Vec2 position);

// `flag_sets` has bit f set if the thing made a body whose flags are f.
Fate summary_fate(Properties properties, unsigned flag_sets);

uint64_t summary_total(const LayerTally *layer, Fate fate);

// Appends a line, which is NULL after a failure.
void summary_add_line(Importer *importer, const char *line);

void summary_write(Importer *importer);
