// jansson's values become protobuf-c's structs.
//
// A value is attached to its message only once it is whole, so that a message can be freed at any
// point. The protocol has no recursive message, so its descriptors bound the recursion.
#include "codec/json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "codec/allocator.h"
#include "codec/base64.h"
#include "codec/field.h"
#include "codec/json_parse.h"
#include "codec/spelling.h"

#define INVALID COLLIDE__V1__CODE__CODE_INVALID
#define UNSUPPORTED COLLIDE__V1__CODE__CODE_UNSUPPORTED

// Beyond this, a double may not be the whole number that was written.
#define MAX_EXACT_INTEGER ((UINT64_C(1) << 53) - 1)

typedef struct JsonReader {
    const JsonOptions *options;
    CodecError *error;
} JsonReader;

static bool refuse(const JsonReader *reader, const char *expected, const json_t *value) {
    if (json_is_string(value)) {
        return codec_error_set(reader->error, INVALID, "expected %s, not \"%.60s\"", expected,
                               json_string_value(value));
    }
    if (json_is_real(value)) {
        return codec_error_set(reader->error, INVALID, "expected %s, not %.15g", expected,
                               json_real_value(value));
    }
    static const char *const kinds[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    return codec_error_set(reader->error, INVALID, "expected %s, not %s", expected,
                           kinds[json_typeof(value)]);
}

// A number, in quotes or not.
static bool find_number(const json_t *value, double *number) {
    if (!json_is_string(value)) {
        *number = json_real_value(value);
        return json_is_real(value);
    }
    const char *text = json_string_value(value);
    if (strcmp(text, "NaN") == 0) {
        *number = NAN;
        return true;
    }
    if (strcmp(text + (*text == '-'), "Infinity") == 0) {
        *number = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    // jansson again, since strtod would follow the locale, and take hexadecimal.
    bool numeric = text[strspn(text, "0123456789+-.eE ")] == '\0';
    json_t *inner =
        numeric ? json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    bool found = json_is_real(inner);
    *number = json_real_value(inner);
    json_decref(inner);
    return found;
}

static bool find_whole_number(const json_t *value, uint64_t *whole) {
    const char *text = json_string_value(value);
    if (text && *text != '\0' && text[strspn(text, "0123456789")] == '\0') {
        errno = 0;
        *whole = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double number;
    if (!find_number(value, &number) || !(number >= 0 && number <= (double)MAX_EXACT_INTEGER)) {
        return false;
    }
    *whole = (uint64_t)number;
    return (double)*whole == number;
}

static bool read_uint32(const JsonReader *reader, const json_t *value, uint32_t *slot) {
    uint64_t whole;
    if (!find_whole_number(value, &whole) || whole > UINT32_MAX) {
        return refuse(reader, "a whole number from 0 to 4294967295", value);
    }
    *slot = (uint32_t)whole;
    return true;
}

static bool read_enum(const JsonReader *reader, const ProtobufCEnumDescriptor *descriptor,
                      const json_t *value, int *slot) {
    uint64_t number = 0;
    bool numbered = find_whole_number(value, &number);
    if (!numbered && !json_is_string(value)) {
        return refuse(reader, "a name in quotes", value);
    }
    Spelling spelling = {.given = numbered ? "" : json_string_value(value)};
    for (unsigned i = 0; i < descriptor->n_values; i++) {
        const ProtobufCEnumValue *known = &descriptor->values[i];
        if (numbered ? (uint64_t)known->value == number : !strcmp(known->name, spelling.given)) {
            *slot = known->value;
            return true;
        }
    }
    for (unsigned i = 0; i < descriptor->n_values; i++) {
        spelling_consider(&spelling, descriptor->values[i].name);
    }
    if (numbered) {
        return codec_error_set(reader->error, UNSUPPORTED, "%s has no value %" PRIu64 "; %s",
                               descriptor->short_name, number, spelling_advice(&spelling));
    }
    return codec_error_set(reader->error, UNSUPPORTED, "%s has no value \"%.60s\"; %s",
                           descriptor->short_name, spelling.given, spelling_advice(&spelling));
}

static bool read_string(const JsonReader *reader, const json_t *value, char **slot) {
    if (!json_is_string(value)) {
        return refuse(reader, "text in quotes", value);
    }
    size_t size = json_string_length(value) + 1;
    char *copy = allocator_take(reader->options->allocator, size, reader->error);
    if (copy) {
        *slot = memcpy(copy, json_string_value(value), size);
    }
    return copy != NULL;
}

static bool read_bytes(const JsonReader *reader, const json_t *value, ProtobufCBinaryData *slot) {
    const JsonOptions *options = reader->options;
    const char *text = json_string_value(value);
    if (!text) {
        return refuse(reader, "base64 in quotes", value);
    }
    ProtobufCBinaryData bytes = {0};
    if (text[0] == '@') {
        if (!options->load) {
            return codec_error_set(reader->error, INVALID,
                                   "\"%.60s\" names a file, which the server never opens: send "
                                   "its bytes as base64, or use `collide run`",
                                   text);
        }
        if (!options->load(options->context, text + 1, &bytes, reader->error)) {
            return false;
        }
    } else {
        size_t length = json_string_length(value);
        bytes.data = allocator_take(options->allocator, length - length / 4, reader->error);
        if (!bytes.data) {
            return false;
        }
        if (!base64_decode(text, length, bytes.data, &bytes.len)) {
            allocator_free(options->allocator, bytes.data);
            return refuse(reader, options->load ? "base64, or @ and a file's name" : "base64",
                          value);
        }
    }
    *slot = bytes;
    return true;
}

static bool read_message(const JsonReader *reader, const ProtobufCMessageDescriptor *descriptor,
                         json_t *object, ProtobufCMessage **slot);

static bool read_value(const JsonReader *reader, const ProtobufCFieldDescriptor *field,
                       json_t *value, void *slot) {
    if (json_is_string(value) && strlen(json_string_value(value)) != json_string_length(value)) {
        return codec_error_set(reader->error, INVALID, "the text holds a NUL");
    }
    switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)slot = json_is_true(value);
        return json_is_boolean(value) || refuse(reader, "true or false, without quotes", value);
    case PROTOBUF_C_TYPE_ENUM:
        return read_enum(reader, field->descriptor, value, slot);
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return read_uint32(reader, value, slot);
    case PROTOBUF_C_TYPE_UINT64:
        return find_whole_number(value, slot) ||
               refuse(reader, "a whole number of 64 bits, in quotes if it is large", value);
    case PROTOBUF_C_TYPE_DOUBLE:
        return find_number(value, slot) || refuse(reader, "a number such as 12 or -0.5", value);
    case PROTOBUF_C_TYPE_STRING:
        return read_string(reader, value, slot);
    case PROTOBUF_C_TYPE_BYTES:
        return read_bytes(reader, value, slot);
    case PROTOBUF_C_TYPE_MESSAGE:
        return read_message(reader, field->descriptor, value, slot);
    default:
        abort();
    }
}

static bool read_repeated(const JsonReader *reader, const ProtobufCFieldDescriptor *field,
                          json_t *array, ProtobufCMessage *message) {
    size_t size = field_value_size(field);
    char *values = NULL;
    if (json_is_array(array)) {
        values = allocator_take(reader->options->allocator, json_array_size(array) * size,
                                reader->error);
    } else {
        refuse(reader, "an array in [ ]", array);
    }
    if (!values) {
        return codec_error_within(reader->error, "%s", field->name);
    }
    memcpy(field_slot(message, field), &values, sizeof values);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_poll(reader->options, reader->error) ||
            !read_value(reader, field, json_array_get(array, i), values + i * size)) {
            return codec_error_within(reader->error, "%s[%zu]", field->name, i);
        }
        *field_count(message, field) = i + 1;
        // Freed between polls, rather than all in one long pause at the end.
        (void)json_array_set_new(array, i, json_null());
    }
    return true;
}

