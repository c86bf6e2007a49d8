// The importers' only door to the file system. The fuzzer links its own in place of it.
#pragma once

#include "base/buffer.h"
#include "base/work.h"

// Reads a regular file into the work's results. Returns NULL, or why it could not.
MUST_USE const char *disk_read(const char *path, Bytes *content, Work *work);

bool disk_has(const char *path);
