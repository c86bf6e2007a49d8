// Decodes responses, several times as fast as protobuf-c, whose cost a small tick would feel.
#pragma once

#include "collide/client.h"
#include "storage.h"

// It lives in the slab, and does not point into the bytes. Unknown fields are left out. NULL if the
// bytes are no Response, or memory ran out.
CollideResponse *response_decode(const uint8_t *data, size_t size, ScratchSlab *slab);
