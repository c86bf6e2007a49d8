// Single fields of encoded messages, for when decoding the whole would cost far more.
#pragma once

#include "base/buffer.h"
#include "codec/wire.h"

// Entries are written and read a field at a time, so that their scenes are never decoded twice.
enum {
    ENTRIES_ENTRIES = 1,
    ENTRY_ROLLED_BACK = 1,
    ENTRY_HISTORY_FRAMES,
    ENTRY_SCENE,
    ENTRY_KEPT_FRAMES,
    ENTRY_FRAME,
    ENTRY_CHECK_SHOT,
    ENTRY_SHOT,
    ENTRY_ERROR,
};

enum {
    CHECK_SHOT_SHOOTER = 1,
    CHECK_SHOT_FROM_BODY = 10,
    CHECK_SHOT_TAG = 12,
    SHOT_VERDICT = 1,
    ERROR_CODE = 1,
};

static inline Wire wire_of_bytes(Bytes bytes) {
    return bytes.size > 0 ? (Wire){bytes.data, bytes.data + bytes.size} : (Wire){0};
}

static inline Bytes bytes_of_wire(Wire wire) {
    return (Bytes){wire.next, wire.next ? wire_size(wire) : 0};
}

// Zero if it is not there.
static inline WireRecord message_field(Bytes message, uint32_t number) {
    Wire wire = wire_of_bytes(message);
    for (WireRecord field; wire_read_record(&wire, &field);) {
        if (field.number == number) {
            return field;
        }
    }
    return (WireRecord){0};
}

// The contents of a field that is a message or a text.
static inline Bytes message_bytes_at(Bytes message, uint32_t number) {
    return bytes_of_wire(message_field(message, number).payload);
}
