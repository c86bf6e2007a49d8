#include "codec/request.h"

#include <stdlib.h>

#include "codec/allocator.h"
#include "codec/scan.h"

// The fields of a Request.
enum {
    FIELD_ID = 1,
    FIELD_COMMANDS = 2,
};

static Wire wire_over(const uint8_t *data, size_t size) {
    return (Wire){data, size > 0 ? data + size : data}; // an empty request may be NULL
}

// For bytes that passed a strict scan, so that only the allocator can fail.
static void *unpack(const ProtobufCMessageDescriptor *descriptor, Wire message,
                    ProtobufCAllocator *allocator, CodecError *error) {
    void *unpacked =
        protobuf_c_message_unpack(descriptor, allocator, wire_size(message), message.next);
    if (!unpacked) {
        allocator_refused(error);
    }
    return unpacked;
}

bool request_open(RequestReader *reader, const uint8_t *data, size_t size, CodecError *error) {
    Wire request = wire_over(data, size);
    *reader = (RequestReader){.next = request.next, .end = request.end};
    Wire rest = request;
    for (WireRecord record; wire_read_record(&rest, &record);) {
        reader->command_count += record.number == FIELD_COMMANDS;
        if (record.number == FIELD_ID) {
            reader->id = (uint32_t)record.varint;
        }
    }

    const ProtobufCMessageDescriptor *descriptor = &collide__v1__request__descriptor;
    reader->flawed = !scan_message(descriptor, request, SCAN_EVERY_LEVEL, error);
    // Form comes first, so that noise is called noise rather than an unknown field.
    return !reader->flawed || (scan_message(descriptor, request, 0, error) &&
                               scan_message(descriptor, request, 1, error));
}

static Wire take_command(RequestReader *reader) {
    Wire rest = {reader->next, reader->end};
    for (WireRecord record; wire_read_record(&rest, &record);) {
        if (record.number == FIELD_COMMANDS) {
            reader->next = rest.next;
            return record.payload;
        }
    }
    abort(); // called more than `command_count` times
}

static Collide__V1__Command__CommandCase kind_of(Wire command) {
    for (WireRecord record; wire_read_record(&command, &record);) {
        if (protobuf_c_message_descriptor_get_field(&collide__v1__command__descriptor,
                                                    record.number)) {
            return (Collide__V1__Command__CommandCase)record.number;
        }
    }
    return COLLIDE__V1__COMMAND__COMMAND__NOT_SET;
}

Collide__V1__Command *request_next(RequestReader *reader, ProtobufCAllocator *allocator,
                                   Collide__V1__Command__CommandCase *kind, CodecError *error) {
    const ProtobufCMessageDescriptor *descriptor = &collide__v1__command__descriptor;
    Wire bytes = take_command(reader);
    Collide__V1__Command *command = NULL;
    if (!reader->flawed || scan_message(descriptor, bytes, SCAN_EVERY_LEVEL, error)) {
        command = unpack(descriptor, bytes, allocator, error);
    }
    *kind = command ? command->command_case : kind_of(bytes);
    return command;
}

uint32_t request_skip(RequestReader *reader) {
    Wire command = take_command(reader);
    WireRecord first;
    uint32_t known = kind_of(command);
    return known == 0 && wire_read_record(&command, &first) ? first.number : known;
}

Collide__V1__Request *request_decode(const uint8_t *data, size_t size,
                                     ProtobufCAllocator *allocator, CodecError *error) {
    const ProtobufCMessageDescriptor *descriptor = &collide__v1__request__descriptor;
    Wire request = wire_over(data, size);
    if (!scan_message(descriptor, request, 0, error) ||
        !scan_message(descriptor, request, SCAN_EVERY_LEVEL, error)) {
        return NULL;
    }
    return unpack(descriptor, request, allocator, error);
}
