#include "response.h"

#include <string.h>

#include "codec/field.h"
#include "codec/wire.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are copied as the wire has them");

static void *decode_message(const ProtobufCMessageDescriptor *descriptor, Wire wire,
                            ScratchSlab *slab);

// With a NUL after it.
static void *copy_of(Wire bytes, ScratchSlab *slab) {
    char *copy = slab_take(slab, wire_size(bytes) + 1);
    if (copy) {
        memcpy(copy, bytes.next, wire_size(bytes));
        copy[wire_size(bytes)] = '\0';
    }
    return copy;
}

static bool decode_value(const ProtobufCFieldDescriptor *field, const WireRecord *record,
                         void *slot, ScratchSlab *slab) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return (*(void **)slot = decode_message(field->descriptor, record->payload, slab));
    case PROTOBUF_C_TYPE_STRING:
        return (*(char **)slot = copy_of(record->payload, slab));
    case PROTOBUF_C_TYPE_BYTES:
        ((ProtobufCBinaryData *)slot)->len = wire_size(record->payload);
        return (((ProtobufCBinaryData *)slot)->data = copy_of(record->payload, slab));
    case PROTOBUF_C_TYPE_DOUBLE:
        return memcpy(slot, record->payload.next, sizeof(double));
    case PROTOBUF_C_TYPE_FIXED32:
        return memcpy(slot, record->payload.next, sizeof(uint32_t));
    case PROTOBUF_C_TYPE_UINT64:
        *(uint64_t *)slot = record->varint;
        return true;
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)slot = record->varint != 0;
        return true;
    default:
        *(uint32_t *)slot = (uint32_t)record->varint;
        return true;
    }
}

// Makes room for so many more values, and returns where. A list's room is always a power of two, so
// its count tells when that is used up.
static char *extend_list(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                         size_t more, ScratchSlab *slab) {
    size_t size = field_value_size(field);
    size_t count = *field_count(message, field);
    char **items = field_slot(message, field);
    size_t total = count + more;
    size_t room = total > 1 ? (size_t)2 << (63 - __builtin_clzll(total - 1)) : 1;
    if (count <= room / 2) {
        char *moved = room < SIZE_MAX / 2 / size ? slab_take(slab, room * size) : NULL;
        if (!moved) {
            return NULL;
        }
        *items = count > 0 ? memcpy(moved, *items, count * size) : moved;
    }
    *field_count(message, field) = total;
    return *items + count * size;
}

static bool decode_packed(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                          Wire values, ScratchSlab *slab) {
    if (field_wire_type(field) != PROTOBUF_C_WIRE_TYPE_VARINT) {
        size_t size = field_value_size(field);
        char *slots = extend_list(message, field, wire_size(values) / size, slab);
        return slots && wire_size(values) % size == 0 &&
               memcpy(slots, values.next, wire_size(values));
    }
    for (WireRecord record; wire_size(values) > 0;) {
        char *slot = extend_list(message, field, 1, slab);
        record = (WireRecord){.payload = values};
        if (!slot || !wire_read_varint(&values, &record.varint) ||
            !decode_value(field, &record, slot, slab)) {
            return false;
        }
    }
    return true;
}

static bool decode_field(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                         const WireRecord *record, ScratchSlab *slab) {
    if (record->type != field_wire_type(field)) {
        return field_is_repeated(field) && record->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED &&
               decode_packed(message, field, record->payload, slab);
    }
    if (field_is_in_oneof(field)) {
        *field_case(message, field) = field->id;
    }
    void *slot = field_is_repeated(field) ? extend_list(message, field, 1, slab)
                                          : field_slot(message, field);
    return slot && decode_value(field, record, slot, slab);
}

// No message can hold itself, so the depth is the protocol's.
static void *decode_message(const ProtobufCMessageDescriptor *descriptor, Wire wire,
                            ScratchSlab *slab) {
    ProtobufCMessage *message = slab_take(slab, descriptor->sizeof_message);
    if (!message) {
        return NULL;
    }
    descriptor->message_init(message);
    for (WireRecord record; wire_size(wire) > 0;) {
        if (!wire_read_record(&wire, &record)) {
            return NULL;
        }
        const ProtobufCFieldDescriptor *field = field_find(descriptor, record.number);
        if (field && !decode_field(message, field, &record, slab)) {
            return NULL;
        }
    }
    return message;
}

CollideResponse *response_decode(const uint8_t *data, size_t size, ScratchSlab *slab) {
    return decode_message(&collide__v1__response__descriptor, (Wire){data, data + size}, slab);
}
