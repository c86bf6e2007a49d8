// Appends a message to a buffer a piece at a time, in the binary format.
//
// protobuf-c packs each piece. So a list of a million contacts needs no structs but the one in
// hand, and can give way or stop between any two. Pieces go in the order of their fields' numbers.
//
// Failure is sticky, in the work: once it has failed, every call does nothing.
#pragma once

#include "base/buffer.h"
#include "message/protocol.h"

typedef struct Writer {
    Buffer *buffer;
    Work *work;
    size_t start; // of the outermost message
    size_t spare; // bytes of the buffer's capacity that must stay free
    Limit limit;  // on the outermost message
} Writer;

// A field that has been opened: where its contents start.
typedef struct Nest {
    size_t start;
} Nest;

// What is written until it is closed is the message in that field.
Nest writer_open(Writer *writer, uint32_t field);
void writer_close(Writer *writer, Nest nest);

// The fields that are set in `message`, as those of the message that is open.
void writer_merge(Writer *writer, const ProtobufCMessage *message);

// All of `message`, as one field.
void writer_put(Writer *writer, uint32_t field, const ProtobufCMessage *message);

// Bytes as they are.
void writer_append(Writer *writer, const void *data, size_t size);

// Replaces the message that lies from `start` to the buffer's end with its JSON.
void writer_turn_to_json(Writer *writer, size_t start, const ProtobufCMessageDescriptor *kind);

// Whether the message would be within the limit with `extra` bytes more. If not, the work fails.
MUST_USE bool writer_fits(Writer *writer, size_t extra);
