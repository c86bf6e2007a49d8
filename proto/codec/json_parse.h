// Text becomes jansson's values, within the memory and time that the caller allows.
#pragma once

#include <jansson.h>

#include "codec/json.h"

// Every number is a real, and a string may hold a NUL.
CODEC_MUST_USE json_t *json_parse(const uint8_t *data, size_t size, const JsonOptions *options,
                                  CodecError *error);

// Asks the caller whether to go on.
CODEC_MUST_USE bool json_poll(const JsonOptions *options, CodecError *error);
