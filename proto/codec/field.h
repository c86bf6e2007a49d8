// Where protobuf-c keeps a field in its message's struct.
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include <protobuf-c/protobuf-c.h>

static inline bool field_is_repeated(const ProtobufCFieldDescriptor *field) {
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool field_is_in_oneof(const ProtobufCFieldDescriptor *field) {
    return (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0;
}

// The value; for a repeated field, the pointer to the values.
static inline void *field_slot(const ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field) {
    return (char *)message + field->offset;
}

// Of a repeated field.
static inline size_t *field_count(const ProtobufCMessage *message,
                                  const ProtobufCFieldDescriptor *field) {
    return (size_t *)((char *)message + field->quantifier_offset);
}

// The number of the member that is set in this field's oneof, or 0.
static inline uint32_t *field_case(const ProtobufCMessage *message,
                                   const ProtobufCFieldDescriptor *field) {
    return (uint32_t *)((char *)message + field->quantifier_offset);
}

// Of one value. These are the types that the protocol uses; the codec knows no others.
static inline size_t field_value_size(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL:
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return sizeof(uint32_t);
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        abort();
    }
}

// Of one value that is not packed.
static inline ProtobufCWireType field_wire_type(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_FIXED32:
        return PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    default:
        return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

// NULL if the message has no field of that number.
static inline const ProtobufCFieldDescriptor *
field_find(const ProtobufCMessageDescriptor *descriptor, uint32_t number) {
    // Most messages number their fields from 1, with no gaps.
    if (number - 1 < descriptor->n_fields && descriptor->fields[number - 1].id == number) {
        return &descriptor->fields[number - 1];
    }
    return protobuf_c_message_descriptor_get_field(descriptor, number);
}
