// Strings that are counted by reference, so that frames can share them. NULL is ignored.
#pragma once

#include "base/work.h"

MUST_USE const char *text_new(const char *string, Budget *budget, Error *error);
const char *text_retain(const char *text);
void text_release(const char *text);

// The block of memory that holds it.
const void *text_block(const char *text);
