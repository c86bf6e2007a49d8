// Shapes and bodies as a client would upload them. A mask comes back as Bits, whatever its source.
#pragma once

#include "message/writer.h"
#include "world/view.h"

// Each as one `field` of the open message.
void write_shape(Writer *writer, uint32_t field, uint32_t id, const Shape *shape);
void write_patch(Writer *writer, uint32_t field, const Patch *patch);

// Only a body whose shape is its own may be written with `keep_shape`.
void write_body(Writer *writer, uint32_t field, const BodyDetails *details, bool keep_shape);

// As a Patch.
void write_mask_cells(Writer *writer, uint32_t field, const Mask *mask, Cells cells);
