// Text as people save it.
#pragma once

#include "codec/error.h"

// Makes a terminated UTF-8 copy of a file's text, with no byte order mark and with LF for CRLF and
// CR. UTF-16 and UTF-32 are told by their mark, or by the zeros around a first ASCII character.
// Any other bytes are taken to be UTF-8 already, and are left for the parser to judge.
CODEC_MUST_USE char *text_decode(const uint8_t *data, size_t size, ProtobufCAllocator *allocator,
                                 size_t *length, CodecError *error);
