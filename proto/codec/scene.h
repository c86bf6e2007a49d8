// A scene file is a Request, in binary or in JSON. The content tells which.
#pragma once

#include "codec/json.h"

bool scene_is_binary(const uint8_t *data, size_t size);

CODEC_MUST_USE Collide__V1__Request *scene_decode(const uint8_t *data, size_t size,
                                                  const JsonOptions *options, CodecError *error);