static bool read_singular(const JsonReader *reader, const ProtobufCFieldDescriptor *field,
                          json_t *value, ProtobufCMessage *message) {
    if (field_is_in_oneof(field) && *field_case(message, field) != 0) {
        const ProtobufCFieldDescriptor *other = protobuf_c_message_descriptor_get_field(
            message->descriptor, *field_case(message, field));
        codec_error_set(reader->error, INVALID, "only one of %s and %s may be given", other->name,
                        field->name);
    } else if (read_value(reader, field, value, field_slot(message, field))) {
        if (field_is_in_oneof(field)) {
            *field_case(message, field) = field->id;
        }
        return true;
    }
    return codec_error_within(reader->error, "%s", field->name);
}

static bool is_camel_case_of(const char *key, const char *name) {
    for (; *name != '\0'; name++, key++) {
        int letter = *name == '_' ? *++name - 'a' + 'A' : *name;
        if (*key != letter) {
            return false;
        }
    }
    return *key == '\0';
}

static const ProtobufCFieldDescriptor *find_field(const JsonReader *reader,
                                                  const ProtobufCMessageDescriptor *descriptor,
                                                  const json_t *object, const char *key) {
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        if (strcmp(key, field->name) == 0) {
            return field;
        }
        if (is_camel_case_of(key, field->name)) {
            if (!json_object_get(object, field->name)) {
                return field;
            }
            codec_error_set(reader->error, INVALID, "given twice: also as \"%s\"", key);
            codec_error_within(reader->error, "%s", field->name);
            return NULL;
        }
    }
    Spelling spelling = {.given = key};
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        spelling_consider(&spelling, descriptor->fields[i].name);
    }
    codec_error_set(reader->error, UNSUPPORTED, "%s has no field \"%.60s\"; %s",
                    descriptor->short_name, key, spelling_advice(&spelling));
    codec_error_within(reader->error, "%.60s", key);
    return NULL;
}

static bool read_fields(const JsonReader *reader, json_t *object, ProtobufCMessage *message) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        const ProtobufCFieldDescriptor *field =
            find_field(reader, message->descriptor, object, key);
        if (!field) {
            return false;
        }
        if (json_is_null(value)) {
            continue;
        }
        if (!(field_is_repeated(field) ? read_repeated(reader, field, value, message)
                                       : read_singular(reader, field, value, message))) {
            return false;
        }
    }
    return true;
}

static bool read_message(const JsonReader *reader, const ProtobufCMessageDescriptor *descriptor,
                         json_t *object, ProtobufCMessage **slot) {
    if (!json_is_object(object)) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "an object in { } (%s)", descriptor->short_name);
        return refuse(reader, expected, object);
    }
    ProtobufCAllocator *allocator = reader->options->allocator;
    ProtobufCMessage *message =
        allocator_take(allocator, descriptor->sizeof_message, reader->error);
    if (!message) {
        return false;
    }
    protobuf_c_message_init(descriptor, message);
    if (!read_fields(reader, object, message)) {
        protobuf_c_message_free_unpacked(message, allocator);
        return false;
    }
    *slot = message;
    return true;
}

ProtobufCMessage *json_read_message(const ProtobufCMessageDescriptor *descriptor,
                                    const uint8_t *data, size_t size, const JsonOptions *options,
                                    CodecError *error) {
    json_t *root = json_parse(data, size, options, error);
    ProtobufCMessage *message = NULL;
    bool read = root && read_message(&(JsonReader){options, error}, descriptor, root, &message);
    json_decref(root);
    return read ? message : NULL;
}
