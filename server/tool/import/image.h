// PNG files: a sheet's pixels, or a level drawn as one picture.
#pragma once

#include "base/buffer.h"
#include "import/builder.h"

// True for a PNG, and for what its user takes for one, so that the refusal says what it is.
bool image_is_meant(const char *path, Bytes content);

// The pixels with alpha above 127. Warns if that is all of them.
MUST_USE bool image_read(Importer *importer, const char *path, Bytes content, Bitmap *solid);

MUST_USE bool image_import(SceneBuilder *builder, const char *path, Bytes content);
