#include "message.h"

#include <string.h>

#include "codec/allocator.h"
#include "codec/field.h"
#include "codec/frame.h"
#include "failure.h"

static void *duplicate(const void *data, size_t size, ProtobufCAllocator *allocator,
                       CollideError *error) {
    CodecError ignored;
    void *copy = allocator_take(allocator, size, &ignored);
    if (!copy) {
        failure_of_memory(error);
    } else if (size > 0) {
        memcpy(copy, data, size);
    }
    return copy;
}

// Leaves `to` alone on failure.
static bool adopt_value(const ProtobufCFieldDescriptor *field, const void *from, void *to,
                        ProtobufCAllocator *allocator, CollideError *error) {
    void *copy;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        copy = message_adopt(field->descriptor, *(void *const *)from, allocator, error);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        const char *text = *(char *const *)from ? *(char *const *)from : "";
        copy = duplicate(text, strlen(text) + 1, allocator, error);
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *bytes = from;
        copy = duplicate(bytes->data, bytes->len, allocator, error);
        if (copy) {
            *(ProtobufCBinaryData *)to = (ProtobufCBinaryData){bytes->len, copy};
        }
        return copy != NULL;
    } else {
        memcpy(to, from, field_value_size(field));
        return true;
    }
    if (copy) {
        memcpy(to, &copy, sizeof copy);
    }
    return copy != NULL;
}

static bool adopt_array(const ProtobufCFieldDescriptor *field, const ProtobufCMessage *source,
                        ProtobufCMessage *copy, ProtobufCAllocator *allocator,
                        CollideError *error) {
    size_t count = *field_count(source, field);
    size_t size = field_value_size(field);
    const char *from;
    memcpy(&from, field_slot(source, field), sizeof from);
    if (count == 0) {
        return true;
    }
    if (!from) {
        return failure_set(error, COLLIDE_INVALID, "n_%s is %zu, but %s is NULL", field->name,
                           count, field->name);
    }
    char *to = duplicate(from, count * size, allocator, error);
    if (!to) {
        return false;
    }
    memcpy(field_slot(copy, field), &to, sizeof to);
    // The count covers only what the copy owns, so that it can be freed at any point.
    size_t *owned = field_count(copy, field);
    *owned = field->flags & PROTOBUF_C_FIELD_FLAG_PACKED ? count : 0;
    for (; *owned < count; ++*owned) {
        if (!adopt_value(field, from + *owned * size, to + *owned * size, allocator, error)) {
            return false;
        }
    }
    return true;
}

static bool is_blank(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    static const char zeros[sizeof(ProtobufCBinaryData)];
    const void *slot = field_slot(message, field);
    return memcmp(slot, zeros, field_value_size(field)) == 0 ||
           (field->type == PROTOBUF_C_TYPE_STRING && **(char *const *)slot == '\0');
}

static bool shares_its_slot(const ProtobufCMessageDescriptor *descriptor,
                            const ProtobufCFieldDescriptor *field) {
    size_t count = 0;
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        count += descriptor->fields[i].offset == field->offset;
    }
    return count > 1;
}

static bool adopt_field(const ProtobufCFieldDescriptor *field, const ProtobufCMessage *source,
                        ProtobufCMessage *copy, ProtobufCAllocator *allocator,
                        CollideError *error) {
    if (field_is_repeated(field)) {
        return adopt_array(field, source, copy, allocator, error);
    }
    uint32_t chosen = field_is_in_oneof(field) ? *field_case(source, field) : 0;
    if (chosen == 0 ? is_blank(source, field) : chosen != field->id) {
        return true;
    }
    // A value whose `_case` was forgotten must not be dropped: it may be the check on a shot.
    if (field_is_in_oneof(field) && chosen == 0 && shares_its_slot(copy->descriptor, field)) {
        return failure_set(error, COLLIDE_INVALID, "a %s has a value in a oneof, but no _case",
                           copy->descriptor->short_name);
    }
    if (!adopt_value(field, field_slot(source, field), field_slot(copy, field), allocator, error)) {
        return false;
    }
    if (field_is_in_oneof(field)) {
        *field_case(copy, field) = field->id;
    }
    return true;
}

void *message_adopt(const ProtobufCMessageDescriptor *descriptor, const void *source,
                    ProtobufCAllocator *allocator, CollideError *error) {
    CodecError ignored;
    ProtobufCMessage *copy = allocator_take(allocator, descriptor->sizeof_message, &ignored);
    if (!copy) {
        failure_of_memory(error);
        return NULL;
    }
    protobuf_c_message_init(descriptor, copy);
    for (unsigned i = 0; source && i < descriptor->n_fields; i++) {
        if (!adopt_field(&descriptor->fields[i], source, copy, allocator, error)) {
            protobuf_c_message_free_unpacked(copy, allocator);
            return NULL;
        }
    }
    return copy;
}

void *message_adopt_member(Collide__V1__Command__CommandCase kind, const void *source,
                           ScratchSlab *scratch, CollideError *error) {
    const ProtobufCFieldDescriptor *member =
        protobuf_c_message_descriptor_get_field(&collide__v1__command__descriptor, kind);
    if (!member) {
        failure_set(error, COLLIDE_INVALID, "there is no command number %u", (unsigned)kind);
        return NULL;
    }
    slab_reset(scratch);
    ProtobufCAllocator allocator = slab_allocator(scratch);
    return message_adopt(member->descriptor, source, &allocator, error);
}

void message_free(void *message) {
    protobuf_c_message_free_unpacked(message, NULL);
}

bool message_append(Vector *bytes, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *room = vector_reserve(bytes, FRAME_MAX_PREFIX + size);
    if (!room) {
        return false;
    }
    size_t prefix_size = frame_write_prefix(room, size);
    bytes->size += prefix_size + protobuf_c_message_pack(message, room + prefix_size);
    return true;
}

bool message_append_packed(Vector *bytes, const void *message, size_t size) {
    uint8_t *room = vector_reserve(bytes, FRAME_MAX_PREFIX + size);
    if (room) {
        bytes->size += frame_write_prefix(room, size);
    }
    return room && vector_append(bytes, message, size);
}

bool message_equal(const ProtobufCMessage *a, const ProtobufCMessage *b) {
    Vector both = {0};
    bool packed = message_append(&both, a);
    size_t size = both.size;
    bool equal = packed && message_append(&both, b) && both.size == 2 * size &&
                 memcmp(both.data, (char *)both.data + size, size) == 0;
    vector_fini(&both);
    return equal;
}
