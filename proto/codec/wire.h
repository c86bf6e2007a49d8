// The binary format below the level of messages: varints, and the records that hold fields.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <protobuf-c/protobuf-c.h>

// Bytes that have yet to be read.
typedef struct Wire {
    const uint8_t *next;
    const uint8_t *end;
} Wire;

typedef struct WireRecord {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t varint; // the value, if it is one
    Wire payload;    // the value, if it is not
} WireRecord;

static inline size_t wire_size(Wire wire) {
    return (size_t)(wire.end - wire.next);
}

// False if it is cut short, or has more than 64 bits.
static inline bool wire_read_varint(Wire *wire, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && wire->next != wire->end; shift += 7) {
        uint8_t byte = *wire->next++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return shift < 63 || byte <= 1;
        }
    }
    return false;
}

// A tag or a length, which protobuf-c takes in five bytes at most.
static inline bool wire_read_short_varint(Wire *wire, uint64_t *value) {
    const uint8_t *start = wire->next;
    return wire_read_varint(wire, value) && wire->next - start <= 5 && *value <= UINT32_MAX;
}

// False if the next bytes are not a whole record.
static inline bool wire_read_record(Wire *wire, WireRecord *record) {
    uint64_t tag;
    if (!wire_read_short_varint(wire, &tag) || tag >> 3 == 0) {
        return false;
    }
    *record = (WireRecord){.number = (uint32_t)(tag >> 3), .type = (ProtobufCWireType)(tag & 7)};
    uint64_t size;
    switch (record->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return wire_read_varint(wire, &record->varint);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        size = 4;
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        size = 8;
        break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        if (!wire_read_short_varint(wire, &size)) {
            return false;
        }
        break;
    default:
        return false;
    }
    if (size > wire_size(*wire)) {
        return false;
    }
    record->payload = (Wire){wire->next, wire->next + size};
    wire->next += size;
    return true;
}
