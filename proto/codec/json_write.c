// Messages are written straight from their structs: jansson would need a copy of a large reply as
// a tree, and prints 0.1 as 0.10000000000000001.
#include "codec/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "codec/base64.h"
#include "codec/field.h"
#include "codec/utf8.h"

#define LINE_WIDTH 100
#define INDENT "  "
#define SINK_BYTES 4096

typedef struct JsonWriter {
    JsonStyle style;
    JsonSink *sink; // NULL when only measuring: then it stops at the end of the line
    void *context;
    char *buffer; // of SINK_BYTES
    size_t used;
    size_t column;
    size_t depth;
    bool stopped;
} JsonWriter;

static void flush(JsonWriter *writer) {
    writer->stopped =
        writer->stopped || !writer->sink(writer->context, writer->buffer, writer->used);
    writer->used = 0;
}

// Takes only short pieces.
static void put_span(JsonWriter *writer, const char *text, size_t size) {
    writer->column += size;
    if (!writer->sink) {
        writer->stopped = writer->column >= LINE_WIDTH; // leaves room for a comma
        return;
    }
    if (writer->used + size > SINK_BYTES) {
        flush(writer);
    }
    memcpy(writer->buffer + writer->used, text, size);
    writer->used += size;
}

static void put(JsonWriter *writer, const char *text) {
    put_span(writer, text, strlen(text));
}

static void start_line(JsonWriter *writer) {
    put(writer, "\n");
    writer->column = 0;
    for (size_t i = 0; i < writer->depth; i++) {
        put(writer, INDENT);
    }
}

static void write_whole_number(JsonWriter *writer, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    put_span(writer, digits + first, sizeof digits - first);
}

// In the fewest digits that read back as the same double. -0 is 0, as protobuf-c sends it.
static void write_double(JsonWriter *writer, double number) {
    if (!isfinite(number)) {
        put(writer, isnan(number) ? "\"NaN\"" : number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
        return;
    }
    put(writer, number < 0 ? "-" : "");
    number = fabs(number);
    if (number < 1e15 && number == (double)(uint64_t)number) {
        write_whole_number(writer, (uint64_t)number);
        return;
    }
    // %g drops zeros at the end, so DBL_DIG digits cover every shorter form of a normal number.
    char text[40];
    int digits = number < DBL_MIN ? 1 : DBL_DIG;
    do {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
    } while (digits++ < DBL_DECIMAL_DIG && strtod(text, NULL) != number);
    // The program's locale may have another decimal point.
    static const char plain[] = "0123456789e+-";
    size_t whole = strspn(text, plain);
    put_span(writer, text, whole);
    if (text[whole] != '\0') {
        put(writer, ".");
        put(writer, text + whole + strcspn(text + whole, plain));
    }
}

static void write_string(JsonWriter *writer, const char *text) {
    size_t size = strlen(text);
    size_t valid = utf8_valid_length((const uint8_t *)text, size);
    put(writer, "\"");
    for (size_t i = 0; i < size && !writer->stopped; i++) {
        uint8_t byte = (uint8_t)text[i];
        if (i == valid) {
            put(writer, "\\ufffd");
            valid += 1 + utf8_valid_length((const uint8_t *)text + i + 1, size - i - 1);
        } else if (byte < ' ' || byte == 0x7f) {
            char escape[8];
            (void)snprintf(escape, sizeof escape, "\\u%04x", byte);
            put(writer, escape);
        } else {
            put(writer, byte == '"' || byte == '\\' ? "\\" : "");
            put_span(writer, text + i, 1);
        }
    }
    put(writer, "\"");
}

static void write_bytes(JsonWriter *writer, const ProtobufCBinaryData *bytes) {
    put(writer, "\"");
    for (size_t i = 0; i < bytes->len && !writer->stopped; i += 3) {
        char group[4];
        base64_encode_group(bytes->data + i, bytes->len - i, group);
        put_span(writer, group, sizeof group);
    }
    put(writer, "\"");
}

static void write_enum(JsonWriter *writer, const ProtobufCEnumDescriptor *descriptor, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(descriptor, number);
    if (value) {
        write_string(writer, value->name);
    } else {
        write_double(writer, number);
    }
}

static void write_message(JsonWriter *writer, const ProtobufCMessage *message, bool one_line);

static void write_value(JsonWriter *writer, const ProtobufCFieldDescriptor *field, const void *slot,
                        bool one_line) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL:
        put(writer, *(const protobuf_c_boolean *)slot ? "true" : "false");
        break;
    case PROTOBUF_C_TYPE_ENUM:
        write_enum(writer, field->descriptor, *(const int *)slot);
        break;
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        write_whole_number(writer, *(const uint32_t *)slot);
        break;
    case PROTOBUF_C_TYPE_UINT64:
        put(writer, "\"");
        write_whole_number(writer, *(const uint64_t *)slot);
        put(writer, "\"");
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        write_double(writer, *(const double *)slot);
        break;
    case PROTOBUF_C_TYPE_STRING:
        write_string(writer, *(char *const *)slot ? *(char *const *)slot : "");
        break;
    case PROTOBUF_C_TYPE_BYTES:
        write_bytes(writer, slot);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        write_message(writer, *(ProtobufCMessage *const *)slot, one_line);
        break;
    default:
        abort();
    }
}

