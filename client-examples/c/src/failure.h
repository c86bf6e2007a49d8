// Filling in a CollideError. Each returns false, so that a caller can return its result.
#pragma once

#include "codec/error.h"
#include "collide/client.h"

CODEC_PRINTF_LIKE(3, 4)
bool failure_set(CollideError *error, CollideCode code, const char *format, ...);
bool failure_at(CollideError *error, const char *field);
bool failure_of_memory(CollideError *error);
bool failure_from_server(CollideError *error, const Collide__V1__Error *cause);
