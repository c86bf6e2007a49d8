// Turns the whole cells of one layer into mask bodies.
#pragma once

#include "import/cells.h"
#include "import/summary.h"

// Cells that go into the same bodies.
typedef struct CellGroup {
    const char *label;
    unsigned flag_sets; // bit f: some cell is in the mask whose flags are f
} CellGroup;

typedef struct CellMasks {
    SceneBuilder *builder;
    NewBody body; // the place, position and layer of each
    Vec2 cell;
    Chunks chunks; // the caller replaces each cell with its code, or 0
    LIST_OF(CellGroup) groups;
} CellMasks;

// The layer's name. But cells go by the class that --sensor names, or by the property that makes
// them sensors or one-way, so that a game can tell water from a ladder.
const char *cell_masks_label(const CellMasks *masks, Properties properties, const char *class);

// The code of a cell that is in the masks whose flags are the bits of `flag_sets`. With none, the
// code tells the cell's class, for summary_class_at.
uint32_t cell_masks_code(CellMasks *masks, unsigned flag_sets, Properties properties,
                         const char *class, const ClassTally *tally);

MUST_USE bool cell_masks_finish(CellMasks *masks);
