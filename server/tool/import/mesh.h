// TexturePacker's polygon packing. A frame is a mesh of triangles, and the rest of its rectangle
// may hold other frames.
#pragma once

#include "import/node.h"
#include "shape/bitmap.h"

// Pixels tested against triangles, over a whole sheet: a few seconds' worth.
#define MAX_MESH_STEPS (UINT64_C(1) << 30)

// Which pixels of `area` have their centres in the frame's mesh. `cover` is left alone if the frame
// has no mesh.
MUST_USE bool mesh_cover(Importer *importer, const DocNode *frame, Cells area, uint64_t *steps_left,
                         Bitmap *cover);
