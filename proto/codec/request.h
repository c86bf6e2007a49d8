// Strict decoding of a binary Request, a command at a time.
//
// protobuf-c skips what it does not know, checks no text or enum, and merges a field that comes
// twice in quadratic time. So the bytes are scanned first, in linear time and with no memory, and
// protobuf-c sees only what passed.
#pragma once

#include "codec/error.h"

// Borrows the bytes. A copy of a reader goes on from the same place.
typedef struct RequestReader {
    uint32_t id;
    size_t command_count;
    const uint8_t *next; // the rest of the request; may be pointed at a copy of those bytes
    const uint8_t *end;
    bool flawed; // request_next will refuse at least one command
} RequestReader;

// Fails if the request as a whole must be refused: INVALID for bytes that are no Request at any
// depth, UNSUPPORTED for an unknown field outside every command. `id` is set even then, if it was
// reached.
CODEC_MUST_USE bool request_open(RequestReader *reader, const uint8_t *data, size_t size,
                                 CodecError *error);

// Decodes the next command, which does not point into the request. Call it `command_count` times.
//
// NULL if this command alone is refused, with a path such as "raycast.filter.layers[1]":
// UNSUPPORTED for an unknown command, field or enum value; INVALID for text that is not UTF-8 or
// holds a NUL, a singular field given twice, or two members of a oneof. `kind` is set even then,
// so that a failed change can be told from a failed query; it is _NOT_SET for an unknown command.
CODEC_MUST_USE Collide__V1__Command *request_next(RequestReader *reader,
                                                  ProtobufCAllocator *allocator,
                                                  Collide__V1__Command__CommandCase *kind,
                                                  CodecError *error);

// Passes over the next command instead. Returns the number of its field in Command, whether or not
// that is known, or 0 if it is empty.
uint32_t request_skip(RequestReader *reader);

// The whole request at once, refused for a fault in any command.
CODEC_MUST_USE Collide__V1__Request *
request_decode(const uint8_t *data, size_t size, ProtobufCAllocator *allocator, CodecError *error);
