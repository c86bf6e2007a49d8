// Numbers that differ from run to run. No answer about geometry may depend on one.
#pragma once

#include <stdint.h>

// From the system. If that has none to give yet, it makes do with the address of `owner`.
uint64_t entropy_draw(const void *owner);
