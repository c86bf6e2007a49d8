// The protocol's messages by shorter names, such as PbHit, and the bridge from its codec to a Work.
#pragma once

#include "base/work.h"
#include "codec/error.h"
#include "generated/protocol.h"

// An empty message, such as PB(HIT).
#define PB(NAME) COLLIDE__V1__##NAME##__INIT
// One with some fields set, such as PB_WITH(vec2, .x = 1). It is only fit to be packed.
#define PB_WITH(name, ...)                                                                         \
    { PROTOBUF_C_MESSAGE_INIT(&collide__v1__##name##__descriptor), __VA_ARGS__ }

// The numbers of a command and of a result in their oneofs.
#define COMMAND(NAME) COLLIDE__V1__COMMAND__COMMAND_##NAME
#define RESULT(NAME) COLLIDE__V1__RESULT__RESULT_##NAME

// Takes from the work's results and never frees. It polls, so decoding gives way and stops in time.
ProtobufCAllocator protocol_allocator(Work *work);

// Makes the codec's error the work's, unless the work failed first. Returns false.
bool protocol_fail(const CodecError *cause, Work *work);

// The protocol's Bits put the first cell in a byte's high bit, and a Bitmap puts it in the low one.
static inline uint8_t reverse_byte(uint8_t byte) {
    byte = (uint8_t)(byte >> 4 | byte << 4);
    byte = (uint8_t)((byte & 0xcc) >> 2 | (byte & 0x33) << 2);
    return (uint8_t)((byte & 0xaa) >> 1 | (byte & 0x55) << 1);
}

// protobuf-c's structs want mutable pointers even to what they only pack.
static inline char *protocol_text(const char *text) {
    return (char *)(text ? text : protobuf_c_empty_string);
}
