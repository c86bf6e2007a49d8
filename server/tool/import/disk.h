// The importers' only door to the file system. The fuzzer links its own in place of it.
#pragma once

#include "base/buffer.h"
#include "base/list.h"

// Reads a regular file into the work's results. Returns NULL, or why it could not.
MUST_USE const char *disk_read(const char *path, Bytes *content, Work *work);

bool disk_has(const char *path);

typedef LIST_OF(const char *) FileNames;

// Appends the names in a folder, sorted by their bytes. Returns NULL, or why it could not.
MUST_USE const char *disk_list(const char *folder, FileNames *names, Work *work);

// The path from the root, in the work's results. NULL if there is none.
MUST_USE char *disk_absolute(const char *path, Work *work);
