// The files that the operator names. They may be pipes, so their size is not known beforehand.
#pragma once

#include "base/buffer.h"

// Appends the file to `content`, or fails if it has more than `limit` bytes.
MUST_USE bool file_read(const char *path, size_t limit, Buffer *content, Error *error);