// What goes before the item with this index in an object or an array.
static void separate(JsonWriter *writer, size_t index, bool new_line) {
    put(writer, index > 0 ? "," : "");
    if (new_line) {
        start_line(writer);
    } else if (index > 0 && writer->style == JSON_STYLE_SCENE) {
        put(writer, " ");
    }
}

static void close_bracket(JsonWriter *writer, const char *bracket, bool broken) {
    if (broken) {
        writer->depth--;
        start_line(writer);
    }
    put(writer, bracket);
}

static JsonWriter ruler_from(const JsonWriter *writer) {
    return (JsonWriter){.style = writer->style, .column = writer->column};
}

// Numbers fill their lines, two at a time so that an x stays beside its y.
static bool item_needs_line(const JsonWriter *writer, const ProtobufCFieldDescriptor *field,
                            const char *item, size_t index, size_t count) {
    if (index == 0 || field->type == PROTOBUF_C_TYPE_MESSAGE ||
        field->type == PROTOBUF_C_TYPE_STRING) {
        return true;
    }
    JsonWriter ruler = ruler_from(writer);
    for (size_t i = 0; index % 2 == 0 && i < 2 && index + i < count; i++) {
        put(&ruler, ", ");
        write_value(&ruler, field, item + i * field_value_size(field), true);
    }
    return ruler.stopped;
}

static void write_array(JsonWriter *writer, const ProtobufCFieldDescriptor *field,
                        const char *items, size_t count, bool one_line) {
    if (!one_line) {
        JsonWriter ruler = ruler_from(writer);
        write_array(&ruler, field, items, count, true);
        one_line = !ruler.stopped;
    }
    put(writer, "[");
    writer->depth += !one_line;
    for (size_t i = 0; i < count && !writer->stopped; i++) {
        const char *item = items + i * field_value_size(field);
        separate(writer, i, !one_line && item_needs_line(writer, field, item, i, count));
        write_value(writer, field, item, one_line);
    }
    close_bracket(writer, "]", !one_line);
}

static bool is_zero(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *slot = field_slot(message, field);
    if (field_is_repeated(field)) {
        return *field_count(message, field) == 0;
    }
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        return *(const double *)slot == 0;
    case PROTOBUF_C_TYPE_UINT64:
        return *(const uint64_t *)slot == 0;
    case PROTOBUF_C_TYPE_STRING:
        return !*(char *const *)slot || **(char *const *)slot == '\0';
    case PROTOBUF_C_TYPE_BYTES:
        return ((const ProtobufCBinaryData *)slot)->len == 0;
    default:
        return *(const uint32_t *)slot == 0;
    }
}

static bool is_written(const JsonWriter *writer, const ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field) {
    if (field_is_in_oneof(field) && *field_case(message, field) != field->id) {
        return false;
    }
    if (field->type == PROTOBUF_C_TYPE_MESSAGE && !field_is_repeated(field)) {
        return *(ProtobufCMessage **)field_slot(message, field) != NULL;
    }
    return field_is_in_oneof(field) || writer->style == JSON_STYLE_FULL || !is_zero(message, field);
}

static size_t count_written(const JsonWriter *writer, const ProtobufCMessage *message) {
    size_t count = 0;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        count += is_written(writer, message, &message->descriptor->fields[i]);
    }
    return count;
}

static void write_message(JsonWriter *writer, const ProtobufCMessage *message, bool one_line) {
    if (!one_line) {
        JsonWriter ruler = ruler_from(writer);
        write_message(&ruler, message, true);
        one_line = !ruler.stopped;
    }
    // A lone field stays beside its brace, as in {"put_bodies": {"bodies": [
    bool broken = !one_line && count_written(writer, message) > 1;
    put(writer, "{");
    writer->depth += broken;
    size_t written = 0;
    for (unsigned i = 0; i < message->descriptor->n_fields && !writer->stopped; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (!is_written(writer, message, field)) {
            continue;
        }
        separate(writer, written++, broken);
        put(writer, "\"");
        put(writer, field->name);
        put(writer, writer->style == JSON_STYLE_SCENE ? "\": " : "\":");
        const void *slot = field_slot(message, field);
        if (field_is_repeated(field)) {
            const char *items;
            memcpy(&items, slot, sizeof items);
            write_array(writer, field, items, *field_count(message, field), one_line);
        } else {
            write_value(writer, field, slot, one_line);
        }
    }
    close_bracket(writer, "}", broken);
}

bool json_write_message(const ProtobufCMessage *message, JsonStyle style, JsonSink *sink,
                        void *context) {
    char buffer[SINK_BYTES];
    JsonWriter writer = {.style = style, .sink = sink, .context = context, .buffer = buffer};
    write_message(&writer, message, style == JSON_STYLE_FULL);
    flush(&writer);
    return !writer.stopped;
}

bool json_sink_file(void *file, const char *text, size_t size) {
    return fwrite(text, 1, size, file) == size;
}
